#include <gmock/gmock.h>

#include "tests/io/reading.hpp"

namespace tessera::test {
namespace {

using namespace std::complex_literals;
using namespace std::string_literals;

const Rows saved_table{{1.5, -2, 3}, {4, 0.25, 600}};

TEST(Text, ReadsATableHoweverItWasSaved) {
  for (const char* contents : {
           "1.5,-2,3\n4,0.25,600\n",
           "1.5, -2, 3\r\n4, 0.25, 600",
           "1.5,-2,3\r4,0.25,600\r",
           "1.5,\t-2,\t3,\n4,\t0.25,\t600,\n",
           "\uFEFF1.5;-2;3\n4;0.25;600\n",
           "1,5;-2;3\n4;0,25;600\n",
           "1,5\t-2\t3\n4\t0,25\t600\n",
           "\"1,5\",-2,3\n4,\"0,25\",600\n",
           "\"1.5\",\"-2\",\"3\"\n\"4\",\"0.25\",\"600\"\n",
           "  +1.5   -2. \t3\n\n\n  4e0  .25  6.0D+02  \n",
           "1.5\t\u22122\t3\n4\t0.25\t600\n",
           "1.5\t\u20132\t3\n4\t0.25\t600\n",
           "1.5,\u00A0-2,\u00A03\n\u00A0\n4,\u00A00.25,\u00A0600\u00A0\n",
           "\u00A0 1.5\u00A0 -2 \u00A0 3\n\u00A0 4 \u00A00.25 600\n",
           "sep=|\n1.5|-2|3\n4|0.25|600\n",
           "```csv\n1.5,-2,3\n4,0.25,600\n```\n",
           ",,\n1.5,-2,3\n,,\n4,0.25,600\n,,\n",
           ",,1.5,-2,3,,\n,,4,0.25,600,,\n",
           "# 2 3\n% 7 8 9\n1.5 -2 3 # first\n4 0.25 600\n# end",
       }) {
    const Reading reading = read_contents(contents);
    EXPECT_EQ(reading.rows, saved_table) << contents;
    EXPECT_FALSE(reading.header.complex);
    EXPECT_TRUE(reading.warnings.empty()) << contents;
  }
}

TEST(Text, SkipsTitlesAndLabelsWithAWarning) {
  for (const char* contents : {
           "a,b,c\n1.5,-2,3\n4,0.25,600\n",
           "Stiffness, run 7 of 12\n\nx1;x2;x3\n1,5;-2;3\n4;0,25;600\n",
           "2024-01-31\n1.5 -2 3\n4 0.25 600\n",
           ",0,1,2\n0,1.5,-2,3\n1,4,0.25,600\n",
           "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,3\n\"2\",4,0.25,600\n",
           "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 -2 3\n\"2\" 4 0.25 600\n",
           ",a,b,c\nup,1.5,-2,3\ndown,4,0.25,600\n",
       }) {
    const Reading reading = read_contents(contents);
    EXPECT_EQ(reading.rows, saved_table) << contents;
    EXPECT_FALSE(reading.warnings.empty()) << contents;
  }
}

void expect_warning(const std::string& contents, const Rows& rows, const std::string& warning) {
  const Reading reading = read_contents(contents);
  EXPECT_EQ(reading.rows, rows) << contents;
  EXPECT_THAT(reading.warnings, ::testing::Contains(::testing::HasSubstr(warning))) << contents;
}

void expect_plain(const std::string& contents, const Rows& rows) {
  const Reading reading = read_contents(contents);
  EXPECT_EQ(reading.rows, rows) << contents;
  EXPECT_THAT(reading.warnings, ::testing::IsEmpty()) << contents;
}

TEST(Text, TellsAColumnOfDecimalCommasFromTwoColumns) {
  expect_plain("sep=;\n1,5\n2\n-0,05\n", {{1.5}, {2}, {-0.05}});
  expect_plain("\"1,5\"\n2\n\"-0,05\"\n", {{1.5}, {2}, {-0.05}});
  expect_plain("sep=,\n1,5\n2,0\n3,05\n", {{1, 5}, {2, 0}, {3, 5}});
  expect_plain("1,5\n2,-1\n3,5\n", {{1, 5}, {2, -1}, {3, 5}});
  expect_plain("1, 5\n2, 1\n3, 5\n", {{1, 5}, {2, 1}, {3, 5}});
  expect_plain("1,2\n3,4\n", {{1, 2}, {3, 4}});
  expect_warning("1,5\n2,25\n-3,5\n", {{1, 5}, {2, 25}, {-3, 5}}, "sep=;");
  expect_warning("Wert\n1,5\n4,25\n-3,5\n", {{1, 5}, {4, 25}, {-3, 5}}, "sep=;");
  expect_refused("1,5\n2,05\n", "line 2: '2,05' may be one number or two");
  expect_refused("1,5\n-0,5\n", "line 2: '-0,5' may be one number or two");
  expect_refused("1,50E+00\n2,00E-03\n", "line 2: '2,00E-03' may be one number or two");
  expect_warning("1,2;\n3,4;\n", {{1.2}, {3.4}}, "remove the semicolons");
  expect_refused("1\n2,5\n", "sep=;");
  expect_refused("1,5\n2\n", "sep=;");
}

TEST(Text, NoticesNumbersThatMayBeLabels) {
  expect_refused("0,1\n1.5,2.0\n3.0,4.0\n", "line 1: this may be a header");
  expect_plain("0.0,1\n1.5,2.0\n3.0,4.0\n", {{0, 1}, {1.5, 2}, {3, 4}});
  expect_plain("0,1\n1.5,2.5\n", {{0, 1}, {1.5, 2.5}});
  expect_plain("1 2\n3 4\n5 6\n", {{1, 2}, {3, 4}, {5, 6}});
  expect_warning("0 1\n5 6\n7 8\n", {{0, 1}, {5, 6}, {7, 8}}, "may be a header");
  expect_warning("2023,2024\n1.5,2\n3,4\n", {{2023, 2024}, {1.5, 2}, {3, 4}}, "may be a header");
  expect_warning("0\n1.5\n2.0\n", {{0}, {1.5}, {2}}, "may be a header");
  expect_warning("id,x\n1,0.5\n2,0.25\n", {{1, 0.5}, {2, 0.25}}, "count the rows");
}

TEST(Text, LosesNoValueOfASingleColumn) {
  for (const std::string first : {"about 1.5", "O.5", "$3", "-", "?", "None", "\uFF11\uFF12", "-\u221E"}) {
    expect_refused(first + "\n2\n3\n", "line 1: '" + first.substr(0, first.find(' ')));
  }
  for (const std::string name : {"x", "x1", "load (kN)", "\u0441\u0438\u043B\u0430", "x\n---", "Run 1.5\n"}) {
    expect_warning(name + "\n2\n3\n", {{2}, {3}}, "skipped line 1");
  }
  expect_refused("1\n\"\"\n3\n", "line 2: column 1 is empty");
  expect_refused("\"\"\n2\n3\n", "line 1: '\"\"' in column 1");
  expect_warning("1\n\n3\n", {{1}, {3}}, "empty line 2");
  expect_plain("\n1\n# two\n3\n\n", {{1}, {3}});
}

TEST(Text, TakesNoNumbersForATitle) {
  expect_plain("\u20135\n2\n", {{-5}, {2}});
  expect_refused("1 2 % the first row\n3 4\n5 6\n", "line 1: '%' in column 3");
  expect_refused("1,2,from the manual,page 7,unchecked\n3,4\n", "line 1: 'from the manual' in column 3");
  expect_refused("5 volts\n2\n3\n", "line 1: 'volts'");
  for (const std::string rows : {"1.5\n2.5\n", "1.5 2\n3 4\n", "1.5 2 3\n4 5 6\n"}) {
    expect_refused("A =\n\n   1.0e+03 *\n\n" + rows, "line 3: MATLAB");
  }
}

TEST(Text, ExplainsALineOfSizes) {
  expect_refused("3\n1 2 3\n4 5 6\n7 8 9\n",
                 "has 3 columns, and the one in line 1 has 1; if that line gives the sizes");
  expect_refused("2 3\n1 2 3\n4 5 6\n", "if that line gives the sizes");
}

TEST(Text, ReadsThousandsWhereTheyCanBeNothingElse) {
  for (const char* contents : {"\"-1,234.5\",\"1,000,000\"", "-1.234,5;1.000.000", "-1'234.5;1'000'000",
                               "-1\u00A0234,5\t1\u202F000\u202F000"}) {
    expect_plain(contents, {{-1234.5, 1e6}});
  }
  expect_plain("\"1,234.5\"\n2.5\n", {{1234.5}, {2.5}});
  expect_warning("1.234;5\n", {{1.234, 5}}, "may mark thousands");
  expect_refused("1,234.5;1.234,5\n", "write all numbers one way");
  expect_warning("\"-1,500\",0.125\n\"1,234.5\",7\n", {{-1500, 0.125}, {1234.5, 7}}, "as thousands");
  expect_warning("-1.500;0,125\n1.234,5;7\n", {{-1500, 0.125}, {1234.5, 7}}, "as thousands");
  expect_warning("1,234,567;1,234\n", {{1234567, 1234}}, "as thousands");
  expect_refused("1,234,567;1,234;1,5\n", "write all numbers one way");
  expect_refused("1.234.567;1.234;0.125\n", "write all numbers one way");
  expect_refused("1;2\n1,23.5;4\n", "'1,23.5'");
  expect_refused("1 2\n1,234.5 4\n", "'1,234.5'");
}

TEST(Text, ReadsComplexNumbersOfNumpyAndMatlab) {
  const Rows expected{{3, 1. + 2i}, {-4i, 0.5 - 10i}};
  for (const char* contents : {
           " (3.0e+00+0.0e+00j)  (1.0e+00+2.0e+00j)\n (0.0e+00-4.0e+00j)  (5.0e-01+-1.0e+01j)\n",
           "3,1+2i\n-4i,0.5-1e1i\n",
           "   3.0000 + 0.0000i   1.0000 + 2.0000i\n   0.0000 - 4.0000i   0.5000 - 10.000i\n",
           "3;1 + 2j\n-4j;0,5 - 10j\n",
       }) {
    const Reading reading = read_contents(contents);
    EXPECT_EQ(reading.rows, expected) << contents;
    EXPECT_TRUE(reading.header.complex);
  }
}

TEST(Text, RefusesWhatIsBrokenOrAmbiguous) {
  expect_refused("", "no numbers");
  expect_refused("# nothing\n\n", "no numbers");
  expect_refused("1,2\n3\n", "line 2: this row has 1 column,");
  expect_refused("1,2\n3,x\n", "line 2: 'x' in column 2 is not a number");
  expect_refused("1,2,3\n4,,6\n", "line 2: column 2 is empty");
  expect_refused("1\t2\t3\n4\t\t6\n", "line 2: column 2 is empty");
  expect_refused("a,b,c\n1,2,\n4,5,\n", "line 2: column 3 is empty");
  expect_refused(",5\n3,4\n", "line 1: column 1 is empty");
  expect_refused("1,2x\n3,4\n5,6\n", "line 1: '2x' in column 2");
  expect_refused("NA\n1\n2\n", "line 1: 'NA'");
  expect_refused("1,2\n#N/A,4\n5,6\n", "line 2: '#N/A'");
  expect_refused("1 2\n3 1.#INF\n", "line 2: '1.#INF'");
  expect_refused("1,2\n3,4\nTotal,6\n", "line 3: 'Total'");
  expect_refused("1,5 2,5\n3,5 4,5\n", "line 1");
  expect_refused("1,5;2\n1.234;4\n", "write all numbers one way");
  expect_refused("1,234\t2\n3\t4\n", "decimals or thousands");
  expect_refused("1 + 2i   3 -40i\n1 + 2i   3 - 4i\n", "line 2: this row has 2 columns");
  expect_refused("1,2\n(3),4\n", "'(3)'");
  expect_refused("1,2\n0x10,--4\n", "'0x10'");
  expect_refused("\xff\xfe\x31\0,\0"s, "not UTF-8 text");
}

TEST(Text, RefusesValuesThatThePrecisionCannotHold) {
  expect_refused("1,2\n\nnan,4\n", "line 3: the entry in row 2, column 1 is NaN");
  expect_refused("1,-Inf\n3,4\n", "row 1, column 2 is infinite");
  expect_refused("1+nanj\n", "NaN");
  expect_refused("1e400\n", "range of double");
  expect_refused("1e-400\n", "range of double");
  expect_refused("1e39\n", "range of single", {.single = true});
  expect_refused("1e-50\n", "range of single", {.single = true});
  EXPECT_EQ(read_contents("1e-310 0e-999\n").rows, (Rows{{1e-310, 0}}));
}

TEST(Text, LeavesTheOtherTriangleUnread) {
  EXPECT_EQ(read_contents("1,nan\n3,4\n", {.triangle = Triangle::lower}).rows, (Rows{{1, 0}, {3, 4}}));
  EXPECT_EQ(read_contents("1,2\ninf,4\n", {.triangle = Triangle::upper}).rows, (Rows{{1, 2}, {0, 4}}));
  expect_refused("1,nan\n3,4\n", "NaN", {.triangle = Triangle::upper});
}

}  // namespace
}  // namespace tessera::test
