#include "tessera/bidiagonal.hpp"

#include <fmt/core.h>

#include "algorithms/eigen/normalize.hpp"
#include "algorithms/eigen/reduction.hpp"
#include "api/factors.hpp"
#include "tiles/instantiate.hpp"

namespace tessera {

using detail::collective;
using detail::same;
using detail::TileView;
using detail::view;

template <Scalar T>
class Bidiagonal<T>::Unitary {
 public:
  Unitary(const char* name, Index order, const Matrix<T>& reduced, detail::TwoStageReflectors<T> reflectors)
      : name_(name),
        order_(order),
        tile_(reduced.tile()),
        same_(same(reduced)),
        context_(reduced.context()),
        reflectors_(std::move(reflectors)) {}

  void apply(Side side, Op op, Matrix<T>& c) const {
    collective(context_, fmt::format("apply {}", name_), {same_, same(c), side, op}, [&] {
      const bool left = side == Side::left;
      const std::string operand = fmt::format("the matrix that {} multiplies", name_);
      detail::require(!is_complex<T> || op != Op::transpose,
                      fmt::format("a complex {} takes the adjoint, not the transpose", name_));
      detail::require(&view(c).graph() == &detail::Internals::graph(context_),
                      "the matrices belong to different contexts");
      require_shape(view(c), left ? order_ : c.rows(), left ? c.cols() : order_, operand);
      require_finite(view(c), operand.c_str());
      // C Q = (Qᴴ Cᴴ)ᴴ
      change_retiled(view(c), tile_, [&](const TileView<T>& x) {
        reflectors_.apply(left == (op == Op::none) ? Op::none : Op::adjoint, left ? x : adjoint(x));
      });
      require_in_range(view(c), "the product");
    });
  }

  [[nodiscard]] Matrix<T> columns(Index count) const {
    Matrix<T> result(context_, order_, count, tile_);
    collective(context_, fmt::format("form {}", name_), {same_, count}, [&] {
      set_to_identity(view(result));
      reflectors_.apply(Op::none, view(result));
    });
    return result;
  }

 private:
  const char* name_;
  Index order_;
  Index tile_;
  detail::Agreed same_;
  Context context_;
  detail::TwoStageReflectors<T> reflectors_;
};

namespace {

template <std::floating_point R>
std::vector<R> entries_of_b(std::vector<R> normalized, int exponent) {
  for (R& value : normalized) value = std::ldexp(value, exponent);
  if (const std::optional<Index> row = detail::first_non_finite(normalized))
    throw Error(ErrorKind::overflow, "an entry of B is too large for this precision", row);
  return normalized;
}

}  // namespace

template <Scalar T>
Bidiagonal<T>::Bidiagonal(Matrix<T> a) : rows_(a.rows()), cols_(a.cols()) {
  const bool wide = rows_ < cols_;
  const Matrix<T> flipped(a.context(), wide ? cols_ : 0, wide ? rows_ : 0, a.tile());
  collective(a.context(), "bidiagonal", {same(a)}, [&] {
    const int exponent = normalize(view(a), detail::Band::all(), "the matrix");
    // Aᴴ = Q B Pᴴ gives A = P Bᵀ Qᴴ.
    if (wide) copy(adjoint(view(a)), view(flipped));
    detail::Bidiagonalization<T> found = bidiagonalize(view(wide ? flipped : a), detail::Keep::reflectors);
    diagonal_ = entries_of_b(std::move(found.d), exponent);
    off_diagonal_ = entries_of_b(std::move(found.e), exponent);
    q_ = std::make_shared<Unitary>("Q", rows_, a, std::move(wide ? found.p : found.q));
    p_ = std::make_shared<Unitary>("P", cols_, a, std::move(wide ? found.q : found.p));
  });
}

template <Scalar T>
const Bidiagonal<T>& Bidiagonal<T>::checked() const {
  detail::require(q_ != nullptr, "this bidiagonal form has been moved from");
  return *this;
}

template <Scalar T>
const std::vector<Real<T>>& Bidiagonal<T>::diagonal() const {
  return checked().diagonal_;
}

template <Scalar T>
const std::vector<Real<T>>& Bidiagonal<T>::off_diagonal() const {
  return checked().off_diagonal_;
}

template <Scalar T>
Triangle Bidiagonal<T>::triangle() const {
  return checked().rows_ >= cols_ ? Triangle::upper : Triangle::lower;
}

template <Scalar T>
void Bidiagonal<T>::apply_q(Side side, Op op, Matrix<T>& c) const {
  checked().q_->apply(side, op, c);
}

template <Scalar T>
void Bidiagonal<T>::apply_p(Side side, Op op, Matrix<T>& c) const {
  checked().p_->apply(side, op, c);
}

template <Scalar T>
Matrix<T> Bidiagonal<T>::thin_q() const {
  return checked().q_->columns(std::min(rows_, cols_));
}

template <Scalar T>
Matrix<T> Bidiagonal<T>::thin_p() const {
  return checked().p_->columns(std::min(rows_, cols_));
}

template <Scalar T>
Matrix<T> Bidiagonal<T>::full_q() const {
  return checked().q_->columns(rows_);
}

template <Scalar T>
Matrix<T> Bidiagonal<T>::full_p() const {
  return checked().p_->columns(cols_);
}

TESSERA_INSTANTIATE_CLASS(Bidiagonal);

}  // namespace tessera
