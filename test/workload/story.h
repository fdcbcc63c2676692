#ifndef LWSIM_TEST_WORKLOAD_STORY_H_
#define LWSIM_TEST_WORKLOAD_STORY_H_

#include <deque>

#include "config/setting_parser.h"
#include "sql/compile.h"
#include "test_support.h"
#include "workload/self_check.h"
#include "workload/server_shape.h"
#include "workload/session.h"

namespace lwsim::test {

// Connections that take turns on one thread, so that no step may wait.
class Story {
 public:
  explicit Story(std::string schema, internal::SettingTexts settings = {},
                 const char* server = "pg18", int clients = 2) {
    sources_.schema = {{"schema.sql", std::move(schema)}};
    sources_.scripts = {{"unused", "SELECT 1;"}};
    settings.insert({{"shared_buffers", "1MB"},
                     {"wal_device_latency", "0"},
                     {"data_device_latency", "0"},
                     {"page_copy_cost", "0"},
                     {"statement_cost", "0"}});
    workload_.settings =
        internal::ParseSettings(settings, {},
                                *internal::FindVersion(server).value())
            .value();
    workload_.clients = clients;
  }

  // `error` is a part of the one that the step must fail with.
  Story& Do(int client, const std::string& sql, const std::string& error = "") {
    // The reader does not know that an earlier step may have done this.
    const std::string perhaps =
        "\\if :client_id < 0\nBEGIN;\nSAVEPOINT s;\n\\endif\n";
    sources_.beside.push_back(
        {"step" + std::to_string(steps_.size()), perhaps + sql});
    steps_.push_back([=, this](const internal::Script& script) {
      const absl::Status status =
          sessions_[client].RunScript(script, /*may_stay_open=*/true).status();
      EXPECT_THAT(status.ToString(), HasSubstr(error.empty() ? "OK" : error))
          << sql;
      if (!status.ok()) sessions_[client].Close();
    });
    return *this;
  }

  // The query must give one row, of one column named v.
  Story& Expect(int client, const std::string& query, int64_t value) {
    return Do(client, query + " \\gset\n\\set used :v").Then([=, this] {
      EXPECT_THAT(sessions_[client].last_row(), ElementsAre(value)) << query;
    });
  }

  Story& Then(std::function<void()> look) {
    steps_.back() = [step = steps_.back(),
                     look = std::move(look)](const internal::Script& script) {
      step(script);
      look();
    };
    return *this;
  }

  // Takes the steps, and then makes the self-checks.
  void Tell() {
    const auto program = internal::Compile(sources_);
    ASSERT_OK(program);
    workload_.program = *program;
    server_ = std::make_unique<internal::Server<Native>>(
        workload_.settings, workload_.locks, internal::ShapeFor(workload_));
    database_.emplace(**program, workload_.settings);
    for (int client = 0; client < workload_.clients; ++client) {
      sessions_.emplace_back(
          workload_, *server_, *database_, client,
          internal::Session<Native>::Client{
              [] {}, [](nanoseconds) { return absl::OkStatus(); }});
    }
    for (size_t i = 0; i < steps_.size() && !::testing::Test::HasFailure(); ++i)
      steps_[i]((*program)->beside[i]);
    for (auto& session : sessions_) session.Close();
    EXPECT_OK(Check());
  }

  absl::Status Check() {
    internal::Ledger ledger;
    for (auto& session : sessions_) ledger += session.ledger();
    return internal::CheckFinalState(*server_, *database_, ledger).status();
  }

  int clients() const { return workload_.clients; }
  internal::Server<Native>& server() { return *server_; }
  internal::Table<Native>& table(internal::TableId id = 0) {
    return *database_.value().table(id);
  }
  const internal::Activity& activity(int client) {
    return sessions_[client].activity();
  }

 private:
  internal::Sources sources_;
  internal::Workload workload_;
  std::vector<std::function<void(const internal::Script&)>> steps_;
  std::unique_ptr<internal::Server<Native>> server_;
  std::optional<internal::Database<Native>> database_;
  std::deque<internal::Session<Native>> sessions_;
};

inline std::string ItemsTable(int rows) {
  return "CREATE TABLE item (id int PRIMARY KEY, bin int, n int);"
         "INSERT INTO item SELECT g, g % 7, 0 FROM generate_series(1, " +
         std::to_string(rows) + ") g;";
}

}  // namespace lwsim::test

#endif  // LWSIM_TEST_WORKLOAD_STORY_H_
