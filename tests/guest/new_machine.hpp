#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <cstdlib>
#include <filesystem>
#include <string>

namespace tessera::test {

// A host that has called plain MPI_Init, on a machine where Tessera has never run.
class NewMachine : public testing::Test {
 protected:
  void SetUp() override {
    MPI_Init(nullptr, nullptr);
    ASSERT_NE(mkdtemp(home.data()), nullptr);
    for (const char* name : {"HOME", "STARPU_HOME", "XDG_CACHE_HOME"}) setenv(name, home.c_str(), 1);
  }

  void TearDown() override {
    std::filesystem::remove_all(home);
    MPI_Finalize();
  }

  std::string home = std::filesystem::temp_directory_path() / "tessera-home-XXXXXX";
};

}  // namespace tessera::test
