#include "algorithms/solve/factors.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "algorithms/blas/copy.hpp"
#include "algorithms/blas/multiply.hpp"
#include "algorithms/blas/triangular_solve.hpp"
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/distributed/host.hpp"
#include "algorithms/lu/lu.hpp"
#include "algorithms/norms/first_index.hpp"
#include "algorithms/norms/norms.hpp"
#include "algorithms/qr/least_squares.hpp"
#include "codelets/lapack/potrf.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// |A| times a vector.
template <Scalar T>
LogWeights times_magnitudes(const Triangular<TileView<T>>& a, const LogWeights& vector) {
  const Band band = Band::of(a.triangle, a.diagonal);
  std::vector<double> sums = measure_weighted(vector, transpose(a.matrix), {}, band.transposed()).sums();
  for (std::size_t i = 0; a.diagonal == Diagonal::unit && i < sums.size(); ++i)
    sums[i] += std::exp2(vector[i]);
  return logarithms_of(std::move(sums));
}

template <Scalar T>
Factors<T> with_diagonal_of(const TileView<T>& packed) {
  Factors<T> factors{.packed = packed, .diagonal = load_diagonal(packed)};
  factors.zero_pivot = first_zero(factors.diagonal);
  factors.determinant.template multiply_by_all<T>(factors.diagonal);
  return factors;
}

LogWeights shifted(LogWeights weights, const Exponents& exponents) {
  for (std::size_t i = 0; i < exponents.size(); ++i) weights[i] += exponents[i];
  return weights;
}

// Calls visit(i, j, |d_ij|) for the entries of D's blocks.
template <Scalar T, class Visit>
void for_each_block_entry(const std::vector<PivotColumn<T>>& d, const Visit& visit) {
  for (std::size_t k = 0; k < d.size(); ++k) {
    visit(k, k, magnitude(d[k].diagonal));
    if (!d[k].starts_pair()) continue;
    visit(k + 1, k, magnitude(d[k].below));
    visit(k, k + 1, magnitude(d[k].below));
  }
}

// The largest 1-norm among the terms lᵢ dᵢⱼ lⱼᴴ.
template <Scalar T>
double largest_term(const TileView<T>& l, const std::vector<PivotColumn<T>>& d) {
  ColumnStats columns = measure_magnitudes(l, Band::strictly_lower());
  const std::vector<double> sums = columns.sums();
  const std::vector<double> largest = columns.largest();
  double size = 0;
  for_each_block_entry(d, [&](std::size_t i, std::size_t j, double entry) {
    size = std::max(size, entry * (1 + sums[i]) * std::max(1.0, largest[j]));
  });
  return size;
}

}  // namespace

template <Scalar T>
Factors<T> lu_factors(const TileView<T>& packed, const std::vector<Index>& pivots) {
  const Permutation rows = permutation_from_pivots(pivots, packed.rows);
  Factors<T> factors = with_diagonal_of(packed);
  double sign = 1;
  for (Index step = 0; const Index pivot : pivots) sign = pivot == ++step ? sign : -sign;
  factors.determinant.multiply_by(sign);
  factors.solve = [=](Op op, const TileView<T>& x) { solve_lu(packed, rows, op, x); };
  factors.invert = [=](const TileView<T>& inverse) { invert_lu(packed, rows, inverse); };
  factors.times_magnitudes = [=](Op op, const LogWeights& vector) {
    if (op == Op::none)
      return permuted(inverted(rows),
                      times_magnitudes(unit_lower(packed), times_magnitudes(upper(packed), vector)));
    return times_magnitudes(transpose(upper(packed)),
                            times_magnitudes(transpose(unit_lower(packed)), permuted(rows, vector)));
  };
  factors.size = [=] { return largest_of(measure_magnitudes(packed, Band::upper()).sums()); };
  return factors;
}
TESSERA_INSTANTIATE(lu_factors);

template <Scalar T>
Factors<T> cholesky_factors(const TileView<T>& l) {
  Factors<T> factors = with_diagonal_of(l);
  // An indefinite matrix can overflow into a NaN, which not every potrf takes for a failure.
  if (const auto minor = first_non_finite(factors.diagonal)) throw not_positive_definite(*minor);
  factors.determinant.square_magnitude();
  factors.solve = [=](Op /*op*/, const TileView<T>& x) { solve_cholesky(l, x); };
  factors.invert = [=](const TileView<T>& inverse) { invert_cholesky(l, inverse); };
  factors.times_magnitudes = [=](Op /*op*/, const LogWeights& vector) {
    return times_magnitudes(lower(l), times_magnitudes(transpose(lower(l)), vector));
  };
  return factors;
}
TESSERA_INSTANTIATE(cholesky_factors);

template <Scalar T>
Factors<T> ldl_factors(Symmetry symmetry, const TileView<T>& l,
                       const std::shared_ptr<const LdlPivots<T>>& pivots) {
  Factors<T> factors{.packed = l};
  for_each_block(pivots->d, [&](Index k, const PivotColumn<T>& pivot) {
    if (pivot.starts_pair()) {
      const ScaledPair<T> pair(symmetry, &pivot);
      for (const auto factor : {pair.below, pair.above, pair.determinant()})
        factors.determinant.multiply_by(scalar_of<T>(factor));
    } else {
      factors.determinant.multiply_by(scalar_of<T>(pivot.diagonal));
      if (!factors.zero_pivot && magnitude(pivot.diagonal) == 0) factors.zero_pivot = k + 1;
    }
  });
  if (symmetry == Symmetry::hermitian) factors.determinant.make_real();
  factors.solve = [=](Op op, const TileView<T>& x) {
    // The adjoint of a symmetric matrix is its conjugate.
    const bool conjugates = is_complex<T> && op == Op::adjoint && symmetry == Symmetry::symmetric;
    if (conjugates) copy(conjugate(x), x);
    solve_ldl(symmetry, l, *pivots, x);
    if (conjugates) copy(conjugate(x), x);
  };
  factors.invert = [=](const TileView<T>& inverse) {
    set_to_identity(inverse);
    solve_ldl(symmetry, l, *pivots, inverse);
  };
  factors.times_magnitudes = [=](Op /*op*/, const LogWeights& vector) {
    const LogWeights right = times_magnitudes(transpose(unit_lower(l)), permuted(pivots->order, vector));
    std::vector<double> middle(right.size());
    for_each_block_entry(pivots->d, [&](std::size_t i, std::size_t j, double entry) {
      middle[i] += entry * std::exp2(right[j]);
    });
    return permuted(inverted(pivots->order),
                    times_magnitudes(unit_lower(l), logarithms_of(std::move(middle))));
  };
  factors.size = [=] { return largest_term(l, pivots->d); };
  return factors;
}
TESSERA_INSTANTIATE(ldl_factors);

template <Scalar T>
Factors<T> qr_factors(const Reflectors<T>& q) {
  Factors<T> factors = with_diagonal_of(q.packed);
  // A reflector's determinant is −tau / conj(tau), or 1 if it is the identity.
  for (const std::complex<double> tau : load_tau(q)) {
    if (tau != 0.0) factors.determinant.multiply_by(-tau / std::conj(tau));
  }
  factors.solve = [=](Op op, const TileView<T>& x) { solve_qr(q, q.packed, op, x); };
  return factors;
}
TESSERA_INSTANTIATE(qr_factors);

template <Scalar T>
Factors<T> triangular_factors(const Triangular<TileView<T>>& a) {
  Factors<T> factors = with_diagonal_of(a.matrix);
  factors.solve = [=](Op op, const TileView<T>& x) { solve_triangular(with_op(op, a), x); };
  return factors;
}
TESSERA_INSTANTIATE(triangular_factors);

template <Scalar T>
Factors<T> in_units(const DiagonalScaling& scaling, Factors<T> factors) {
  const DiagonalScaling back = inverse_of(scaling);
  factors.determinant.divide_by_powers_of_two(back.rows);
  factors.determinant.divide_by_powers_of_two(back.cols);
  factors.solve = [back, solve = factors.solve](Op op, const TileView<T>& x) {
    scale_by_powers(back.of(op).rows, x, {});
    solve(op, x);
    scale_by_powers(back.of(op).cols, x, {});
  };
  factors.invert = [back, invert = factors.invert](const TileView<T>& inverse) {
    invert(inverse);
    scale_by_powers(back.cols, inverse, back.rows);
  };
  factors.times_magnitudes = [scaling, times = factors.times_magnitudes](Op op, const LogWeights& vector) {
    return shifted(times(op, shifted(vector, scaling.of(op).cols)), scaling.of(op).rows);
  };
  return factors;
}
TESSERA_INSTANTIATE(in_units);

template <Scalar T>
double norm_from_lu(const TileView<T>& packed) {
  const auto product = [&](Op op, const TileView<T>& x) {
    multiply_triangular(op == Op::none ? upper(packed) : adjoint(unit_lower(packed)), x);
    multiply_triangular(op == Op::none ? unit_lower(packed) : adjoint(upper(packed)), x);
  };
  return estimate_norm<T>(packed, {}, product, {});
}
TESSERA_INSTANTIATE(norm_from_lu);

template <Scalar T>
double norm_from_cholesky(const TileView<T>& l) {
  const auto product = [&](Op /*op*/, const TileView<T>& x) {
    multiply_triangular(adjoint(lower(l)), x);
    multiply_triangular(lower(l), x);
  };
  return estimate_norm<T>(l, {}, product, {});
}
TESSERA_INSTANTIATE(norm_from_cholesky);

}  // namespace tessera::detail
