// Many Schur steps on few rows, where latency decides. All rows stay in registers, and each warp works one
// round of steps behind the warp above it. In an elimination, a warp follows until its own rows are at the
// top, and then leads.
//
// A thread block has a warp of rows for each scheduler of a multiprocessor. One more receives the rounds from
// the block above, and another sends them on. Nothing waits for a later block, and a GPU starts the blocks in
// order, so they need not all run at once.
#pragma once

#include <cstdint>

#include "codelets/structured/schur_warp.cuh"

namespace tessera::detail::schur {

inline constexpr int row_warps = 4;
inline constexpr int pipeline_stages = row_warps + 2;

// NOLINTBEGIN(modernize-avoid-c-arrays): shared memory and registers

// Between blocks, a word travels inverted, into memory that starts as zeros. So it shows its own arrival, and
// needs no fence. A word of all ones, which is no number, arrives as another such.
using Word = unsigned long long;

// Where a chain of blocks gets some steps from: their records, or the last block of an earlier chain.
template <class N>
struct Feed {
  int steps = 0;
  const N* records = nullptr;
  int chain = 0;
  bool continues = false;  // that chain's rows; otherwise zeros lie above
};

// Consecutive rows of a generator of G's kind, and of one of B's.
template <class N>
struct Chain {
  Columns<const N> before;
  Columns<N> after;  // gets the last rows
  Index first_cols[2];
  Feed<N> feeds[2];  // if there is a second, the first has whole rounds
  N* found_records;  // with these it has no feeds, and eliminates its rows

  [[nodiscard]] constexpr int steps() const {
    return found_records != nullptr ? static_cast<int>(before.rows) : feeds[0].steps + feeds[1].steps;
  }
};

template <class N>
struct Pipeline {
  static constexpr int most_chains = 5;

  Chain<N> chains[most_chains];
  int most_rounds;
  Word* links;  // for each block, a message for each round
};

template <class N, int rank, int height>
struct PipelineBlock {
  using Warp = WarpRows<N, rank, height>;
  static constexpr int rows = row_warps * warp_size * height;
  static constexpr int record_words = sizeof(typename Warp::Records) / sizeof(Word);
  static constexpr int message_words = record_words + sizeof(typename Warp::Carries) / sizeof(Word);
  static constexpr int words_a_lane = (message_words + warp_size - 1) / warp_size;
  static constexpr int ring = 8;
  static_assert(ring >= pipeline_stages);

  // Of the message that enters the block, or of the one that leaves it.
  __device__ Word& word(int round, int stage, int i) {
    return i < record_words ? reinterpret_cast<Word*>(records[round & (ring - 1)])[i]
                            : reinterpret_cast<Word*>(carries[round & 1][stage])[i - record_words];
  }

  __device__ void receive(int round, const volatile Word* message) {
    Word words[words_a_lane];
    for (bool complete = false; !complete;) {
      complete = true;
#pragma unroll
      for (int k = 0; k < words_a_lane; ++k)
        words[k] = message[min(k * warp_size + lane(), message_words - 1)];
#pragma unroll
      for (const Word each : words) complete &= each != 0;
    }
#pragma unroll
    for (int k = 0; k < words_a_lane; ++k) {
      if (const int i = k * warp_size + lane(); i < message_words) word(round, 0, i) = ~words[k];
    }
  }

  __device__ void send(int round, volatile Word* message) {
    for (int i = lane(); i < message_words; i += warp_size)
      message[i] = max(~word(round, row_warps, i), Word{1});
  }

  // For a chain's first block.
  __device__ void take_from(const Feed<N>& feed, int round, int round_of_feed, int count,
                            const volatile Word* message) {
    if (feed.records == nullptr) {
      receive(round, message);
    } else {
      const N* given = feed.records + 2 * rank * round_steps * round_of_feed;
      N* entries = records[round & (ring - 1)][0];
      for (int i = lane(); i < 2 * rank * count; i += warp_size) entries[i] = given[i];
    }
    __syncwarp();
    if (!feed.continues) carries[round & 1][0][lane() / 2][lane() % 2] = N{};
    note_column(round, count);
  }

  __device__ void store(int round, int count, N* found) const {
    const N* entries = records[round & (ring - 1)][0];
    for (int i = lane(); i < 2 * rank * count; i += warp_size)
      found[2 * rank * round_steps * round + i] = entries[i];
  }

  __device__ void note_column(int round, int count) {
    __syncwarp();
    const int own = pivot_column(records[round & (ring - 1)][lane() % count]);
    const int first = from_lane(0, own);
    const bool is_steady = __all_sync(all_lanes, static_cast<int>(own == first)) != 0 && count == round_steps;
    if (lane() == 0) columns[round & (ring - 1)] = is_steady ? first : unsteady;
  }

  alignas(16) typename Warp::Records records[ring];
  alignas(16) typename Warp::Carries carries[2][row_warps + 1];  // out of each stage
  int columns[ring];
};

// A barrier of the thread block that its warps may reach in different places, unlike __syncthreads.
__device__ __forceinline__ void end_tick() { asm volatile("barrier.sync 0;" ::: "memory"); }

// blockIdx.y says which chain, and blockIdx.x which of its rows. Where the rows fit 128 registers, the
// bound of 512 threads holds the compiler to those, and it then orders the leader's work better.
template <class N, int rank, int height>
__global__ void __launch_bounds__(height == 4 ? 512 : pipeline_stages * warp_size)
    run_pipeline(const __grid_constant__ Pipeline<N> job) {
  using Block = PipelineBlock<N, rank, height>;
  constexpr int rounds_a_warp = warp_size * height / round_steps;
  __shared__ Block block;
  const Chain<N>& chain = job.chains[blockIdx.y];
  const int stage = from_lane(0, static_cast<int>(threadIdx.x / warp_size));
  const int steps = chain.steps();
  const int rounds = (steps + round_steps - 1) / round_steps;
  // The round in which the rows of the block's k-th warp reach the top.
  const auto turn_of = [&](int k) {
    const int turn = (static_cast<int>(blockIdx.x) * row_warps + k) * rounds_a_warp;
    return chain.found_records != nullptr ? min(turn, rounds) : rounds;
  };
  const auto message = [&](Index y, Index x, int round) {
    return job.links + ((y * gridDim.x + x) * job.most_rounds + round) * Block::message_words;
  };
  int round = 0;
  const auto count = [&] { return min(round_steps, steps - round * round_steps); };
  const auto until = [&](int end, const auto& work) {
    for (; round < end; ++round, end_tick()) work();
  };

  for (int tick = 0; tick < stage; ++tick) end_tick();
  if (stage == 0 && blockIdx.x > 0) {
    until(turn_of(0), [&] {
      block.receive(round, message(blockIdx.y, blockIdx.x - 1, round));
      block.note_column(round, count());
    });
  } else if (stage == 0) {
    for (const Feed<N>& feed : chain.feeds) {
      const int first = round;
      until(first + (feed.steps + round_steps - 1) / round_steps, [&] {
        block.take_from(feed, round, round - first, count(),
                        message(feed.chain, gridDim.x - 1, round - first));
      });
    }
  } else if (stage > row_warps) {
    until(turn_of(row_warps), [&] {
      block.send(round, message(blockIdx.y, blockIdx.x, round));
      if (round >= turn_of(0)) block.store(round, count(), chain.found_records);
    });
  } else {
    const Index first_row = Index{blockIdx.x} * Block::rows + (threadIdx.x - warp_size) * height;
    typename Block::Warp rows(chain.before, first_row, chain.first_cols);
    int column = 0;
    until(turn_of(stage - 1), [&] {
      column = block.columns[round & (Block::ring - 1)];
      rows.follow(column, count(), block.records[round & (Block::ring - 1)],
                  block.carries[round & 1][stage - 1], block.carries[round & 1][stage]);
    });
    until(turn_of(stage), [&] {
      column = rows.lead((round & (rounds_a_warp - 1)) * round_steps, column,
                         block.records[round & (Block::ring - 1)], block.carries[round & 1][stage]);
      if (lane() == 0) block.columns[round & (Block::ring - 1)] = column;
    });
    rows.store(chain.after, first_row - (chain.before.rows - chain.after.rows), chain.first_cols);
  }
  for (int tick = stage + round; tick < turn_of(row_warps) + pipeline_stages - 1; ++tick) end_tick();
}

// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace tessera::detail::schur
