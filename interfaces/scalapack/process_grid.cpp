#include "interfaces/scalapack/process_grid.hpp"

#include <list>
#include <mutex>
#include <optional>
#include <utility>

#include "interfaces/scalapack/blacs.hpp"

namespace tessera::scalapack {
namespace {

// BLACS reuses the handles of grids, so a context hangs on the grid's communicator, whose end MPI reports.
class ContextCache {
 public:
  // Never destroyed: a host that exits without MPI_Finalize may have unloaded CUDA by then.
  static ContextCache& instance() {
    static auto* const cache = new ContextCache;
    return *cache;
  }

  const Context& of(MPI_Comm comm) {
    Context* known = nullptr;
    int found = 0;
    MPI_Comm_get_attr(comm, grid_key_, static_cast<void*>(&known), &found);
    if (found != 0) return *known;
    Context made(comm);
    const std::scoped_lock lock(mutex_);
    if (!keeps_workers_) keeps_workers_.emplace(MPI_COMM_SELF, Options{.device = made.device()});
    MPI_Comm_set_attr(comm, grid_key_, &contexts_.emplace_back(std::move(made)));
    return contexts_.back();
  }

 private:
  ContextCache() {
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_grid_exit, &grid_key_, nullptr);
    // MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, while MPI still works.
    int finalize_key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &finalize_key, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, finalize_key, nullptr);
    MPI_Comm_free_keyval(&finalize_key);  // the attribute keeps it
  }

  static int on_grid_exit(MPI_Comm /*comm*/, int /*key*/, void* context, void* /*state*/) {
    ContextCache& cache = instance();
    const std::scoped_lock lock(cache.mutex_);
    cache.contexts_.remove_if([&](const Context& each) { return &each == context; });
    if (cache.contexts_.empty() && cache.keeps_workers_) cache.keeps_workers_->release_memory();
    return MPI_SUCCESS;
  }

  static int on_finalize(MPI_Comm /*comm*/, int /*key*/, void* /*value*/, void* /*state*/) {
    instance().contexts_.clear();
    instance().keeps_workers_.reset();
    MPI_Comm_free_keyval(&instance().grid_key_);
    return MPI_SUCCESS;
  }

  int grid_key_ = MPI_KEYVAL_INVALID;
  std::mutex mutex_;
  std::list<Context> contexts_;
  std::optional<Context> keeps_workers_;  // for hosts that make a grid for each call
};

}  // namespace

ProcessGrid::ProcessGrid(int blacs_context) : handle(blacs_context) {
  blacs_gridinfo_(&handle, &shape.rows, &shape.cols, &row, &col);
}

bool ProcessGrid::holds_on_all(bool condition) const {
  constexpr int one = 1;
  constexpr int everywhere = -1;
  int failures = condition ? 0 : 1;
  igsum2d_(&handle, "All", " ", &one, &one, &failures, &one, &everywhere, &everywhere);
  return failures == 0;
}

bool ProcessGrid::has_communicator() const {
  MPI_Comm comm = communicator();
  int rank = -1;
  int size = 0;
  if (comm != MPI_COMM_NULL && comm != MPI_Comm{}) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
  }
  return holds_on_all(size == shape.rows * shape.cols && rank == row * shape.cols + col);
}

MPI_Comm ProcessGrid::communicator() const {
  constexpr int system_context_of_grid = 10;
  int fortran_communicator = MPI_Comm_c2f(MPI_COMM_NULL);
  blacs_get_(&handle, &system_context_of_grid, &fortran_communicator);
  return MPI_Comm_f2c(fortran_communicator);
}

const Context& ProcessGrid::context() const { return ContextCache::instance().of(communicator()); }

}  // namespace tessera::scalapack
