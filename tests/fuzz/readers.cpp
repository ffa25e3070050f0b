// libFuzzer's entry to the reader that LIMBSMITH_FUZZ names. A reader may throw Error, and nothing
// else. What it accepts goes on to the code that trusts it.

#include <sqlite3.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>
#include <utility>

#include "cryptonight/hex_reader.hpp"
#include "dlog/smooth_group.hpp"
#include "dlog/walks/scheduler.hpp"
#include "ecm/files/save_line.hpp"
#include "ecm/runner.hpp"
#include "input/bound.hpp"
#include "input/expression.hpp"

namespace limbsmith::fuzz {
namespace {

void require(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(claim);
}

void may_refuse(const auto& action) {
  try {
    action();
  } catch (const Error& error) {
    require(*error.what() != '\0', "a refusal has a cause");
  }
}

template <class Reader>
void for_each_item(const std::string& text, const auto& visit) {
  std::istringstream input(text);
  Reader reader(input);
  bool more = true;
  while (more) {
    may_refuse([&] {
      const auto item = reader.next();
      more = item.has_value();
      if (item) visit(*item);
    });
  }
}

/// One CPU thread, which is interrupted after a few reports: a file may well ask for years of work.
class ShortRun final : public Monitor {
 public:
  DeviceSelector cpu{DeviceChoice::parse("cpu"), 1, *this};
  Random random{1};

  void run(ecm::Plan plan, std::vector<ecm::Job> jobs, ecm::State* state) {
    ecm::JobListener nobody;
    for (ecm::Job& job : jobs) job.listener = &nobody;
    plan.own_stage2 = true;  // libecm's would start processes
    plan.limits.most_bytes = 1 << 16;
    ecm::Runner(plan, cpu, random).run(jobs, {.state = state}, [] {});
  }

 private:
  bool stop_requested() override { return --reports_left_ < 0; }

  int reports_left_ = 12;
};

/// A state file whose records come from the fuzzer, with checksums that are right.
class ForgedState {
 public:
  ForgedState() { std::filesystem::remove(path); }

  /// Calls visit(name, content) for each record of `text`, which are "\n@NAME:CONTENT".
  static void for_each_record(std::string_view text, const auto& visit) {
    for (std::size_t start = 0; (start = text.find("\n@")) != std::string_view::npos;) {
      text.remove_prefix(start + 2);
      const std::string_view record = text.substr(0, text.find("\n@"));
      const std::size_t colon = record.find(':');
      if (colon != std::string_view::npos) visit(record.substr(0, colon), record.substr(colon + 1));
    }
  }

  static std::string literal(std::string_view bytes) {
    return fmt::format("X'{:02x}'", fmt::join(std::as_bytes(std::span(bytes)), ""));
  }

  void execute(const std::string& sql) const {
    sqlite3* opened = nullptr;
    sqlite3_open(path.c_str(), &opened);
    const std::unique_ptr<sqlite3, decltype(&sqlite3_close)> file(opened, sqlite3_close);
    const std::string script = "BEGIN;" + sql + "COMMIT;";
    require(sqlite3_exec(opened, script.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK,
            "the records fit the schema");
  }

  const std::filesystem::path path = std::filesystem::temp_directory_path() / "forged.sqlite";
};

void expressions(const std::string& text) {
  for_each_item<NumberReader>(
      text, [](const InputNumber& number) { require(number.value > 0, "numbers are positive"); });
  for_each_item<cryptonight::HexReader>(text, [](const auto&) {});
  // Arguments reach these without the line reader, and so in any encoding.
  may_refuse([&] { evaluate(text); });
  may_refuse([&] { parse_bound(text); });
  may_refuse([&] { parse_size(text); });
}

void save_lines(const std::string& text) {
  for_each_item<ecm::SaveLineReader>(text, [](const ecm::SaveLine& line) {
    const Integer& n = line.number.value;
    if (NTL::NumBits(n) > 1024) return;
    std::string written;
    ecm::SaveLineWriter(n, line.b1, "Fuzz").append(written, line.residue.curve, line.residue.x % n);
    int copies = 0;
    for_each_item<ecm::SaveLineReader>(written, [&](const ecm::SaveLine& copy) {
      copies += copy.number.value == n && copy.residue.curve == line.residue.curve;
    });
    require(copies == 1, "a written line reads back");
    ShortRun().run({.bounds = {.b1 = 30, .b2 = 100}},
                   {{.n = n, .saved = {line.residue}, .saved_b1 = line.b1}}, nullptr);
  });
}

void groups(const std::string& text) {
  std::optional<dlog::SmoothGroup> group;
  std::istringstream input(text);
  may_refuse([&] { group = dlog::read_group(input); });
  if (!group) return;
  std::istringstream written(dlog::write_group(*group));
  require(dlog::read_group(written).modulus() == group->modulus(), "a written group reads back");
  may_refuse([&] {
    dlog::validate({group->modulus(), Integer(2), Integer(3), std::nullopt, group->hints()});
  });
}

/// A record's name is its kind and one digit, its item.
void ecm_states(const std::string& text) {
  const ForgedState file;
  { const ecm::State empty({file.path}, "job"); }
  std::string sql;
  ForgedState::for_each_record(text, [&](std::string_view name, std::string_view content) {
    if (name.empty()) return;
    const auto size = static_cast<long>(content.size());
    const Integer sum =
        NTL::ZZFromBytes(reinterpret_cast<const std::uint8_t*>(content.data()), size);
    sql += fmt::format("INSERT OR REPLACE INTO records VALUES (CAST({} AS TEXT), {}, {}, {});",
                       ForgedState::literal(name.substr(0, name.size() - 1)), name.back() - '0',
                       ForgedState::literal(content), (sum + size) % ((1L << 59) - 55));
  });
  file.execute(sql);

  const ecm::Job fresh{10007 * (NTL::power2_ZZ(61) - 1)};
  const ecm::Job resumed{.n = NTL::power2_ZZ(89) - 1,
                         .saved = {{{3, Integer(7)}, Integer(5)}, {{0, Integer(8)}, Integer(6)}},
                         .saved_b1 = 20};
  may_refuse([&] {
    ecm::State state({file.path}, "job");
    state.save_size();
    ShortRun().run({.bounds = {.b1 = 50, .b2 = 300}, .first_sigma = 7, .curves = 2},
                   {fresh, fresh, resumed}, &state);
  });
}

/// The first byte chooses the problem. A record's name is "prime" or a kind of block.
void dlog_states(const std::string& text) {
  if (text.empty()) return;
  const auto choice = static_cast<unsigned char>(text[0]);
  const Integer order(1'000'151);
  const dlog::SearchProblem problem{.kind = static_cast<dlog::SearchProblem::Kind>(choice % 3),
                                    .modulus = 2 * order + 1,
                                    .base = Integer(16),
                                    .target = Integer(9),
                                    .order = order,
                                    .width = Integer(1 << 18),
                                    .has_answer = choice % 2 == 0};
  const ForgedState file;
  { const dlog::State empty({file.path}, "job"); }
  std::string sql;
  ForgedState::for_each_record(text, [&](std::string_view name, std::string_view content) {
    if (name == "prime") {
      sql +=
          fmt::format("INSERT OR IGNORE INTO primes VALUES ({});", ForgedState::literal(content));
      return;
    }
    std::vector<std::uint32_t> words(content.size() / 4 + 1);
    std::memcpy(words.data(), content.data(), content.size());
    words.back() = content.size();
    sql += fmt::format("INSERT INTO blocks VALUES ('{}', CAST({} AS TEXT), {}, {});", problem.key(),
                       ForgedState::literal(name), ForgedState::literal(content),
                       std::bit_cast<std::int64_t>(dlog::fingerprint(words)));
  });
  file.execute(sql);

  may_refuse([&] {
    dlog::State state({file.path}, "job");
    ShortRun run;
    const dlog::SearchSettings settings{.memory = 1 << 12, .state = &state, .buffer_points = 64};
    const auto value = dlog::answer({&problem, 1}, settings, run.cpu, run.random)[0].value;
    require(!value || *value > 0, "neither an order nor the logarithm of 9 is zero");
  });
}

/// Changes to single bytes seldom take a decimal number to the edge of its type.
std::string with_an_edge_value(std::string text, Random& random) {
  constexpr std::string_view kDigits = "0123456789";
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; (at = text.find_first_of(kDigits, at)) != std::string::npos;) {
    starts.push_back(std::exchange(at, text.find_first_not_of(kDigits, at)));
  }
  if (starts.empty()) return text;
  const std::size_t start = starts[random() % starts.size()];
  constexpr std::array kBits{0, 0, 1, 2, 8, 31, 32, 40, 63, 64};
  const Integer power = NTL::power2_ZZ(kBits.at(random() % kBits.size()));
  return text.replace(start, text.find_first_not_of(kDigits, start) - start,
                      to_digits(power + 1 - static_cast<long>(random() % 4)));
}

auto chosen_reader() {
  const std::map<std::string_view, void (*)(const std::string&)> readers{
      {"expressions", expressions}, {"save-lines", save_lines},   {"groups", groups},
      {"ecm-states", ecm_states},   {"dlog-states", dlog_states},
  };
  const char* name = std::getenv("LIMBSMITH_FUZZ");
  require(name != nullptr && readers.contains(name), "LIMBSMITH_FUZZ names a reader");
  return readers.at(name);
}

}  // namespace
}  // namespace limbsmith::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const auto read = limbsmith::fuzz::chosen_reader();
  read({data, size});
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  limbsmith::Random random(seed);
  if (random() % 2 == 0) return LLVMFuzzerMutate(data, size, room);
  return limbsmith::fuzz::with_an_edge_value({data, size}, random).copy(data, room);
}
