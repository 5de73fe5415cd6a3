// Panels take their pivots from a window, speculatively. They run in rounds, within which nothing waits for
// the host. After each it learns whether a multiplier was too large: then it goes back to the round's start,
// and the guilty panel gets a tournament. Rounds grow while all is well.
#include "algorithms/structured/cauchy_elimination.hpp"
#include "algorithms/distributed/broadcast.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "algorithms/norms/product.hpp"
#include "algorithms/structured/orthogonalize.hpp"
#include "algorithms/structured/tournament.hpp"
#include "codelets/entrywise/add.hpp"

namespace tessera::detail::cauchy {
namespace {

constexpr Index longest_round = 64;  // in panels

// Of the generators' basis: beyond these it is renewed, rounds get shorter, and a round is run again in
// parts.
constexpr double tolerable_condition = 2;
constexpr double growing_condition = 8;
constexpr double harmful_condition = 64;

template <class R>
struct Outcome {
  std::vector<Pivot<R>> pivots;
  Index first_unsafe;  // the start of the first panel with a zero pivot or a large multiplier, or else n
  Gram live;
  double basis_condition;
};

// Rows, and the segment at whose owner they are measured.
template <class R>
using RowsAt = std::pair<LineTile<R>, const Segment<R>*>;

struct Measures {
  Gram gram;
  double growth_flag = 0;
};

template <class R>
Measures measure(const Generators<R>& c, const std::vector<RowsAt<R>>& parts) {
  const Index entries = c.rank * c.rank;
  HostFuture<std::complex<double>> future(c.graph(), std::ssize(parts) * (entries + 1));
  for (Index count = 0; const auto& [rows, segment] : parts)
    measure_rows(rows, *segment, future.slots(count++ * (entries + 1), entries + 1));

  Measures found{Gram(c.rank)};
  std::vector<std::complex<double>>& sums = found.gram.entries;
  // Typically no growth flag is raised, and the basis is still good.
  const auto calm = [&](Index i) {
    return i % (entries + 1) % (c.rank + 1) == 0 && i % (entries + 1) < entries ? 1.0 : 0.0;
  };
  for (std::size_t i = 0; const std::complex<double> value : future.get_or(calm)) {
    const std::size_t entry = i++ % (sums.size() + 1);
    if (entry < sums.size()) sums[entry] += value;
    if (entry == sums.size()) found.growth_flag = std::max(found.growth_flag, value.real());
  }
  return found;
}

template <class R>
bool is_zero(const Pivot<R>& pivot) {
  return pivot.value == Complex<R>{};
}

template <class R>
class Rounds {
 public:
  Rounds(Generators<R>& c, Kept kept) : c_(c), n_(c.nodes.n), kept_(kept) {}

  // The pivots, up to the first that is zero.
  std::vector<Pivot<R>> run() {
    renew_basis(attempt(0));
    while (done() < n_) {
      if (done() != contested_) {
        run_speculative();
        continue;
      }
      hold_tournament(c_, c_.panel_at(done()));
      const Outcome<R> outcome = attempt(c_.panel_at(done()).end());
      accept(outcome);
      if (std::ranges::any_of(outcome.pivots, is_zero<R>)) break;
      length_ = 1;
    }
    return std::move(pivots_);
  }

 private:
  [[nodiscard]] Index done() const { return std::ssize(pivots_); }
  [[nodiscard]] Index first_in_use() const { return kept_ == Kept::nothing ? done() : 0; }

  void run_speculative() {
    // Generators change fastest near both ends.
    const Index panels = std::clamp<Index>((n_ - done()) / (4 * c_.width), 1, length_);
    const Index end = std::min(done() + panels * c_.width, contested_ > done() ? contested_ : n_);
    std::vector<Segment<R>> saved_segments = copy_of_segments();
    const LineTile<R> saved_waiting = c_.waiting;

    const Outcome<R> outcome = attempt(end);
    if (outcome.first_unsafe < end) {
      contested_ = outcome.first_unsafe;
    } else if (outcome.basis_condition > harmful_condition && panels > 1) {
      length_ = 1;
    } else {
      length_ = std::clamp<Index>(outcome.basis_condition > growing_condition ? length_ / 2 : length_ * 2, 1,
                                  longest_round);
      return accept(outcome);
    }
    c_.segments = std::move(saved_segments);
    c_.waiting = saved_waiting;
  }

  [[nodiscard]] std::vector<Segment<R>> copy_of_segments() const {
    std::vector<Segment<R>> copies = c_.segments;
    for (Segment<R>& segment : std::span(copies).last(c_.segments_from(first_in_use()).size())) {
      for (LineTile<R>* side : {&segment.rows, &segment.columns}) {
        const auto copy = scratch_tile<Cell<R>>(c_.graph(), side->owner(), side->rows, side->cols);
        geadd({}, 1, std::exchange(*side, copy), 0, copy);
      }
    }
    return copies;
  }

  void copy_lines(const Segment<R>& from, const Segment<R>& to, Panel panel) const {
    for (const auto side : {&Segment<R>::rows, &Segment<R>::columns}) {
      const auto lines = [&](const Segment<R>& of) {
        return lines_between(of.*side, of.first, panel.first, panel.end());
      };
      geadd(critical(c_.segment_number(panel.first)), 1, lines(from), 0, lines(to));
    }
  }

  [[nodiscard]] Segment<R> cut_out(Panel panel) const {
    Segment<R> lines = c_.segment_at(panel.first);
    lines.first = panel.first;
    for (LineTile<R>* side : {&lines.rows, &lines.columns})
      *side = scratch_tile<Cell<R>>(c_.graph(), side->owner(), panel.steps, side->cols);
    copy_lines(c_.segment_at(panel.first), lines, panel);
    return lines;
  }

  void update_segments(Panel panel, const LineTile<R>& records) const {
    const Index k = c_.segment_number(panel.first);
    const Index first_updated = kept_ == Kept::nothing ? c_.segment_number(panel.end()) : 0;
    broadcast_in_turn(critical(k), records, first_updated, std::ssize(c_.segments));
    for (const Segment<R>& segment : c_.segments_from(first_in_use())) {
      const Index j = c_.segment_number(segment.first);
      const bool is_awaited = j == c_.segment_number(panel.end() + c_.width);
      update_segment(is_awaited ? critical(k) : lookahead(k, j < k ? n_ : j), panel, records, kept_,
                     static_cast<int>(n_ - panel.first), segment);
    }
  }

  // Runs the steps from done() to `end`, and waits for what became of them.
  Outcome<R> attempt(Index end) {
    HostFuture<Pivot<R>> pivots(c_.graph(), end - done());
    // A panel takes the last one's steps on its own copy of its lines, and waits for no update of that one.
    Segment<R> next = end > done() ? cut_out(c_.panel_at(done())) : Segment<R>{};
    TileList<Cell<R>> pending;
    for (Index first = done(); first < end; first += c_.width) {
      const Panel panel = c_.panel_at(first);
      const Segment<R> lines = next;
      const Priority urgent = critical(c_.segment_number(first));
      pending = {factor_panel(urgent, lines, pending, c_.waiting, pivots.slots(first - done(), panel.steps))};
      if (panel.end() < end) next = cut_out(c_.panel_at(panel.end()));
      if (kept_ != Kept::nothing) copy_lines(lines, c_.segment_at(first), panel);
      update_segments(panel, pending.front());
    }
    Outcome<R> outcome = inspect(end);
    outcome.pivots = pivots.get_or([&](Index i) { return Pivot<R>{{1, 0}, c_.nodes.of_row(done() + i)}; });
    if (const auto zero = std::ranges::find_if(outcome.pivots, is_zero<R>); zero != outcome.pivots.end()) {
      const Index step = done() + (zero - outcome.pivots.begin());
      outcome.first_unsafe = std::min(outcome.first_unsafe, step - step % c_.width);
    }
    return outcome;
  }

  // Reads and clears the growth flags, and measures the rows that are live from `end` on.
  Outcome<R> inspect(Index end) {
    const std::span<const Segment<R>> segments = c_.segments_from(done());
    std::vector<RowsAt<R>> live{{c_.waiting, &c_.segment_at(std::max<Index>(end - 1, 0))}};
    for (const Segment<R>& segment : segments) live.emplace_back(c_.rows_from(end, segment), &segment);
    const auto [gram, growth_flag] = measure(c_, live);
    if (growth_flag > 0) {
      for (const Segment<R>& segment : segments) c_.graph().replicas().discard(*segment.growth_flag.data);
    }
    return {{},
            n_ - static_cast<Index>(growth_flag),
            gram,
            basis_condition_of(gram, std::numeric_limits<R>::epsilon())};
  }

  void accept(const Outcome<R>& outcome) {
    pivots_.insert(pivots_.end(), outcome.pivots.begin(), outcome.pivots.end());
    renew_basis(outcome);
    const Index left = n_ - done();
    c_.graph().progress().milestone("pivoted", n_ * n_ - left * (kept_ == Kept::nothing ? left : n_),
                                    n_ * n_);
  }

  void renew_basis(const Outcome<R>& outcome) {
    if (outcome.basis_condition <= tolerable_condition || n_ - done() <= c_.rank) return;
    std::vector<RowsAt<R>> retired;
    for (const Segment<R>& segment : c_.segments) {
      if (kept_ != Kept::nothing && segment.first < done())
        retired.emplace_back(lines_between(segment.rows, segment.first, 0, done()), &segment);
    }
    orthogonalize(c_, outcome.live, retired.empty() ? outcome.live : measure(c_, retired).gram,
                  first_in_use());
  }

  Generators<R>& c_;
  Index n_;
  Kept kept_;
  std::vector<Pivot<R>> pivots_;
  Index length_ = 1;
  Index contested_ = -1;  // the start of a panel whose window has failed
};

// Of a permutation.
bool is_odd(std::vector<Index> rows) {
  bool odd = false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (; std::cmp_not_equal(rows[i], i); odd = !odd)
      std::swap(rows[i], rows[static_cast<std::size_t>(rows[i])]);
  }
  return odd;
}

}  // namespace

template <class R>
LogDet<std::complex<double>> eliminate_cauchy(Generators<R>& c, Kept kept) {
  const std::vector<Pivot<R>> pivots = Rounds<R>(c, kept).run();
  // The pivots' factors −conj(y) multiply to 1, which leaves their halves.
  Product product;
  for (const Pivot<R>& pivot : pivots) {
    product.multiply_by(std::complex<double>(pivot.value.re, pivot.value.im) / 2.0);
    c.pivot_rows.push_back(c.nodes.index_of(pivot.node));
  }
  if (std::ranges::none_of(pivots, is_zero<R>) && is_odd(c.pivot_rows)) product.multiply_by(-1.0);
  return product.as_log_det<std::complex<double>>();
}
TESSERA_INSTANTIATE_REAL(eliminate_cauchy);

}  // namespace tessera::detail::cauchy
