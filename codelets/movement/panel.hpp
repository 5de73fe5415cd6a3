// Lets a task's body treat a column of tiles as one array, as the vendor libraries need it.
#pragma once

#include <algorithm>
#include <vector>

#include "codelets/entrywise/add.hpp"
#include "codelets/movement/copy_blocks.hpp"
#include "tiles/block.hpp"

namespace tessera::detail {

template <Rectangle W>
Index stacked_rows(const std::vector<W>& pieces) {
  Index rows = 0;
  for (const W& piece : pieces) rows += piece.rows;
  return rows;
}

// For a task that stacks the tiles `copies` times, and does `sweeps` times the arithmetic of their LU.
template <Scalar T>
Work panel_work(const std::vector<Tile<T>>& tiles, double sweeps, Index copies) {
  const Index rows = stacked_rows(tiles);
  const Index cols = tiles.front().cols;
  const Index steps = std::min(rows, cols);
  return multiply_adds<T>(sweeps * (volume(rows, cols, steps) / 2 - volume(steps, steps, steps) / 6), steps,
                          copies * rows * cols);
}

// For a task that stacks the tiles, solves with a triangle from the right, and measures the result.
template <Scalar T>
Work stacked_solve_work(const TileList<T>& tiles) {
  constexpr Index passes = 16;  // the solve's narrow steps are bound by memory
  const Index rows = stacked_rows(tiles);
  const Index cols = tiles.front().cols;
  Work work = multiply_adds<T>(volume(rows, cols, cols) / 2, cols, rows * cols).by({0.55, 0.33e-6});
  work.bytes = passes * work.scratch;
  return work;
}

// The parts of a stack that are as tall as each of the pieces.
template <Rectangle Piece, Rectangle W>
std::vector<W> pieces_like(const std::vector<Piece>& pieces, const W& whole) {
  std::vector<W> parts;
  parts.reserve(pieces.size());
  for (Index row = 0; const Piece& piece : pieces) {
    parts.push_back(part(whole, row, 0, piece.rows, whole.cols));
    row += piece.rows;
  }
  return parts;
}

template <class Worker, class Element, class T>
void stack_into(Worker& worker, const std::vector<Block<Element>>& blocks, Block<T> whole) {
  copy_blocks<T>(worker, {blocks.begin(), blocks.end()}, pieces_like(blocks, whole));
}

// A copy in scratch memory.
template <class Worker, class Element, class T = std::remove_const_t<Element>>
Block<T> stack(Worker& worker, const std::vector<Block<Element>>& blocks) {
  const Block<T> whole = scratch_block<T>(worker, stacked_rows(blocks), blocks.front().cols);
  stack_into(worker, blocks, whole);
  return whole;
}

template <class Worker, class T>
void unstack(Worker& worker, Input<T> whole, const std::vector<Block<T>>& blocks) {
  copy_blocks<T>(worker, pieces_like(blocks, whole), blocks);
}

// Calls change(array) on a plain array of the blocks' entries, and keeps what it leaves there.
template <class Worker, class T, class Change>
void with_stacked(Worker& worker, const std::vector<Block<T>>& blocks, const Change& change) {
  if (blocks.size() == 1 && !blocks[0].transposed && !blocks[0].conjugated) return change(blocks[0]);
  const Block<T> whole = stack(worker, blocks);
  change(whole);
  unstack(worker, whole, blocks);
}

}  // namespace tessera::detail
