#include "ecm/report.hpp"

#include <utility>

#include "ecm/planning/odds.hpp"
#include "ecm/summary.hpp"
#include "support/quantities.hpp"

namespace limbsmith::app {
namespace {

constexpr double kSecondsBetweenNotes = 10;

double miss_after(std::uint64_t curves, const ecm::Job& job, int digits) {
  return ecm::chance_of_a_miss(ecm::chance_of_a_find(digits, job.bounds),
                               static_cast<double>(curves));
}

/// GMP-ECM's exit status for a job, or 0 if it found nothing.
int exit_status(const ecm::Job& job) {
  constexpr int kProperFactor = 2;
  constexpr int kPrimeFactor = 4;
  constexpr int kPrimeCofactor = 8;
  constexpr int kInputNumber = 8;
  const auto& [finds, cofactor] = job.split;
  if (finds.empty()) return job.whole_in_stage != 0 ? kInputNumber : 0;
  return kProperFactor | (is_probable_prime(finds.back().factor) ? kPrimeFactor : 0) |
         (is_probable_prime(cofactor) ? kPrimeCofactor : 0);
}

}  // namespace

Report::Report(const EcmOptions& options, InputNumber number)
    : options_(options), number_(std::move(number)) {
  if (options.has_transcript()) transcript_.emplace(options, number_, text_);
}

void Report::on_start(const ecm::Job& job) {
  if (transcript_) transcript_->start(job);
  // In a long list of quick jobs, the first speaks for all.
  if (job.finished || (job.index > 0 && job.seconds_expected < kSecondsBetweenNotes)) return;
  if (job.done.count() > 0) {
    notes_.push_back(fmt::format("going on after {} of {} curves", job.done.count(), job.curves));
  }
  const std::optional<int> digits = options_.plan.digits;
  if (!digits) return;
  since_note_.emplace();
  notes_.push_back(fmt::format(
      "for {} digits: {} curves with B1={}, B2={}; expected time {}, chance of a miss {:.0f}%",
      *digits, job.curves, job.bounds.b1, job.extent.b2, as_duration(job.seconds_expected),
      100 * miss_after(job.curves, job, *digits)));
}

void Report::on_harvest(const ecm::Job& job, const ecm::Harvest& harvest) {
  if (transcript_) transcript_->add(job, harvest);
  if (since_note_ && since_note_->seconds() >= kSecondsBetweenNotes && !job.finished) {
    note_the_odds(job);
  }
}

void Report::on_end(const ecm::Job& job) {
  ended_ = true;
  if (!job.finished && job.done.count() == 0 && job.split.finds.empty() && job.index > 0) {
    return text_.clear();  // a stop came before its turn
  }
  status_ = exit_status(job);
  if (since_note_) note_the_odds(job);
  if (transcript_) return transcript_->end(job);
  const auto factors = ecm::Factorisation::of(job.split);
  if (!options_.json) {
    text_ += as_list(factors);
    return;
  }
  WorkDone work{job.bounds.b1, job.extent.b2, job.done.count(), std::nullopt};
  if (const auto digits = options_.plan.digits) {
    work.miss_chance = miss_after(job.done.count(), job, *digits);
  }
  text_ += as_json(number_, factors, work);
}

void Report::on_refusal(std::string_view cause) {
  ended_ = true;
  failure_ = BadLine(number_.line, cause).what();
}

void Report::hand_over(std::string& results, Console& console) {
  results += std::exchange(text_, {});
  if (notes_.empty() && failure_.empty()) return;
  console.print(std::exchange(results, {}));
  for (const std::string& note : std::exchange(notes_, {})) console.note(note);
  if (!failure_.empty()) console.error(std::exchange(failure_, {}));
}

void Report::note_the_odds(const ecm::Job& job) {
  since_note_.emplace();
  const int digits = options_.plan.digits.value_or(0);
  notes_.push_back(fmt::format("after {} curves, the chance of a miss at {} digits is {:.0f}%",
                               job.done.count(), digits,
                               100 * miss_after(job.done.count(), job, digits)));
}

}  // namespace limbsmith::app
