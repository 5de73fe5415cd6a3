#include "tests/support/contexts.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>

namespace tessera::test {
namespace {

std::vector<Context>& made_so_far() {
  static std::vector<Context> contexts;
  return contexts;
}

// The default grid comes first.
const std::vector<Context>& all_grids() {
  std::vector<Context>& contexts = made_so_far();
  if (!contexts.empty()) return contexts;
  const Context first(MPI_COMM_WORLD, {.device = device(), .tile = tile, .transport = transport()});
  contexts.push_back(first);
  for (int rows = 1; rows <= first.ranks(); ++rows) {
    const Grid grid{rows, first.ranks() / rows};
    if (first.ranks() % rows != 0 || grid == first.grid()) continue;
    contexts.emplace_back(MPI_COMM_WORLD,
                          Options{.device = device(), .grid = grid, .tile = tile, .transport = transport()});
  }
  return contexts;
}

}  // namespace

Device device() {
  const char* name = std::getenv("TESSERA_TEST_DEVICE");
  return name != nullptr && std::string_view(name) == "gpu" ? Device::gpu : Device::cpu;
}

Transport transport() {
  const char* name = std::getenv("TESSERA_TEST_TRANSPORT");
  return name != nullptr && std::string_view(name) == "nccl" ? Transport::nccl : Transport::mpi;
}

const Context& context() { return all_grids().front(); }

void on_every_grid(const std::function<void(const Context&)>& test) {
  for (const Context& each : all_grids()) {
    SCOPED_TRACE(fmt::format("grid {}x{}", each.grid().rows, each.grid().cols));
    test(each);
  }
}

void release_contexts() { made_so_far().clear(); }

testing::AssertionResult fails_with(const std::function<void()>& call, ErrorKind kind,
                                    std::optional<Index> index, const std::string& text) {
  try {
    call();
  } catch (const Error& error) {
    if (error.kind() == kind && error.index() == index &&
        std::string_view(error.what()).find(text) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "threw " << name(error.kind()) << " with index "
                                       << error.index().value_or(-1) << ": " << error.what();
  }
  return testing::AssertionFailure() << "threw nothing";
}

}  // namespace tessera::test
