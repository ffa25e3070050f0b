#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/console.hpp"
#include "ecm/find_notices.hpp"
#include "ecm/job.hpp"
#include "ecm/options.hpp"
#include "ecm/transcript.hpp"
#include "input/number_reader.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::app {

/// What there is to say about one number, held back until those before it have been printed.
class Report final : public ecm::JobListener {
 public:
  /// `monitor` may stop a prime test.
  Report(const EcmOptions& options, InputNumber number, FindNotices& notices, Monitor& monitor);
  ~Report() override { notices_.withdraw(number_); }
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;

  void on_start(const ecm::Job& job) override;
  void on_results(const ecm::Job& job, const ecm::CurveResults& results) override;
  void on_end(const ecm::Job& job) override;
  void on_refusal(std::string_view cause) override;

  /// Moves what is new to `results`, and to the console if it is no result.
  void hand_over(std::string& results, Console& console);

  bool ended() const { return ended_; }
  /// GMP-ECM's exit status, or 0 if nothing was found.
  int status() const { return status_; }
  bool is_incomplete() const { return is_incomplete_; }

 private:
  std::string summary(const ecm::Job& job);
  void give_notice(std::span<const ecm::Find> finds);
  void note_the_odds(const ecm::Job& job);

  const EcmOptions& options_;
  InputNumber number_;
  FindNotices& notices_;
  Monitor& monitor_;
  std::string text_;
  std::vector<std::string> notes_;
  std::string failure_;
  std::optional<Transcript> transcript_;
  std::optional<Stopwatch> since_note_;  // absent if the job is not worth notes
  bool ended_ = false;
  int status_ = 0;
  bool is_incomplete_ = false;
};

}  // namespace limbsmith::app
