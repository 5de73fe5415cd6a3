// The built-in test matrices. Their entries do not depend on the tile size or the grid.
#pragma once

#include <cstdint>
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

  /// The Kronecker product of the family's members of order N / m and m, which is Toeplitz in blocks of m ×
  /// m.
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
  [[nodiscard]] ToeplitzEntries<double> toeplitz() const { return family_->entries(order_); }

  /// Throws `invalid_argument` unless `is_toeplitz`.
  template <Scalar T>
  [[nodiscard]] Structured<T> structured(const Context& context) const {
    require_structured(context);
    if (block_ > 1) {
      std::vector<T> column(static_cast<std::size_t>(order_ * block_));
      std::vector<T> row(column.size());
      blocks<T>()({}, column_major(column.data(), order_, block_));
      blocks<T>()({}, column_major(row.data(), block_, order_));
      return block_toeplitz<T>(context, column_major(column.data(), order_, block_),
                               column_major(row.data(), block_, order_));
    }
    const ToeplitzEntries<T> t = rounded<T>(toeplitz());
    return tessera::toeplitz<T>(context, t.column, t.row);
  }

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
  void require_structured(const Context& context) const;

  std::string name_;
  Index order_;
  std::uint64_t seed_;
  Index block_ = 1;
  const ToeplitzFamily* family_ = nullptr;
};

}  // namespace tessera::io
