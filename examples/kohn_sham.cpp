// A self-consistent field in a basis that is not orthogonal: electrons in a harmonic trap that repel on
// contact, in linear finite elements. Each step needs only the occupied orbitals of H C = S C diag(e), and S
// never changes.
#include <cmath>
#include <cstdio>
#include <exception>
#include <tessera/tessera.hpp>
#include <vector>

namespace {

using tessera::Index;
using tessera::Matrix;

constexpr Index nodes = 400;
constexpr Index orbitals = 6;
constexpr double half_width = 7;
constexpr double spacing = 2 * half_width / (nodes + 1);
constexpr double repulsion = 2;

double position(Index i) { return static_cast<double>(i + 1) * spacing - half_width; }

// Between two hat functions, which meet only their neighbours.
double integral(Index i, Index j, double with_itself, double with_neighbour) {
  if (i == j) return with_itself;
  return std::abs(i - j) == 1 ? with_neighbour : 0;
}
double overlap(Index i, Index j) { return integral(i, j, 2 * spacing / 3, spacing / 6); }
double kinetic(Index i, Index j) { return integral(i, j, 1 / spacing, -0.5 / spacing); }

struct Field {
  std::vector<double> density = std::vector<double>(nodes);
  double sum_of_levels = 0;

  [[nodiscard]] double potential(Index i) const {
    return position(i) * position(i) / 2 + repulsion * density[static_cast<std::size_t>(i)];
  }
};

// Moves the density part of the way to that of the field's orbitals, and returns how far they lay apart.
double iterate(const tessera::Cholesky<double>& s, Field& field) {
  Matrix<double> h(s.packed().context(), nodes, nodes);
  h.fill([&](Index i, Index j) {
    return kinetic(i, j) + overlap(i, j) * (field.potential(i) + field.potential(j)) / 2;
  });
  const auto [levels, c, clusters] = tessera::eig(std::move(h), s, tessera::Selection::lowest(orbitals));

  const std::vector<double> entries = c.gather();
  const auto coefficients = tessera::column_major(entries.data(), nodes, orbitals);
  double change = 0;
  for (Index i = 0; double& density : field.density) {
    double found = 0;
    for (Index k = 0; k < orbitals; ++k) found += coefficients(i, k) * coefficients(i, k);
    change += std::abs(found - density) * spacing;
    density += 0.6 * (found - density);
    ++i;
  }
  field.sum_of_levels = 0;
  for (const double level : levels) field.sum_of_levels += level;
  return change;
}

}  // namespace

int main() try {
  const tessera::Context context;
  Matrix<double> s(context, nodes, nodes);
  s.fill(overlap);
  const tessera::Cholesky<double> factors = tessera::cholesky(std::move(s));

  Field field;
  int steps = 1;
  while (iterate(factors, field) > 1e-6 && steps < 100) ++steps;

  // By the virial theorem, 2 T − 2 V + U = 0 for the kinetic, trap and contact energies. The levels sum to T
  // + V + 2 U.
  double trap = 0;
  double contact = 0;
  for (Index i = 0; const double density : field.density) {
    trap += density * std::pow(position(i++), 2) / 2 * spacing;
    contact += repulsion * density * density / 2 * spacing;
  }
  const double expected = 2 * trap + 1.5 * contact;
  if (context.rank() == 0)
    std::printf("after %d steps the levels sum to %.3f, and by the virial theorem to %.3f\n", steps,
                field.sum_of_levels, expected);
  return std::abs(field.sum_of_levels / expected - 1) < 2e-3 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
