// Runs one test that needs a process of its own: neither MPI nor Tessera has started when it begins.
#include <gtest/gtest.h>

#if TESSERA_CUDA
#include <cuda_runtime_api.h>
#endif

#include <cstdio>

#include "tests/support/contexts.hpp"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (tessera::test::device() == tessera::Device::gpu) {
    int gpus = 0;
#if TESSERA_CUDA
    cudaGetDeviceCount(&gpus);
#endif
    if (gpus == 0) {
      std::puts("Skipped: there is no GPU to test on");
      return 0;
    }
  }
  const int status = RUN_ALL_TESTS();
  if (testing::UnitTest::GetInstance()->test_to_run_count() == 1) return status;
  std::puts("Name exactly one test with --gtest_filter");
  return 1;
}
