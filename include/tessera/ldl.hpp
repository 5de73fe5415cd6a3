#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "tessera/matrix.hpp"
#include "tessera/types.hpp"

namespace tessera {

namespace detail {
template <Scalar T>
struct LdlPivots;
}  // namespace detail

enum class Pivoting : std::uint8_t {
  threshold,  ///< 1 × 1 and 2 × 2 pivots that bound the entries of L. Stable on any matrix.
  none,       ///< P = I and a diagonal D. Faster, and stable where `Ldl::growth` is small.
};

/// An option that reads as `fallback` unless it was named, and knows which.
template <auto fallback>
class Defaulted {
  using Value = decltype(fallback);

 public:
  Defaulted() = default;
  // NOLINTBEGIN(*-explicit-*): it stands for a Value
  constexpr Defaulted(Value value) : named_(value) {}
  constexpr Defaulted(std::optional<Value> value) : named_(value) {}
  constexpr operator Value() const { return named_.value_or(fallback); }
  // NOLINTEND(*-explicit-*)
  [[nodiscard]] constexpr std::optional<Value> named() const { return named_; }

 private:
  std::optional<Value> named_;
};

/// What is not named is checked, and a matrix that fails throws `invalid_input`.
struct LdlOptions {
  /// The other one is never read. If none is named, the upper one must mirror the lower, as `find_asymmetry`
  /// judges it, or be zero.
  Defaulted<Triangle::lower> triangle{};
  /// The diagonal of a Hermitian matrix must be real. If both options are named, its imaginary parts count as
  /// 0.
  Defaulted<Symmetry::hermitian> symmetry{};
  Pivoting pivoting = Pivoting::threshold;
  Scaling scaling = Scaling::none;
};

/// How many eigenvalues have each sign.
struct Inertia {
  Index positive = 0;
  Index negative = 0;
  Index zero = 0;
  friend bool operator==(Inertia, Inertia) = default;
};

/// P A Pᵀ = L D Lᴴ for a Hermitian A, or L D Lᵀ for a symmetric one. L is unit lower triangular, whichever
/// triangle holds A, and D has blocks of order 1 and 2. Equilibrated, S A S with a diagonal S takes A's
/// place.
template <Scalar T>
class Ldl {
 public:
  /// Factorizes in place. With pivoting, a singular matrix is no error here: see `zero_pivot`. Without, a
  /// pivot of 0 throws `zero_pivot`.
  explicit Ldl(Matrix<T> a, const LdlOptions& options = {});

  /// B = A⁻¹ B. Like `inverse`, it throws `singular` if A is singular to working precision, or if
  /// `growth` has spoiled the factors.
  void solve(Matrix<T>& b) const;

  /// Both triangles of A⁻¹.
  [[nodiscard]] Matrix<T> inverse() const;

  /// An estimate of 1 / (‖A‖₁ ‖A⁻¹‖₁), from a few solves. It is never too small, and rarely 3 times too
  /// large.
  [[nodiscard]] double rcond() const;

  /// The largest 1-norm among the terms lᵢ dᵢⱼ lⱼᴴ that add up to A, over ‖A‖₁. The backward error is
  /// about this many roundings.
  [[nodiscard]] double growth() const;

  /// Copies of L and of D, as n × n matrices.
  [[nodiscard]] Matrix<T> lower() const;
  [[nodiscard]] Matrix<T> block_diagonal() const;

  /// This and the following calls are not collective.
  [[nodiscard]] LogDet<T> log_det() const;

  /// That of D, in which only exact zeros count as zero. A complex symmetric matrix has none.
  [[nodiscard]] std::optional<Inertia> inertia() const;

  /// Row and column i of P A Pᵀ are row and column permutation[i] of A, counted from 0.
  [[nodiscard]] std::vector<Index> permutation() const;

  /// The first block of D that is exactly 0, counted from 1. Those of order 2 are never singular.
  [[nodiscard]] std::optional<Index> zero_pivot() const;

  /// For later solves and inverses. Every rank sets the same.
  void set_safeguards(Safeguards safeguards) { safeguards_ = safeguards; }

 private:
  Matrix<T> packed_;
  LdlOptions options_;
  std::shared_ptr<const detail::LdlPivots<T>> pivots_;
  Safeguards safeguards_ = Safeguards::on;
  std::shared_ptr<detail::GuardedSolver<T>> solver_;
};

template <Scalar T>
[[nodiscard]] Ldl<T> ldl(Matrix<T> a, const LdlOptions& options = {}) {
  return Ldl<T>(std::move(a), options);
}

}  // namespace tessera
