#include "algorithms/mixed/columns.hpp"

#include "codelets/mixed/operations.hpp"

namespace tessera::detail {
namespace {

constexpr auto inspect_nothing = [](std::span<const ColumnSummary> /*summaries*/, Index /*first_column*/) {};

template <Scalar T>
Survey survey_dots(const TileView<T>& x, const TileView<T>& y, bool imaginary) {
  const auto measure = [=](auto& /*worker*/, Input<T> x_block, Input<T> y_block, Position /*corner*/) {
    return DotTerm<T>{x_block, y_block, imaginary};
  };
  Survey survey(x.graph(), x.cols);
  for_each_share(x, [&](Index first, Index j) {
    summarize_tiles(share_of(x, first, j), share_of(y, first, j).tiles, Band::all(), measure, inspect_nothing,
                    survey.reply());
  });
  return survey;
}

}  // namespace

template <Scalar T>
Survey survey_scaled_squares(const SharedArray<int>& rows, const TileView<T>& a) {
  const auto measure = [=](auto& worker, Input<T> block, Input<T> /*other*/, Position corner) {
    return ScaledSquare<T>{block, rows.slice(corner.row, block.rows).on(worker)};
  };
  Survey survey(a.graph(), a.cols);
  for_each_share(a, [&](Index first, Index j) {
    summarize_tiles<T>(share_of(a, first, j), {}, Band::all(), measure, inspect_nothing, survey.reply());
  });
  return survey;
}
TESSERA_INSTANTIATE_DOUBLE(survey_scaled_squares);

template <Scalar T>
ColumnDots<T>::ColumnDots(const TileView<T>& x, const TileView<T>& y)
    : real_parts_(survey_dots(x, y, false)) {
  if (is_complex<T> && x.store != y.store) imaginary_parts_ = survey_dots(x, y, true);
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
