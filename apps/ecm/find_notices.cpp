#include "ecm/find_notices.hpp"

#include <chrono>
#include <utility>

#include "ecm/curves.hpp"

namespace limbsmith::app {

FindNotices::FindNotices(std::function<void(const std::string&)> tell) : tell_(std::move(tell)) {}

void FindNotices::add(const InputNumber& number, const CurveFind& find) {
  const std::scoped_lock lock(mutex_);
  waiting_.emplace(&number, Notice{find});
  if (!watcher_.joinable())
    watcher_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

void FindNotices::withdraw(const InputNumber& number) {
  const std::scoped_lock lock(mutex_);
  waiting_.erase(&number);
}

void FindNotices::watch(const std::stop_token& stop) {
  constexpr double kGraceSeconds = 0.9;
  constexpr std::chrono::milliseconds kPeriod{100};
  std::condition_variable_any sleep;
  std::unique_lock lock(mutex_);
  while (!sleep.wait_for(lock, stop, kPeriod, [&] { return stop.stop_requested(); })) {
    std::erase_if(waiting_, [&](const auto& entry) {
      const auto& [number, notice] = entry;
      if (notice.age.seconds() < kGraceSeconds) return false;
      const CurveFind& find = notice.find;
      const ecm::CurveName curve{find.param.value_or(ecm::kNoParam), from_gmp(find.sigma)};
      tell_(fmt::format("found the factor {} of {} ({})", find.factor.get_str(), number->expression,
                        curve.text()));
      return true;
    });
  }
}

}  // namespace limbsmith::app
