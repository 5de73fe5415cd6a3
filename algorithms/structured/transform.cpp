#include "algorithms/structured/transform.hpp"

#include <algorithm>
#include <utility>

#include "codelets/entrywise/add.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
Graph& graph_of(const RowTiles<T>& a) {
  return a.front().rows.graph();
}

FftMapping from_row(Index first, FftMapping mapping) {
  mapping.first = first;
  return mapping;
}

// Vectors that are several interleaved ones. A piece has its part of each end to end, and the whole has them
// end to end.
template <class R>
struct Channels {
  Channels(Graph& graph, const FftMapping& mapping, Index cols, ArrayShape shape)
      : count(mapping.interleaved) {
    const Index length = mapping.n / count;
    pieces = blank_rows<std::complex<R>>(graph, mapping.n, cols, ceil_div(length, shape.pieces) * count,
                                         shape.turn);
    for (Index channel = 0; channel < count; ++channel) {
      for (const auto& [first, rows] : pieces) {
        const Index height = rows.rows / count;
        whole.push_back({channel * length + first / count, part(rows, channel * height, 0, height, cols)});
      }
    }
  }

  [[nodiscard]] FftMapping within(const Region& piece) const {
    return {.n = piece.rows, .interleaved = count};
  }

  Index count;
  Arrays<R> pieces;
  Arrays<R> whole;
};

template <Scalar T>
Arrays<Real<T>> spread_out(const RowTiles<T>& vectors, FftMapping mapping, ArrayShape shape) {
  Graph& graph = graph_of(vectors);
  if (mapping.interleaved > 1) {
    const Channels<Real<T>> channels(graph, mapping, width_of(vectors), shape);
    for (const auto& piece : channels.pieces)
      spread_tile(channels.within(piece.rows), rows_at(piece.rows.owner(), vectors, piece.first, piece.end()),
                  piece.rows);
    mapping.interleaved = 1;
    return spread_out(channels.whole, mapping, shape);
  }
  Arrays<Real<T>> arrays = blank_rows<Spectral<T>>(graph, shape.length, width_of(vectors) * mapping.arrays(),
                                                   shape.height(), shape.turn);
  for (const auto& piece : arrays) {
    if (piece.first >= mapping.n) break;
    const Tile<T> rows = rows_at(piece.rows.owner(), vectors, piece.first, std::min(piece.end(), mapping.n));
    spread_tile(from_row(piece.first, mapping), rows, piece.rows);
  }
  return arrays;
}

template <Scalar T>
void collect_from(const Arrays<Real<T>>& arrays, FftMapping mapping, const RowTiles<T>& vectors) {
  Graph& graph = graph_of(vectors);
  Arrays<Real<T>> sources = arrays;
  if (mapping.interleaved > 1) {
    const Channels<Real<T>> channels(graph, mapping, width_of(vectors), {mapping.n, std::ssize(arrays)});
    FftMapping plain = mapping;
    plain.interleaved = 1;
    collect_from(arrays, plain, channels.whole);
    sources = channels.pieces;
  }
  const bool is_direct = sources.size() == 1 && vectors.size() == 1 &&
                         vectors[0].rows.owner().rank == sources[0].rows.owner().rank;
  RowTiles<T> results;
  for (const auto& [first, rows] : sources) {
    if (first >= mapping.n) break;
    const Tile<T> result =
        is_direct
            ? vectors[0].rows
            : scratch_tile<T>(graph, rows.owner(), std::min(rows.rows, mapping.n - first), width_of(vectors));
    collect_tile(mapping.interleaved > 1 ? FftMapping{.n = rows.rows, .interleaved = mapping.interleaved}
                                         : from_row(first, mapping),
                 rows, result);
    results.push_back({first, result});
  }
  if (!is_direct) copy_rows(results, vectors);
}

// Chunk j of piece k trades places with chunk k of piece j.
template <class R>
void trade_chunks(Arrays<R>& arrays) {
  const Arrays<R> before = arrays;
  const Index height = before.front().rows.rows / std::ssize(before);
  for (Index k = 0; auto& [first, rows] : arrays) {
    TileList<std::complex<R>> chunks;
    for (const auto& piece : before) chunks.push_back(part(piece.rows, k * height, 0, height, rows.cols));
    rows = scratch_like(rows, rows.owner());
    restack({}, std::move(chunks), {rows});
    ++k;
  }
}

// Bailey's six steps: transforms across the pieces, twiddle factors, and transforms within them, with a
// transposition before, between and after.
template <class R>
void transform_in_six_steps(Fourier direction, Arrays<R>& arrays) {
  const Index count = std::ssize(arrays);
  const Index height = arrays.front().rows.rows;
  trade_chunks(arrays);
  for (const auto& piece : arrays) transform_across(direction, count, piece.rows);
  trade_chunks(arrays);
  for (const auto& [first, rows] : arrays) {
    weigh_tile({.n = count * height, .twist = (direction == Fourier::forward ? 2 : -2) * first / height},
               rows);
    transform_tile(direction, rows);
  }
  trade_chunks(arrays);
  for (auto& [first, rows] : arrays) {
    const Tile<std::complex<R>> chunks = std::exchange(rows, scratch_like(rows, rows.owner()));
    spread_tile({.n = height, .interleaved = height / count}, chunks, rows);
  }
}

// Bluestein's: since 2jk = j² + k² − (k − j)², a transform of any length is a convolution between two chirps.
template <class R>
void transform_by_chirps(Fourier direction, const Arrays<R>& arrays) {
  using C = std::complex<R>;
  const Index n = arrays.back().end();
  const Index chirp = direction == Fourier::forward ? 1 : -1;
  const ArrayShape shape = ArrayShape::padded(2 * n - 1, std::ssize(arrays));
  const Arrays<R> ones = blank_rows<C>(graph_of(arrays), n, 1, arrays.front().rows.rows);
  for (const auto& piece : ones) laset({}, 1, piece.rows);
  laset({}, R{0.5}, part(ones.front().rows, 0, 0, 1, 1));  // both the column and the row give the diagonal
  const FftMapping exit{.n = n, .chirp = chirp, .scale = {1 / static_cast<double>(shape.length), 0}};
  Convolution<C>{shape,
                 {.n = n, .chirp = chirp},
                 circulant_spectrum(ones, ones, {.n = n, .chirp = -chirp}, shape),
                 {},
                 {},
                 exit}(arrays, arrays);
}

template <class R>
void transform_arrays(Fourier direction, Arrays<R>& arrays) {
  const Index count = std::ssize(arrays);
  const Index height = arrays.front().rows.rows;
  if (count == 1) return transform_tile(direction, arrays.front().rows);
  if (height % count == 0 && count * height == arrays.back().end())
    return transform_in_six_steps(direction, arrays);
  transform_by_chirps(direction, arrays);
}

// The spectra's columns make a matrix at each frequency, which multiplies each of `count` vectors.
template <class R>
Arrays<R> mixed_by(const Arrays<R>& spectra, bool by_rows, Index count, Arrays<R> arrays) {
  const Index outputs = width_of(spectra) / (width_of(arrays) / count);
  for (std::size_t k = 0; auto& [first, rows] : arrays) {
    const auto source = std::exchange(
        rows, scratch_tile<std::complex<R>>(rows.graph(), rows.owner(), rows.rows, count * outputs));
    mix_tile(spectra[k++].rows, by_rows, count, source, rows);
  }
  return arrays;
}

}  // namespace

template <Scalar T>
Arrays<Real<T>> spectra_of(const RowTiles<T>& vectors, const FftMapping& entrance, Fourier direction,
                           ArrayShape shape) {
  Arrays<Real<T>> arrays = spread_out(vectors, entrance, shape);
  transform_arrays(direction, arrays);
  return arrays;
}
TESSERA_INSTANTIATE(spectra_of);

template <Scalar T>
void from_spectra(Arrays<Real<T>> spectra, const FftMapping& exit, const RowTiles<T>& y) {
  transform_arrays(Fourier::backward, spectra);
  collect_from(spectra, exit, y);
}
TESSERA_INSTANTIATE(from_spectra);

template <Scalar T>
Arrays<Real<T>> circulant_spectrum(const RowTiles<T>& column, const RowTiles<T>& row,
                                   const FftMapping& entrance, ArrayShape shape) {
  Arrays<Real<T>> sum = spectra_of(column, entrance, Fourier::forward, shape);
  for (std::size_t k = 0; const auto& piece : spectra_of(row, entrance, Fourier::backward, shape))
    geadd({}, 1, piece.rows, 1, sum[k++].rows);
  return sum;
}
TESSERA_INSTANTIATE(circulant_spectrum);

// Columns go in batches that fill a GPU, or a core's cache. Where arrays are whole, the devices share them.
template <Scalar T>
void Convolution<T>::operator()(const RowTiles<T>& x, const RowTiles<T>& y) const {
  const Machine& machine = graph_of(x).machine();
  const Index cols = width_of(x);
  const Index share = shape.pieces == 1 ? ceil_div(cols, machine.devices) : cols;
  const Index batch =
      std::clamp<Index>(machine.tuning.transform_entries / (shape.height() * width_of(first)), 1, share);
  for (Index j = 0; j < cols; j += batch) {
    const Index count = std::min(batch, cols - j);
    const ArrayShape own{shape.length, shape.pieces, shape.pieces == 1 ? j / batch : 0};
    Arrays<Real<T>> arrays =
        mixed_by(first, true, count, spectra_of(columns_in(x, j, count), entrance, Fourier::forward, own));
    if (!second.empty()) {
      transform_arrays(Fourier::backward, arrays);
      for (const auto& piece : arrays) weigh_tile(from_row(piece.first, middle), piece.rows);
      transform_arrays(Fourier::forward, arrays);
      arrays = mixed_by(second, false, count, std::move(arrays));
    }
    from_spectra(std::move(arrays), exit, columns_in(y, j, count));
  }
}

TESSERA_INSTANTIATE_CLASS(Convolution);

}  // namespace tessera::detail
