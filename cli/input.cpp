#include "cli/input.hpp"

#include <algorithm>
#include <array>

#include "cli/job.hpp"

namespace tessera::cli {
namespace {

using Values = std::span<const std::string>;

template <PairSource::Kind kind>
Source open_pair(Job& job, Values values) {
  if (values.size() == 1) return SequenceSource{kind == PairSource::Kind::hankel, job.open(values[0])};
  return PairSource{kind, job.open(values[0]), job.open(values[1])};
}

constexpr auto matrix_option_table = std::to_array<MatrixOption>({
    {"--generate", "NAME:N", "A built-in matrix of order N", 1, 1,
     [](Job&, Values values) -> Source { return BuiltInSource{io::TestMatrix::parse(values[0])}; }},
    {"--toeplitz", "COLUMN [ROW]", "Files with the first column and row; Hermitian without ROW", 1, 2,
     [](Job& job, Values values) -> Source {
       return ToeplitzSource{job.open(values[0]),
                             values.size() > 1 ? std::optional(job.open(values[1])) : std::nullopt};
     }},
    {"--hankel", "COLUMN [LAST_ROW]", "The first column and the last row, or all 2n - 1 entries in one file",
     1, 2, open_pair<PairSource::Kind::hankel>},
    {"--sylvester", "F G", "Two polynomials, leading coefficient first; det is their resultant", 2, 2,
     open_pair<PairSource::Kind::sylvester>},
    {"--block-toeplitz", "COLUMN [ROW]",
     "The first block column (n x m) and row (m x n); Hermitian without ROW", 1, 2,
     open_pair<PairSource::Kind::block_toeplitz>},
    {"--generators", "G B", "The A with A - Z A Z^T = G B^T, where Z shifts down", 2, 2,
     open_pair<PairSource::Kind::generators>},
});

}  // namespace

std::span<const MatrixOption> matrix_options() { return matrix_option_table; }

Source open_source(Job& job, const MatrixWords& words) {
  if (words.option.empty()) return FileSource{job.open(words.values.front())};
  return std::ranges::find(matrix_option_table, words.option, &MatrixOption::name)->open(job, words.values);
}

}  // namespace tessera::cli
