// SPDX-License-Identifier: MPL-2.0
#pragma once

// A type-erased interface to each combination of Krylov solver and preconditioner, for tests that apply to all.

#include <Eigen_extras/Multigrid>
#include <functional>
#include <memory>

#include "Common.h"

namespace testing {

template <class Scalar>
struct SolveResult {
  Eigen::Matrix<Scalar, Eigen::Dynamic, 1> x;
  bool success;
  Eigen::Index iterations;
  double residual;
};

template <class Scalar>
struct AnySolver {
  using Sparse = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

  std::string name;
  bool requiresHermitian;
  /// A must outlive the solves. Its values may change between them.
  std::function<void(const Sparse& A)> compute;
  /// `tolerance` = 0 selects the default tolerance.
  std::function<SolveResult<Scalar>(const Dense& b, const Dense& guess, double tolerance)> solveWithGuess;

  SolveResult<Scalar> solve(const Sparse& A, const Dense& b, double tolerance = 1e-8) const {
    compute(A);
    return solveWithGuess(b, Dense::Zero(b.size()), tolerance);
  }
};

template <class Solver, class Scalar = typename Solver::Scalar>
AnySolver<Scalar> makeAnySolver(const std::string& name, bool requiresHermitian) {
  using Real = typename Solver::RealScalar;
  using Dense = typename AnySolver<Scalar>::Dense;
  const auto solver = std::make_shared<Solver>();
  return {name, requiresHermitian, [solver](const auto& A) { solver->compute(A); },
          [solver](const Dense& b, const Dense& guess, double tolerance) {
            solver->setTolerance(tolerance > 0 ? static_cast<Real>(tolerance) : Eigen::NumTraits<Real>::epsilon());
            const Dense x = solver->solveWithGuess(b, guess);
            return SolveResult<Scalar>{x, solver->info() == Eigen::Success, solver->iterations(), solver->residual()};
          }};
}

template <class Scalar, class Preconditioner>
void addSolvers(std::vector<AnySolver<Scalar>>& solvers, const std::string& name) {
  using Sparse = typename AnySolver<Scalar>::Sparse;
  solvers.push_back(
      makeAnySolver<Eigen::ConjugateGradient<Sparse, kBothTriangles, Preconditioner>>("CG with " + name, true));
  solvers.push_back(makeAnySolver<Eigen::MINRES<Sparse, kBothTriangles, Preconditioner>>("MINRES with " + name, true));
  solvers.push_back(makeAnySolver<Eigen::BiCGSTAB<Sparse, Preconditioner>>("BiCGSTAB with " + name, false));
  solvers.push_back(makeAnySolver<Eigen::GMRES<Sparse, Preconditioner>>("GMRES with " + name, false));
}

template <class Scalar = double>
std::vector<AnySolver<Scalar>> makeAllSolvers() {
  std::vector<AnySolver<Scalar>> solvers;
  addSolvers<Scalar, Eigen_extras::MulticolorGaussSeidel<Scalar>>(solvers, "Gauss-Seidel");
  addSolvers<Scalar, Eigen_extras::MultigridPreconditioner<Scalar>>(solvers, "multigrid");
  return solvers;
}

}  // namespace testing
