// The vocabulary that every Tessera header shares.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>

namespace tessera {

/// A size, or a position counted from 0.
using Index = std::int64_t;

template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, std::complex<float>> ||
                 std::same_as<T, std::complex<double>>;

/// The type of a scalar's real part.
template <Scalar T>
using Real = decltype(std::real(T{}));

template <Scalar T>
inline constexpr bool is_complex = !std::same_as<T, Real<T>>;

/// Which of A, Aᵀ and Aᴴ an operation uses.
enum class Op : std::uint8_t { none, transpose, adjoint };

enum class Triangle : std::uint8_t { lower, upper };

enum class Side : std::uint8_t { left, right };

/// With `unit`, the diagonal counts as ones and is not read.
enum class Diagonal : std::uint8_t { stored, unit };

/// A = Aᴴ or A = Aᵀ. For real matrices the two are the same.
enum class Symmetry : std::uint8_t { hermitian, symmetric };

/// The largest magnitude, column sum or row sum, or the root of the sum of squares.
enum class Norm : std::uint8_t { max, one, infinity, frobenius };

/// With `equilibrate`, a factorization first scales rows and columns by powers of two. Its factors and its
/// condition estimate then describe the scaled matrix; solves, inverse and determinant still describe A.
enum class Scaling : std::uint8_t { none, equilibrate };

/// With them `on`, a solve or an inverse throws `singular` rather than return a result that the factors
/// cannot vouch for, and `lu` chooses its pivots in balanced units. With them `off`, both do as LAPACK does,
/// which is what inverse iteration needs.
enum class Safeguards : std::uint8_t { on, off };

struct Position {
  Index row = 0;
  Index col = 0;
  friend bool operator==(Position, Position) = default;
};

/// det A = sign · exp(log_abs). The sign has magnitude 1, or is 0 with log_abs = −∞.
template <Scalar T>
struct LogDet {
  T sign{1};
  double log_abs = 0;
};

}  // namespace tessera
