#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <span>
#include <string>

#include "ecm/job.hpp"
#include "ecm/options.hpp"
#include "input/number_reader.hpp"

namespace limbsmith::app {

/// Writes one number's run in the lines that GMP-ECM uses, which scripts look for. As there, a CPU
/// has lines for each curve, and a GPU for each batch.
class Transcript {
 public:
  /// All but `number` must outlive it. `monitor` may stop a prime test.
  Transcript(const EcmOptions& options, const InputNumber& number, std::string& text,
             Monitor& monitor);

  /// The line that opens a run.
  static std::string banner();

  void start(const ecm::Job& job);
  void add(const ecm::Job& job, const ecm::CurveResults& results);
  void end(const ecm::Job& job);

 private:
  template <class... Args>
  void write(fmt::format_string<Args...> format, Args&&... args);

  void write_input(const ecm::Job& job);
  void write_bounds(const ecm::Job& job, const std::string& curves);
  void write_expected_curves(const ecm::Job& job);
  void write_each_curve(const ecm::Job& job, const ecm::CurveResults& results);
  void write_batch(const ecm::Job& job, const ecm::CurveResults& results);
  void write_batch_times(const ecm::Job& job);
  void write_finds(const ecm::Job& job, std::span<const ecm::Find> finds);
  void write_find(const ecm::Job& job, const Integer& factor, int stage);

  const EcmOptions& options_;
  std::string& text_;
  Monitor& monitor_;
  Integer cofactor_;
  std::string expression_;  // of the cofactor; empty if that is a plain number
  bool cofactor_is_prime_ = false;
  bool by_batch_ = false;
  std::uint64_t announced_curve_ = 0;  // the last whose sigma was written

  // Of the batches whose time is yet to be written, for each stage.
  std::array<std::uint64_t, 2> curves_{};
  std::array<double, 2> seconds_{};
  std::clock_t host_start_ = 0;
};

}  // namespace limbsmith::app
