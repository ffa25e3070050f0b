#include <gtest/gtest.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "input/line_reader.hpp"
#include "input/number_reader.hpp"

namespace limbsmith::test::input_tests {
namespace {

using Results = std::vector<std::string>;

std::string describe(const Line& line) { return fmt::format("{}:{}", line.number, line.text); }
std::string describe(const InputNumber& number) { return to_digits(number.value); }

/// Everything that a reader yields, with each BadLine's message in its place.
template <class Reader>
Results read_all(const std::string& bytes) {
  std::istringstream input(bytes);
  Reader reader(input);
  Results results;
  while (true) {
    try {
      const auto item = reader.next();
      if (!item) return results;
      results.push_back(describe(*item));
    } catch (const BadLine& error) {
      results.emplace_back(error.what());
    }
  }
}

std::string utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(LineReader, SplitsAtEveryKindOfEnding) {
  EXPECT_EQ(read_all<LineReader>("a\nb\r\nc\r\r\n\nd"),
            (Results{"1:a", "2:b", "3:c", "4:", "5:", "6:d"}));
  EXPECT_EQ(read_all<LineReader>("a\r\n"), Results{"1:a"});
  EXPECT_EQ(read_all<LineReader>(""), Results{});
}

TEST(LineReader, DropsTheMarksOfConcatenatedFiles) {
  EXPECT_EQ(read_all<LineReader>("\uFEFFa\n\uFEFFb\n"), (Results{"1:a", "2:b"}));
}

TEST(LineReader, DecodesUtf16) {
  for (const bool big_endian : {false, true}) {
    // U+010A and U+0D0A hold the bytes of line endings.
    const auto bytes = utf16(u"\uFEFF97\r\n\u010A\u0D0A\U0001F600\r\n\uFEFF5", big_endian);
    EXPECT_EQ(read_all<LineReader>(bytes), (Results{"1:97", "2:\u010A\u0D0A\U0001F600", "3:5"}));
  }
}

TEST(NumberReader, RefusesEveryLineOfUtf16WithoutAMark) {
  for (const bool big_endian : {false, true}) {
    const auto results = read_all<NumberReader>(utf16(u"97\r\n5\n7", big_endian));
    EXPECT_FALSE(results.empty());
    for (const auto& result : results) EXPECT_NE(result.find("UTF-16"), std::string::npos);
  }
}

TEST(LineReader, GoesOnAfterABadLine) {
  EXPECT_EQ(read_all<NumberReader>("7\xE9\n5"),
            (Results{"line 1: not valid text; save the file as UTF-8", "5"}));
  EXPECT_EQ(read_all<NumberReader>(utf16(u"\uFEFF5\n97", false) + "1"),
            (Results{"5", "line 2: not valid text; save the file as UTF-8"}));
  EXPECT_EQ(read_all<LineReader>(std::string(kMaxLineBytes + 9, '7') + "\r\nb"),
            (Results{"line 1: longer than the limit of 16 MiB", "2:b"}));
}

TEST(LineReader, NeverReadsPastTheLine) {
  std::istringstream input("7\r\n8\n");
  ASSERT_TRUE(LineReader(input).next());
  EXPECT_EQ(input.tellg(), 2);
  for (const bool big_endian : {false, true}) {
    std::istringstream wide(utf16(u"\uFEFF7\n8\n", big_endian));
    ASSERT_TRUE(LineReader(wide).next());
    EXPECT_EQ(wide.tellg(), 6);
  }
}

TEST(LineReader, KeepsCharactersWholeInALongLine) {
  std::string line;
  for (int i = 0; i < 3000; ++i) line += "1\u202F\U0001F600";
  EXPECT_EQ(read_all<LineReader>(line + "\n"), Results{"1:" + line});
}

TEST(LineReader, AnUnreadableStreamIsNoBadLine) {
  for (const char* path : {LIMBSMITH_VECTORS, LIMBSMITH_VECTORS "/absent"}) {
    std::ifstream input(path);
    LineReader reader(input);
    try {
      reader.next();
      ADD_FAILURE() << path;
    } catch (const Error& error) {
      EXPECT_EQ(dynamic_cast<const BadLine*>(&error), nullptr);
    }
    EXPECT_FALSE(reader.next());
  }
}

// A row has GMP-ECM's result, and under "limbsmith" ours if that differs: null for an error.
TEST(NumberReader, AgreesWithTheVectors) {
  std::ifstream vectors(LIMBSMITH_VECTORS "/ecm_expressions.jsonl");
  int rows = 0;
  for (std::string text; std::getline(vectors, text); ++rows) {
    SCOPED_TRACE(text);
    const auto row = nlohmann::json::parse(text);
    const auto results = read_all<NumberReader>(row["input"]);
    if (row.contains("limbsmith") && !row["limbsmith"].is_null()) {
      EXPECT_EQ(results, row["limbsmith"].get<Results>());
    } else if (row.contains("error") || row.contains("quirk") || row.contains("limbsmith")) {
      EXPECT_FALSE(results.empty());
      for (const auto& result : results) EXPECT_TRUE(result.starts_with("line ")) << result;
    } else {
      EXPECT_EQ(results, Results{row["value"].get<std::string>()});
    }
  }
  EXPECT_EQ(rows, 42);
}

TEST(NumberReader, KeepsTheLineAndTheExpression) {
  std::istringstream input("# list\n \t\n\"2^5 - 1\" // prime; really\n");
  NumberReader reader(input);
  const auto number = reader.next().value_or(InputNumber{});
  EXPECT_EQ(number.line, 3U);
  EXPECT_EQ(number.expression, "2^5-1");
  EXPECT_EQ(number.value, 31);
  EXPECT_FALSE(reader.next());
}

TEST(NumberReader, GoesOnAfterABadNumber) {
  EXPECT_EQ(read_all<NumberReader>("5;; 1/0; 7;\n0\n11"),
            (Results{"5", "line 1: column 6: division by zero", "7",
                     "line 2: the number must be positive, but is zero", "11"}));
}

TEST(NumberReader, JoinsLinesAtABackslash) {
  EXPECT_EQ(read_all<NumberReader>("5;12\\\n34\\ // more\r\n  56;7\n# C:\\\n8"),
            (Results{"5", "123456", "7", "8"}));
  const std::string cut = "it is cut short: nothing follows its backslash";
  EXPECT_EQ(read_all<NumberReader>("12\\\n\n5\n7\\"),
            (Results{"line 1: " + cut, "5", "line 4: " + cut}));
}

TEST(NumberReader, CommentsHoldAnyBytes) {
  using namespace std::string_literals;
  EXPECT_EQ(read_all<NumberReader>("# \xE9\0\n  # 5\n5#/2 // Andr\xE9\n7 # 1 digit\n11 //\n"
                                   "13; # 7\n17; // 9\n19\t# = 19*1"s),
            (Results{"15", "7", "11", "13", "17", "19"}));
}

TEST(NumberReader, RefusesACommentThatMayBeArithmetic) {
  for (const char* line : {"(10^71-1)//9", "(10**71-1) // 9 # repunit \xE9", "63 // (2+1) // x",
                           "63//Phi(3,2)", "63 // 0x3", "10403 # 7", "10403 # 101*103", "97 #"}) {
    const Results results = read_all<NumberReader>(line);
    ASSERT_EQ(results.size(), 1U) << line;
    EXPECT_NE(results[0].find("is ambiguous"), std::string::npos) << results[0];
  }
}

}  // namespace
}  // namespace limbsmith::test::input_tests
