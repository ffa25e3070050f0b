#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <optional>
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

/// The work done on a job, in a file. Searches go by Question::key. docs/dlog.md gives the format.
class State {
 public:
  State(const std::filesystem::path& path, std::string_view job);

  /// The primes that factoring has found.
  std::vector<Integer> primes();
  void save_prime(const Integer& prime);

  std::optional<Outcome> outcome(const std::string& key);
  /// Also drops the search and its points.
  void save_outcome(const std::string& key, const Outcome& outcome);

  std::optional<SearchRecord> search(const std::string& key);
  void read_points(const std::string& key, const std::function<void(const StoredPoint&)>& visit);
  /// Adds the points from `first_new` on; if that is 0, they replace the stored ones.
  void save_search(const std::string& key, const SearchRecord& record,
                   const std::deque<StoredPoint>& points, std::size_t first_new);

 private:
  template <class T>
  void append(const std::string& key, std::string_view kind, std::span<const T> items);
  template <class T>
  void read(const std::string& key, std::string_view kind,
            const std::function<void(const T&)>& visit);

  Database database_;
};

}  // namespace limbsmith::dlog
