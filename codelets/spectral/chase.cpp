#include "codelets/spectral/chase.hpp"

#include "codelets/entrywise/entries.hpp"
#include "runtime/graph/task.hpp"
#include "tiles/instantiate.hpp"

namespace tessera::detail {
namespace {

template <class Element, class T = std::remove_const_t<Element>>
Number<T>* numbers_of(const Block<Element>& block) {
  return reinterpret_cast<Number<T>*>(const_cast<T*>(block.data()));
}

template <class Element, class T = std::remove_const_t<Element>>
ReflectorSlots<T> slots_in(const Stretch& stretch, const Block<Element>& record) {
  const Index width = stretch.sweeps.width;
  const Index stride = record.ld + (stretch.is_whole() ? 0 : width);
  return {numbers_of(record), -stretch.sweeps.first * stride - stretch.begin * width, stride, width};
}

template <Scalar T>
TileList<T> reflectors_of(const std::vector<ChaseRecord<T>>& records) {
  TileList<T> tiles;
  for (const ChaseRecord<T>& record : records) tiles.push_back(record.reflectors);
  return tiles;
}

// On a GPU the sweeps run side by side, two steps apart.
template <Scalar T>
Work chase_work(Condensed form, const Stretch& stretch) {
  const Sweeps& sweeps = stretch.sweeps;
  const Index steps = std::min(stretch.most_steps(), sweeps.steps(sweeps.first + sweeps.count / 2));
  constexpr Index most_systolic_steps = 264;
  const bool is_systolic = stretch.is_whole() && sweeps.steps(sweeps.first) <= most_systolic_steps;
  const double systolic_seconds = form == Condensed::tridiagonal ? 1.75e-6 : 3e-6;
  const double step_seconds = is_systolic ? systolic_seconds : 8e-6;
  Work work = multiply_adds<T>(8 * volume(sweeps.count * steps, sweeps.width, sweeps.width),
                               (stretch.is_whole() ? 2 : 1) * sweeps.count + steps);
  work.bytes = band_heights * steps * sweeps.width * sweeps.width * Index{sizeof(T)};
  return work.by({0.06, step_seconds, 0.5});
}

}  // namespace

template <Scalar T>
void chase(Priority priority, Condensed form, const Stretch& stretch, const std::vector<BandRange<T>>& ranges,
           const std::vector<ChaseRecord<T>>& records, const std::optional<ChaseRecord<T>>& before) {
  TileList<T> columns;
  for (const BandRange<T>& range : ranges) columns.push_back(range.storage);
  const Index split = ranges.back().first;
  const Stretch previous = before ? before->stretch : stretch;
  submit(
      {"chase bulges", priority, columns.back().owner(), chase_work<T>(form, stretch)},
      [=](auto& worker, const auto& band, const auto& outputs, const auto& inputs) {
        Number<T>* const end_of_first = numbers_of(band[0]) + band[0].ld * band[0].cols;
        ChaseJob<T> job{stretch,
                        form == Condensed::tridiagonal,
                        {stretch.sweeps.width, split, end_of_first, numbers_of(band.back())},
                        {},
                        {},
                        {}};
        if (!outputs.empty()) job.left = slots_in(stretch, outputs[0]);
        if (outputs.size() > 1) job.right = slots_in(stretch, outputs[1]);
        if (!inputs.empty()) job.before = slots_in(previous, inputs[0]);
        run_chase(worker, job);
      },
      update(columns), write(reflectors_of(records)),
      read(before ? TileList<T>{before->reflectors} : TileList<T>{}));
}
TESSERA_INSTANTIATE(chase);

template <Scalar T>
void join_records(Priority priority, const std::vector<ChaseRecord<T>>& pieces, const ChaseRecord<T>& whole) {
  std::vector<Stretch> stretches;
  stretches.reserve(pieces.size());
  for (const ChaseRecord<T>& piece : pieces) stretches.push_back(piece.stretch);
  submit(
      {"join reflectors", priority},
      [stretches, all = whole.stretch](auto& worker, const auto& sources, Block<T> target) {
        for (std::size_t k = 0; k < sources.size(); ++k) {
          for_each_entry(
              worker, sources[k], Band::all(),
              CopyReflectors<T>{stretches[k], slots_in(stretches[k], sources[k]), slots_in(all, target)});
        }
      },
      read(reflectors_of(pieces)), write(whole.reflectors));
}
TESSERA_INSTANTIATE(join_records);

}  // namespace tessera::detail
