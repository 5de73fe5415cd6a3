// The built-in test matrices. Their entries do not depend on the tile size or the grid.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/builtin/blocks.hpp"
#include "io/builtin/toeplitz_families.hpp"
#include "tessera/matrix.hpp"
#include "tessera/structured.hpp"

namespace tessera::io {

class TestMatrix {
 public:
  /// Throws `invalid_argument` for an unknown name, or an order that the matrix does not have.
  TestMatrix(std::string_view name, Index order, std::uint64_t seed = 0);

  /// The Kronecker product of the family's members of orders N / m and m: Toeplitz in blocks of order m.
  [[nodiscard]] TestMatrix in_blocks(Index m) const;

  /// From NAME:N.
  [[nodiscard]] static TestMatrix parse(std::string_view text);

  /// A line for each name.
  [[nodiscard]] static std::string catalogue();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Index order() const { return order_; }

  /// The closed form, where there is one.
  [[nodiscard]] std::optional<LogDet<double>> log_det() const;

  [[nodiscard]] bool is_toeplitz() const { return family_ != nullptr; }
  [[nodiscard]] Index block() const { return block_; }
  /// Needs `is_toeplitz`, and no blocks.
  [[nodiscard]] ToeplitzEntries<double> toeplitz() const;

  /// Throws `invalid_argument` unless `is_toeplitz`.
  template <Scalar T>
  [[nodiscard]] Structured<T> structured(const Context& context) const;

  /// Only the random matrices have imaginary parts.
  template <Scalar T>
  [[nodiscard]] Blocks<T> blocks() const;

  template <Scalar T>
  [[nodiscard]] Matrix<T> dense(const Context& context) const {
    Matrix<T> matrix(context, order_, order_);  // refuses a huge order before `blocks` allocates for it
    matrix.fill_tiles(blocks<T>(), Threads::workers);
    return matrix;
  }

 private:
  [[nodiscard]] std::function<double(Index, Index)> toeplitz_entry() const;

  std::string name_;
  Index order_;
  std::uint64_t seed_;
  Index block_ = 1;
  const ToeplitzFamily* family_ = nullptr;
};

}  // namespace tessera::io
