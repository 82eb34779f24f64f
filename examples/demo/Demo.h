// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/IterativeLinearSolvers>
#include <cstdio>
#include <stdexcept>

#include "support/Stopwatch.h"
#include "support/fem/Dirichlet.h"
#include "support/fem/PlaneWave.h"

namespace demo {

inline constexpr double kTolerance = 1e-8;
inline constexpr double kMaxError = 0.05;

// Poisson's equation on a mesh, with a manufactured solution.
class Problem {
 public:
  explicit Problem(const fem::Mesh& mesh) : m_mass(fem::assembleMass(mesh)), m_boundary(fem::findBoundaryNodes(mesh)) {
    const fem::PlaneWave wave(mesh);
    const fem::Matrix K = fem::assembleStiffness(mesh);
    m_exact = fem::interpolate(mesh, wave);
    A = m_boundary.reduce(K);
    b = m_boundary.reduceLoad(K, wave.eigenvalue() * (m_mass * m_exact), m_exact);
    std::printf("Poisson's equation on %td %s: %td unknowns, %td nonzeros. Threads: %d\n\n", mesh.cells.rows(),
                mesh.dimension() == 3 ? "tetrahedra" : "triangles", A.rows(), A.nonZeros(), Eigen::nbThreads());
  }

  double computeError(const Eigen::VectorXd& x) const {
    return fem::computeRelativeError(m_mass, m_boundary.expand(x, m_exact), m_exact);
  }

  fem::Matrix A;
  Eigen::VectorXd b;

 private:
  fem::Matrix m_mass;
  fem::Dirichlet m_boundary;
  Eigen::VectorXd m_exact;
};

inline void printHeading(const char* title) {
  std::printf("%-38s %9s %9s %11s %14s %10s\n", title, "set-up", "solve", "iterations", "true residual", "L2 error");
}

// Prints one row of a table, and returns the total time.
template <class Solver>
double solveAndReport(const char* name, const Problem& problem) {
  constexpr bool kIsIterative = std::is_base_of_v<Eigen::IterativeSolverBase<Solver>, Solver>;
  Solver solver;
  Eigen::VectorXd x;
  Eigen::Index iterations = 0;
  if constexpr (kIsIterative) solver.setTolerance(kTolerance);
  const double setupSeconds = support::measureSeconds([&] { solver.compute(problem.A); });
  const double solveSeconds = support::measureSeconds([&] { x = solver.solve(problem.b); });
  if constexpr (kIsIterative) iterations = solver.iterations();
  const double residual = (problem.b - problem.A * x).norm() / problem.b.norm();
  const double error = problem.computeError(x);
  std::printf("%-38s %7.3f s %7.3f s %11td %14.1e %10.1e\n", name, setupSeconds, solveSeconds, iterations, residual,
              error);
  if (!(residual <= 2 * kTolerance)) throw std::runtime_error("the system was not solved");
  if (!(error <= kMaxError)) throw std::runtime_error("the error is too large; is the mesh too coarse?");
  return setupSeconds + solveSeconds;
}

// Each has its own source file, so that they compile in parallel.
void compareIterative(const Problem& problem);
void compareDirect(const Problem& problem);

}  // namespace demo
