// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/IterativeLinearSolvers>

#include "Problem.h"
#include "Timing.h"

namespace bench {

/// Times set-up and solve together, with a new solver each run. \p configure is called before compute().
template <class Preconditioner, int UpLo = kBothTriangles, class MatrixType, class Rhs, class Configure>
RunResult timeCg(const MatrixType& A, const Rhs& b, double tolerance, const Configure& configure) {
  using PlainMatrix =
      Eigen::SparseMatrix<typename MatrixType::Scalar, MatrixType::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor,
                          typename MatrixType::StorageIndex>;
  RunResult result;
  Rhs x;
  result.seconds = findMinSeconds(
      [&] {
        const support::Stopwatch stopwatch;
        Eigen::ConjugateGradient<PlainMatrix, UpLo, Preconditioner> cg;
        cg.setTolerance(static_cast<typename PlainMatrix::RealScalar>(tolerance))
            .setMaxIterations(std::max<Eigen::Index>(2 * A.rows(), 50000));
        configure(cg);
        x = cg.compute(A).solve(b);
        result.iterations = static_cast<double>(cg.iterations());
        result.reportedFailure = cg.info() == Eigen::NoConvergence;
        return stopwatch.seconds();
      },
      A.nonZeros() > 1000000 ? 3.0 : 0.3);
  result.x = x.real().template cast<double>();
  return result;
}

inline constexpr auto kKeepDefaults = [](auto&) {};

}  // namespace bench
