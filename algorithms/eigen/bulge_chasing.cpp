#include "algorithms/eigen/bulge_chasing.hpp"

#include "codelets/entrywise/add.hpp"
#include "codelets/movement/host_transfer.hpp"
#include "codelets/spectral/diamonds.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
Tile<T> gather_band(const TileView<T>& a, Index width) {
  Tile<T> band = band_with_room<T>(a.graph(), {}, a.rows, width);
  const Band wanted{-width, 0};
  a.for_each_tile(
      [&](const Tile<T>& tile, Position at) {
        geadd(critical(0), 1, tile, 0, part(band, at.row, at.col, tile.rows, tile.cols),
              wanted.from(at.row, at.col));
        tile.release_remote_copies();
      },
      wanted);
  return band;
}

template <Scalar T>
std::vector<Real<T>> load_real_diagonal(const Tile<T>& band, Index below) {
  const Index count = band.rows - below;
  if (count == 0) return {};
  HostFuture<T> future(band.graph(), count);
  download_diagonal(part(band, below, 0, count, count), future, 0);
  std::vector<Real<T>> values;
  for (const T value : future.get()) values.push_back(std::real(value));
  return values;
}

}  // namespace

Index sweeps_in_a_diamond(const Graph& graph) {
  return std::min<Index>(graph.tuning().sweeps_in_a_diamond, most_sweeps_in_a_diamond);
}

template <Scalar T>
Chased<T> chase_bulges(Condensed form, const TileView<T>& a, Index width, Keep keep) {
  Chased<T> result;
  if (a.is_empty()) return result;
  Graph& graph = a.graph();
  const Tile<T> band = gather_band(a, width);
  const Index group = sweeps_in_a_diamond(graph);
  const Sweeps all{a.rows, width, 0, a.rows - 1};
  Index turn = 0;
  for (const Sweeps& sweeps : all.split(ceil_div(a.tile(), group) * group)) {
    std::vector<Tile<T>> records;
    const auto record_in = [&](ChaseReflectors<T>& side) {
      const Owner owner = graph.machine().owner_in_turn(turn++);
      records.push_back(scratch_tile<T>(graph, owner, sweeps.rows(sweeps.first), sweeps.count));
      side.push_back({sweeps, records.back()});
    };
    if (keep == Keep::reflectors) record_in(result.left);
    if (keep == Keep::reflectors && form == Condensed::bidiagonal) record_in(result.right);
    chase(form, sweeps, band, records);
    for (const Tile<T>& record : records) record.release_remote_copies();
    graph.progress().milestone("chase bulges", sweeps.end(), all.count);
  }
  result.d = load_real_diagonal(band, 0);
  result.e = load_real_diagonal(band, 1);
  return result;
}
TESSERA_INSTANTIATE(chase_bulges);

}  // namespace tessera::detail
