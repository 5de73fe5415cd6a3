#include "codelets/ldl/complete_pivoting.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "codelets/entrywise/add.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <Scalar T>
class CompletePivoting {
 public:
  CompletePivoting(Symmetry symmetry, Block<T> a) : symmetry_(symmetry), a_(a), n_(a.rows) {
    pivots_.order.resize(static_cast<std::size_t>(n_));
    std::iota(pivots_.order.begin(), pivots_.order.end(), 0);
  }

  LdlPivots<T> factor() && {
    const Block<T> w = scratch_block<T>(host_, n_, 2);
    for (Index k = 0; k < n_; k = std::ssize(pivots_.d)) {
      const Index size = choose_pivot(k);
      eliminate(k, part(w, 0, 0, n_ - k - size, size));
    }
    assign_block(host_, 0, a_, Band::upper());
    return std::move(pivots_);
  }

 private:
  struct Largest {
    double size = 0;
    Position at;
  };

  Number<T>& at(Index i, Index j) { return reinterpret_cast<Number<T>*>(a_.data())[i + j * a_.ld]; }

  // Moves the next pivot to (k, k) and from there to D. Returns its order.
  Index choose_pivot(Index k) {
    // (1 + √17) / 8, with which a 2 × 2 pivot allows the same growth as two of 1 × 1.
    constexpr double alpha = 0.6403882032022076;
    Largest on_diagonal{0, {k, k}};
    Largest below;
    for (Index j = k; j < n_; ++j) {
      at(j, j) = diagonal_entry(symmetry_, at(j, j));
      search(j, j + 1, j, on_diagonal);
      search(j + 1, n_, j, below);
    }
    if (on_diagonal.size >= alpha * below.size) {
      interchange(k, on_diagonal.at.row);
      pivots_.d.push_back({at(k, k), {}});
      return 1;
    }
    interchange(k, below.at.col);
    interchange(k + 1, below.at.row);
    pivots_.d.push_back({at(k, k), std::exchange(at(k + 1, k), {})});
    pivots_.d.push_back({at(k + 1, k + 1), {}});
    return 2;
  }

  void search(Index begin, Index end, Index j, Largest& largest) {
    for (Index i = begin; i < end; ++i) {
      if (const double size = magnitude(at(i, j)); size > largest.size) [[unlikely]]
        largest = {size, {i, j}};
    }
  }

  // Rows and columns p ≤ q.
  void interchange(Index p, Index q) {
    if (p == q) return;
    std::swap(pivots_.order[static_cast<std::size_t>(p)], pivots_.order[static_cast<std::size_t>(q)]);
    std::swap(at(p, p), at(q, q));
    for (Index j = 0; j < p; ++j) std::swap(at(p, j), at(q, j));
    for (Index i = q + 1; i < n_; ++i) std::swap(at(i, p), at(i, q));
    for (Index i = p + 1; i < q; ++i)
      at(i, p) = mirrored_entry(symmetry_, std::exchange(at(q, i), mirrored_entry(symmetry_, at(i, p))));
    at(q, p) = mirrored_entry(symmetry_, at(q, p));
  }

  // `w` has the shape of the multipliers, and takes L D.
  void eliminate(Index k, Block<T> w) {
    const Index next = k + w.cols;
    const Block<T> l = part(a_, next, k, w.rows, w.cols);
    copy_block(host_, l, w);
    for_each_entry(host_, l, Band::all(), DivideByPivots<T>{symmetry_, pivots_.d.data() + k, l});
    const Entries<T> w_mirrored = mirror_of(symmetry_, w);
    for (Index j = next; j < n_; ++j) {
      const Number<T> first = w_mirrored(0, j - next);
      const Number<T> second = w.cols == 2 ? w_mirrored(1, j - next) : Number<T>{};
      for (Index i = j; i < n_; ++i) at(i, j) = at(i, j) - (at(i, k) * first + at(i, next - 1) * second);
    }
  }

  cpu::Worker host_;
  Symmetry symmetry_;
  Block<T> a_;
  Index n_;
  LdlPivots<T> pivots_;
};

}  // namespace

template <Scalar T>
LdlPivots<T> factor_with_complete_pivoting(Symmetry symmetry, Block<T> a) {
  return CompletePivoting<T>(symmetry, a).factor();
}
TESSERA_INSTANTIATE(factor_with_complete_pivoting);

}  // namespace tessera::detail
