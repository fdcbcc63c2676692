#include "formats/reader/json_reader.h"

#include <nlohmann/json.hpp>

#include "absl/strings/str_split.h"
#include "base/text_file.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

using internal::ParseResult;
using internal::ReadResults;
using Json = nlohmann::json;

// Written by the first release, which had no timeline and no true totals.
const char* const kFirstSample = LWSIM_TEST_DATA "/result-format-1.json";

std::string Line(int clients) {
  Result result;
  result.source = "native";
  result.config.clients = clients;
  result.notes = {R"(a } and a \" and a {)"};
  return ToJson(result);
}

TEST(JsonReader, LosesNothingOfTheFirstReleasesResult) {
  const auto results = ReadResults(kFirstSample);
  ASSERT_OK(results);
  const Json before = Json::parse(*internal::ReadTextFile(kFirstSample));
  for (const Json& change :
       Json::diff(before, Json::parse(ToJson(results->at(0))))) {
    EXPECT_EQ(change["op"], "add") << change;
  }
  EXPECT_EQ(results->at(0).transactions, 40);
}

std::string Reference() {
  return *internal::ReadTextFile(LWSIM_TEST_DATA "/../../docs/results.md");
}

TEST(JsonReader, WritesTheReferencesSamplesBackAsTheyAre) {
  const std::vector<std::string> parts = absl::StrSplit(Reference(), "```json");
  ASSERT_EQ(parts.size(), 3);
  for (const std::string& part : {parts[1], parts[2]}) {
    const std::string sample = part.substr(0, part.find("```"));
    const auto result = ParseResult(sample);
    ASSERT_OK(result);
    EXPECT_EQ(Json::diff(Json::parse(sample), Json::parse(ToJson(*result))),
              Json::array());
  }
}

TEST(JsonReader, TheReferenceNamesEveryKeyOfARun) {
  const auto run = lwsim::Run({.scale = 1});
  ASSERT_OK(run);
  const Json json = Json::parse(ToJson(*run));
  const std::string reference = Reference();
  for (const Json& object : {json, json["config"], json["locks"][0],
                             json["activity"], json["timeline"]}) {
    for (const auto& item : object.items()) {
      EXPECT_NE(reference.find("`" + item.key() + "`"), std::string::npos)
          << "docs/results.md lacks " << item.key();
    }
  }
}

TEST(JsonReader, ReadsBackATimelineAndTrueTotals) {
  Result result;
  result.source = "simulated";
  result.title = "after";
  result.config.random_seed = UINT64_MAX;
  result.locks = {{"ProcArray", "ProcArray", 1, 2, 3, 4, 5, 6, {}, 7, 8, 9}};
  result.timeline = {2, {5, 0}, {5, 9}, {{0.1, 77}}, {{1, 2.5, {}, 40}}};
  const auto back = ParseResult(ToJson(result));
  ASSERT_OK(back);
  EXPECT_EQ(ToJson(*back), ToJson(result));
  EXPECT_EQ(back->timeline->checkpoints.at(0).sync_began, 2.5);
  EXPECT_THAT(ToJson(result), HasSubstr(R"("true_shacq":8,"true_exacq":19)"));
}

TEST(JsonReader, ReadsBackWaitSamplesAndAMeanWithNoDistribution) {
  Result result;
  result.source = "log";
  result.wait_samples = {{"LWLock", "LockManager", "lock_manager", 8},
                         {"", "", "", 2}};
  result.timeline = {.transactions = {908}, .latency = {0, 7}, .tps = {908.4}};
  const std::string json = ToJson(result);
  EXPECT_THAT(json,
              AllOf(HasSubstr(R"("locks":[],"wait_samples":[{"type":"LWLock")"),
                    HasSubstr(R"("mean_ns":7,"p50_ns":null)")));
  const auto back = ParseResult(json);
  ASSERT_OK(back);
  EXPECT_EQ(ToJson(*back), json);
  EXPECT_EQ(back->wait_samples.at(0).samples, 8);
  EXPECT_THAT(back->timeline->tps, ElementsAre(908.4));
}

TEST(JsonReader, TakesResultsHoweverTheyAreLaidOut) {
  const Json one = Json::parse(Line(1));
  Json two = Json::parse(Line(2));
  two["added_later"] = {1, 2};
  std::string utf16 = "\xFF\xFE";
  for (const char letter : Line(1) + Line(2)) utf16 += {letter, '\0'};
  for (const std::string& text :
       {Line(1) + "\n" + Line(2), one.dump() + two.dump(),
        one.dump(2) + two.dump(2), Json({one, two}).dump(2), utf16,
        "```json\n" + Line(1) + "# again\n" + Line(2) + "```",
        "\xEF\xBB\xBF" + one.dump() + "\r\n" + two.dump() + "\r\n"}) {
    const auto results = ReadResults(WriteFile("results", text));
    ASSERT_OK(results);
    ASSERT_EQ(results->size(), 2);
    EXPECT_EQ(results->back().config.clients, 2);
  }
}

TEST(JsonReader, NamesTheLineAndTheFault) {
  const std::string start = R"({"format":1,"source":"native","locks":)";
  for (const auto& [text, message] :
       std::vector<std::pair<std::string, std::string>>{
           {Line(2).substr(0, 90), "cut short"},
           {"tps = 3", "not a result"},
           {R"({"a":1})", R"(no "format")"},
           {R"({"format":2})", "has format 2"},
           {start + R"([{"lock":"a","blk":-1}]})", ".locks[0].blk must be"},
           {start + R"([],"cores":3e10})", ".cores must be"},
           {R"({"format":1,"source":"Simulated","locks":[]})", ".source must"},
           {start + "[{}]}", R"(no "lock")"},
           {start + "[],}", "not valid JSON"}}) {
    EXPECT_THAT(ErrorOf(ReadResults(WriteFile("bad", Line(1) + text))),
                AllOf(HasSubstr("INVALID_ARGUMENT"),
                      HasSubstr("bad\", line 2: "), HasSubstr(message)));
  }
  EXPECT_THAT(ErrorOf(ReadResults(WriteFile("empty", "\n"))),
              HasSubstr("holds no results"));
}

}  // namespace
}  // namespace lwsim::test
