#include "algorithms/mixed/columns.hpp"

#include "algorithms/norms/measure_columns.hpp"
#include "codelets/mixed/operations.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
ColumnStats measure_dots(const TileView<T>& x, const TileView<T>& y, bool imaginary) {
  const auto measure = [=](auto& /*worker*/, Input<T> x_block, Input<T> y_block, Position /*corner*/) {
    return DotTerm<T>{x_block, y_block, imaginary};
  };
  return measure_columns<T>(x, &y, Band::all(), measure);
}

}  // namespace

template <Scalar T>
ColumnStats measure_scaled_squares(const SharedArray<int>& rows, const TileView<T>& a) {
  const auto measure = [=](auto& worker, Input<T> block, Input<T> /*other*/, Position corner) {
    return ScaledSquare<T>{block, rows.slice(corner.row, block.rows).on(worker)};
  };
  return measure_columns<T>(a, nullptr, Band::all(), measure);
}
TESSERA_INSTANTIATE_DOUBLE(measure_scaled_squares);

template <Scalar T>
ColumnDots<T>::ColumnDots(const TileView<T>& x, const TileView<T>& y)
    : real_parts_(measure_dots(x, y, false)) {
  if (is_complex<T> && x.store != y.store) imaginary_parts_ = measure_dots(x, y, true);
}

template <Scalar T>
std::vector<T> ColumnDots<T>::values() {
  const std::vector<double> real = real_parts_.sums();
  std::vector<T> dots(real.begin(), real.end());
  if constexpr (is_complex<T>) {
    if (!imaginary_parts_) return dots;
    for (std::size_t j = 0; const double part : imaginary_parts_->sums()) dots[j++].imag(part);
  }
  return dots;
}

template class ColumnDots<double>;
template class ColumnDots<std::complex<double>>;

}  // namespace tessera::detail
