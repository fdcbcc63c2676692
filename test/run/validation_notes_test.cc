// What a simulated result says of how far it can be trusted.

#include "absl/strings/str_join.h"
#include "test_support.h"

namespace lwsim::test {
namespace {

std::string NotesOfReaders(const char* server, int clients) {
  const absl::StatusOr<Result> result = lwsim::Run({.clients = clients,
                                                    .scale = 1,
                                                    .transactions = 5,
                                                    .scripts = {"select-only"},
                                                    .on = "xeon-8168-2s-vm",
                                                    .server = server});
  EXPECT_OK(result);
  return result.ok() ? absl::StrJoin(result->notes, "\n") : "";
}

TEST(ValidationNotes, WarnOfOldSnapshotsOnlyWithManyClients) {
  const auto warns = HasSubstr("probably too high");
  EXPECT_THAT(NotesOfReaders("pg13", 96), warns);
  EXPECT_THAT(NotesOfReaders("pg13", 8), testing::Not(warns));
  EXPECT_THAT(NotesOfReaders("pg14", 96), testing::Not(warns));
}

TEST(ValidationNotes, NameAServerThatTheMachineWasNotComparedOn) {
  const auto is_outside = HasSubstr("outside what was validated");
  EXPECT_THAT(NotesOfReaders("pg18", 8), is_outside);
  EXPECT_THAT(NotesOfReaders("pg14", 8), testing::Not(is_outside));
}

}  // namespace
}  // namespace lwsim::test
