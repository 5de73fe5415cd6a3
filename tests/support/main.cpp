// Runs a GoogleTest suite on every rank. Rank 0 prints the usual report, and the others only failures.
#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdio>
#include <string_view>

#include "tessera/error.hpp"
#include "tests/support/contexts.hpp"

namespace {

class FailurePrinter : public testing::EmptyTestEventListener {
 public:
  explicit FailurePrinter(int rank) : rank_(rank) {}

  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    const char* file = result.file_name() == nullptr ? "" : result.file_name();
    std::printf("rank %d: %s:%d: %s\n", rank_, file, result.line_number(), result.message());
    std::fflush(stdout);
  }

 private:
  int rank_;
};

int run_tests() {
  try {
    static_cast<void>(tessera::test::context());
  } catch (const tessera::Error& error) {
    if (!std::string_view(error.what()).starts_with("a GPU was asked for")) throw;
    std::printf("Skipped: there is no GPU to test on (%s)\n", error.what());
    return 0;
  }
  return RUN_ALL_TESTS();
}

}  // namespace

int main(int argc, char** argv) {
  // With no thread support, as most host programs start it.
  MPI_Init(&argc, &argv);
  testing::InitGoogleTest(&argc, argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new FailurePrinter(rank));
  }
  const int status = run_tests();
  tessera::test::release_contexts();
  MPI_Finalize();
  return status;
}
