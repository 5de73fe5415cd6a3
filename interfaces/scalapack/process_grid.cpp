#include "interfaces/scalapack/process_grid.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <limits>
#include <list>
#include <mutex>
#include <string>
#include <utility>

#include "interfaces/scalapack/blacs.hpp"
#include "interfaces/scalapack/settings.hpp"

namespace tessera::scalapack {
namespace {

constexpr int unset = std::numeric_limits<int>::max();

struct GridState {
  std::optional<std::string> own_setting;  // when the processes last agreed
  int least_order = unset;
  std::optional<Context> context;
  double cores_for_a_gpu = 0;
};

// BLACS reuses the handles of grids, so a state hangs on the grid's communicator, whose end MPI reports.
class GridStates {
 public:
  // Never destroyed: a host that exits without MPI_Finalize may have unloaded CUDA by then.
  static GridStates& instance() {
    static auto* const states = new GridStates;
    return *states;
  }

  GridState& of(MPI_Comm comm) {
    GridState* known = nullptr;
    int found = 0;
    MPI_Comm_get_attr(comm, grid_key_, static_cast<void*>(&known), &found);
    if (found != 0) return *known;
    const std::scoped_lock lock(mutex_);
    MPI_Comm_set_attr(comm, grid_key_, &states_.emplace_back());
    return states_.back();
  }

  // Hosts may make a grid for each call. The workers, and the memory that they have cached, outlast it.
  void keep_workers_of(const Context& context) {
    const std::scoped_lock lock(mutex_);
    if (!keeps_workers_) keeps_workers_.emplace(MPI_COMM_SELF, Options{.device = context.device()});
  }

 private:
  GridStates() {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_grid_exit, &grid_key_, nullptr);
    // MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, while MPI still works.
    int finalize_key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &finalize_key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key, nullptr);
    MPI_Comm_free_keyval(&finalize_key);  // the attribute keeps it
  }

  static int on_grid_exit(MPI_Comm /*comm*/, int /*key*/, void* state, void* /*unused*/) {
    GridStates& all = instance();
    const std::scoped_lock lock(all.mutex_);
    all.states_.remove_if([&](const GridState& each) { return &each == state; });
    return MPI_SUCCESS;
  }

  static int on_finalize(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*unused*/) {
    instance().states_.clear();
    instance().keeps_workers_.reset();
    MPI_Comm_free_keyval(&instance().grid_key_);
    return MPI_SUCCESS;
  }

  int grid_key_ = MPI_KEYVAL_INVALID;
  std::mutex mutex_;
  std::list<GridState> states_;
  std::optional<Context> keeps_workers_;
};

int least_order_from(std::string_view text) {
  if (text.empty()) return unset;
  if (const std::optional<int> order = natural_number(text)) return *order;
  end_job(fmt::format("TESSERA_SCALAPACK_MIN_N is \"{}\", but must be a whole number, 0 or more", text));
}

double count_cores_for_a_gpu(const Context& context) {
  if (context.device() != Device::gpu) return 0;
  const std::vector<RankResources> ranks = context.resources();
  double cores = 0;
  double gpus = 0;
  for (const RankResources& rank : ranks) cores += rank.threads;
  for (const int rank : context.grid_ranks())
    gpus += static_cast<double>(ranks[static_cast<std::size_t>(rank)].gpus.size());
  return cores / gpus;
}

}  // namespace

void end_job(std::string_view reason) {
  fmt::print(stderr, "tessera: {}\n", reason);
  MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::abort();
}

ProcessGrid::ProcessGrid(int blacs_context) : handle(blacs_context) {
  blacs_gridinfo_(&handle, &shape.rows, &shape.cols, &row, &col);
}

int ProcessGrid::least_of(int natural) const {
  constexpr int one = 1;
  constexpr int none = -1;
  igamn2d_(&handle, "All", " ", &one, &one, &natural, &one, nullptr, nullptr, &none, &none, &none);
  return natural;
}

bool ProcessGrid::has_communicator_of_its_size() const {
  MPI_Comm comm = communicator();
  int size = 0;
  if (comm != MPI_COMM_NULL && comm != MPI_Comm{}) MPI_Comm_size(comm, &size);
  return size == shape.rows * shape.cols;
}

bool ProcessGrid::has_communicator() const {
  int rank = -1;
  if (has_communicator_of_its_size()) MPI_Comm_rank(communicator(), &rank);
  return holds_on_all(rank == row * shape.cols + col);
}

MPI_Comm ProcessGrid::communicator() const {
  constexpr int system_context_of_grid = 10;
  int fortran_communicator = MPI_Comm_c2f(MPI_COMM_NULL);
  blacs_get_(&handle, &system_context_of_grid, &fortran_communicator);
  return MPI_Comm_f2c(fortran_communicator);
}

bool ProcessGrid::has_context() const {
  return has_communicator_of_its_size() && GridStates::instance().of(communicator()).context.has_value();
}

const Context& ProcessGrid::context() const {
  GridState& state = GridStates::instance().of(communicator());
  if (state.context) return *state.context;
  const Context made(communicator(), {.threads = openmp_threads(), .shares_node = true});
  GridStates::instance().keep_workers_of(made);
  state.cores_for_a_gpu = count_cores_for_a_gpu(made);
  return state.context.emplace(made);
}

double ProcessGrid::cores_for_a_gpu() const {
  static_cast<void>(context());
  return GridStates::instance().of(communicator()).cores_for_a_gpu;
}

std::optional<int> ProcessGrid::least_order() const {
  GridState passing;
  GridState& state = has_communicator_of_its_size() ? GridStates::instance().of(communicator()) : passing;
  if (const std::string_view own = setting("TESSERA_SCALAPACK_MIN_N"); state.own_setting != own) {
    state.least_order = least_of(least_order_from(own));
    state.own_setting = own;
  }
  return state.least_order == unset ? std::nullopt : std::optional(state.least_order);
}

}  // namespace tessera::scalapack
