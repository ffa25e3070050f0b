#include "ecm/files/save_line.hpp"

#include <sstream>

#include "harness.hpp"

namespace limbsmith::test::ecm_tests {
namespace {

using namespace ecm;

std::string line_failure(const std::string& text) {
  std::istringstream input(text);
  return failure_of([&] { SaveLineReader(input).next(); });
}

TEST(SaveLine, HasGmpEcmsFieldsAndChecksum) {
  std::string text;
  SaveLineWriter(NTL::power2_ZZ(89) - 1, 11000, "Test")
      .append(text, {3, Integer(4000000000)}, from_digits("123456789abcdef01", 16));
  EXPECT_EQ(text,
            "METHOD=ECM; PARAM=3; SIGMA=4000000000; B1=11000; N=618970019642690137449562111; "
            "X=0x123456789abcdef01; CHECKSUM=4154002757; PROGRAM=Test;\n");
}

TEST(SaveLine, WithoutAParamIsSuyamas) {
  std::istringstream input("# a note\r\n\r\nMETHOD=ECM;SIGMA=7; B1=1e3; N=2^7-1; X=0x1F; Z=2;");
  const SaveLine line = SaveLineReader(input).next().value();
  EXPECT_EQ(line.residue.curve.text(), "sigma=0:7");
  EXPECT_EQ(fmt::format("{} {} {} {} {}", line.number.line, line.number.value, line.b1,
                        line.residue.x, line.residue.z),
            "3 127 1000 31 2");
}

TEST(SaveLine, EachFaultIsNamed) {
  const std::string start = "METHOD=ECM; PARAM=3; SIGMA=7; B1=10; N=101; ";
  EXPECT_EQ(line_failure(start + "X=5; CHECKSUM=141400;"), "");
  EXPECT_CONTAINS(line_failure(start + "X=6; CHECKSUM=141400;"), "line 1: it is damaged");
  EXPECT_CONTAINS(line_failure(start + "X=5"), "cut short");
  EXPECT_CONTAINS(line_failure(start), "X is missing");
  EXPECT_CONTAINS(line_failure(start + "X=0xg;"), "X: 'g' is not a number");
  EXPECT_CONTAINS(line_failure(start + "X=5; X=5;"), "X comes twice");
  EXPECT_CONTAINS(line_failure(start + "X=5; QX=5;"), "'QX' is no field");
  EXPECT_CONTAINS(line_failure(start + "X=5; ETYPE=2;"), "only Montgomery curves");
  EXPECT_CONTAINS(line_failure("METHOD=P-1; B1=10; N=101; X=5;"), "not P-1");
  EXPECT_CONTAINS(line_failure("METHOD=ECM; PARAM=5; SIGMA=7; B1=10; N=101; X=5;"), "PARAM must");
  EXPECT_CONTAINS(line_failure("2^127-1"), "no save line");
}

}  // namespace
}  // namespace limbsmith::test::ecm_tests
