#include "support/quantities.hpp"

#include <fmt/format.h>

#include <array>
#include <string_view>

namespace limbsmith {

std::string with_prefix(double value) {
  constexpr std::array kPrefixes{"", "k", "M", "G", "T", "P"};
  std::size_t prefix = 0;
  for (; value >= 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) value /= 1000;
  const int decimals = static_cast<int>(value < 9.995) + static_cast<int>(value < 99.95);
  return fmt::format("{:.{}f} {}", value, decimals, kPrefixes[prefix]);
}

std::string as_duration(double seconds) {
  struct Unit {
    std::string_view name;
    double seconds;
  };
  constexpr std::array<Unit, 4> kUnits{
      {{"years", 365.25 * 86400}, {"days", 86400}, {"hours", 3600}, {"minutes", 60}}};
  if (seconds > 1e99 * kUnits[0].seconds) return "more than 1e+99 years";
  for (const Unit& unit : kUnits) {
    if (seconds >= 2 * unit.seconds)
      return fmt::format("{:.3g} {}", seconds / unit.seconds, unit.name);
  }
  return seconds < 1 ? "under 1 s" : fmt::format("{:.0f} s", seconds);
}

}  // namespace limbsmith
