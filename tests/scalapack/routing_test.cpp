// Who gets a call when no threshold is set.
#include <gmock/gmock.h>

#include "tests/scalapack/host.hpp"

namespace tessera::test {
namespace {

constexpr int large = 1030;
constexpr Setting usual{64, 64};

TEST(ByDefault, ThinCallsStayWithScalapackUnlessItWouldRefuseThem) {
  const BlacsGrid grid;
  const Dense sides = random<double>(large, 8);
  std::vector<int> pivots(2UL * large);
  Embedded<double> a(grid, 4 * identity(large), usual);
  Embedded<double> x(grid, sides, usual);
  Embedded<double> tall(grid, sides, usual);
  Embedded<double> sum(grid, Dense(large, large), usual);
  log_of("1000000", [&] { EXPECT_EQ(call<double>("getrf", large, large, a, pivots), 0); });
  const std::string log = log_of("", [&] {
    EXPECT_EQ(call<double>("getrs", "N", large, 8, a, pivots, x), 0);
    EXPECT_EQ(call<double>("potrs", "L", large, 8, a, x), 0);
    call<double>("trsm", "L", "L", "N", "N", large, 8, 1.0, a, x);
    call<double>("gemm", "N", "T", large, large, 8, 1.0, x, x, 1.0, sum);
    EXPECT_EQ(call<double>("getrf", large, 8, tall, pivots), 0);
  });
  EXPECT_EQ(log, "");
  EXPECT_EQ(x.values(), 1.0 / 256 * sides);

  Embedded<double> unaligned(grid, sides, {64, 64, 3});
  EXPECT_THAT(log_of("", [&] { EXPECT_EQ(call<double>("potrs", "L", large, 8, a, unaligned), 0); }),
              testing::HasSubstr("pdpotrs"));
  EXPECT_EQ(unaligned.values(), 1.0 / 16 * sides);
}

TEST(ByDefault, WorkThatRepaysItsCopiesIsServed) {
  const BlacsGrid grid;
  std::vector<int> pivots(2UL * large);
  Embedded<float> a(grid, 2 * identity(large), usual);
  EXPECT_THAT(log_of("", [&] { EXPECT_EQ(call<float>("getrf", large, large, a, pivots), 0); }),
              testing::HasSubstr("psgetrf"));

  // A product of this order is worth a GPU only beside few cores.
  Embedded<float> c(grid, Dense(large, large), usual);
  const std::string log =
      log_of("", [&] { call<float>("gemm", "N", "N", large, large, large, 1.0F, a, a, 0.0F, c); });
  EXPECT_TRUE(log.empty() || device() == Device::gpu) << log;
  EXPECT_EQ(c.values(), 4 * identity(large));
}

}  // namespace
}  // namespace tessera::test
