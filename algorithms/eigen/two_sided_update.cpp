// Hᴴ A H = A − V Wᴴ − W Vᴴ, where W follows from V and Y = A V. No tile of A travels. Each memory gets the
// rows of V and Y that meet its own tiles, and forms those rows of W for itself.
#include "algorithms/eigen/two_sided_update.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>

#include "algorithms/distributed/permute.hpp"
#include "algorithms/distributed/reduction.hpp"
#include "codelets/spectral/two_sided.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// The tiles of a lower triangle that lie in one memory.
struct LocalTriangle {
  Owner owner;
  Position first;
  Position period;
  std::vector<Index> lines;  // the rows and the columns of tiles that they lie in, rising

  [[nodiscard]] bool has(Index i, Index j) const {
    return i >= j && i % period.row == first.row && j % period.col == first.col;
  }
};

template <Scalar T>
std::vector<LocalTriangle> local_triangles(const TileView<T>& a) {
  const Index n = a.tile_rows();
  const Position period{a.row_tiling().period, a.col_tiling().period * a.graph().machine().gpus_per_rank};
  std::vector<LocalTriangle> all;
  for (Index j = 0; j < std::min(n, period.col); ++j) {
    for (Index i = 0; i < std::min(n, period.row); ++i) {
      const Index last_row = i + (n - 1 - i) / period.row * period.row;
      if (last_row < j) continue;
      LocalTriangle& local = all.emplace_back(a.owner(i, j), Position{i, j}, period);
      for (Index line = j; line <= last_row; ++line) {
        if (local.has(line, j) || local.has(last_row, line)) local.lines.push_back(line);
      }
    }
  }
  return all;
}

template <Scalar T>
class TwoSidedUpdate {
 public:
  TwoSidedUpdate(Index k, const BlockReflector<T>& h, const TileView<T>& a)
      : k_(k), h_(&h), a_(a), locals_(local_triangles(a)), readers_(h.v.size()) {
    for (const LocalTriangle& local : locals_) {
      everyone_.push_back({local.owner, critical(k)});
      for (const Index line : local.lines)
        readers_[static_cast<std::size_t>(line)].push_back(everyone_.back());
    }
    // The readers of a line take turns at summing it, and at passing it on.
    for (std::size_t line = 0; line < readers_.size(); ++line)
      std::ranges::rotate(readers_[line], readers_[line].begin() + turn_of(line));
  }

  void run() const {
    send_to_readers(h_->v);
    a_.graph().broadcast(*h_->t.data, everyone_);
    const TileList<T> y = times_v();
    const std::optional<Tile<T>> projection = locals_.size() > 1 ? std::optional(project(y)) : std::nullopt;
    send_to_readers(y);
    for (const LocalTriangle& local : locals_) at(local, [&] { update(local, y, projection); });
  }

 private:
  [[nodiscard]] Index turn_of(std::size_t line) const {
    return static_cast<Index>(line) / a_.row_tiling().period % std::ssize(readers_[line]);
  }

  void at(const LocalTriangle& local, const std::function<void()>& submit) const {
    a_.graph().among({&local.owner.rank, 1}, submit);
  }

  void send_to_readers(const TileList<T>& column) const {
    for (std::size_t line = 0; line < column.size(); ++line) {
      a_.graph().materialize(*column[line].data);
      a_.graph().broadcast(*column[line].data, readers_[line], Broadcast::chain);
    }
  }

  void sum_own_products(const LocalTriangle& local, Index i, const Tile<T>& sum) const {
    TileList<T> left;
    TileList<T> right;
    for (const Index j : local.lines) {
      if (!local.has(std::max(i, j), std::min(i, j))) continue;
      left.push_back(j <= i ? a_(i, j) : adjoint(a_(j, i)));
      right.push_back(h_->v[static_cast<std::size_t>(j)]);
    }
    sum_products(critical(k_), left, right, sum);
  }

  [[nodiscard]] TileList<T> times_v() const {
    Graph& graph = a_.graph();
    std::vector<TileList<T>> terms(readers_.size());
    for (const LocalTriangle& local : locals_) {
      for (const Index i : local.lines) {
        const Tile<T> sum = scratch_tile<T>(graph, local.owner, a_.row_tiling().size(i), h_->t.cols);
        at(local, [&] { sum_own_products(local, i, sum); });
        graph.replicas().written_by(*sum.data, local.owner.rank);
        terms[static_cast<std::size_t>(i)].push_back(sum);
      }
    }
    TileList<T> y;
    for (TileList<T>& of_line : terms) {
      std::ranges::rotate(of_line, of_line.begin() + turn_of(y.size()));
      reduce_to_first(critical(k_), of_line);
      y.push_back(of_line[0]);
    }
    return y;
  }

  // Vᴴ Y, in every memory.
  [[nodiscard]] Tile<T> project(const TileList<T>& y) const {
    std::map<Index, std::pair<TileList<T>, TileList<T>>> by_memory;
    for (std::size_t line = 0; line < y.size(); ++line) {
      auto& [own_v, own_y] = by_memory[a_.graph().machine().memory_of(y[line].owner())];
      own_v.push_back(h_->v[line]);
      own_y.push_back(y[line]);
    }
    TileList<T> terms;
    for (const auto& [memory, own] : by_memory)
      terms.push_back(thin_inner_product(critical(k_), own.first, own.second));
    reduce_to_first(critical(k_), terms);
    a_.graph().broadcast(*terms[0].data, everyone_);
    return terms[0];
  }

  void update(const LocalTriangle& local, const TileList<T>& y,
              const std::optional<Tile<T>>& projection) const {
    const auto own = [&](const TileList<T>& column) { return permuted(local.lines, column); };
    const TileList<T> factors =
        form_update_factors(critical(k_), local.owner, own(h_->v), h_->t, own(y), projection);
    const Index width = h_->t.cols;
    for (std::size_t col = 0; col < factors.size(); ++col) {
      const Index j = local.lines[col];
      const Tile<T> right = adjoint(part(factors[col], 0, width, factors[col].rows, 2 * width));
      for (std::size_t row = col; row < factors.size(); ++row) {
        if (!local.has(local.lines[row], j)) continue;
        gemm(j == 0 ? critical(k_) : lookahead(k_, k_ + 1), -1,
             part(factors[row], 0, 0, factors[row].rows, 2 * width), right, 1, a_(local.lines[row], j));
      }
    }
  }

  Index k_;
  const BlockReflector<T>* h_;
  TileView<T> a_;
  std::vector<LocalTriangle> locals_;
  std::vector<Destination> everyone_;
  std::vector<std::vector<Destination>> readers_;  // of each line
};

}  // namespace

template <Scalar T>
void reflect_both_sides(Index k, const BlockReflector<T>& h, const TileView<T>& a) {
  TwoSidedUpdate<T>(k, h, a).run();
}
TESSERA_INSTANTIATE(reflect_both_sides);

}  // namespace tessera::detail
