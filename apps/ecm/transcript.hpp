#pragma once

#include <cstdint>
#include <ctime>
#include <string>

#include "common/console.hpp"
#include "ecm/stage1.hpp"
#include "input/number_reader.hpp"

namespace limbsmith::app {

/// Prints one number's run in the lines that GMP-ECM uses, which scripts look for.
class Transcript final : public ecm::Stage1Listener {
 public:
  Transcript(Console& console, const InputNumber& number, std::uint64_t b1, std::uint64_t b2);

  void on_even_part(const ecm::Split& twos) override { print_finds(twos); }
  void on_start(ecm::Curves all) override;
  void on_batch(const ecm::Batch& batch) override;

  /// Prints what only the end of the run shows.
  void finish(const ecm::Stage1Result& result);

 private:
  void print_time();
  void print_finds(const ecm::Split& split);

  Console& console_;
  std::uint64_t b1_;
  std::uint64_t b2_;
  Integer cofactor_;
  std::string expression_;  // of the cofactor; empty if the input was a plain number
  std::uint32_t first_sigma_ = 0;
  bool on_gpu_ = false;

  // Of the batches whose time is yet to be printed.
  std::uint64_t curves_ = 0;
  double seconds_ = 0;
  std::clock_t host_start_ = std::clock();
};

/// GMP-ECM's exit status for a run, or 0 if it found nothing.
int exit_status(const ecm::Stage1Result& result);

}  // namespace limbsmith::app
