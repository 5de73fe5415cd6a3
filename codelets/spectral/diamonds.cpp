// On a CPU, diamonds of a few sweeps hold hardly any zeros, and Vᴴ C stays in registers.
#include "codelets/spectral/diamonds.hpp"

#include <array>
#include <functional>
#include <utility>

#include "codelets/spectral/team.hpp"
#include "codelets/vectorized.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail::cpu {
namespace {

constexpr int diamond_sweeps = 4;
constexpr Index pass_sweeps = 32;  // whose diamonds of one step fit the first cache

// C = C − Z Vᴴ C, for two vectors of each row of a real C, or one of a complex C. There, the real and the
// imaginary parts of a column of V or Z act as two real columns.
template <Scalar T, int bytes>
class SmallDiamond {
  using R = Real<T>;
  // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from an alias
  typedef R Vector __attribute__((vector_size(bytes), aligned(sizeof(R))));
  struct Pair {
    Vector first;
    Vector second;
  };
  static constexpr Index parts = is_complex<T> ? 2 : 1;

 public:
  static constexpr Index cols = sizeof(Pair) / parts / sizeof(T);

  static void apply(const R* v, const R* z, Index height, Index rows, T* c, Index ld) {
    std::array<Pair, diamond_sweeps> w{};
    for (Index r = 0; r < rows; ++r) {
      const auto* const x = reinterpret_cast<const Vector*>(c + r * ld);
      const Pair row{x[0], x[2 - parts]};
#pragma GCC unroll 4
      for (Index j = 0; j < diamond_sweeps; ++j) {
        const R* const entry = v + parts * (r + j * height);
        w.data()[j].first += entry[0] * row.first;
        w.data()[j].second += entry[parts - 1] * row.second;
      }
    }
    if constexpr (is_complex<T>) std::ranges::for_each(w, join_parts);
    for (Index r = 0; r < rows; ++r) {
      auto* const x = reinterpret_cast<Vector*>(c + r * ld);
      Pair row{x[0], is_complex<T> ? Vector{} : x[2 - parts]};
#pragma GCC unroll 4
      for (Index j = 0; j < diamond_sweeps; ++j) {
        const R* const entry = z + parts * (r + j * height);
        row.first -= entry[0] * w.data()[j].first;
        row.second -= entry[parts - 1] * w.data()[j].second;
      }
      if constexpr (is_complex<T>) {
        x[0] = row.first + row.second;
      } else {
        x[0] = row.first;
        x[1] = row.second;
      }
    }
  }

 private:
  // From the products with the two parts of v, to vᴴ C and i times that.
  static void join_parts(Pair& w) {
    for (std::size_t k = 0; k < bytes / sizeof(R); k += 2) {
      const R re = w.first[k] + w.second[k + 1];
      const R im = w.first[k + 1] - w.second[k];
      w.first[k] = w.second[k + 1] = re;
      w.first[k + 1] = im;
      w.second[k] = -im;
    }
  }
};

// V and Z side by side, where zⱼ = tauⱼ (vⱼ − Σ zᵢ vᵢᴴ vⱼ) over the earlier i.
template <Scalar T>
void form_diamond(const RecordedSteps<T>& recorded, Index first, Index step, Index height,
                  Number<T>* diamond) {
  using Value = Number<T>;
  std::fill_n(diamond, diamond_sweeps * height, Value{});
  for (Index j = 0; j < diamond_sweeps; ++j) {
    Value* __restrict const v = diamond + j * height;
    Value* __restrict const z = v + diamond_sweeps * height;
    std::copy_n(recorded.reflector(first + j, step), recorded.length(first + j, step), v + j);
    const Value tau = std::exchange(v[j], number(T{1}));
    for (Index r = 0; r < height; ++r) z[r] = tau * v[r];
    for (Index i = 0; i < j; ++i) {
      const Value* const earlier = diamond + i * height;
      const Value weight = tau * Team{}.reduce(0, height, Value{}, std::plus{},
                                               [&](Index r) { return conj(earlier[r]) * v[r]; });
      for (Index r = 0; r < height; ++r) z[r] = z[r] - weight * earlier[diamond_sweeps * height + r];
    }
  }
}

// With zeros below, up to whole vectors.
Index padded_height(Index width) { return (width + diamond_sweeps + team_size - 1) / team_size * team_size; }

// One step of the sweeps of a pass.
template <Scalar T, int bytes>
void apply_step(Op op, const RecordedSteps<T>& recorded, Index first, Index step, Number<T>* diamonds,
                Block<T> c) {
  constexpr Index count = pass_sweeps / diamond_sweeps;
  const Index height = padded_height(recorded.width);
  const Index entries = diamond_sweeps * height;
  for (Index d = 0; d < count; ++d)
    form_diamond(recorded, first + d * diamond_sweeps, step, height, diamonds + 2 * d * entries);
  for (Index col = 0; col < c.cols; col += SmallDiamond<T, bytes>::cols) {
    for (Index turn = 0; turn < count; ++turn) {
      const Index d = acting_in_turn(op, turn, count);
      const Index top = recorded.top(first + d * diamond_sweeps, step);
      if (top >= c.rows) continue;
      const auto* const v = reinterpret_cast<const Real<T>*>(diamonds + 2 * d * entries);
      const auto* const z = reinterpret_cast<const Real<T>*>(diamonds + (2 * d + 1) * entries);
      SmallDiamond<T, bytes>::apply(op == Op::none ? v : z, op == Op::none ? z : v, height,
                                    std::min(recorded.width + diamond_sweeps - 1, c.rows - top),
                                    c.data() + col + top * c.ld, c.ld);
    }
  }
}

}  // namespace

template <Scalar T>
void apply_diamonds(Worker& worker, Op op, const RecordedSteps<T>& recorded, Block<T> c) {
  auto* const diamonds = worker.scratch<Number<T>>(2 * pass_sweeps * padded_height(recorded.width));
  const Index passes = (recorded.sweeps + pass_sweeps - 1) / pass_sweeps;
  with_widest_vectors([&]<int bytes>() {
    for (Index pass = 0; pass < passes; ++pass) {
      const Index first = acting_in_turn(op, pass, passes) * pass_sweeps;
      const Index steps = recorded.steps_of(first);
      for (Index turn = 0; turn < steps; ++turn)
        apply_step<T, bytes>(op, recorded, first, steps - 1 - acting_in_turn(op, turn, steps), diamonds, c);
    }
  });
}
TESSERA_INSTANTIATE(apply_diamonds);

}  // namespace tessera::detail::cpu
