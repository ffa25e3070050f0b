#pragma once

#include <optional>
#include <span>

#include "ecm/options.hpp"
#include "ecm/result_recorder.hpp"

namespace limbsmith::app {

/// The state and the save file of a run, if it has them.
class RunFiles {
 public:
  /// For curves on an input that begins with `first_jobs`.
  RunFiles(const EcmOptions& options, std::span<const ecm::Job> first_jobs,
           const std::optional<StatePlace>& place);

  ecm::State* state() { return state_ ? &*state_ : nullptr; }
  ecm::SaveFile* save() { return save_ ? &*save_ : nullptr; }

 private:
  std::optional<ecm::State> state_;
  std::optional<ecm::SaveFile> save_;
};

}  // namespace limbsmith::app
