#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "dlog/walks/plan.hpp"
#include "dlog/walks/point_table.hpp"
#include "support/database.hpp"

namespace limbsmith::dlog {

/// An unfinished search, apart from its points.
struct SearchRecord {
  WalkDesign design;
  int thinning = 0;
  double steps = 0;
  std::vector<Path> walks;
};

/// The work done on a job, in a file. docs/dlog.md gives the format. Each reader throws Error for
/// what no run can have written.
class State {
 public:
  State(const std::filesystem::path& path, std::string_view job);

  /// The primes that factoring has found.
  const std::set<Integer>& primes() const { return primes_; }
  void save_prime(const Integer& prime);

  std::optional<Outcome> outcome(const Question& question);
  /// Also drops the search and its points.
  void save_outcome(const Question& question, const Outcome& outcome);

  std::optional<SearchRecord> search(const Question& question);
  void read_points(const Question& question, const std::function<void(const StoredPoint&)>& visit);
  /// Adds the points from `first_new` on; if that is 0, they replace the stored ones.
  void save_search(const Question& question, const SearchRecord& record,
                   const std::deque<StoredPoint>& points, std::size_t first_new);

 private:
  void read_primes();
  template <class T>
  void append(const Question& question, std::string_view kind, std::span<const T> items);
  template <class T>
  void read(const Question& question, std::string_view kind,
            const std::function<void(const T&)>& visit);

  Database database_;
  std::set<Integer> primes_;
};

}  // namespace limbsmith::dlog
