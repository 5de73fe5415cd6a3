#include "codelets/spectral/noise.hpp"

#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {

template <Scalar T>
void add_noise(Noise noise, const Tile<T>& a, Position corner) {
  submit(
      {"noise"},
      [=](auto& worker, auto block) {
        for_each_entry(worker, block, Band::all(), AddNoise<T>{noise, corner, block});
      },
      update(a));
}
TESSERA_INSTANTIATE(add_noise);

}  // namespace tessera::detail
