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
           "1,5 -2,0 3,0\n4,0 0,25 600,0\n",
           "1.5 -2 3;\n4 0.25 600;\n",
           "1.5, -2, 3;\n4, 0.25, 600\n",
           "1.5,-2,3;\n4,0.25,600;\n",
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
           "Stiffness matrix\nRun 7\n1.5 -2 3\n4 0.25 600\n",
           "2024-01-31\n1.5 -2 3\n4 0.25 600\n",
           ",0,1,2\n0,1.5,-2,3\n1,4,0.25,600\n",
           "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,3\n\"2\",4,0.25,600\n",
           "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 -2 3\n\"2\" 4 0.25 600\n",
           "id,0,1,2\n0,1.5,-2,3\n1,4,0.25,600\n",
           "id\t0\t1\t2\n17\t1.5\t-2\t3\n5\t4\t0.25\t600\n",
           "\"\",\"1\",\"2\",\"3\"\n\"1\",1.5,-2,3\n\"2\",4,0.25,600\n",
           "\"\";\"1\";\"2\";\"3\"\n\"1\";1,5;-2;3\n\"2\";4;0,25;600\n",
           "\"1\" \"2\" \"3\"\n\"1\" 1.5 -2 3\n\"2\" 4 0.25 600\n",
           ",2022,2023,2024\n1,1.5,-2,3\n2,4,0.25,600\n",
           ",400,450.5,500\nup,1.5,-2,3\ndown,4,0.25,600\n",
           "name,a,b,c\nup,1.5,-2,3\ndown,4,0.25,600\n",
           "Loads\n,,a,b,c\n,up,1.5,-2,3\n,down,4,0.25,600\n",
           ",a,b,c\nup,1.5,-2,3\ndown,4,0.25,600\n",
       }) {
    const Reading reading = read_contents(contents);
    EXPECT_EQ(reading.rows, saved_table) << contents;
    EXPECT_FALSE(reading.warnings.empty()) << contents;
  }
}

Rows read_with(const std::string& contents, const io::TextHints& hints) {
  return read_contents(contents, {}, "sample", hints).rows;
}

TEST(Text, TellsAColumnOfDecimalCommasFromTwoColumns) {
  expect_plain("sep=;\n1,5\n2\n-0,05\n", {{1.5}, {2}, {-0.05}});
  expect_plain("\"1,5\"\n2\n\"-0,05\"\n", {{1.5}, {2}, {-0.05}});
  expect_plain("sep=,\n1,5\n2,0\n3,05\n", {{1, 5}, {2, 0}, {3, 5}});
  expect_plain("1,5\n2,-1\n3,5\n", {{1, 5}, {2, -1}, {3, 5}});
  expect_plain("1, 5\n2, 1\n3, 5\n", {{1, 5}, {2, 1}, {3, 5}});
  expect_plain("1,2\n3,4\n", {{1, 2}, {3, 4}});
  expect_warning("1,5\n2,25\n-3,5\n", {{1, 5}, {2, 25}, {-3, 5}}, "--decimal comma");
  expect_warning("Wert\n1,5\n4,25\n-3,5\n", {{1, 5}, {4, 25}, {-3, 5}}, "--decimal comma");
  expect_refused("1,5\n2,05\n", "line 2: '2,05' may be one number or two");
  expect_refused("1,5\n-0,5\n", "line 2: '-0,5' may be one number or two");
  expect_refused("1,50E+00\n2,00E-03\n", "line 2: '2,00E-03' may be one number or two");
  expect_refused("1,2;\n3,4;\n", "'1,2;' may be one number or two");
  EXPECT_EQ(read_with("1,2;\n3,4;\n", {.decimal = '.'}), (Rows{{1, 2}, {3, 4}}));
  EXPECT_EQ(read_with("1,2;\n3,4;\n", {.decimal = ','}), (Rows{{1.2}, {3.4}}));
  EXPECT_EQ(read_with("1\n2,05\n", {.decimal = ','}), (Rows{{1}, {2.05}}));
  expect_refused("1\n2,5\n", "--decimal comma");
  expect_refused("1,5\n2\n", "--decimal comma");
}

TEST(Text, RefusesNumbersThatMayBeLabelsUntilItIsTold) {
  struct Sample {
    std::string contents;
    std::string advice;
    Rows unlabelled;
  };
  for (const auto& [contents, advice, unlabelled] : std::vector<Sample>{
           {"0,1\n1.5,2.0\n3.0,4.0\n", "columns", {{1.5, 2}, {3, 4}}},
           {"0 1\n5 6\n7 8\n", "columns", {{5, 6}, {7, 8}}},
           {"0,1,2\n1.5,2.0,3.0\n4.0,5.0,6.5\n", "columns", {{1.5, 2, 3}, {4, 5, 6.5}}},
           {"2023,2024\n1.5,2\n3,4\n", "columns", {{1.5, 2}, {3, 4}}},
           {"\"1\",\"2\",\"3\"\n4,5,7\n", "columns", {{4, 5, 7}}},
           {"0\n1.5\n2.0\n", "columns", {{1.5}, {2}}},
           {"0\n5\n2\n1\n", "columns", {{5}, {2}, {1}}},
           {"0,4.0,1.5\n1,0.25,3.0\n", "rows", {{4, 1.5}, {0.25, 3}}},
           {"0,4,7\n1,2,3\n", "rows", {{4, 7}, {2, 3}}},
           {"0,4.0,1.5\n1,0.25,3.0\n2,1.0,1.0\n", "rows", {{4, 1.5}, {0.25, 3}, {1, 1}}},
           {"\"1\",4\n\"2\",7\n\"3\",5\n", "rows", {{4}, {7}, {5}}},
           {"id,x\n1,0.5\n2,0.25\n", "both", {{0.5}, {0.25}}},
       }) {
    expect_refused(contents, "give --labels " + advice);
    const Labels labels{advice != "columns", advice != "rows"};
    EXPECT_EQ(read_with(contents, {.labels = labels}), unlabelled) << contents;
    EXPECT_NE(read_with(contents, {.labels = Labels{}}), unlabelled) << contents;
  }
}

TEST(Text, TakesAnyLabelsThatItIsToldOf) {
  for (const char* contents :
       {"0,400,450,500\n7.5,1.5,-2,3\n9,4,0.25,600\n", "nm,400,450,500\n7.5,1.5,-2,3\n9,4,0.25,600\n",
        ",400,450,500\n7.5,1.5,-2,3\n9,4,0.25,600\n",
        "day,a,b,c\n2024-01-01,1.5,-2,3\n2024-01-02,4,0.25,600\n", "  0 1 2\n0 1.5 -2 3\n1 4 0.25 600\n"})
    EXPECT_EQ(read_with(contents, {.labels = Labels{true, true}}), saved_table) << contents;
  const std::string named_rows = "up,1.5,-2,3\ndown,4,0.25,600\n";
  expect_refused(named_rows, "--labels");
  EXPECT_EQ(read_with(named_rows, {.labels = Labels{.rows = true}}), saved_table);
  expect_refused("a,b\nx,2\n3,4\n", "column 1 has names above");
}

TEST(Text, ReadsOrdinaryNumbersThatHappenToCount) {
  expect_plain("0.0,1\n1.5,2.0\n3.0,4.0\n", {{0, 1}, {1.5, 2}, {3, 4}});
  expect_plain("0,1\n1.5,2.5\n", {{0, 1}, {1.5, 2.5}});
  expect_plain("1 2\n3 4\n5 6\n", {{1, 2}, {3, 4}, {5, 6}});
  expect_plain("1 2 3\n4 5 6\n", {{1, 2, 3}, {4, 5, 6}});
  expect_plain("0 1 2\n1 0 1\n2 1 0\n", {{0, 1, 2}, {1, 0, 1}, {2, 1, 0}});
  expect_plain(",1,2,3\n,4,5,6\n", {{1, 2, 3}, {4, 5, 6}});
  expect_plain("0\n1\n0.5\n", {{0}, {1}, {0.5}});
  expect_warning("0\n1\n2\n3\n", {{0}, {1}, {2}, {3}}, "--labels columns");
  expect_warning("0,1,2\n3,4,5\n6,7,9\n", {{0, 1, 2}, {3, 4, 5}, {6, 7, 9}}, "--labels columns");
  expect_warning("a,b\n1,5\n2,7\n", {{1, 5}, {2, 7}}, "--labels both");
  EXPECT_EQ(read_with("0\n0\n1\n", {.rows = 3}), (Rows{{0}, {0}, {1}}));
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
  expect_refused("1.234;5\n", "decimals or thousands; give --decimal");
  EXPECT_EQ(read_with("1.234;5\n", {.decimal = '.'}), (Rows{{1.234, 5}}));
  EXPECT_EQ(read_with("1.234;5\n", {.decimal = ','}), (Rows{{1234, 5}}));
  EXPECT_EQ(read_with("1,234\t5\n", {.decimal = '.'}), (Rows{{1234, 5}}));
  expect_refused("1,234.5;1.234,5\n", "write all numbers one way");
  expect_warning("\"-1,500\",0.125\n\"1,234.5\",7\n", {{-1500, 0.125}, {1234.5, 7}}, "as thousands");
  expect_warning("-1.500;0,125\n1.234,5;7\n", {{-1500, 0.125}, {1234.5, 7}}, "as thousands");
  expect_warning("1,234,567;1,234\n", {{1234567, 1234}}, "as thousands");
  expect_refused("1,234,567;1,234;1,5\n", "write all numbers one way");
  expect_refused("1.234.567;1.234;0.125\n", "write all numbers one way");
  expect_refused("1;2\n1,23.5;4\n", "'1,23.5'");
  expect_refused("1 2\n1,234.5 4\n", "'1,234.5'");
}

TEST(Text, ReadsComplexNumbersAsProgramsWriteThem) {
  const Rows expected{{3, 1. + 2i}, {-4i, 0.5 - 10i}};
  for (const char* contents : {
           " (3.0e+00+0.0e+00j)  (1.0e+00+2.0e+00j)\n (0.0e+00-4.0e+00j)  (5.0e-01+-1.0e+01j)\n",
           "(3,0) (1,2)\n(0,-4) (0.5,-10)\n",
           "(3,0),(1,2)\n(0,-4),(0.5,-10)\n",
           "(3,0)\t(1,2)\n(0,-4)\t(0.5,-10)\n",
           " (  3.0D+00,  0.0 ) ( 1.0, 2.0)\n ( 0.0, -4.0) ( 0.5,-10.0)\n",
           "3,1+2i\n-4i,0.5-1e1i\n",
           "   3.0000 + 0.0000i   1.0000 + 2.0000i\n   0.0000 - 4.0000i   0.5000 - 10.000i\n",
           "3;1 + 2j\n-4j;0,5 - 10j\n",
       }) {
    const Reading reading = read_contents(contents);
    EXPECT_EQ(reading.rows, expected) << contents;
    EXPECT_TRUE(reading.header.complex);
  }
}

TEST(Text, ReadsFortransLongExponents) {
  expect_plain("1.5-120 -0.25+300 1.5D-120\n", {{1.5e-120, -0.25e300, 1.5e-120}});
  expect_plain("(1.5-120,2.0+100)\n", {{std::complex(1.5e-120, 2e100)}});
  expect_plain("1.5-120i\n", {{1.5 - 120i}});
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
  expect_refused("1,5 2,5\n3.5 4.5\n", "write all numbers one way");
  expect_refused("[1 2; 3 4]\n", "without brackets");
  expect_refused("1;(2,5)\n3;4\n", "only some numbers");
  expect_refused("1 2\n3 10-120\n", "'10-120'");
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

TEST(Text, TakesOnlyNegligibleEntriesForZero) {
  expect_plain("2 1e-400\n1 3\n", {{2, 0}, {1, 3}});
  expect_plain("2+1e-400i\n", {{2}});
  expect_plain("2 1e-50\n1e-60 3\n", {{2, 1e-50}, {1e-60, 3}}, {.single = true});
  expect_warning("1 2\n3 1e-400\n", {{1, 2}, {3, 0}}, "row 2, column 2 are too small");
  for (const char* matters : {"1 0\n0 1e-50\n", "1 1e-50\n1 2e-50\n", "1 1\n1e-50 2e-50\n",
                              "1 1e-50\n1e30 1e-20\n", "2e-45\n", "1 1e-50\n2 0\n3 0\n"})
    expect_refused(matters, "range of single", {.single = true});
  expect_refused("1 0\n0 1e-400\n", "row 2, column 2 is outside the range of double");
}

TEST(Text, SaysThatAnIntegerWasRounded) {
  expect_warning("1 -9007199254740993\n", {{1, -0x1p53}}, "integer in row 1, column 2 was rounded");
  expect_warning("16777217\n", {{16777217}}, "was rounded", {.single = true});
  expect_plain("9007199254740992 18446744073709551616 1e23 16777217\n", {{0x1p53, 0x1p64, 1e23, 16777217}});
}

TEST(Text, LeavesTheOtherTriangleUnread) {
  EXPECT_EQ(read_contents("1,nan\n3,4\n", {.triangle = Triangle::lower}).rows, (Rows{{1, 0}, {3, 4}}));
  EXPECT_EQ(read_contents("1,2\ninf,4\n", {.triangle = Triangle::upper}).rows, (Rows{{1, 2}, {0, 4}}));
  expect_refused("1,nan\n3,4\n", "NaN", {.triangle = Triangle::upper});
}

}  // namespace
}  // namespace tessera::test
