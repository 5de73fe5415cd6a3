// Which rank keeps which rows of a tall array in its host memory.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "tiles/tile_store.hpp"

namespace tessera::detail {

struct RowRange {
  Index first = 0;
  Index end = 0;

  [[nodiscard]] Index count() const { return end - first; }
  [[nodiscard]] bool contains(Index row) const { return first <= row && row < end; }
  [[nodiscard]] RowRange within(RowRange other) const {
    const Index top = std::max(first, other.first);
    return {top, std::max(top, std::min(end, other.end))};
  }
};

// Piece k is at the k-th rank of the grid. A single piece is at every rank, which spares small arrays all
// messages.
struct Scattering {
  static Scattering shared(Graph& graph, Index rows) { return {&graph, rows, std::max<Index>(rows, 1)}; }

  // For an array of this width. Pieces start at multiples of the stride.
  static Scattering of(Graph& graph, Index rows, Index cols, Index stride = 1) {
    const double wanted = volume(rows, cols, 1) / static_cast<double>(graph.tuning().generator_piece);
    const auto count = static_cast<Index>(std::clamp<double>(wanted, 1, graph.machine().grid_size()));
    return {&graph, rows, std::max<Index>(ceil_div(rows / stride, count), 1) * stride};
  }

  [[nodiscard]] bool is_shared() const { return height >= rows; }
  [[nodiscard]] Index pieces() const { return std::max<Index>(ceil_div(rows, height), 1); }
  [[nodiscard]] RowRange piece(Index k) const {
    return RowRange{k * height, (k + 1) * height}.within({0, rows});
  }
  [[nodiscard]] Owner holder(Index k) const { return graph->machine().owner_in_turn(k); }

  // By this process, which in a dry run plays every rank.
  [[nodiscard]] RowRange held() const {
    if (is_shared() || graph->machine().is_model()) return {0, rows};
    const int place = graph->machine().place_of(graph->comm().rank());
    return place < 0 ? RowRange{} : piece(place);
  }

  // Joins what the ranks have found in their rows. Collective.
  template <class Value>
  void reduce(Reduction reduction, std::span<Value> values) const {
    if (!is_shared()) graph->comm().reduce(reduction, values);
  }
  template <class Value>
  [[nodiscard]] Value reduced(Reduction reduction, Value value) const {
    reduce(reduction, std::span(&value, 1));
    return value;
  }

  Graph* graph;
  Index rows;
  Index height;
};

// value(place) for each of this rank's places, from the rank that holder(place) names, or 0 if that is
// negative. Collective.
template <Scalar T, class Holder, class Value>
std::vector<T> fetch(const Communicator& comm, const std::vector<Position>& places, const Holder& holder,
                     const Value& value) {
  std::vector<std::vector<std::size_t>> asked(static_cast<std::size_t>(comm.size()));
  for (std::size_t k = 0; k < places.size(); ++k) {
    if (const int rank = holder(places[k]); rank >= 0) asked.begin()[rank].push_back(k);
  }
  ByRank<Position> questions;
  for (const std::vector<std::size_t>& list : asked) {
    questions.counts.push_back(static_cast<int>(list.size()));
    for (const std::size_t k : list) questions.values.push_back(places[k]);
  }
  questions = comm.all_to_all(questions);
  ByRank<T> answers{{}, questions.counts};
  for (const Position place : questions.values) answers.values.push_back(value(place));
  answers = comm.all_to_all(answers);

  std::vector<T> found(places.size());
  for (auto answer = answers.values.begin(); const std::vector<std::size_t>& list : asked) {
    for (const std::size_t k : list) found[k] = *answer++;
  }
  return found;
}

}  // namespace tessera::detail
