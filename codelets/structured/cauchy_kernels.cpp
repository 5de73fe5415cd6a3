#include "codelets/structured/cauchy_kernels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "codelets/vectorized.hpp"

namespace tessera::detail {
namespace cauchy {
namespace {

// One entry of as many lines as fill a few vector registers. Compilers leave plain loops over them scalar.
template <class R>
struct alignas(64) Lanes {
  using Vector [[gnu::vector_size(32)]] = R;
  static constexpr std::size_t vectors = 4;
  static constexpr std::size_t per_vector = 32 / sizeof(R);
  static constexpr std::size_t size = vectors * per_vector;

  Complex<R> operator[](std::size_t lane) const {
    return {re[lane / per_vector][lane % per_vector], im[lane / per_vector][lane % per_vector]};
  }
  void set(std::size_t lane, Complex<R> value) {
    re[lane / per_vector][lane % per_vector] = value.re;
    im[lane / per_vector][lane % per_vector] = value.im;
  }

  void add_product(const Lanes& a, Complex<R> b) {
    for (std::size_t v = 0; v < vectors; ++v) {
      re[v] = re[v] + a.re[v] * b.re - a.im[v] * b.im;
      im[v] = im[v] + a.re[v] * b.im + a.im[v] * b.re;
    }
  }

  // As times_kernel, with a cotangent for each lane.
  void multiply_by_kernel(const R* cotangents) {
    for (std::size_t v = 0; v < vectors; ++v) {
      Vector cotangent;
      std::memcpy(&cotangent, cotangents + v * per_vector, sizeof cotangent);
      const Vector real = re[v];
      re[v] += im[v] * cotangent;
      im[v] -= real * cotangent;
    }
  }

  // Raises each of `peaks` to the largest squared magnitude in its place of any vector.
  void raise(Vector& peaks) const {
    for (std::size_t v = 0; v < vectors; ++v) {
      const Vector square = re[v] * re[v] + im[v] * im[v];
      peaks = square > peaks ? square : peaks;
    }
  }

  Vector re[vectors];  // NOLINT(*-avoid-c-arrays): a template argument would lose the attribute
  Vector im[vectors];  // NOLINT(*-avoid-c-arrays)
};

// A copy of some lines, cut into strips that the compiler can vectorize over.
template <class R>
class Strips {
 public:
  static constexpr std::size_t lanes = Lanes<R>::size;

  Strips(RecordLayout layout, const R* cotangents) : layout_(layout), cotangents_(cotangents) {}

  void load(const Lines<R>& lines, Index first, Index count) {
    count_ = static_cast<std::size_t>(count);
    width_ = lines.width;
    const std::size_t strips = (count_ + lanes - 1) / lanes;
    entries_.assign(strips * static_cast<std::size_t>(width_), {});
    nodes_.assign(strips * lanes, Nodes::vacant);
    consecutive_.assign(strips, 1);
    for (std::size_t i = 0; i < count_; ++i) {
      const Index line = first + static_cast<Index>(i);
      nodes_[i] = node_in(lines.node(line));
      for (int j = 0; j < width_; ++j) strip(i / lanes)[j].set(i % lanes, lines(line, j));
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (i % lanes > 0 && nodes_[i] != nodes_[i - 1] + 1) consecutive_[i / lanes] = 0;
    }
  }

  void store(const Lines<R>& lines, Index first) {
    for (std::size_t i = 0; i < count_; ++i) {
      const Index line = first + static_cast<Index>(i);
      lines.node(line) = node_cell<R>(nodes_[i]);
      for (int j = 0; j < width_; ++j) lines(line, j) = strip(i / lanes)[j][i % lanes];
    }
  }

  // Returns the line's node.
  int get(std::size_t i, Complex<R>* values) {
    for (int j = 0; j < width_; ++j) values[j] = strip(i / lanes)[j][i % lanes];
    return nodes_[i];
  }

  void retire(std::size_t i, int node, const Complex<R>* values, Complex<R> factor) {
    for (int j = 0; j < width_; ++j) strip(i / lanes)[j].set(i % lanes, values[j] * factor);
    nodes_[i] = node;
    consecutive_[i / lanes] = 0;
  }

  // Of the lines not taken, the one with the largest entry in the column that has this generator and node.
  std::size_t largest(const Complex<R>* probe, int pole, const std::vector<char>& taken) {
    auto best = static_cast<std::size_t>(std::ranges::find(taken, 0) - taken.begin());
    R best_size = 0;
    for (std::size_t first = 0; first < count_; first += lanes) {
      const Lanes<R> column = multipliers(first / lanes, probe, pole);
      for (std::size_t i = first; i < std::min(first + lanes, count_); ++i) {
        const R size = std::abs(column[i - first].re) + std::abs(column[i - first].im);
        if (size > best_size && taken[i] == 0) {
          best = i;
          best_size = size;
        }
      }
    }
    return best;
  }

  template <bool watched>
  void apply(const Complex<R>* record) {
    const int pole = node_in(record[RecordLayout::pole]);
    for (std::size_t s = 0; s < consecutive_.size(); ++s) {
      const Lanes<R> factors = multipliers(s, record + RecordLayout::probe, pole);
      if constexpr (watched) factors.raise(peaks_);
      for (int j = 0; j < width_; ++j) strip(s)[j].add_product(factors, record[layout_.change() + j]);
    }
  }

  [[nodiscard]] bool saw_large_multiplier() const {
    constexpr R bound = Update<R>::largest_multiplier;
    for (std::size_t lane = 0; lane < Lanes<R>::per_vector; ++lane) {
      if (peaks_[lane] > bound * bound) return true;
    }
    return false;
  }

 private:
  Lanes<R>* strip(std::size_t s) { return &entries_[s * static_cast<std::size_t>(width_)]; }

  Lanes<R> multipliers(std::size_t s, const Complex<R>* probe, int pole) {
    const int* nodes = &nodes_[s * lanes];
    const R* cotangents = cotangents_ + (nodes[0] - pole);
    if (consecutive_[s] == 0) {
      for (std::size_t i = 0; i < lanes; ++i) gathered_[i] = cotangents_[nodes[i] - pole];
      cotangents = gathered_.data();
    }
    Lanes<R> sum{};
    for (int j = 0; j < layout_.rank; ++j) sum.add_product(strip(s)[j], probe[j]);
    sum.multiply_by_kernel(cotangents);
    return sum;
  }

  alignas(32) typename Lanes<R>::Vector peaks_{};  // of the squared multipliers
  RecordLayout layout_;
  const R* cotangents_;
  std::size_t count_ = 0;
  int width_ = 0;
  std::vector<Lanes<R>> entries_;
  std::vector<int> nodes_;
  std::vector<char> consecutive_;  // then a strip's cotangents lie side by side
  std::array<R, lanes> gathered_{};
};

template <class R>
void factor_window(const Windows<R>& windows, Index window) {
  const Index height = windows.rows.count / windows.count;
  const Index steps = windows.columns.count / windows.count;
  const RecordLayout layout{windows.columns.width, windows.rows.width};
  Strips<R> rows(layout, windows.cotangents);
  Strips<R> columns = rows;
  rows.load(windows.rows, window * height, height);
  columns.load(windows.columns, window * steps, steps);

  std::vector<Complex<R>> g(static_cast<std::size_t>(layout.width));
  std::vector<Complex<R>> h(static_cast<std::size_t>(layout.rank));
  std::vector<Complex<R>> record(static_cast<std::size_t>(layout.size()));
  std::vector<char> taken(static_cast<std::size_t>(height));
  int* order = windows.order + window * height;
  for (Index k = 0; k < steps; ++k) {
    const int column_node = columns.get(static_cast<std::size_t>(k), h.data());
    const std::size_t chosen = rows.largest(h.data(), column_node, taken);
    const int row_node = rows.get(chosen, g.data());
    Complex<R> product{};
    for (std::size_t j = 0; j < h.size(); ++j) product = plus_product(product, g[j], h[j]);
    const Step<R> step(product, windows.cotangents[row_node - column_node], row_node);

    step.write(record.data(), layout, g.data(), h.data(), column_node);
    rows.template apply<false>(record.data());
    columns.template apply<false>(record.data() + layout.of_columns());
    rows.retire(chosen, column_node, g.data(), step.rows);
    columns.retire(static_cast<std::size_t>(k), row_node, h.data(), step.columns);

    taken[chosen] = 1;
    *order++ = static_cast<int>(chosen);
    if (windows.records == nullptr) continue;
    std::ranges::copy(record, windows.records + k * layout.size());
    windows.pivots[k] = step.pivot;
  }
  for (std::size_t i = 0; i < taken.size(); ++i) {
    if (taken[i] == 0) *order++ = static_cast<int>(i);
  }
  rows.store(windows.rows, window * height);
  columns.store(windows.columns, window * steps);
}

// A few strips stay in the first cache through all steps.
template <bool watched, class R>
void update_part(const Update<R>& update, int part) {
  constexpr Index at_once = 8 * Strips<R>::lanes;
  const Lines<R>& lines = update.lines[static_cast<std::size_t>(part)];
  Strips<R> strips(update.layout, update.cotangents);
  for (Index first = 0; first < lines.count; first += at_once) {
    strips.load(lines, first, std::min(at_once, lines.count - first));
    for (Index k = 0; k < update.steps; ++k)
      strips.template apply<watched>(update.first_record(part) + k * update.layout.size());
    strips.store(lines, first);
  }
  if (strips.saw_large_multiplier()) *update.growth_flag = std::max(*update.growth_flag, update.level);
}

}  // namespace
}  // namespace cauchy

template <class R>
void cpu::factor_cauchy_windows(Worker& /*worker*/, const cauchy::Windows<R>& windows) {
  for (Index window = 0; window < windows.count; ++window)
    vectorized([&] { cauchy::factor_window(windows, window); });
}
TESSERA_INSTANTIATE_REAL(cpu::factor_cauchy_windows);

template <class R>
void cpu::update_cauchy_lines(Worker& /*worker*/, const cauchy::Update<R>& update) {
  using Update = cauchy::Update<R>;
  vectorized([&] { cauchy::update_part<true>(update, Update::live_rows); });
  for (const int part : {Update::retired_rows, Update::live_columns, Update::retired_columns})
    vectorized([&] { cauchy::update_part<false>(update, part); });
}
TESSERA_INSTANTIATE_REAL(cpu::update_cauchy_lines);

}  // namespace tessera::detail
