#include "ecm/files/save_line.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>

#include "ecm/bounds.hpp"
#include "input/bound.hpp"
#include "input/expression.hpp"
#include "input/typed_text.hpp"

namespace limbsmith::ecm {
namespace {

/// A line's checksum is the product of B1, N, X, Z, sigma and param + 1 modulo this prime.
constexpr long kChecksumPrime = 4294967291;

std::uint64_t checksum_times(std::uint64_t checksum, const Integer& factor) {
  return checksum * static_cast<std::uint64_t>(factor % kChecksumPrime) % kChecksumPrime;
}

std::uint64_t checksum_of(std::uint64_t shared, const CurveName& curve, const Integer& x) {
  const std::uint64_t family = std::max(curve.param, 0) + 1;
  return checksum_times(checksum_times(shared, curve.sigma), x) * family % kChecksumPrime;
}

/// The TAG=value; fields of one line. Those that are not asked for may hold any bytes.
class SaveFields {
 public:
  explicit SaveFields(std::string_view text) {
    for (std::size_t end = 0; (end = text.find(';')) != std::string_view::npos;) {
      add(text.substr(0, end));
      text.remove_prefix(end + 1);
    }
    if (fields_.empty()) check_text(text);
    if (fields_.empty()) throw Error("this is no save line: it has no TAG=value; fields");
    if (!without_blanks(text).empty()) throw Error("it is cut short: its last field has no ';'");
  }

  bool has(std::string_view tag) const { return fields_.contains(tag); }

  std::string text(std::string_view tag) const {
    const auto field = fields_.find(tag);
    if (field == fields_.end()) throw Error("the field {} is missing", tag);
    check_text(field->second);
    return without_blanks(field->second);
  }

  /// Reads the field with `read`, and names it in a failure.
  auto value(std::string_view tag, const auto& read) const {
    const std::string content = text(tag);
    try {
      return read(content);
    } catch (const Error& error) {
      throw Error("{}: {}", tag, error.what());
    }
  }

  Integer integer(std::string_view tag) const {
    return value(tag, [](std::string_view digits) {
      const bool negative = digits.starts_with('-');
      digits.remove_prefix(negative ? 1 : 0);
      const bool hexadecimal = digits.starts_with("0x") || digits.starts_with("0X");
      const Integer size = hexadecimal ? from_digits(digits.substr(2), 16) : from_digits(digits);
      return negative ? -size : size;
    });
  }

 private:
  void add(std::string_view field) {
    constexpr auto kTags = std::to_array<std::string_view>(
        {"METHOD", "PARAM", "SIGMA", "A", "ETYPE", "B1", "N", "X", "Z", "CHECKSUM", "Y", "X0", "Y0",
         "PROGRAM", "WHO", "TIME", "COMMENT"});
    const std::size_t equals = field.find('=');
    const std::string tag = without_blanks(field.substr(0, equals));
    if (tag.empty() && equals == std::string_view::npos) return;
    const auto* const known = std::ranges::find(kTags, tag);
    if (known == kTags.end() || equals == std::string_view::npos) {
      check_text(tag);
      throw Error("'{:.40}' is no field of a save line", tag);
    }
    if (!fields_.emplace(*known, field.substr(equals + 1)).second) {
      throw Error("the field {} comes twice", tag);
    }
  }

  std::map<std::string_view, std::string_view> fields_;
};

CurveName curve_in(const SaveFields& fields) {
  if (const std::string method = fields.text("METHOD"); method != "ECM") {
    throw Error("only ECM can be resumed, not {:.40}", method);
  }
  if (fields.has("ETYPE") && fields.integer("ETYPE") != 1) {
    throw Error("only Montgomery curves, with ETYPE=1, can be resumed");
  }
  if (fields.has("A") && !fields.has("SIGMA")) return {kNoParam, fields.integer("A")};
  const Integer param = fields.has("PARAM") ? fields.integer("PARAM") : Integer(0);
  if (param < 0 || param > kFastParam) throw Error("PARAM must be from 0 to 3, not {}", param);
  const Integer sigma = fields.integer("SIGMA");
  if (sigma < 1) throw Error("SIGMA must be positive");
  return {NTL::conv<int>(param), sigma};
}

}  // namespace

SaveLineWriter::SaveLineWriter(const Integer& n, std::uint64_t b1, std::string_view program)
    : decimal_(to_digits(n)),
      b1_(b1),
      shared_checksum_(checksum_times(b1 % kChecksumPrime, n)),
      program_(program) {}

void SaveLineWriter::append(std::string& text, const CurveName& curve, const Integer& x) const {
  const std::string name = curve.param == kNoParam
                               ? fmt::format("ETYPE=1; A={}", curve.sigma)
                               : fmt::format("PARAM={}; SIGMA={}", curve.param, curve.sigma);
  fmt::format_to(std::back_inserter(text),
                 "METHOD=ECM; {}; B1={}; N={}; X=0x{}; CHECKSUM={}; PROGRAM={};\n", name, b1_,
                 decimal_, to_digits(x, 16), checksum_of(shared_checksum_, curve, x), program_);
}

std::optional<SaveLine> SaveLineReader::next() {
  while (const auto line = lines_.next()) {
    const std::size_t start = line->text.find_first_not_of(" \t");
    if (start == std::string::npos || line->text[start] == '#') continue;
    try {
      return parse(*line);
    } catch (const Error& error) {
      throw BadLine(line->number, error.what());
    }
  }
  return std::nullopt;
}

SaveLine SaveLineReader::parse(const Line& line) {
  const SaveFields fields(line.text);
  const Residue residue{curve_in(fields), fields.integer("X"),
                        fields.has("Z") ? fields.integer("Z") : Integer(1)};
  const std::uint64_t b1 = fields.value("B1", parse_bound);
  if (b1 < 1 || b1 > kLargestB1) throw Error("B1 must be from 1 to {}", kLargestB1);
  if (const std::string n = fields.text("N"); n != number_.expression || n.empty()) {
    number_ = {0, n, fields.value("N", evaluate_as_gmp_ecm)};
  }
  if (number_.value < 1) throw Error("N must be positive");
  number_.line = line.number;

  const std::uint64_t shared = checksum_times(b1 % kChecksumPrime, number_.value * residue.z);
  if (fields.has("CHECKSUM") &&
      fields.integer("CHECKSUM") != to_integer(checksum_of(shared, residue.curve, residue.x))) {
    throw Error("it is damaged: its fields do not give its CHECKSUM");
  }
  return {number_, b1, residue};
}

}  // namespace limbsmith::ecm
