#include "machine/machine_file.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "base/text_file.h"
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
      const Machine plain;
      if (figure.is_optional &&
          figure.In(machine).front() == figure.In(plain).front()) {
        continue;
      }
      EXPECT_THAT(
          machine.evidence.at(figure.name),
          ::testing::ContainsRegex("^(measured|published|fitted|assumed)"));
    }
    const std::string text = FormatMachine(machine);
    EXPECT_EQ(FormatMachine(internal::ParseMachine(text).value()), text);
  }
  EXPECT_THAT(names, ::testing::IsSupersetOf(
                         {"opteron-32:32", "epyc-2:2", "xeon-64:64",
                          "epyc-96:96", "graviton-64:64", "xeon-8275cl-2s:48",
                          "xeon-8168-2s-vm:48", "epyc-192t:96", "epyc-9454p:48",
                          "epyc-7601:32", "x86-2x22:44"}));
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

std::string Latencies(const std::string& name) {
  return internal::ReadTextFile(LWSIM_TEST_DATA "/latencies/" + name).value();
}

// Cores, cores on a die, and the time between those.
std::string ShapeOf(const std::string& table) {
  const auto machine = LoadMachine(WriteFile("latencies.txt", table));
  if (!machine.ok()) return ErrorOf(machine);
  return absl::StrCat(machine->cores, " ", machine->cores_per_die, " ",
                      std::round(machine->write_ns[0]));
}

TEST(LatencyMatrix, CountsTheCoresOfHybridsAndOfOtherToolsScreens) {
  EXPECT_EQ(ShapeOf(Latencies("hybrid-16-cores.csv")), "16 16 39");
  const std::string square = Latencies("c2clat.txt");
  EXPECT_EQ(ShapeOf(square), "4 4 51");
  EXPECT_EQ(ShapeOf(absl::StrReplaceAll(square, {{"13", "17"}})), "4 4 51");
  const std::string screen = Latencies("core-to-core-screen.txt");
  EXPECT_EQ(ShapeOf(screen), "4 4 28");
  EXPECT_EQ(ShapeOf(screen + screen), "4 4 28");
  EXPECT_EQ(ShapeOf(absl::StrReplaceAll(
                screen, {{"±0", "\x1B[0m\x1B[2m±0\x1B[0m"}, {"\n", "\r\n> "}})),
            "4 4 28");
}

// CPUs 0 and 1 are one core, and 2 and 3 are a core each.
TEST(LatencyMatrix, ReadsAlikeInEveryLayout) {
  for (const char* table :
       {"6\n40 40\n40 40 40\n", "6,40,40\n40,40\n40\n",
        "0;6,0;40;40\n6,0;0;40;40\n40;40;0;40\n40;40;40;0\n",
        "2 6 40 40\n6 2 40 40\n40 40 2 40\n40 40 40 2\n",
        "  0 1 2 3\n0   5 38 38\n1 7   38 38\n2 42 42   40\n3 42 42 40\n",
        "to,0,1,2,3\n0,-,6,40,40\n1,6,-,40,40\n2,40,40,-,40\n3,40,40,40,-\n",
        "0,,,\n1,6,,\n2,40,40,\n3,40,40,40\n",
        ("| | CPU4 | CPU5 | CPU8 | CPU9 |\n|--|--|--|--|--|\n| CPU4 | | | | |\n"
         "| CPU5 | 6 ns | | | |\n| CPU8 | 40 ns | 40 ns | | |\n"
         "| CPU9 | 40 ns | 40 ns | 40 ns | |\n"),
        "from,to,latency\n0,1,6\n0,2,40\n0,3,40\n1,2,40\n1,3,40\n2,3,40\n"}) {
    EXPECT_EQ(ShapeOf(table), "3 3 40") << table;
  }
}

TEST(LatencyMatrix, AFaultNamesItsPlace) {
  const std::string square = Latencies("c2clat.txt");
  for (const auto& [table, message] : std::vector<std::array<std::string, 2>>{
           {",,\n5,,\n6,x,\n", R"(line 3, column 2: "x")"},
           {"5,,\n6,7,\n8,,9\n", "line 3 has 2 latencies"},
           {"5,,\n6,-7,\n", "line 2: -7 is not a latency"},
           {square.substr(0, square.find("\n   7")),
            "before the last of its 8"},
           {"0,1,6\n0,2,40\n0,3,40\n1,2,40\n1,3,40\n", "CPU 3's latencies"},
           {"0,?,40,40\n6,0,40,40\n40,40,0,40\n40,40,40,0\n",
            "line 1, column 2"},
           {"0,6,40,40\n6,0,40,40\n40,40,0,40\n", "line 1 has 3 latencies"},
           {"", "no latencies"}}) {
    EXPECT_THAT(ShapeOf(table), HasSubstr(message));
  }
}

}  // namespace
}  // namespace lwsim::test
