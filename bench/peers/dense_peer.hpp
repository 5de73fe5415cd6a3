// Chooses the library that a dense operation is compared with.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <functional>
#include <limits>
#include <tuple>
#include <vector>

#include "bench/operations/table.hpp"
#include "bench/peers/cusolver.hpp"
#include "bench/peers/lapack.hpp"
#include "bench/peers/pick.hpp"
#include "bench/peers/scalapack.hpp"
#include "tessera/error.hpp"

namespace tessera::bench {

/// The two squarest ways to arrange the ranks, each both ways round.
inline std::vector<Grid> candidate_grids(int ranks) {
  std::vector<Grid> grids;
  for (int rows = static_cast<int>(std::sqrt(ranks)); rows >= 1 && grids.size() < 3; --rows) {
    if (ranks % rows != 0) continue;
    grids.push_back({rows, ranks / rows});
    if (rows * rows != ranks) grids.push_back({ranks / rows, rows});
  }
  return grids;
}

/// Tries grids and block sizes once each, and then times the fastest. Where runs are long, as on a slow
/// network, the search ends after the likeliest few.
template <class Bench, Scalar T>
PeerTiming best_scalapack(Problem<T>& problem, const Stopwatch& stopwatch) {
  constexpr double seconds_to_search = 20;
  const Context& context = problem.context();
  Stopwatch once{context};
  once.warm_up = false;
  double searched = 0;
  double best_seconds = std::numeric_limits<double>::infinity();
  Grid best_grid;
  int best_block = 0;
  for (const Grid grid : candidate_grids(context.ranks())) {
    for (const int block : {64, 128, 256, 32, 512}) {
      if (searched > seconds_to_search) break;
      const auto try_once = [&] {
        return Bench::on(Scalapack(context, grid, block), problem, once).median();
      };
      double seconds = try_once();
      // The first run pays for connections and memory, which shows only if it is short.
      if (searched == 0 && seconds < 1) seconds = try_once();
      searched += seconds;
      if (seconds < best_seconds)
        std::tie(best_seconds, best_grid, best_block) = std::tie(seconds, grid, block);
    }
  }
  const std::string_view reach = searched > seconds_to_search ? ", from a shortened search" : "";
  return {"ScaLAPACK",
          fmt::format("grid {}x{}, block {}{}", best_grid.rows, best_grid.cols, best_block, reach),
          Bench::on(Scalapack(context, best_grid, best_block), problem, stopwatch)};
}

#if TESSERA_CUDA
inline PeerTiming by_cusolver(std::string call, Timing timing) {
  return {"cuSOLVER", std::move(call), std::move(timing), Cusolver::version()};
}
#endif

/// Calls `Bench::on(peer, problem, stopwatch)` with the peer of this device and number of ranks. Where
/// cuSOLVER has several calls for the job, `Bench::best_of_cusolver` chooses.
template <class Bench, Scalar T>
PeerTiming dense_peer(Problem<T>& problem, const Stopwatch& stopwatch) {
  const Context& context = problem.context();
#if TESSERA_CUDA
  if (context.device() == Device::gpu) {
    if (context.ranks() > 1)
      throw Error(ErrorKind::invalid_argument, "cuSOLVER is compared on one rank only");
    if constexpr (requires { Bench::best_of_cusolver(Cusolver(), problem, stopwatch); }) {
      return Bench::best_of_cusolver(Cusolver(), problem, stopwatch);
    } else {
      return by_cusolver("", Bench::on(Cusolver(), problem, stopwatch));
    }
  }
#endif
  const BlasThreads threads(context);
  if (context.ranks() == 1) return {"LAPACK", "", Bench::on(Lapack(), problem, stopwatch)};
  if constexpr (TESSERA_SCALAPACK) return best_scalapack<Bench>(problem, stopwatch);
  throw Error(ErrorKind::invalid_argument, "this build did not find ScaLAPACK");
}

/// A X = B in a peer's memory: `a` is factorized in place, and `x` starts as the problem's probes.
template <class Peer, Scalar T>
class PeerSystem {
 public:
  using Array = typename Peer::template Array<T>;
  using Step = std::function<void()>;

  PeerSystem(const Peer& peer, Problem<T>& problem)
      : a(peer, problem.n(), problem.n()),
        x(peer, problem.n(), Problem<T>::probe_count),
        problem_(problem),
        original_(peer, problem.n(), problem.n()) {
    original_.fill(problem.source().template blocks<T>());
  }

  /// Unless `with_solve`, the solve only checks the factors, after the clock has stopped.
  Timing time(const Stopwatch& stopwatch, const Step& factorize, const Step& solve, bool with_solve = false) {
    const auto restore = [&] {
      x.fill(Problem<T>::probe_blocks());
      a.assign(original_);
    };
    const auto work = [&] {
      factorize();
      if (with_solve) solve();
      Peer::wait();
    };
    const auto residual = [&] {
      if (!with_solve) solve();
      return problem_.solve_residual(x.matrix(problem_.context()));
    };
    return stopwatch.time({restore, work, residual});
  }

  Array a;
  Array x;

 private:
  Problem<T>& problem_;
  Array original_;
};

}  // namespace tessera::bench
