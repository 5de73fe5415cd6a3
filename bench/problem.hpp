#pragma once

#include <optional>
#include <utility>

#include "io/builtin/test_matrix.hpp"
#include "io/residual.hpp"
#include "tessera/matrix.hpp"

namespace tessera::bench {

/// A built-in matrix of one order, which Tessera and its peer both work on.
template <Scalar T>
class Problem {
 public:
  Problem(Context context, io::TestMatrix source)
      : context_(std::move(context)), source_(std::move(source)) {}

  [[nodiscard]] const Context& context() const { return context_; }
  [[nodiscard]] const io::TestMatrix& source() const { return source_; }
  [[nodiscard]] Index n() const { return source_.order(); }

  /// Generated once, and only for operations that ask for it.
  [[nodiscard]] const Matrix<T>& matrix() {
    if (!matrix_) matrix_.emplace(source_.dense<T>(context_));
    return *matrix_;
  }

  /// The dense matrix's tile size, or 0 if there is none.
  [[nodiscard]] Index tile() const { return matrix_ ? matrix_->tile() : 0; }

  /// A few random columns: the right-hand sides, and the vectors on which a result is checked.
  static constexpr Index probe_count = 4;
  [[nodiscard]] static io::Blocks<T> probe_blocks() { return io::random_blocks<T>(1); }
  [[nodiscard]] Matrix<T> probes() const {
    return io::matrix_of<T>(context_, n(), probe_count, probe_blocks());
  }

  /// The backward error of x as A⁻¹ · probes.
  [[nodiscard]] double solve_residual(const Matrix<T>& x) {
    return io::solve_residual(matrix(), x, probes());
  }

 private:
  Context context_;
  io::TestMatrix source_;
  std::optional<Matrix<T>> matrix_;
};

}  // namespace tessera::bench
