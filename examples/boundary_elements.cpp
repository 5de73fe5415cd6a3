// Laplace's equation inside an ellipse, by boundary elements. The program owns MPI, and splits its ranks into
// two groups, which solve for different ellipses at the same time.
#include <mpi.h>

#include <cmath>
#include <complex>
#include <cstdio>
#include <numbers>
#include <tessera/tessera.hpp>

namespace {

using std::numbers::pi;
using tessera::Index;
using Point = std::complex<double>;

// A polygon of straight panels. Each carries a layer of dipoles, of constant density.
struct Boundary {
  Index panels;
  double width;

  [[nodiscard]] Point corner(Index i) const {
    const double angle = 2 * pi * static_cast<double>(i) / static_cast<double>(panels);
    return {width * std::cos(angle), std::sin(angle)};
  }

  [[nodiscard]] Point middle(Index i) const { return (corner(i) + corner(i + 1)) / 2.0; }

  // The potential of a panel is the part of the horizon that it fills.
  [[nodiscard]] double potential(Index panel, Point at) const {
    return std::arg((corner(panel + 1) - at) / (corner(panel) - at)) / (2 * pi);
  }
};

// A harmonic function, of which the solver sees the boundary values alone.
double truth(Point at) { return std::exp(at).real(); }

double solve_at(Point inside, const Boundary& boundary, MPI_Comm group) {
  const tessera::Context context(group);
  tessera::Matrix<double> influence(context, boundary.panels, boundary.panels);
  tessera::Matrix<double> density(context, boundary.panels, 1);
  influence.fill([&](Index i, Index j) { return i == j ? 0.5 : boundary.potential(j, boundary.middle(i)); },
                 tessera::Threads::workers);
  density.fill([&](Index i, Index) { return truth(boundary.middle(i)); });

  tessera::lu(std::move(influence)).solve(density);

  double sum = 0;
  for (Index j = 0; const double dipoles : density.gather()) sum += dipoles * boundary.potential(j++, inside);
  return sum;
}

}  // namespace

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm group = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &group);

  const Boundary boundary{.panels = 1000, .width = rank % 2 == 0 ? 1.5 : 2.0};
  const Point inside{0.4, 0.3};
  const double value = solve_at(inside, boundary, group);
  if (rank < 2)
    std::printf("width %.1f: the potential is %.6f, truly %.6f\n", boundary.width, value, truth(inside));

  MPI_Comm_free(&group);
  MPI_Finalize();
  return std::abs(value - truth(inside)) < 1e-4 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
