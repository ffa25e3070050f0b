#include "ecm/report.hpp"

#include <algorithm>
#include <utility>

#include "api/factor.hpp"
#include "ecm/planning/odds.hpp"
#include "ecm/summary.hpp"
#include "numbers/factors.hpp"
#include "support/quantities.hpp"

namespace limbsmith::app {
namespace {

constexpr double kSecondsBetweenNotes = 10;

double miss_after(std::uint64_t curves, const ecm::Job& job, int digits) {
  if (curves == 0) return job.split.primality == Primality::kPrime || job.n == 1 ? 0 : 1;
  return ecm::chance_of_a_miss(
      ecm::chance_of_a_find(std::min(digits, root_digits(job.n)), job.bounds),
      static_cast<double>(curves));
}

int exit_status(const ecm::Job& job, Monitor& monitor) {
  constexpr int kProperFactor = 2;
  constexpr int kPrimeFactor = 4;
  constexpr int kPrimeCofactor = 8;
  constexpr int kInputNumber = 8;
  const auto& [finds, cofactor, primality] = job.split;
  if (finds.empty()) return job.whole_in_stage != 0 ? kInputNumber : 0;
  return kProperFactor |
         (test_primality(finds.back().factor, monitor) == Primality::kPrime ? kPrimeFactor : 0) |
         (primality == Primality::kPrime ? kPrimeCofactor : 0);
}

}  // namespace

Report::Report(const EcmOptions& options, InputNumber number, FindNotices& notices,
               Monitor& monitor)
    : options_(options), number_(std::move(number)), notices_(notices), monitor_(monitor) {
  if (options.has_transcript()) transcript_.emplace(options, number_, text_, monitor);
}

void Report::on_start(const ecm::Job& job) {
  if (transcript_) transcript_->start(job);
  give_notice(job.split.finds);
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

void Report::on_results(const ecm::Job& job, const ecm::CurveResults& results) {
  if (transcript_) transcript_->add(job, results);
  give_notice(results.finds);
  if (since_note_ && since_note_->seconds() >= kSecondsBetweenNotes && !job.finished) {
    note_the_odds(job);
  }
}

void Report::on_end(const ecm::Job& job) {
  ended_ = true;
  if (!job.finished && job.done.count() == 0 && job.split.finds.empty() && job.index > 0) {
    return text_.clear();  // a stop came before its turn
  }
  status_ = exit_status(job, monitor_);
  if (since_note_ && job.split.primality != Primality::kPrime) note_the_odds(job);
  if (transcript_) transcript_->end(job);
  text_ += summary(job);
}

std::string Report::summary(const ecm::Job& job) {
  if (options_.is_gmp_ecms() && transcript_) return "";
  if (options_.is_gmp_ecms() && job.split.finds.empty())
    return to_digits(job.n) + "\n";  // needs no test
  const auto factors = to_public(ecm::Pieces::of(job.split, monitor_));
  is_incomplete_ = options_.wants_primes() && !factors.complete();
  if (transcript_) return as_verdict(number_, factors);
  if (!options_.json) return as_list(factors, options_.wants_primes());
  WorkDone work{job.bounds.b1, job.extent.b2, job.done.count(), std::nullopt};
  if (const auto digits = options_.plan.digits) {
    work.miss_chance = miss_after(job.done.count(), job, *digits);
  }
  return as_json(number_, factors, work);
}

void Report::on_refusal(std::string_view cause) {
  ended_ = true;
  failure_ = BadLine(number_.line, cause).what();
}

void Report::hand_over(std::string& results, Console& console) {
  if (!text_.empty()) notices_.withdraw(number_);
  results += std::exchange(text_, {});
  if (notes_.empty() && failure_.empty()) return;
  console.print(std::exchange(results, {}));
  for (const std::string& note : std::exchange(notes_, {})) console.note(note);
  if (!failure_.empty()) console.error(std::exchange(failure_, {}));
}

void Report::give_notice(std::span<const ecm::Find> finds) {
  for (const ecm::Find& find : finds) {
    if (find.curve) notices_.add(number_, to_public(find));
  }
}

void Report::note_the_odds(const ecm::Job& job) {
  since_note_.emplace();
  const int digits = options_.plan.digits.value_or(0);
  notes_.push_back(fmt::format("after {} curves, the chance of a miss at {} digits is {:.0f}%",
                               job.done.count(), digits,
                               100 * miss_after(job.done.count(), job, digits)));
}

}  // namespace limbsmith::app
