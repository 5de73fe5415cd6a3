// Square matrices with displacement structure, held in O(n) memory: determinants, solves and products.
#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "tessera/context.hpp"
#include "tessera/matrix.hpp"
#include "tessera/method.hpp"
#include "tessera/tall_array.hpp"
#include "tessera/types.hpp"

namespace tessera {

namespace detail {
template <Scalar T>
struct Description;
}  // namespace detail

/// Made by the functions below, which copy their input; of a large matrix each rank keeps a part. Every rank
/// passes the same values, except as a TallArray. A NaN, an infinity or two values for one entry throws
/// `invalid_input`. It never changes, so copies share their memory.
template <Scalar T>
class Structured {
 public:
  /// Not collective.
  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] Index size() const;

  /// All n² entries. A tile of 0 takes the context's.
  [[nodiscard]] Matrix<T> dense(Index tile = 0) const;

 private:
  friend struct detail::Description<T>;
  Structured(Context context, std::shared_ptr<const detail::Description<T>> description)
      : context_(std::move(context)), description_(std::move(description)) {}

  Context context_;
  std::shared_ptr<const detail::Description<T>> description_;
};

/// Constant along each diagonal, from its first column and its first row.
template <Scalar T>
[[nodiscard]] Structured<T> toeplitz(const Context& context, std::span<const T> column,
                                     std::span<const T> row);

/// The Hermitian Toeplitz matrix with this first column.
template <Scalar T>
[[nodiscard]] Structured<T> toeplitz(const Context& context, std::span<const T> column);

/// Constant along each antidiagonal, from its first column and its last row.
template <Scalar T>
[[nodiscard]] Structured<T> hankel(const Context& context, std::span<const T> column,
                                   std::span<const T> last_row);

/// Toeplitz in m × m blocks, from its first m columns (n × m) and its first m rows (m × n).
template <Scalar T>
[[nodiscard]] Structured<T> block_toeplitz(const Context& context, HostArray<const T> block_column,
                                           HostArray<const T> block_row);

/// The Hermitian one with this first block column. Any that is Hermitian and definite takes half the work.
template <Scalar T>
[[nodiscard]] Structured<T> block_toeplitz(const Context& context, HostArray<const T> block_column);

/// The matrix whose determinant is the resultant of two polynomials, given leading coefficient first:
/// deg g shifted rows of f, then deg f of g.
template <Scalar T>
[[nodiscard]] Structured<T> sylvester(const Context& context, std::span<const T> f, std::span<const T> g);

/// The A with A − Z A Zᵀ = G Bᵀ, where Z shifts down by one row, and G and B are n × r. Bᵀ is not conjugated.
template <Scalar T>
[[nodiscard]] Structured<T> from_generators(const Context& context, HostArray<const T> g,
                                            HostArray<const T> b);

/// The same from a function, or from the ranks' own pieces. A vector is an array of one column.
template <Scalar T>
[[nodiscard]] Structured<T> toeplitz(const Context& context, const TallArray<T>& column,
                                     const TallArray<T>& row);
template <Scalar T>
[[nodiscard]] Structured<T> toeplitz(const Context& context, const TallArray<T>& column);
template <Scalar T>
[[nodiscard]] Structured<T> hankel(const Context& context, const TallArray<T>& column,
                                   const TallArray<T>& last_row);
template <Scalar T>
[[nodiscard]] Structured<T> block_toeplitz(const Context& context, const TallArray<T>& block_column,
                                           const TallArray<T>& transposed_block_row);
template <Scalar T>
[[nodiscard]] Structured<T> block_toeplitz(const Context& context, const TallArray<T>& block_column);
template <Scalar T>
[[nodiscard]] Structured<T> sylvester(const Context& context, const TallArray<T>& f, const TallArray<T>& g);
template <Scalar T>
[[nodiscard]] Structured<T> from_generators(const Context& context, const TallArray<T>& g,
                                            const TallArray<T>& b);

struct StructuredOptions {
  /// `automatic` tries the structured methods from the fastest, and then the dense matrix if it is small
  /// enough. A dense method expands the matrix at once.
  Method method = Method::automatic;
  /// The error estimate at which `automatic` accepts a result. 0 takes a default that grows with n.
  double tolerance = 0;
  /// Without the check, `schur`, `fft` and `pivoted` give no error estimate.
  bool check = true;
};

/// How a result was found, and how far to trust it.
struct Accuracy {
  Method method = Method::automatic;  ///< The one that gave the result.
  /// What the relative error is below: of det, or ‖x − exact‖∞ / ‖x‖∞ for every column of a solution. It
  /// comes from random probes, with a margin. It is infinite where they find no digit, and NaN without the
  /// check.
  double error_estimate = 0;
  /// Without the check, a solve is judged by its residual alone, and a determinant is not judged.
  bool within_tolerance = true;
  /// No method left a correct digit: the matrix is singular, or too nearly so for this precision.
  bool singular = false;
};

template <Scalar T>
struct StructuredLogDet : LogDet<T>, Accuracy {};

struct StructuredSolve : Accuracy {
  double residual = 0;  ///< The largest ‖b − A x‖₂ / ‖b‖₂ of any column, once the rows are balanced.
};

template <Scalar T>
[[nodiscard]] StructuredLogDet<T> log_det(const Structured<T>& a, const StructuredOptions& options = {});

/// B = A⁻¹ B, refined while that helps. Throws `singular`, or `overflow` for a solution out of the
/// precision's range, and then leaves B as it was.
template <Scalar T>
StructuredSolve solve(const Structured<T>& a, Matrix<T>& b, const StructuredOptions& options = {});

/// A X, in O(n log n) a column.
template <Scalar T>
[[nodiscard]] Matrix<T> multiply(const Structured<T>& a, const Matrix<T>& x);

/// The D of A = L D U, by `Method::schur`; for a Hankel matrix, of A with its columns reversed. On one kind
/// of device, its bits depend on neither the tile size nor the number of ranks. Blocks may have up to 256
/// rows.
template <Scalar T>
[[nodiscard]] std::vector<T> schur_pivots(const Structured<T>& a);

}  // namespace tessera
