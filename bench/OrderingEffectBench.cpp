// SPDX-License-Identifier: MPL-2.0

#include <Eigen/SparseLU>
#include <Eigen/SparseQR>
#include <Eigen_extras/Ordering>

#include "Sections.h"
#include "Solvers.h"
#include "Table.h"
#include "Timing.h"

namespace bench {
namespace {

using ColMajorMatrix = Eigen::SparseMatrix<double>;
using Rcm = Eigen_extras::ParallelRCMOrdering<int>;

/// Exposes the nonzero count of Eigen's incomplete LU factor, which is a protected member.
struct IluWithNonZeros : Eigen::IncompleteLUT<double> {
  Eigen::Index nonZeros() const { return m_lu.nonZeros(); }
};

template <class Ordering>
Eigen::Index countFill(const Eigen::SparseLU<ColMajorMatrix, Ordering>& lu) {
  return lu.nnzL() + lu.nnzU();
}
template <class Ordering>
Eigen::Index countFill(const Eigen::SparseQR<ColMajorMatrix, Ordering>& qr) {
  return (qr.matrixR().coeffs().abs() > 1e-12).count();
}
template <class Ic>
Eigen::Index countFill(const Eigen::ConjugateGradient<ColMajorMatrix, kBothTriangles, Ic>& cg) {
  return cg.preconditioner().matrixL().nonZeros();
}
template <class Ilu>
Eigen::Index countFill(const Eigen::BiCGSTAB<ColMajorMatrix, Ilu>& bicgstab) {
  return bicgstab.preconditioner().nonZeros();
}

struct SolverCost {
  double fill;
  double iterations;
  double milliseconds;
};

template <class Solver>
SolverCost measureSolverCost(const Problem& problem) {
  constexpr bool kIsIterative = std::is_base_of_v<Eigen::IterativeSolverBase<Solver>, Solver>;
  const ColMajorMatrix A = problem.A;
  RunResult result;
  Eigen::Index fill = 0;
  result.seconds = findMinSeconds([&] {
    Solver solver;
    if constexpr (kIsIterative) solver.setTolerance(kTolerance);
    const double seconds = support::measureSeconds([&] {
      solver.compute(A);
      result.x = solver.solve(problem.b);
    });
    if constexpr (kIsIterative) result.iterations = static_cast<double>(solver.iterations());
    fill = countFill(solver);
    return seconds;
  });
  result = verifyResidual(problem, result, true, 2 * kTolerance);
  return {static_cast<double>(fill), result.iterations, 1e3 * result.seconds};
}

template <class DefaultSolver, class RcmSolver>
void compareOrderings(Table& table, const std::string& solver, const Problem& problem) {
  const SolverCost original = measureSolverCost<DefaultSolver>(problem);
  const SolverCost reordered = measureSolverCost<RcmSolver>(problem);
  table.addRow(solver + ", " + problem.name,
               {original.fill, reordered.fill, original.iterations, reordered.iterations, original.milliseconds,
                reordered.milliseconds, original.milliseconds / reordered.milliseconds});
}

}  // namespace

void benchOrderingEffect(const Inputs& inputs) {
  {
    Table productTable("Eigen's product A x before and after rcmPermutation (ms)", {"before", "after", "speed-up*"});
    inputs.forEachWorkload([&](const Problem& problem) {
      const auto P = Eigen_extras::rcmPermutation(problem.A);
      const Matrix B = Eigen_extras::permuteSymmetric(problem.A, P);
      const Vector permuted = P * problem.b;
      Vector y(problem.b), z(y);
      const double secondsBefore = measureMinSeconds([&] { y.noalias() = problem.A * problem.b; });
      const double secondsAfter = measureMinSeconds([&] { z.noalias() = B * permuted; });
      verify((P * y).isApprox(z), problem.name + ": the product changed");
      productTable.addRow(problem.name, {1e3 * secondsBefore, 1e3 * secondsAfter, secondsBefore / secondsAfter});
    });
  }
  Table table("Eigen's solvers with their default ordering and with RCM",
              {"fill", "fill, RCM", "iterations", "iterations, RCM", "ms", "ms, RCM", "speed-up"});
  const auto compareAllSolvers = [&](const Problem& problem, const Problem& smallProblem) {
    using namespace Eigen;
    compareOrderings<SparseLU<ColMajorMatrix>, SparseLU<ColMajorMatrix, Rcm>>(table, "SparseLU", problem);
    compareOrderings<SparseQR<ColMajorMatrix, COLAMDOrdering<int>>, SparseQR<ColMajorMatrix, Rcm>>(table, "SparseQR",
                                                                                                   smallProblem);
    compareOrderings<ConjugateGradient<ColMajorMatrix, kBothTriangles, IncompleteCholesky<double>>,
                     ConjugateGradient<ColMajorMatrix, kBothTriangles, IncompleteCholesky<double, Lower, Rcm>>>(
        table, "IncompleteCholesky", problem);
    compareOrderings<BiCGSTAB<ColMajorMatrix, IluWithNonZeros>,
                     BiCGSTAB<ColMajorMatrix, Eigen_extras::OrderedIncompleteLUT<double>>>(table, "IncompleteLUT",
                                                                                           problem);
  };
  const auto makeBeamMatrix = [](int length) {
    return support::permuteRandomly(support::makeStencil27(length, 6, 6), 1);
  };
  if (inputs.isSelected("plate"))
    compareAllSolvers(makeProblem("plate", makePoissonMatrix("plate", "0.01")),
                      makeProblem("small plate", makePoissonMatrix("plate", "0.04")));
  if (inputs.isSelected("block"))
    compareAllSolvers(makeProblem("block", makePoissonMatrix("block", "0.05")),
                      makeProblem("small block", makePoissonMatrix("block", "0.12")));
  if (inputs.isSelected("beam"))
    compareAllSolvers(makeProblem("beam", makeBeamMatrix(1000)), makeProblem("small beam", makeBeamMatrix(40)));
}

}  // namespace bench
