#include "ecm/transcript.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <iterator>

#include "ecm/planning/odds.hpp"

namespace limbsmith::app {
namespace {

constexpr double kLeastSecondsALine = 1;

std::size_t digits(const Integer& value) { return to_digits(value).size(); }

std::string_view kind(const Integer& value, Primality primality, bool capital) {
  constexpr long kProvenBits = 64;
  if (primality == Primality::kUntested) return capital ? "Untested" : "untested";
  if (primality == Primality::kComposite) return capital ? "Composite" : "composite";
  if (NTL::NumBits(value) <= kProvenBits) return capital ? "Prime" : "prime";
  return capital ? "Probable prime" : "probable prime";
}

/// "sigma=3:5-3:8 (4 curves)"
std::string all_curves_of(const ecm::Job& job) {
  if (job.curves == 1) return job.first_curve.text();
  const ecm::CurveName last = job.curve(job.curves - 1);
  const std::string end =
      last.param == ecm::kNoParam ? "" : fmt::format("-{}:{}", last.param, last.sigma);
  return fmt::format("{}{} ({} curves)", job.first_curve.text(), end, job.curves);
}

/// "-sigma 3:5"
std::string as_option(const ecm::CurveName& curve) {
  std::string text = "-" + curve.text();
  text[text.find('=')] = ' ';
  return text;
}

}  // namespace

Transcript::Transcript(const EcmOptions& options, const InputNumber& number, std::string& text,
                       Monitor& monitor)
    : options_(options), text_(text), monitor_(monitor), cofactor_(number.value) {
  if (number.expression.find_first_not_of("0123456789") != std::string::npos) {
    expression_ = number.expression;
  }
}

std::string Transcript::banner() {
  return fmt::format("GMP-ECM {} [compatible output of {}] [ECM]\n", ecm::LibraryStage2::version(),
                     product_name());
}

template <class... Args>
void Transcript::write(fmt::format_string<Args...> format, Args&&... args) {
  fmt::format_to(std::back_inserter(text_), format, std::forward<Args>(args)...);
  text_ += '\n';
}

void Transcript::start(const ecm::Job& job) {
  by_batch_ = job.on_gpu || options_.plan.batch;
  announced_curve_ = job.done.first_gap(job.curves).first;
  host_start_ = std::clock();
  write_input(job);
  if (options_.timestamps) {
    const std::time_t now = std::time(nullptr);
    if (std::tm local{}; localtime_r(&now, &local) != nullptr) write("[{:%a %b %e %T %Y}]", local);
  }
  write_finds(job, job.split.finds);
  if (job.finished) return;
  write_bounds(job, by_batch_ ? all_curves_of(job) : job.curve(announced_curve_).text());
  if (options_.verbose) write_expected_curves(job);
}

void Transcript::add(const ecm::Job& job, const ecm::CurveResults& results) {
  by_batch_ ? write_batch(job, results) : write_each_curve(job, results);
}

void Transcript::end(const ecm::Job& job) {
  write_batch_times(job);
  if (job.whole_in_stage == 0) return;
  write("********** Factor found in step {}: {}", job.whole_in_stage, cofactor_);
  write("Found input number N");
}

void Transcript::write_input(const ecm::Job& job) {
  if (!job.saved.empty()) write("Resuming ECM residue");
  write("Input number is {} ({} digits)", expression_.empty() ? to_digits(cofactor_) : expression_,
        digits(cofactor_));
}

void Transcript::write_bounds(const ecm::Job& job, const std::string& curves) {
  const ecm::Bounds& bounds = job.bounds;
  const auto from = [](bool given, std::uint64_t low) {
    return given ? fmt::format("{}-", low) : "";
  };
  write("Using B1={}{}, B2={}{}, {}{}", from(bounds.b1_done > 0, bounds.b1_done), bounds.b1,
        from(bounds.b2_min > 0, std::max(bounds.b2_min, bounds.b1)), job.extent.b2,
        by_batch_ && !bounds.has_stage2() ? ""
                                          : fmt::format("polynomial {}, ", job.extent.polynomial),
        curves);
}

void Transcript::write_expected_curves(const ecm::Job& job) {
  constexpr std::array kSizes{20, 25, 30, 35, 40, 45, 50, 55, 60, 65};
  ecm::Bounds bounds = job.bounds;
  bounds.b2 = job.extent.b2;
  std::vector<std::string> counts;
  for (const int size : kSizes) {
    const double curves = std::ceil(1 / ecm::chance_of_a_find(size, bounds));
    counts.push_back(curves < 1e7 ? fmt::format("{:.0f}", curves) : fmt::format("{:.2g}", curves));
  }
  write("Expected number of curves to find a factor of n digits (assuming one exists):");
  write("{}\n{}", fmt::join(kSizes, "\t"), fmt::join(counts, "\t"));
}

void Transcript::write_each_curve(const ecm::Job& job, const ecm::CurveResults& results) {
  const auto at_once = std::min<std::size_t>(options_.common.threads, results.count);
  const double to_milliseconds =
      1e3 * static_cast<double>(at_once) / static_cast<double>(results.count);
  auto find = results.finds.begin();
  for (std::uint64_t curve = results.first; curve < results.first + results.count; ++curve) {
    if (curve != std::exchange(announced_curve_, curve)) {
      job.saved.empty() ? write("Run {} out of {}:", curve + 1, job.curves) : write_input(job);
      write_bounds(job, job.curve(curve).text());
    }
    const auto write_finds_of_stage = [&](int stage) {
      const auto first = find;
      while (find != results.finds.end() && find->curve == curve && find->stage <= stage) ++find;
      write_finds(job, {first, find});
    };
    write("Step 1 took {:.0f}ms", results.seconds[0] * to_milliseconds);
    const auto earlier = find;
    write_finds_of_stage(1);
    const bool ended_in_stage1 = find != earlier || (job.finished && job.whole_in_stage == 1);
    if (job.bounds.has_stage2() && !results.cut_short && !ended_in_stage1) {
      write("Step 2 took {:.0f}ms", results.seconds[1] * to_milliseconds);
    }
    write_finds_of_stage(2);
    if (cofactor_is_prime_) return;
  }
  write_finds(job, {find, results.finds.end()});  // those that needed no curve
}

void Transcript::write_batch(const ecm::Job& job, const ecm::CurveResults& results) {
  curves_[0] += results.count;
  if (job.bounds.has_stage2() && !results.cut_short) curves_[1] += results.count;
  seconds_ = {seconds_[0] + results.seconds[0], seconds_[1] + results.seconds[1]};
  for (const ecm::Find& find : results.finds) {
    if (!find.curve) continue;
    write("{}: factor {} found in Step {} with curve {} ({})", job.on_gpu ? "GPU" : "CPU",
          find.factor, find.stage, *find.curve, as_option(find.name));
  }
  if (!results.finds.empty() || seconds_[0] + seconds_[1] >= kLeastSecondsALine) {
    write_batch_times(job);
  }
  write_finds(job, results.finds);
}

void Transcript::write_batch_times(const ecm::Job& job) {
  if (curves_[0] == 0) return;
  const std::clock_t since = std::exchange(host_start_, std::clock());
  if (job.on_gpu) {
    write("Computing {} Step 1 took {}ms of CPU time / {:.0f}ms of GPU time", curves_[0],
          1000 * (host_start_ - since) / CLOCKS_PER_SEC, 1e3 * seconds_[0]);
  } else {
    write("Computing {} Step 1 took {:.0f}ms", curves_[0], 1e3 * seconds_[0]);
  }
  if (curves_[1] > 0) {
    write("Computing {} Step 2 on {} took {:.0f}ms", curves_[1], job.on_gpu ? "GPU" : "CPU",
          1e3 * seconds_[1]);
  }
  curves_ = {};
  seconds_ = {};
}

void Transcript::write_finds(const ecm::Job& job, std::span<const ecm::Find> finds) {
  // Each find repeats the cofactor, so those of 2^100000 would fill gigabytes.
  constexpr long kMostRepeats = 32;
  while (!finds.empty()) {
    const ecm::Find& find = finds.front();
    const auto differs = [&](const ecm::Find& other) { return other.factor != find.factor; };
    const long repeats = std::ranges::find_if(finds, differs) - finds.begin();
    const long at_once = repeats > kMostRepeats ? repeats : 1;
    write_find(job, NTL::power(find.factor, at_once), find.stage);
    finds = finds.subspan(at_once);
  }
}

void Transcript::write_find(const ecm::Job& job, const Integer& factor, int stage) {
  cofactor_ /= factor;
  // Any but the job's last holds a later find.
  const Primality primality =
      cofactor_ == job.split.cofactor ? job.split.primality : Primality::kComposite;
  cofactor_is_prime_ = primality == Primality::kPrime;
  if (!expression_.empty()) expression_ = fmt::format("({})/{}", expression_, factor);
  write("********** Factor found in step {}: {}", stage, factor);
  write("Found {} factor of {} digits: {}", kind(factor, test_primality(factor, monitor_), false),
        digits(factor), factor);
  write("{} cofactor {} has {} digits", kind(cofactor_, primality, true),
        expression_.empty() ? to_digits(cofactor_) : expression_, digits(cofactor_));
}

}  // namespace limbsmith::app
