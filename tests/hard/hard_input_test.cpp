// Input of the kinds that hurt users of numerical libraries: a test for each kind, and in it a line for each
// group of operations.
#include <algorithm>
#include <cmath>
#include <limits>

#include "tests/hard/table.hpp"

namespace tessera::test {
namespace {

Operations by(const std::string& command, Operations methods) {
  for (std::string& method : methods) method.insert(0, command + " --method ");
  return methods;
}

Operations det_by(const Operations& methods) { return by("det", methods); }

// The mixed-precision solve is an LU too.
Operations solve_by(const Operations& methods) {
  return by("solve", std::ranges::count(methods, "lu") > 0 ? methods + Operations{"mixed"} : methods);
}

Operations both_by(const Operations& methods) { return det_by(methods) + solve_by(methods); }

const Operations general_methods{"lu", "qr"};
const Operations symmetric_methods{"cholesky", "ldl"};
const Operations dense_methods = general_methods + symmetric_methods;
const Operations pivoting_methods{"auto", "pivoted"};
const Operations unpivoted_methods{"schur", "fft"};
const Operations structured_methods = pivoting_methods + unpivoted_methods;

const Operations svds{"svd", "svd --full", "svd --values-only"};
const Operations eigs{"eig", "eig --values-only"};
const Operations ldls{"ldl", "ldl --no-pivot"};
const Operations any_shape = Operations{"lu", "qr", "bidiag"} + svds;
const Operations general_factorizations = any_shape + Operations{"polar"};
const Operations triangular_factorizations = Operations{"chol"} + ldls;
const Operations symmetric_factorizations = triangular_factorizations + eigs;
const Operations factorizations = general_factorizations + symmetric_factorizations;
const Operations dense_operations = factorizations + both_by(dense_methods);

constexpr double infinite = std::numeric_limits<double>::infinity();

Dense symmetric_toeplitz(const std::vector<double>& column) {
  return {std::ssize(column), std::ssize(column), [&](Index i, Index j) { return column[std::abs(i - j)]; }};
}

// Its determinant is n + 1.
Dense second_difference(Index n) {
  return {n, n, [](Index i, Index j) { return (i == j ? 3 : 0) - (std::abs(i - j) <= 1 ? 1 : 0); }};
}

Dense upside_down(const Dense& a) {
  return {a.rows(), a.cols(), [&](Index i, Index j) { return a(a.rows() - 1 - i, j); }};
}

Dense with_entry(Dense a, Position place, Dense::Value value) {
  a(place.row, place.col) = value;
  return a;
}

// Where the entries are read from memory, tests/properties puts them anywhere in the matrix.
TEST_F(HardInput, NanOrInfinityWhereItIsRead) {
  const Dense good = minij(7);
  const Dense nan_above = with_entry(good, {2, 5}, not_a_number);
  expect(dense_operations, dense(nan_above), {refused("row 3, column 6 is NaN")});
  expect({"chol --upper", "eig --metric " + saved(good)}, dense(nan_above), {refused("row 3, column 6")});
  expect({"eig --metric " + saved(nan_above)}, dense(good), {refused("row 3, column 6")});
  for (const Dense::Value value : {Dense::Value(-infinite), {1, not_a_number}, {1, infinite}})
    expect({"det", "svd"}, dense(with_entry(good, {6, 6}, value)), {refused("row 7, column 7")});

  const Dense line = with_entry(Dense(4, 1, [](Index, Index) { return 1; }), {2, 0}, infinite);
  Input bad_rhs = as_toeplitz(second_difference(4));
  bad_rhs.rhs = saved(line);
  expect(solve_by(dense_methods + structured_methods), bad_rhs, {refused("row 3, column 1")});

  const Dense fine = with_entry(line, {2, 0}, 1);
  for (const char* option : {"--toeplitz", "--hankel", "--sylvester", "--block-toeplitz", "--generators"}) {
    expect({"det", "lu"}, structured(option, line, fine, identity(1)), {refused("row 3, column 1")});
    expect({"det"}, structured(option, fine, line, identity(1)), {refused("row 3, column 1")});
  }
}

TEST_F(HardInput, NanWhereItIsNotRead) {
  const Dense lower = triangle_of(minij(7), Triangle::lower, not_a_number);
  expect(dense_operations, dense(lower).with("--lower"), {accurate()});
  expect({"chol", "det"}, dense(with_op(Op::transpose, lower)).with("--upper"), {determinant(1, 0)});
}

TEST_F(HardInput, ALeadingMinorThatIsZero) {
  const Input a = dense(with_entry(minij(100), {69, 69}, 69));
  expect(Operations{"chol"} + both_by({"cholesky"}), a.with(output()),
         {no_result("not_positive_definite", 70)});
  EXPECT_EQ(scratch.file_count("out"), 0);
  expect({"eig --metric " + a.words}, a, {no_result("not_positive_definite", 70)});
  expect({"ldl --no-pivot"}, a, {no_result("zero_pivot", 70)});
  expect({"ldl"}, a, {determinant(-1, 0, 1e-10), json_is("inertia", "[99,1,0]")});
  expect(det_by({"lu", "qr", "ldl"}), a, {determinant(-1, 0, 1e-10)});
}

TEST_F(HardInput, Asymmetry) {
  const Dense skewed = by_rows({{5, 4}, {-1, 5}});
  const Operations with_determinant = triangular_factorizations + det_by(symmetric_methods);
  const Operations all = symmetric_factorizations + both_by(symmetric_methods);
  expect(all, dense(skewed), {refused("(2, 1)"), refused("--lower")});
  expect({"chol", "eig", "ldl"}, as_toeplitz(skewed), {refused("(2, 1)")});
  expect(with_determinant, dense(skewed).with("--lower"), {determinant(1, std::log(24))});
  expect(with_determinant, dense(skewed).with("--upper"), {determinant(1, std::log(9))});
  expect(eigs, dense(skewed).with("--lower"), {values_are("eigenvalues", {4, 6})});
  expect(eigs, dense(skewed).with("--upper"), {values_are("eigenvalues", {1, 9})});
  expect(all, dense(by_rows({{5, 4}, {4.000000000000001, 5}})), {accurate()});
}

TEST_F(HardInput, ExactlySingular) {
  const Dense halves = symmetric_toeplitz({0.5, 0.5, 0.5, 0.5});
  const Input a = dense(halves);
  const Answer singular = json_is("singular", "true");
  expect({"lu", "ldl"}, a, {accurate(), json_is("zero_pivot", "2")});
  expect(det_by({"auto", "ldl"}), a, {singular, json_is("sign", "0.0"), json_is("log_abs_det", "null")});
  expect(solve_by({"lu", "ldl"}), a, {no_result("singular", 2)});
  expect({"ldl --no-pivot"}, a, {no_result("zero_pivot", 2)});
  expect(both_by(unpivoted_methods), as_toeplitz(halves), {no_result("zero_pivot", 2, "pivoted")});

  // Square roots and Fourier transforms round, so that these may not meet an exact 0.
  expect(det_by({"qr"}), a, {singular});
  expect(solve_by({"qr"}), a, {no_result("singular")});
  expect(Operations{"chol"} + both_by({"cholesky"}), a, {not_bare("singular")});
  for (const Input& form :
       {as_toeplitz(halves), as_hankel(halves), as_one_block(halves), as_generators(halves)}) {
    expect(det_by(pivoting_methods), form, {singular});
    expect(solve_by(pivoting_methods), form, {no_result("singular")});
  }
}

TEST_F(HardInput, SingularUpToRounding) {
  // Of rank 2; a Hankel matrix; and one whose Cholesky factorization is exact, and so succeeds.
  const Dense cosines(9, 9, [](Index i, Index j) { return std::cos(0.7 * static_cast<double>(i - j)); });
  const Dense hilbert(14, 14, [](Index i, Index j) { return 1 / static_cast<double>(i + j + 1); });
  const Dense barely_definite = by_rows({{1, 1}, {1, 1 + epsilon<double>}});
  for (const Dense& a : {cosines, hilbert, barely_definite}) {
    expect(det_by({"lu", "qr", "ldl"}), dense(a), {json_is("singular", "true")});
    expect(solve_by({"lu", "qr", "ldl"}), dense(a), {no_result("singular")});
    expect(triangular_factorizations + both_by({"cholesky"}), dense(a), {not_bare("singular")});
  }
  for (const Input& form : {as_toeplitz(cosines), as_hankel(hilbert)}) {
    expect(det_by(pivoting_methods), form, {json_is("singular", "true")});
    expect(solve_by(pivoting_methods), form, {no_result("singular")});
    expect(both_by(unpivoted_methods), form, {not_bare()});
  }
}

TEST_F(HardInput, SingularUpToRoundingInTheField) {
  const std::vector<ManifestRow> matrices = manifest("matrices");
  if (matrices.empty()) GTEST_SKIP() << "TESSERA_TEST_DATA is not set";
  const Input a{row_for("gent113.mtx", matrices).at("path"), saved(random<double>(113, 1)), {28, 80, 0}};
  expect(det_by(general_methods), a, {json_is("singular", "true")});
  expect(solve_by(general_methods), a, {no_result("singular")});
}

TEST_F(HardInput, EntriesFarApart) {
  const Dense apart = by_rows({{1e200, 0, 0, 0}, {0, 1e200, 0, 0}, {0, 0, 1e-200, 0}, {0, 0, 0, 1e-200}});
  const Input a = dense(apart);
  expect(det_by(dense_methods) + triangular_factorizations, a, {determinant(1, 0)});
  expect_ones_from(solve_by(dense_methods), a, 4);
  expect(factorizations, a, {accurate()});
  expect(factorizations + det_by(dense_methods) + by("solve", dense_methods), a.with("--precision single"),
         {refused("single precision")});

  const Input polynomials =
      structured("--sylvester", by_rows({{1e200, 0, 0}}), by_rows({{0, 0, 1e-200}}), apart);
  expect(det_by(structured_methods), polynomials, {determinant(1, 0)});
  expect_ones_from(solve_by(structured_methods), polynomials, 4);
  expect({"det"}, polynomials.with("--precision single"), {refused("single precision")});
  expect(det_by(structured_methods), as_one_block(apart), {determinant(1, 0)});
  expect_ones_from(solve_by(structured_methods), as_one_block(apart), 4);
  // The generators hold 1e-200 − 1e200, and so have lost the small entries.
  expect(det_by(pivoting_methods), as_generators(apart), {json_is("singular", "true")});
}

TEST_F(HardInput, TheEndsOfTheRange) {
  const double root = std::sqrt(5);
  const Answer rcond_is_a_third = [](const Outcome& polar) {
    EXPECT_NEAR(polar.number("rcond"), 1.0 / 3, 1e-3);
  };
  for (const double s : {1e300, 1e-300}) {
    SCOPED_TRACE(s);
    const Input a = dense(s * by_rows({{3, 0}, {4, 5}}));
    expect(svds, a, {values_are("singular_values", {3 * root * s, root * s}), accurate()});
    expect({"polar"}, a.with(output()),
           {wrote("U", 1 / root * by_rows({{2, -1}, {1, 2}})),
            wrote("H", s * root * by_rows({{2, 1}, {1, 2}})), accurate(2e-15), rcond_is_a_third});
    expect({"lu", "qr", "bidiag"}, a, {accurate()});
    expect(det_by(general_methods), a, {determinant(1, std::log(15) + 2 * std::log(s))});

    const Input symmetric = as_toeplitz(s * by_rows({{2, 1}, {1, 2}}));
    expect(eigs, symmetric, {values_are("eigenvalues", {s, 3 * s}), accurate()});
    expect(triangular_factorizations + det_by(symmetric_methods + structured_methods), symmetric,
           {determinant(1, std::log(3) + 2 * std::log(s)), accurate(), json_is("warnings", "[]")});
    expect_ones_from(solve_by(dense_methods + structured_methods), symmetric, 2);
  }
}

// Such entries have 13 digits.
TEST_F(HardInput, SubnormalEntries) {
  constexpr double s = 1e-310;
  const Answer tiny = determinant(1, -1425.30017256331, 1e-10);
  const Dense general = s * by_rows({{4, 1}, {2, 3}});
  expect(det_by(general_methods), dense(general), {tiny});
  expect_ones_from(solve_by(general_methods), dense(general), 2, 1e-12);
  expect(general_factorizations, dense(general), {accurate(1e-12)});

  const Input polynomials = structured("--sylvester", s * by_rows({{4, 1}}), s * by_rows({{2, 3}}), general);
  for (const Input& form : {polynomials, as_one_block(general), as_generators(general)})
    expect(det_by(structured_methods), form, {tiny});
  expect_ones_from(solve_by(structured_methods), polynomials, 2, 1e-12);

  const Input symmetric = dense(s * by_rows({{4, 1}, {1, 2.75}}));
  expect(triangular_factorizations + det_by(symmetric_methods), symmetric, {tiny});
  expect_ones_from(solve_by(symmetric_methods), symmetric, 2, 1e-12);
  expect(symmetric_factorizations, symmetric, {accurate(1e-12)});
}

TEST_F(HardInput, RankDeficientLeastSquares) {
  const Dense of_rank_four = 0.1 * random<double>(12, 4, 1) * random<double>(4, 5, 2);
  for (const Dense& tall : {of_rank_four, by_rows({{1, 0}, {2, 0}, {3, 0}}), Dense(3, 2)}) {
    for (const Dense& a : {tall, with_op(Op::transpose, tall)})
      expect(solve_by({"auto", "qr"}), dense(a), {no_result("singular", {}, "rank deficient")});
  }
}

TEST_F(HardInput, RankZeroAndRankOne) {
  for (const double weight : {0.0, 0.1}) {
    const Dense u = random<Dense::Value>(9, 1, 1);
    const Dense tall = weight * random<double>(9, 1, 2) * random<double>(1, 5, 3);
    const double value = weight * std::pow(norm(Norm::frobenius, u), 2);
    const Input square = dense(weight * (u * with_op(Op::adjoint, u)));
    expect(eigs, square, {values_are("eigenvalues", {0, 0, 0, 0, 0, 0, 0, 0, value}), accurate()});
    expect(svds, square, {values_are("singular_values", {value, 0, 0, 0, 0, 0, 0, 0, 0}), accurate()});
    expect({"polar", "qr", "bidiag", "lu", "ldl"}, square, {accurate()});
    expect(general_factorizations, dense(tall), {accurate()});
    expect(any_shape, dense(with_op(Op::transpose, tall)), {accurate()});
  }
}

TEST_F(HardInput, SmallAndRaggedSizes) {
  for (const Index n : {0, 1, 3, 17}) {
    SCOPED_TRACE(n);
    const auto tiled = [&](Input input) {
      input.tiles = n < 4 ? std::vector<Index>{4} : std::vector<Index>{4, 16};
      return input;
    };
    const Input a = tiled(dense(minij(n)));
    expect(general_factorizations + eigs, a, {accurate()});
    expect(triangular_factorizations + det_by(dense_methods), a, {determinant(1, 0), accurate()});
    expect_ones_from(solve_by(dense_methods), a, n, 1e-11);

    const Dense t = second_difference(n);
    const Answer of_t = determinant(1, std::log(n + 1));
    expect(det_by(structured_methods), tiled(as_toeplitz(t)), {of_t});
    expect_ones_from(solve_by(structured_methods), tiled(as_toeplitz(t)), n);
    expect({"det"}, tiled(as_hankel(upside_down(t))),
           {determinant(n / 2 % 2 == 0 ? 1 : -1, std::log(n + 1))});
    if (n == 0) continue;
    for (const Input& form : {as_one_block(t), as_generators(t)}) expect({"det"}, tiled(form), {of_t});
  }
  for (const Dense& empty : {Dense(3, 0), Dense(0, 3)}) expect(any_shape, dense(empty), {accurate()});
}

TEST_F(HardInput, ToeplitzMatricesWithSingularMinors) {
  struct Row {
    std::vector<double> column;
    double magnitude;
    Answer without_pivoting;
  };
  const Answer right_or_in_doubt = [](const Outcome& outcome) {
    outcome.json("warnings") == "[]" ? determinant(-1, std::log(12), 1e-11)(outcome) : not_bare()(outcome);
  };
  for (const auto& [column, magnitude, without_pivoting] :
       {Row{{0, 1, 2, 3}, 12, no_result("zero_pivot", 1)}, Row{{1, 1, 0, 2}, 5, no_result("zero_pivot", 2)},
        Row{{1e-13, 1, 2, 3}, 12, right_or_in_doubt}}) {
    const Dense t = symmetric_toeplitz(column);
    const Operations methods = pivoting_methods + Operations{"lu", "qr", "ldl"};
    const Answer right = determinant(-1, std::log(magnitude), 1e-11);
    expect(det_by(methods) + Operations{"ldl"}, as_toeplitz(t), {right, json_is("warnings", "[]")});
    expect_ones_from(solve_by(methods), as_toeplitz(t), 4);
    expect(det_by(unpivoted_methods) + Operations{"ldl --no-pivot"}, as_toeplitz(t), {without_pivoting});
    for (const Input& form : {as_hankel(upside_down(t)), as_one_block(t), as_generators(t)})
      expect({"det"}, form, {right});
  }
}

}  // namespace
}  // namespace tessera::test
