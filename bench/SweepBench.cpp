// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/GaussSeidel>

#include "Peers.h"
#include "Sections.h"
#include "SweepCheck.h"
#include "Table.h"
#include "Timing.h"

namespace bench {

void benchSweep(const Inputs& inputs) {
  Table table("MulticolorGaussSeidel on a banded matrix, in units of Eigen's parallel matrix-vector product",
              {"product (ms)", "solve*", "compute*", "factorize*", "8 columns / 1*", "bytes / matrix*", "solve vs MKL*",
               "work / critical path", "synchronisations"});
  inputs.forEachWorkload([&](const Problem& original) {
    const Problem problem = reorderByRcm(original);
    const Matrix& A = problem.A;
    Eigen_extras::MulticolorGaussSeidel<double> smoother;
    const double computeSeconds = measureMinSeconds([&] { smoother.compute(A); });
    smoother.factorize(A);  // The first refactorisation builds an index map that later ones reuse.
    const double factorizeSeconds = measureMinSeconds([&] { smoother.factorize(A); });
    Vector x(problem.b);
    const double productSeconds = measureMinSeconds([&] { x.noalias() = A * problem.b; });
    const double solveSeconds = measureMinSeconds([&] { x = smoother.solve(problem.b); });
    verify(isSymmetricSweep(A, smoother.permutation().indices(), problem.b, x), problem.name + ": solve");
    const auto bytes = static_cast<double>(smoother.bytes());

    const Eigen::MatrixXd B = problem.b * Eigen::RowVectorXd::LinSpaced(8, 1, 8);
    Eigen::MatrixXd X(B);
    const double eightColumnSeconds = measureMinSeconds([&] { X = smoother.solve(B); });
    verify(X.isApprox(x * Eigen::RowVectorXd::LinSpaced(8, 1, 8)), problem.name + ": several columns");

    const RunResult mkl = PeerRunner(problem).run("mkl");
    const auto rowCount = static_cast<int>(A.rows());
    verify(mkl.x.size() == 0 ||
               isSymmetricSweep(A, Eigen::VectorXi::LinSpaced(rowCount, 0, rowCount - 1), problem.b, mkl.x),
           problem.name + ": MKL's sweep");
    table.addRow(problem.name,
                 {1e3 * productSeconds, solveSeconds / productSeconds, computeSeconds / productSeconds,
                  factorizeSeconds / productSeconds, eightColumnSeconds / solveSeconds, bytes / problem.matrixBytes(),
                  mkl.seconds / solveSeconds, smoother.schedule().parallelism,
                  static_cast<double>(smoother.schedule().synchronizations)},
                 isInSolverMeans(problem));
  });
}

}  // namespace bench
