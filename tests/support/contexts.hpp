// The contexts that tests share, on the device that TESSERA_TEST_DEVICE names (cpu if unset), and over
// the transport that TESSERA_TEST_TRANSPORT names (mpi if unset).
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tessera/context.hpp"
#include "tessera/error.hpp"

namespace tessera::test {

using Scalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;

// Small, so that small matrices have many tiles.
inline constexpr Index tile = 16;

Device device();
Transport transport();

// TESSERA_TEST_GENERATOR_PIECE can scatter the generators of small matrices too.
Tuning tuning();

// All ranks own tiles, also where they share a GPU, unless TESSERA_TEST_RANKS_AN_OWNER names a step between
// them.
std::vector<int> grid_ranks();

// All ranks, on the default grid.
const Context& context();

// Calls the test with a context for each P x Q grid that the ranks can form.
void on_every_grid(const std::function<void(const Context&)>& test);

void release_contexts();

// Whether the call throws an Error of this kind and index, whose message contains `text`.
testing::AssertionResult fails_with(const std::function<void()>& call, ErrorKind kind,
                                    std::optional<Index> index = std::nullopt, const std::string& text = "");

}  // namespace tessera::test
