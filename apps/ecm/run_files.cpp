#include "ecm/run_files.hpp"

#include <filesystem>

namespace limbsmith::app {
namespace {

/// Nobody has chosen an automatic file, so its job also has what a named one may change.
std::string describe_command(const EcmOptions& options, std::span<const ecm::Job> first_jobs) {
  std::string text = options.describe_run();
  if (options.common.device.kind == DeviceChoice::Kind::kGpu) text += ", on a GPU";
  if (options.plan.batch) text += fmt::format(", batches of {}", *options.plan.batch);
  if (options.common.seed_given) text += fmt::format(", seed {}", options.common.seed);
  if (options.save)
    text += ", at " + std::filesystem::absolute(*options.save).lexically_normal().string();
  if (!first_jobs.empty()) text += fmt::format(", from {}", first_jobs.front().n);
  return text;
}

bool has_saved_lines(const EcmOptions& options, ecm::State& state) {
  const std::uint64_t expected = state.save_size().value_or(0);
  if (!options.save || expected == 0) return true;
  std::error_code absent;
  return std::filesystem::file_size(*options.save, absent) >= expected && !absent;
}

}  // namespace

RunFiles::RunFiles(const EcmOptions& options, std::span<const ecm::Job> first_jobs,
                   const std::optional<StatePlace>& place) {
  // A second run could not add to what the first has sent into a pipe.
  std::error_code absent;
  const bool saves_to_a_pipe = options.save && std::filesystem::is_other(*options.save, absent);
  if (place && !place->automatic) {
    state_.emplace(*place, options.describe_run());
  } else if (place && !saves_to_a_pipe) {
    state_.emplace(*place, describe_command(options, first_jobs), [&](ecm::State& earlier) {
      return earlier.begins_with(first_jobs) && has_saved_lines(options, earlier);
    });
  }
  if (options.save) save_.emplace(*options.save, options.save_mode, product_name(), state());
}

}  // namespace limbsmith::app
