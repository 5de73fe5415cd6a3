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
  const std::vector<int> owners = grid_ranks();
  Options options{
      .device = device(), .tile = tile, .transport = transport(), .tuning = tuning(), .grid_ranks = owners};
  const Grid first = contexts.emplace_back(MPI_COMM_WORLD, options).grid();
  const auto places = static_cast<int>(owners.size());
  for (int rows = 1; rows <= places; ++rows) {
    options.grid = {rows, places / rows};
    if (places % rows == 0 && options.grid != first) contexts.emplace_back(MPI_COMM_WORLD, options);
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

Tuning tuning() {
  const char* piece = std::getenv("TESSERA_TEST_GENERATOR_PIECE");
  return {.generator_piece = piece == nullptr ? 0 : std::stoi(piece)};
}

std::vector<int> grid_ranks() {
  const char* step = std::getenv("TESSERA_TEST_RANKS_AN_OWNER");
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::vector<int> owners;
  for (int rank = 0; rank < ranks; rank += step == nullptr ? 1 : std::stoi(step)) owners.push_back(rank);
  return owners;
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
