#include "runtime/machine/tuning.hpp"

#include <algorithm>

#include "tessera/error.hpp"

namespace tessera::detail {

FullTuning FullTuning::of(const Tuning& wanted, bool on_gpu) {
  constexpr Index most = 1 << 20;
  const auto [least_given, most_given] =
      std::minmax({wanted.lookahead, wanted.qr_panel, wanted.band, wanted.sends_in_flight,
                   wanted.generator_piece, wanted.chase_range});
  if (least_given < 0 || most_given > most)
    throw Error(ErrorKind::invalid_argument, "the numbers of a tuning must lie between 0 and 1048576");

  const auto by_device = [&](Index gpu, Index cpu) { return on_gpu ? gpu : cpu; };
  const auto fill_in = [](Index& value, Index otherwise) { value = value > 0 ? value : otherwise; };
  FullTuning tuning{wanted};
  fill_in(tuning.lookahead, 3);
  fill_in(tuning.band, by_device(64, 32));
  fill_in(tuning.sends_in_flight, 4);
  fill_in(tuning.generator_piece, most);
  fill_in(tuning.chase_range, by_device(98304, 4096));
  tuning.widest_qr_panel = by_device(1024, 192);  // wider ones only add to the arithmetic
  tuning.panels_in_a_tile = by_device(2, 1);
  tuning.tiles_in_a_sum = by_device(most, 16);
  tuning.most_rotated_columns = by_device(96, 32);
  tuning.narrowest_strip = by_device(4096, 256);
  tuning.largest_leaf = 256;
  tuning.vendor_eigenvalues_order = by_device(2048, 0);
  tuning.vendor_eigenvectors_order = by_device(3000, 0);
  tuning.polar_svd_order = by_device(2048, 0);
  tuning.embedded_svd_order = by_device(2500, 0);
  tuning.cauchy_panel = by_device(256, 128);
  tuning.cauchy_segments = by_device(8, 16);
  tuning.least_cauchy_segment = by_device(16384, 1024);
  tuning.schur_panel = by_device(8192, 512);
  tuning.block_schur_panel = by_device(2048, 512);
  tuning.schur_tiles = by_device(4, 16);
  tuning.least_large_block = by_device(10, 8);
  tuning.dense_blocks = by_device(16, 20);
  tuning.polynomial_leaf = by_device(8191, 511);
  tuning.transform_entries = by_device(1 << 22, 1 << 16);
  tuning.fft_break_even = by_device(3 << 16, 1 << 11);
  return tuning;
}

}  // namespace tessera::detail
