#ifndef LWSIM_LIB_CLI_SWEEP_SESSION_H_
#define LWSIM_LIB_CLI_SWEEP_SESSION_H_

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "cli/run_arguments.h"
#include "cli/terminal.h"
#include "run/sweep/sweep.h"
#include "run/sweep/sweep_file.h"
#include "run/sweep/sweep_progress.h"

namespace lwsim::internal {

// One go at a sweep: runs the points that have no result yet, and stores, shows
// and prints each as it finishes.
class SweepSession {
 public:
  struct Options {
    Format format = kText;
    size_t jobs = 1;
    std::optional<double> interval;         // Between lines of progress.
    std::optional<std::string> log_prefix;  // None: no logs of latencies.
  };

  SweepSession(std::vector<SweepPoint> points, Options options);

  // Takes the results that the file has, and will add the others to it.
  absl::Status Resume(const std::string& path);

  // Fails if any point is left without a result, after printing the others.
  absl::Status Run();

  // In place of Run. `program` is the path of this one.
  absl::Status PrintCommands(const std::string& program) const;

 private:
  std::vector<size_t> Pending() const;
  std::string LogPrefixOf(size_t index) const;
  void Keep(size_t index, Result result);
  void RunPoint(size_t index);
  bool OnProgress(size_t index, const Progress& progress);
  void OnFinish(size_t index, absl::StatusOr<Result> result);
  absl::Status PrintAll();

  std::vector<SweepPoint> points_;
  const Options options_;
  std::unique_ptr<SweepFile> file_;
  std::string resumed_json_;

  std::mutex mutex_;  // Guards the rest, and the file, while points run.
  std::vector<std::optional<Result>> results_;
  std::optional<SweepProgress> progress_;
  StatusLine line_;
  double last_shown_ = 0;
  absl::Status write_status_;  // Once it is an error, no point goes on.
  absl::Status print_status_;
};

}  // namespace lwsim::internal

#endif  // LWSIM_LIB_CLI_SWEEP_SESSION_H_
