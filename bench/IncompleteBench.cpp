// SPDX-License-Identifier: MPL-2.0
#include <Eigen/IterativeLinearSolvers>
#include <Eigen_extras/Ordering>

#include "PetscPeer.h"
#include "Sections.h"
#include "Table.h"
#include "Timing.h"
#include "support/Definite.h"

namespace bench {
namespace {

constexpr int kMaxIluIterations = 2000;

/// Eigen's IncompleteLUT takes minutes if the complete factorisation exceeds this flop count.
constexpr double kMaxEigenIluFlops = 1e10;

template <template <class> class Preconditioner, class MatrixType, class Rhs>
RunResult timeBicgstab(const std::string& name, const MatrixType& A, const Rhs& b, bool isOurSolver) {
  RunResult result;
  Rhs x;
  result.seconds = findMinSeconds(
      [&] {
        const support::Stopwatch stopwatch;
        Eigen::BiCGSTAB<MatrixType, Preconditioner<typename MatrixType::Scalar>> solver;
        x = solver.setTolerance(kTolerance).setMaxIterations(isOurSolver ? kMaxIluIterations : 300).compute(A).solve(b);
        result.iterations = static_cast<double>(solver.iterations());
        result.reportedFailure = solver.info() != Eigen::Success;
        return stopwatch.seconds();
      },
      0.1);
  const double roundingError = 30 * 0x1p-52 * (A.cwiseAbs() * x.cwiseAbs()).norm();
  const bool isSolved =
      (b - A * x).norm() <= (isOurSolver ? 1 : 2) * kTolerance * b.norm() + std::min(roundingError, 1e-4 * b.norm());
  verify(isSolved || !isOurSolver || result.reportedFailure, name + ": BiCGSTAB with OrderedIncompleteLUT");
  return isSolved ? result : RunResult();
}

template <template <class> class Preconditioner>
RunResult timeBicgstab(const Problem& problem, bool isOurSolver) {
  return problem.isComplex()
             ? timeBicgstab<Preconditioner>(problem.name, problem.complexA, problem.complexB, isOurSolver)
             : timeBicgstab<Preconditioner>(problem.name, problem.A, problem.b, isOurSolver);
}

template <class Scalar>
using OurIlu = Eigen_extras::OrderedIncompleteLUT<Scalar>;
template <class Scalar>
using EigenIlu = Eigen::IncompleteLUT<Scalar>;

double timeBestPetscIlu(const Problem& problem) {
  if (problem.isComplex()) return kMissing;
  // PETSc needs every diagonal entry to be stored.
  const PetscRunner petsc({problem.name,
                           problem.A + 0 * support::makeGridStencil(static_cast<int>(problem.A.rows()), 1, 1, 0, 1),
                           problem.b});
  double seconds = kMissing;
  for (const char* fillLevel : {"0", "1", "2"}) {
    const std::string options =
        "-ksp_type bcgs -ksp_pc_side right -ksp_max_it 500 -pc_type bjacobi -sub_pc_factor_levels " +
        std::string(fillLevel);
    seconds = std::fmin(seconds, petsc.solve(options).seconds);
  }
  return seconds;
}

}  // namespace

void benchIncomplete(const Inputs& inputs) {
  Table table(
      "BiCGSTAB with OrderedIncompleteLUT on the unsymmetric and indefinite files; in brackets under 1,000 rows",
      {"ms", "iterations", "vs Eigen's IncompleteLUT*", "vs PETSc's ILU(0, 1, 2)*"});
  inputs.forEachFile([&](const Problem& problem) {
    if (problem.A.coeffs().isOnes() || (!problem.isComplex() && support::isDefinite(problem.A))) return;
    const RunResult result = timeBicgstab<OurIlu>(problem, true);
    const bool isSmall = Eigen_extras::SupernodalLU<Matrix>().analyzePattern(problem.A).flops() < kMaxEigenIluFlops;
    const double eigenSeconds = isSmall ? timeBicgstab<EigenIlu>(problem, false).seconds : kMissing;
    table.addRow(problem.name,
                 {1e3 * result.seconds, result.iterations, eigenSeconds / result.seconds,
                  timeBestPetscIlu(problem) / result.seconds},
                 problem.A.rows() >= 1000);
  });
}

}  // namespace bench
