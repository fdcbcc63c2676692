#include <archive.h>
#include <archive_entry.h>

#include "cli/command.h"
#include "logs/log_samples.h"

namespace lwsim::test {
namespace {

// An archive for an ending such as ".tgz"; for a name such as "xz", one file
// compressed.
std::string Packed(const std::string& ending,
                   const std::vector<NamedBytes>& files) {
  std::string bytes(1 << 20, '\0');
  size_t size = 0;
  archive* writer = archive_write_new();
  if (ending.starts_with('.')) {
    archive_write_set_format_filter_by_ext(writer, ("x" + ending).c_str());
  } else {
    archive_write_set_format_raw(writer);
    archive_write_add_filter_by_name(writer, ending.c_str());
  }
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const auto& [name, text] : files) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(text));
    archive_write_header(writer, entry);
    archive_write_data(writer, text.data(), text.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, size);
}

Output StatsOf(const std::string& bytes) {
  return Lwsim("stats " + WriteFile("packed", bytes));
}

TEST(Archives, GiveWhatTheirFilesGive) {
  EXPECT_THAT(
      Lwsim("stats " + SamplePath("pgbench_log.tgz")).out,
      AllOf(::testing::ContainsRegex("4[ \n]clients"),
            HasSubstr("(60 transactions"), ::testing::Not(HasSubstr("Note"))));
  EXPECT_THAT(Lwsim("stats " + SamplePath("server-logs.tgz")).out,
              ::testing::ContainsRegex(
                  "master/pg.log.*410,000.*patched/pg.log.*225,000"));
}

TEST(Archives, AreReadInEveryFormatAndWithinOneAnother) {
  const std::vector<NamedBytes> files = {
      {"b/pgbench.txt", Sample("pgbench-7.txt")},
      {"a/pg.log.gz", Packed("gzip", {{"", Sample("pg18.log")}})},
      {"a/postgres", std::string(3000, '\0') + "x"},
      {"a/empty", ""},
      {"a/pgbench.txt", Sample("pgbench.txt")},
      {"b/pg.log", Sample("pg18.log")}};
  const std::string tar = Packed(".tar", files);
  const std::string expected = StatsOf(tar).out;
  EXPECT_THAT(
      expected,
      ::testing::ContainsRegex(
          "a/pg.log.gz.*\\(300 transactions.*b/pg.log.*\\(1,000 transactions"));
  for (const char* filter : {"gzip", "bzip2", "xz", "zstd", "lz4"}) {
    EXPECT_EQ(StatsOf(Packed(filter, {{"", tar}})).out, expected) << filter;
  }
  const Output zip = StatsOf(Packed(".zip", files));
  EXPECT_EQ(zip.out, expected);
  EXPECT_THAT(zip.err, HasSubstr(R"(a/empty" hold no results)"));
  EXPECT_THAT(StatsOf(Packed(".zip", {{"in.tar", tar}})).out,
              HasSubstr("packed:in.tar:b/pg.log"));
}

TEST(Archives, ThatAreDamagedGiveNoFigures) {
  std::string log;
  for (int i = 0; i < 200; ++i) log += Sample("pg18.log");
  std::vector<std::string> damaged;
  for (const char* ending :
       {".tar", ".tgz", ".zip", ".tar.xz", "zstd", "bzip2"}) {
    const std::string whole = Packed(ending, {{"log", log}});
    damaged.push_back(whole.substr(0, whole.size() / 2));
  }
  damaged.push_back(Packed(".tgz", {{"log", log}}));
  damaged.back()[damaged.back().size() - 6] ^= 1;  // In its checksum.
  for (const std::string& bytes : damaged) {
    const Output output = StatsOf(bytes);
    EXPECT_EQ(output.status, 2);
    EXPECT_THAT(output.err, HasSubstr("cut short"));
  }
  std::string nested = log;
  for (int depth = 0; depth < 5; ++depth)
    nested = Packed(".tgz", {{"in", nested}});
  EXPECT_THAT(StatsOf(nested).err, HasSubstr("more than 4 deep"));
}

TEST(Archives, AreNotWhatALogWithAHoleAtItsStartIs) {
  EXPECT_THAT(StatsOf(std::string(2048, '\0') + "\n" + Sample("pg18.log")).out,
              HasSubstr("2,400"));
  EXPECT_THAT(StatsOf(Packed(".tar", {})).err, HasSubstr("holds no results"));
}

}  // namespace
}  // namespace lwsim::test
