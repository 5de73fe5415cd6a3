#include "tessera/qr.hpp"

#include <fmt/core.h>

#include "algorithms/host.hpp"
#include "algorithms/product.hpp"
#include "algorithms/qr/least_squares.hpp"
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
  Exponents row_exponents;  // of D and E; empty without scaling
  Exponents col_exponents;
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

void require_independent(std::optional<Index> dependent, std::string_view line) {
  if (!dependent) return;
  throw Error(
      ErrorKind::singular,
      fmt::format("the matrix is rank deficient to working precision: {0} {1} is zero or a combination "
                  "of the {0}s before it",
                  line, *dependent),
      dependent);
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
    const std::vector<double> sizes = survey_magnitudes(packed, Band::all(), "the matrix").largest();
    // Scaling columns meanwhile keeps their squares in range, and changes neither Q nor any rounding.
    Exponents protection;
    if (scaling == Scaling::equilibrate) {
      require_square(packed, "a matrix to equilibrate");
      state_->row_exponents = column_exponents(transpose(packed), {});
      state_->col_exponents = column_exponents(packed, state_->row_exponents);
      scale_by_powers(state_->row_exponents, packed, state_->col_exponents);
    } else if (detail::has_extreme<T>(sizes)) {
      protection = column_exponents(packed, {});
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
  detail::agree(packed_.context(), "Qr::solve", {same(packed_), same(b), op});
  const bool plain = none_or_adjoint<T>(op) == Op::none;
  estimate_conditioning();
  Matrix<T> x(packed_.context(), plain ? packed_.cols() : packed_.rows(), b.cols(), b.tile());
  collective(packed_.context(), "Qr::solve", {}, [&] {
    require_separate(view(packed_), view(b));
    require_shape(view(b), plain ? packed_.rows() : packed_.cols(), b.cols(), "the right-hand side");
    require_finite(view(b), "the right-hand side");
    require_independent(dependent_column(), "column");

    const auto work = detail::blank_matrix<T>(view(b).graph(), packed_.rows(), b.cols(), packed_.tile());
    copy(view(b), part(work, 0, 0, b.rows(), b.cols()));
    scale_by_powers(plain ? state_->row_exponents : state_->col_exponents, work, {});
    solve_qr(state_->q, state_->triangle, op, work);
    scale_by_powers(plain ? state_->col_exponents : state_->row_exponents, work, {});
    copy(part(work, 0, 0, x.rows(), x.cols()), view(x));
    require_in_range(view(x), "the solution");
  });
  b = std::move(x);
}

template <Scalar T>
LogDet<T> Qr<T>::log_det() const {
  detail::Product product;
  collective(packed_.context(), "Qr::log_det", {same(packed_)}, [&] {
    require_square(view(packed_), "the matrix");
    for (const T entry : load_diagonal(view(packed_))) product.multiply_by(entry);
  });
  // A reflector's determinant is −tau / conj(tau), or 1 if it is the identity.
  for (const T scalar : tau_) {
    if (scalar != T{0})
      product.multiply_by(-std::complex<double>(scalar) / std::conj(std::complex<double>(scalar)));
  }
  product.divide_by_powers_of_two(state_->row_exponents);
  product.divide_by_powers_of_two(state_->col_exponents);
  return product.as_log_det<T>();
}

template <Scalar T>
void Qr<T>::estimate_conditioning() const {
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
  return columns_of_q(packed_.context(), state_->q, std::ssize(tau_));
}

template <Scalar T>
Matrix<T> Qr<T>::full_q() const {
  return columns_of_q(packed_.context(), state_->q, packed_.rows());
}

template <Scalar T>
Matrix<T> Qr<T>::r() const {
  return extract_triangle(packed_.context(), part(view(packed_), 0, 0, std::ssize(tau_), packed_.cols()),
                          Triangle::upper);
}

TESSERA_INSTANTIATE_CLASS(Qr);

template <Scalar T>
Matrix<T> least_squares(Matrix<T> a, const Matrix<T>& b) {
  detail::agree(a.context(), "least_squares", {same(a), same(b)});
  require_separate(view(a), view(b));
  require_shape(view(b), a.rows(), b.cols(), "the right-hand side");
  const bool wide = a.rows() < a.cols();
  if (wide) {
    Matrix<T> tall(a.context(), a.cols(), a.rows(), a.tile());
    collective(a.context(), "least_squares", {}, [&] {
      require_finite(view(a), "the matrix");
      copy(adjoint(view(a)), view(tall));
    });
    a = std::move(tall);
  }
  const Qr<T> factors(std::move(a));
  require_independent(factors.dependent_column(), wide ? "row" : "column");
  Matrix<T> x = b.clone();
  factors.solve(x, wide ? Op::adjoint : Op::none);
  return x;
}
TESSERA_INSTANTIATE(least_squares);

}  // namespace tessera
