#include "dlog/state.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "dlog/instance.hpp"
#include "dlog/walks/backend.hpp"
#include "support/checksum.hpp"
#include "support/error.hpp"

namespace limbsmith::dlog {
namespace {

constexpr std::int32_t kApplicationId = 0x4C53444C;  // "LSDL"
constexpr int kFormatVersion = 2;  // version 1 has no curves, and another checksum
constexpr std::string_view kSchema = R"(
  CREATE TABLE primes (prime TEXT PRIMARY KEY);
  CREATE TABLE blocks (question TEXT, kind TEXT, items BLOB, checksum INTEGER);
  CREATE INDEX blocks_by_question ON blocks (question, kind);
)";

// The kinds of block, and what their items are.
constexpr std::string_view kHeader = "search";    // one Header
constexpr std::string_view kWalks = "walks";      // Path
constexpr std::string_view kPoints = "points";    // StoredPoint
constexpr std::string_view kVerdict = "outcome";  // one Verdict
constexpr std::string_view kValue = "value";      // the words of an outcome's value

constexpr std::size_t kItemsToABlock = 1 << 16;

struct Header {
  std::uint64_t seed;
  std::uint64_t walks;
  std::uint32_t threshold;
  std::int32_t thinning;
  double steps;
};

struct Verdict {
  std::uint64_t has_value;
  double miss_chance;
  double steps;
};

static_assert(sizeof(Header) == 32 && sizeof(Verdict) == 24 && sizeof(Path) == 72 &&
                  sizeof(StoredPoint) == 80,
              "these layouts are the file format");

// A checksum shows only that an item is as it was written, not that a search can have written it.

bool is_step_count(double steps) { return std::isfinite(steps) && steps >= 0; }

bool is_possible(const Header& header, const SearchProblem& problem) {
  const double most_walks = std::clamp<double>(problem.expected_steps(), kWalksToAGroup,
                                               std::numeric_limits<std::uint32_t>::max());
  return header.walks > 0 && static_cast<double>(header.walks) <= most_walks &&
         header.walks % kWalksToAGroup == 0 && header.threshold > 0 &&
         header.threshold <= kTagsToAChoice && header.thinning >= 0 &&
         header.thinning < std::numeric_limits<std::uint64_t>::digits &&
         is_step_count(header.steps);
}

bool is_possible(const Outcome& outcome, const SearchProblem& problem) {
  return outcome.miss_chance >= 0 && outcome.miss_chance <= 1 && is_step_count(outcome.steps) &&
         (outcome.value ? problem.is_answer(*outcome.value) : !problem.has_answer);
}

std::int64_t checksum(Database::Bytes bytes) {
  return checksum_of_bytes({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

/// What a block has if version 1 wrote it.
std::int64_t first_checksum(Database::Bytes bytes) {
  std::vector<std::uint32_t> words(bytes.size() / sizeof(std::uint32_t), 0);
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), words.size() * sizeof(std::uint32_t));
  words.push_back(bytes.size());
  return std::bit_cast<std::int64_t>(fingerprint(words));
}

}  // namespace

State::State(const StatePlace& place, std::string_view job)
    : store_(place, {"limbsmith-dlog", kApplicationId, kFormatVersion,
                     fmt::format("{}{}", kSchema, ecm::State::kSchema), job, ecm::State::kSchema}) {
  read_primes();
}

template <class T>
void State::append(const SearchProblem& problem, std::string_view kind, std::span<const T> items) {
  const Database::Bytes bytes = std::as_bytes(items);
  store_.run("INSERT INTO blocks VALUES (?, ?, ?, ?)",
             {problem.key(), kind, bytes, checksum(bytes)});
}

template <class T>
void State::read(const SearchProblem& problem, std::string_view kind,
                 const std::function<void(const T&)>& visit) {
  const auto read_block = [&](const Database::Row& row) {
    const Database::Bytes bytes = row.bytes(0);
    const bool is_intact =
        checksum(bytes) == row.integer(1) || first_checksum(bytes) == row.integer(1);
    if (bytes.size() % sizeof(T) != 0 || !is_intact) {
      store_.refuse_as_damaged(fmt::format("a block of {} fails its checksum", kind));
    }
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(T)) {
      T item{};
      std::memcpy(&item, &bytes[at], sizeof item);
      visit(item);
    }
  };
  store_.run("SELECT items, checksum FROM blocks WHERE question = ? AND kind = ? ORDER BY rowid",
             {problem.key(), kind}, read_block);
}

void State::read_primes() {
  store_.run("SELECT prime FROM primes", {}, [&](const Database::Row& row) {
    const std::string_view text = row.text(0);
    if (text.size() > kMostModulusBits / 3) {  // a digit is over three bits
      store_.refuse_as_damaged("one of its primes is larger than any modulus");
    }
    if (text.empty() || text.find_first_not_of("0123456789") != std::string_view::npos ||
        !is_probable_prime(*primes_.insert(from_digits(text)).first)) {
      store_.refuse_as_damaged("one of its primes is not prime");
    }
  });
}

void State::save_prime(const Integer& prime) {
  store_.change([&] { store_.run("INSERT OR IGNORE INTO primes VALUES (?)", {to_digits(prime)}); });
  primes_.insert(prime);
  store_.save_if_affordable();
}

std::optional<Outcome> State::outcome(const SearchProblem& problem) {
  std::vector<std::uint32_t> words;
  read<std::uint32_t>(problem, kValue, [&](std::uint32_t word) { words.push_back(word); });
  std::optional<Outcome> outcome;
  read<Verdict>(problem, kVerdict, [&](const Verdict& verdict) {
    outcome = {std::nullopt, verdict.miss_chance, verdict.steps};
    if (verdict.has_value != 0) outcome->value = from_words(words);
    if (!is_possible(*outcome, problem)) {
      store_.refuse_as_damaged("it has an impossible outcome");
    }
  });
  return outcome;
}

void State::save_outcome(const SearchProblem& problem, const Outcome& outcome) {
  const Integer value = outcome.value.value_or(Integer(0));
  std::vector<std::uint32_t> words(words_for(NTL::NumBits(value)));
  to_words(words, value);
  const Verdict verdict{outcome.value.has_value(), outcome.miss_chance, outcome.steps};
  store_.change([&] {
    store_.run("DELETE FROM blocks WHERE question = ?", {problem.key()});
    append<Verdict>(problem, kVerdict, {&verdict, 1});
    append<std::uint32_t>(problem, kValue, words);
  });
  store_.save_if_affordable();
}

std::optional<SearchRecord> State::search(const SearchProblem& problem) {
  std::optional<SearchRecord> record;
  read<Header>(problem, kHeader, [&](const Header& header) {
    if (!is_possible(header, problem)) store_.refuse_as_damaged("it has an impossible search");
    record = {{header.seed, header.walks, header.threshold}, header.thinning, header.steps, {}};
  });
  if (!record) return std::nullopt;
  read<Path>(problem, kWalks, [&](const Path& path) { record->walks.push_back(path); });
  return record;
}

void State::read_points(const SearchProblem& problem,
                        const std::function<void(const StoredPoint&)>& visit) {
  read(problem, kPoints, visit);
}

void State::save_search(const SearchProblem& problem, const SearchRecord& record,
                        const std::deque<StoredPoint>& points, std::size_t first_new) {
  const auto [seed, walks, threshold] = record.design;
  const Header header{seed, walks, threshold, record.thinning, record.steps};
  store_.change([&] {
    store_.run("DELETE FROM blocks WHERE question = ? AND (kind != ? OR ? = 0)",
               {problem.key(), kPoints, static_cast<std::int64_t>(first_new)});
    append<Header>(problem, kHeader, {&header, 1});
    for (std::span<const Path> walks = record.walks; !walks.empty();) {
      const std::size_t count = std::min(kItemsToABlock, walks.size());
      append(problem, kWalks, walks.first(count));
      walks = walks.subspan(count);
    }
    for (auto next = points.begin() + static_cast<std::ptrdiff_t>(first_new);
         next < points.end();) {
      const auto end = next + std::min<std::ptrdiff_t>(kItemsToABlock, points.end() - next);
      append<StoredPoint>(problem, kPoints, std::vector(next, end));
      next = end;
    }
  });
}

}  // namespace limbsmith::dlog
