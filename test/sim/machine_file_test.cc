#include "sim/machine_file.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "platform/text_file.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

using internal::FormatMachine;
using internal::LoadMachine;
using internal::Machine;

std::string Sample() { return internal::ReadTextFile(kRoundMachine).value(); }

TEST(MachineFile, BuiltInsHaveEvidenceForEachFigureAndSurviveARoundTrip) {
  std::vector<std::string> names;
  for (const Machine& machine : internal::BuiltInMachines()) {
    names.push_back(absl::StrCat(machine.name, ":", machine.Cores()));
    for (const internal::Figure& figure : internal::Figures()) {
      if (figure.is_optional && figure.In(machine).front() == 0) continue;
      EXPECT_THAT(
          machine.evidence.at(figure.name),
          ::testing::ContainsRegex("^(measured|published|fitted|assumed)"));
    }
    const std::string text = FormatMachine(machine);
    EXPECT_EQ(FormatMachine(internal::ParseMachine(text).value()), text);
  }
  EXPECT_THAT(
      names, ::testing::IsSupersetOf({"opteron-32:32", "epyc-2:2", "xeon-64:64",
                                      "epyc-96:96", "graviton-64:64"}));
}

TEST(MachineFile, TheManualsSampleOpensAndEveryFigureIsInIt) {
  const std::string manual =
      internal::ReadTextFile(LWSIM_TEST_DATA "/../../docs/machines.md").value();
  const size_t begin = manual.find('{', manual.find("```json"));
  const auto machine = internal::ParseMachine(
      manual.substr(begin, manual.find("```", begin) - begin));
  ASSERT_OK(machine);
  EXPECT_EQ(machine->cores, 128);
  EXPECT_EQ(machine->fits.size(), 2);
  for (const internal::Figure& figure : internal::Figures()) {
    EXPECT_THAT(manual, HasSubstr(std::string("`") + figure.name + "`"));
  }
}

TEST(MachineFile, ReadsAlikeHoweverItWasSaved) {
  const std::string clean = FormatMachine(LoadMachine(kRoundMachine).value());
  std::string utf16 = "\xFF\xFE";
  for (const char letter : Sample()) utf16 += {letter, '\0'};
  for (const std::string& bytes :
       {"\xEF\xBB\xBF" + Sample(),
        absl::StrReplaceAll(Sample(), {{"\n", "\r\n"}}),
        absl::StrReplaceAll(Sample(), {{"  ", "\xC2\xA0"}}),
        "// Mine.\n" + Sample(), utf16}) {
    const auto machine = LoadMachine(WriteFile("saved.json", bytes));
    ASSERT_OK(machine);
    EXPECT_EQ(FormatMachine(*machine), clean);
  }
}

TEST(MachineFile, AFaultNamesItsField) {
  for (const auto& [from, to, message] :
       std::vector<std::array<std::string, 3>>{
           {R"("pause_ns": 20)", R"("pause_ns": -1)", "pause_ns must be from"},
           {R"("pause_ns": 20)", R"("pause_ns": "20")",
            "pause_ns must be a number"},
           {R"("pause_ns": 20,)", "", "pause_ns is missing"},
           {R"("pause_ns")", R"("paws_ns")", R"(did you mean "pause_ns")"},
           {R"("memory_ns")", R"("pause_ns")", R"("pause_ns" is given twice)"},
           {R"("cores": 16)", R"("cores": 1.5)",
            "cores must be a whole number"},
           {"[100, 200, 300, 400]", "[100]", "read_ns must be a list of 4"},
           {R"("value")", R"("valeu")", "field of atomic_ns"},
           {R"({"statement_ns": 40000})", R"({"wake_ns": -4})",
            "fit 2: wake_ns"},
           {R"("format": 1)", R"("format": 2)", "newer lwsim"},
           {R"("name": "round")", R"("base": "xeon")",
            R"(did you mean "xeon-64")"},
           {R"("cores": 16,)", R"("cores": 16)", "line 7"}}) {
    const std::string path =
        WriteFile("bad.json", absl::StrReplaceAll(Sample(), {{from, to}}));
    EXPECT_THAT(ErrorOf(LoadMachine(path)),
                AllOf(HasSubstr("INVALID_ARGUMENT"), HasSubstr(path),
                      HasSubstr(message)));
  }
  EXPECT_THAT(ErrorOf(LoadMachine("no/such.json")), HasSubstr("No such file"));
}

TEST(MachineFile, AFigureOfItsOwnOverridesTheFitsOfItsBase) {
  const auto machine = internal::ParseMachine(
      R"({"format": 1, "base": "opteron-32", "figures": {"wake_ns": 7}})");
  ASSERT_OK(machine);
  EXPECT_EQ(internal::Configure(*machine, 1, std::nullopt)->wake_ns, 7);
  EXPECT_EQ(machine->Cores(), 32);
}

// 2 sockets of 3 dies of 4 cores, and then a sibling for each core.
std::string Matrix() {
  std::string csv;
  for (int a = 0; a < 48; ++a) {
    for (int b = 0; b < 48; ++b) {
      const auto same = [&](int size) {
        return a % 24 / size == b % 24 / size;
      };
      const double ns = same(1) ? 8 : same(4) ? 25.5 : same(12) ? 100 : 200;
      absl::StrAppend(&csv, b < a ? absl::StrCat(ns) : "", b < 47 ? "," : "\n");
    }
  }
  return csv;
}

TEST(LatencyMatrix, GivesTheShapeAndTheTimes) {
  const std::string clean = Matrix();
  for (const std::string& csv :
       {clean, clean.substr(48), "Num cores: 48\n```csv\n" + clean + "```\n",
        absl::StrReplaceAll(clean, {{",", ";"}, {".", ","}}),
        absl::StrReplaceAll(
            clean, {{",", "\t"}, {"\n", "\r\n"}, {"200", "\"200\""}})}) {
    const auto machine = LoadMachine(WriteFile("matrix.csv", csv));
    ASSERT_OK(machine);
    EXPECT_THAT((std::array{machine->cores, machine->cores_per_die,
                            machine->dies_per_socket}),
                ElementsAre(24, 4, 3));
    EXPECT_THAT(machine->write_ns, ElementsAre(25.5, 100, 200, 200));
  }
}

TEST(LatencyMatrix, AFaultNamesItsCell) {
  EXPECT_THAT(ErrorOf(LoadMachine(WriteFile("bad.csv", ",,\n5,,\n6,x,\n"))),
              HasSubstr(R"(line 3, column 2: "x")"));
  EXPECT_THAT(ErrorOf(LoadMachine(WriteFile("bad.csv", "1,5\n5,1\n"))),
              HasSubstr("lower-triangular"));
  EXPECT_THAT(ErrorOf(LoadMachine(WriteFile("bad.csv", ""))),
              HasSubstr("no latencies"));
}

}  // namespace
}  // namespace lwsim::test
