#include "tessera/qr.hpp"

#include <fmt/core.h>

#include <iterator>

#include "algorithms/distributed/slabs.hpp"
#include "algorithms/norms/balance.hpp"
#include "algorithms/solve/least_squares_solver.hpp"
#include "algorithms/solve/range.hpp"
#include "algorithms/solve/square_solver.hpp"
#include "api/factors.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::Band;
using detail::collective;
using detail::Exponents;
using detail::same;
using detail::TileView;
using detail::view;

template <Scalar T>
struct Qr<T>::State {
  detail::Reflectors<T> q;
  detail::DiagonalScaling scaling;  // D and E
  // With heavy rows, a copy of A, and from the first solve on, its own factors.
  std::optional<TileView<T>> weighted;
  std::optional<detail::LeastSquaresSolver<T>> weighted_solver;
  bool estimated = false;  // whether a call has needed the next two yet
  detail::BalancedTriangle<T> triangle;
  detail::Conditioning conditioning;
};

namespace {

template <Scalar T>
Op none_or_adjoint(Op op) {
  detail::require(!is_complex<T> || op != Op::transpose,
                  "complex QR factors take the adjoint, not the transpose");
  return op == Op::none ? op : Op::adjoint;
}

// The largest magnitudes in the rows and in the columns, in one fetch of the matrix, which it checks.
template <Scalar T>
std::pair<detail::RowSizes, std::vector<double>> largest_in_lines(const TileView<T>& a) {
  detail::RowSizes rows(a);
  std::vector<double> columns;
  for (const detail::ColumnRange slab : slabs_of(a, Band::all())) {
    const TileView<T> part = a.tiles(0, a.tile_rows(), slab.first, slab.end);
    detail::ColumnStats down = measure_magnitudes(part, Band::all(), "the matrix");
    rows.include(part);
    std::ranges::copy(down.largest(), std::back_inserter(columns));
  }
  return {rows, columns};
}

// X = op(A)⁺ B, for the factors of A under a scaling.
template <Scalar T>
void solve_with_qr(const detail::Reflectors<T>& q, const detail::BalancedTriangle<T>& triangle,
                   const detail::DiagonalScaling& scaling, Op op, const TileView<T>& b,
                   const TileView<T>& x) {
  const auto work = detail::blank_matrix<T>(b.graph(), q.packed.rows, b.cols, q.packed.tile());
  const TileView<T> given = part(work, 0, 0, b.rows, b.cols);
  const TileView<T> found = part(work, 0, 0, x.rows, x.cols);
  const detail::DiagonalScaling all = combined(scaling, {{}, triangle.exponents}).of(op);
  const Exponents shifts = right_side_shifts(all.rows, b, 1);
  copy(b, given);
  scale_by_powers(all.rows, given, shifts);
  solve_qr(q, triangle.r, op, work);
  unscale_solution(all.cols, found, shifts);
  copy(found, x);
}

template <Scalar T>
Matrix<T> columns_of_q(const Context& context, const detail::Reflectors<T>& q, Index count) {
  Matrix<T> result(context, q.packed.rows, count, q.packed.tile());
  collective(context, "form Q", {detail::same_matrix(q.packed.store->serial()), count},
             [&] { form_q(q, view(result), detail::Sums::in_runs); });
  return result;
}

}  // namespace

template <Scalar T>
Qr<T>::Qr(Matrix<T> a, Scaling scaling) : packed_(std::move(a)), state_(std::make_shared<State>()) {
  collective(packed_.context(), "qr", {same(packed_), scaling}, [&] {
    const TileView<T> packed = view(packed_);
    // Scaling columns meanwhile keeps their squares in range, and changes neither Q nor any rounding.
    Exponents protection;
    if (scaling == Scaling::equilibrate) {
      require_square(packed, "a matrix to equilibrate");
      state_->scaling = balance(packed, measure_lines(packed, "the matrix"));
      scale_by_powers(state_->scaling.rows, packed, state_->scaling.cols);
    } else {
      const auto [rows, columns] = largest_in_lines(packed);
      if (packed.rows >= packed.cols && has_heavy_rows(packed, rows, columns))
        state_->weighted = scaled_copy({}, packed);
      if (detail::has_extreme<T>(columns)) protection = column_exponents(packed, {});
    }
    scale_by_powers({}, packed, protection);
    state_->q = factor_qr(packed);
    scale_by_powers({}, packed, detail::negated(protection), Band::upper());
    tau_ = load_tau(state_->q);
    if (!protection.empty()) require_in_range(packed, "an entry of R", Band::upper());
  });
}

template <Scalar T>
Qr<T>::Qr(Matrix<T> packed, std::vector<T> tau)
    : packed_(std::move(packed)), tau_(std::move(tau)), state_(std::make_shared<State>()) {
  const detail::Agreed same_tau{detail::Digest().add_all<T>(tau_), "tau"};
  collective(packed_.context(), "Qr::from_factors", {same(packed_), same_tau}, [&] {
    const Index count = square(view(packed_)).rows;
    detail::require(std::ssize(tau_) == count && !detail::first_non_finite(tau_),
                    fmt::format("the factors need {} finite values of tau", count));
    require_finite(view(packed_), "the factors");
    state_->q = adopt_reflectors(view(packed_), tau_);
  });
}

template <Scalar T>
Qr<T> Qr<T>::from_factors(Matrix<T> packed, std::vector<T> tau) {
  return {std::move(packed), std::move(tau)};
}

template <Scalar T>
void Qr<T>::apply_q(Side side, Op op, Matrix<T>& c) const {
  collective(packed_.context(), "Qr::apply_q", {same(packed_), same(c), side, op}, [&] {
    const Op op_on_q = none_or_adjoint<T>(op);
    const Index m = packed_.rows();
    const char* name = "the matrix that Q multiplies";
    require_separate(view(packed_), view(c));
    require_shape(view(c), side == Side::left ? m : c.rows(), side == Side::left ? c.cols() : m, name);
    require_finite(view(c), name);
    change_retiled(view(c), packed_.tile(), [&](const TileView<T>& x) {
      detail::apply_q(side, op_on_q, state_->q, x, detail::Sums::in_runs);
    });
    require_in_range(view(c), "the product with Q");
  });
}

template <Scalar T>
void Qr<T>::solve(Matrix<T>& b, Op op) const {
  detail::agree(packed_.context(), "Qr::solve", {same(packed_), same(b), op, safeguards_});
  const bool plain = none_or_adjoint<T>(op) == Op::none;
  estimate_conditioning();
  Matrix<T> x(packed_.context(), plain ? packed_.cols() : packed_.rows(), b.cols(), b.tile());
  collective(packed_.context(), "Qr::solve", {}, [&] {
    require_separate(view(packed_), view(b));
    require_shape(view(b), plain ? packed_.rows() : packed_.cols(), b.cols(), "the right-hand side");
    const Op how = plain ? Op::none : Op::adjoint;
    if (safeguards_ == Safeguards::on && state_->weighted) {
      if (!state_->weighted_solver) state_->weighted_solver.emplace(*state_->weighted, "column");
      state_->weighted_solver->solve(how, view(b), view(x));
      return;
    }
    require_finite(view(b), "the right-hand side");
    const bool checks_rank = safeguards_ == Safeguards::on || state_->conditioning.rcond == 0;
    if (checks_rank) detail::require_independent(state_->conditioning.dependent_column, "column");
    solve_with_qr(state_->q, state_->triangle, state_->scaling, how, view(b), view(x));
  });
  b = std::move(x);
}

template <Scalar T>
LogDet<T> Qr<T>::log_det() const {
  LogDet<T> det;
  collective(packed_.context(), "Qr::log_det", {same(packed_)}, [&] {
    require_square(view(packed_), "the matrix");
    det = state_->weighted ? detail::SquareSolver<T>(*state_->weighted, {Method::qr}).log_det()
                           : in_units(inverse_of(state_->scaling), qr_factors(state_->q))
                                 .determinant.template as_log_det<T>();
  });
  return det;
}

template <Scalar T>
void Qr<T>::estimate_conditioning() const {
  detail::require_not_moved_from(packed_);
  if (state_->estimated) return;
  collective(packed_.context(), "Qr::rcond", {same(packed_)}, [&] {
    detail::require(packed_.rows() >= packed_.cols(),
                    "this needs at least as many rows as columns: for a wide matrix, factorize its adjoint");
    state_->triangle = balanced_triangle(view(packed_));
    state_->conditioning = conditioning_of(state_->triangle, packed_.rows());
  });
  state_->estimated = true;
}

template <Scalar T>
double Qr<T>::rcond() const {
  estimate_conditioning();
  return state_->conditioning.rcond;
}

template <Scalar T>
std::optional<Index> Qr<T>::dependent_column() const {
  estimate_conditioning();
  return state_->conditioning.dependent_column;
}

template <Scalar T>
Matrix<T> Qr<T>::thin_q() const {
  detail::require_not_moved_from(packed_);
  return columns_of_q(packed_.context(), state_->q, std::ssize(tau_));
}

template <Scalar T>
Matrix<T> Qr<T>::full_q() const {
  detail::require_not_moved_from(packed_);
  return columns_of_q(packed_.context(), state_->q, packed_.rows());
}

template <Scalar T>
Matrix<T> Qr<T>::r() const {
  return extract_triangle(packed_.context(), part(view(packed_), 0, 0, std::ssize(tau_), packed_.cols()),
                          Triangle::upper);
}

TESSERA_INSTANTIATE_CLASS(Qr);

}  // namespace tessera
