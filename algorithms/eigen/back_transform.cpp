// The chase's reflectors pay no heed to the edges of tiles, but leave columns independent. So C is copied
// into strips. Where one rank's share of the columns would be too narrow to pay for receiving all reflectors,
// the strips are also cut into ranges of rows. A rank then gets only the reflectors that start in its ranges,
// and borrows the rows below.
#include "algorithms/eigen/back_transform.hpp"

#include <algorithm>

#include "algorithms/blas/copy.hpp"
#include "codelets/spectral/reflect_strip.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

// The first sweeps touch all rows, and the last only the lowest. So each team takes ranges from both ends.
constexpr Index ranges_of_a_team = 4;

// The memories form teams, each of which has all columns of some ranges. More teams share the reflectors, but
// lend each other more rows.
Index count_teams(const Machine& machine, const Region& c, Index overlap) {
  const Index memories = machine.memories();
  Index teams = 1;
  for (Index more = 2; more <= memories && c.cols * teams < machine.tuning.narrowest_strip * memories;
       ++more) {
    const bool sends_less = 2 * ranges_of_a_team * teams * more * c.cols < memories * c.rows;
    if (memories % more == 0 && sends_less && c.rows >= ranges_of_a_team * more * overlap) teams = more;
  }
  return teams;
}

// Equally many for each device of a team. A GPU must hold a few at a time.
template <Scalar T>
Index strip_width(const Machine& machine, Index teams, Index rows, Index cols) {
  const Index devices = machine.devices / teams;
  const Index fitting = machine.gpu_memory / 4 / (rows * Index{sizeof(T)});
  const Index widest = machine.on_gpu ? std::clamp<Index>(fitting, 1, largest_tile) : 1024;
  return ceil_div(cols, ceil_div(cols, widest * devices) * devices);
}

template <Scalar T>
void copy_piece(Priority priority, const Tile<T>& source, const Tile<T>& target) {
  const Tile<T> packed = packed_for(target.owner(), source, priority);
  geadd(priority, 1, packed, 0, target);
  packed.release_remote_copies();
}

template <Scalar T>
class Strips {
 public:
  // The reflectors that start in a range reach `overlap` rows below it.
  Strips(const TileView<T>& c, Index overlap) : c_(c) {
    const Machine& machine = c.graph().machine();
    const Index teams = count_teams(machine, c, overlap);
    const Index members = machine.memories() / teams;
    height_ = 2 * ceil_div(c.rows, 2 * (teams == 1 ? 1 : ranges_of_a_team * teams));
    const Index width = strip_width<T>(machine, teams, height_ + overlap, c.cols);
    for (Index top = 0; top < c.rows; top += height_) {
      const Index turn = top / height_ % (2 * teams);
      const Index team = std::min(turn, 2 * teams - 1 - turn);
      TileList<T>& range = ranges_.emplace_back();
      for (Index left = 0; left < c.cols; left += width) {
        range.push_back(
            blank_strip<T>(c.graph(), machine.owner_in_turn(team * members + left / width % members),
                           std::min(height_ + overlap, c.rows - top), std::min(width, c.cols - left)));
      }
    }
    for_each_piece([](const Tile<T>& piece, const Tile<T>& held) { copy_piece({}, piece, held); });
  }

  void apply(Op op, const ChaseRecord<T>& record, Priority priority) const {
    const Index count = std::ssize(ranges_);
    for (Index turn = 0; turn < count; ++turn)
      apply_in(op == Op::none ? turn : count - 1 - turn, op, record, priority);
    record.reflectors.release_remote_copies();
  }

  void copy_back(Priority priority) const {
    for_each_piece([&](const Tile<T>& piece, const Tile<T>& held) { copy_piece(priority, held, piece); });
  }

 private:
  // Calls visit(piece of C, the same piece of a strip).
  template <class Visit>
  void for_each_piece(const Visit& visit) const {
    for (Index top = 0; const TileList<T>& range : ranges_) {
      for (Index left = 0; const Tile<T>& strip : range) {
        part(c_, top, left, std::min(height_, strip.rows), strip.cols)
            .for_each_tile([&](const Tile<T>& piece, Position at) {
              visit(piece, part(strip, at.row, at.col, piece.rows, piece.cols));
            });
        left += strip.cols;
      }
      top += height_;
    }
  }

  // The steps whose first sweep starts in range j.
  void apply_in(Index j, Op op, const ChaseRecord<T>& record, Priority priority) const {
    const Sweeps& sweeps = record.stretch.sweeps;
    const auto step_from = [&](Index row) {
      return ceil_div(std::max<Index>(row - sweeps.first, 0), sweeps.width);
    };
    const Index begin = step_from(j * height_) * sweeps.width;
    const Index end = std::min(step_from((j + 1) * height_) * sweeps.width, record.reflectors.rows);
    if (begin >= end) return;
    const TileList<T>& range = ranges_[static_cast<std::size_t>(j)];
    const Tile<T> reflectors =
        packed_for(range[0].owner(), part(record.reflectors, begin, 0, end - begin, sweeps.count), priority);
    std::vector<Destination> readers;
    for (const Tile<T>& strip : range) readers.push_back({strip.owner(), priority});
    c_.graph().broadcast(*reflectors.data, readers, Broadcast::chain);

    const Index top = sweeps.first + begin - j * height_;
    const Index bottom = std::min(top + end - begin + sweeps.count, range[0].rows);
    for (std::size_t i = 0; i < range.size(); ++i) {
      const Tile<T>& strip = range[i];
      const auto borrowed = [&](const Tile<T>& from, Index row) {
        return part(from, row, 0, bottom - height_, strip.cols);
      };
      const Tile<T>* const lender = bottom > height_ ? &ranges_[static_cast<std::size_t>(j + 1)][i] : nullptr;
      if (lender != nullptr) copy_piece(priority, borrowed(*lender, 0), borrowed(strip, height_));
      reflect_strip(priority, op, sweeps.width, reflectors, part(strip, top, 0, bottom - top, strip.cols));
      if (lender != nullptr) copy_piece(priority, borrowed(strip, height_), borrowed(*lender, 0));
    }
  }

  TileView<T> c_;
  Index height_;                     // of a range, and even, as a GPU's kernel needs it
  std::vector<TileList<T>> ranges_;  // each has a tile for every strip
};

}  // namespace

template <Scalar T>
void apply_chase_reflectors(Op op, const ChaseReflectors<T>& q, const TileView<T>& c) {
  if (q.empty()) return;
  const Sweeps& first = q[0].stretch.sweeps;
  const Strips<T> strips(part(c, 1, 0, first.rows(0), c.cols), first.count + first.width);
  const Index count = std::ssize(q);
  for (Index turn = 0; turn < count; ++turn) {
    strips.apply(op, q[static_cast<std::size_t>(op == Op::none ? count - 1 - turn : turn)], {turn});
    c.graph().progress().milestone("apply the chase's reflectors", turn + 1, count);
  }
  strips.copy_back({});
}
TESSERA_INSTANTIATE(apply_chase_reflectors);

}  // namespace tessera::detail
