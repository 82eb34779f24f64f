// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "IncompleteSolver.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Resumes a failed solve, whose report is `first`, with another preconditioner. x changes only if it improves. */
template <KrylovMethod Method, class Scalar, class Matrix>
EIGEN_EXTRAS_COLD SolveReport resumeSolve(const Matrix& A, Precondition<Scalar> precondition,
                                          const SolveOptions& options, const SolveReport& first, const Scalar* b,
                                          Scalar* x) {
  SolveOptions remaining{options.tolerance, options.maxIterations - first.iterations, options.restart, nullptr};
  if (options.callback)
    remaining.callback = [&](Index step, double residual) { options.callback(first.iterations + step, residual); };
  // An iterate that has diverged is a worse guess than zero.
  Buffer<Scalar> guess(A.rows(), Scalar(0));
  if (first.residual < 1) std::copy_n(x, A.rows(), guess.data());
  const SolveReport second = solveIteratively<Method, Scalar>(
      A, *createProductOperator<Scalar>(A, std::move(precondition)), remaining, b, guess.data());
  const bool isBetter =
      second.info == Eigen::Success || (isFinite(second.residual) && second.residual < first.residual);
  if (isBetter) std::copy(guess.begin(), guess.end(), x);
  SolveReport report = isBetter ? second : first;
  report.iterations = first.iterations + second.iterations;
  return report;
}

/** solveIteratively(), and where the incomplete factors fail or are too slow, again with stronger ones. A is a
 * CallerMatrix or MatrixFree. */
template <KrylovMethod Method, class Scalar, class Matrix>
SolveReport solveWithFallback(const IncompleteSolver<Scalar>& factors, const Matrix& A, Operator<Scalar>& system,
                              const SolveOptions& options, const Scalar* b, Scalar* x) {
  SolveOptions monitored = options;
  monitored.shouldAbort = [&](Index completedSteps, double remainingSteps) {
    return factors.shouldSwitchToFallback(completedSteps, remainingSteps, options.maxIterations);
  };
  const SolveReport first = solveIteratively<Method, Scalar>(A, system, monitored, b, x);
  if (first.info == Eigen::Success || !isFinite(first.residual)) return first;
  if (!factors.isComplete()) {
    Precondition<Scalar> stronger = first.iterations < options.maxIterations ? factors.getFallback() : nullptr;
    return stronger ? resumeSolve<Method, Scalar>(A, std::move(stronger), options, first, b, x) : first;
  }
  // With complete factors, a Krylov method fails only where the scaling defeats its norms. Refinement does not.
  if constexpr (!std::is_same_v<Matrix, MatrixFree<Scalar>>) {
    Buffer<Scalar> solution(A.rows());
    const SolveReport direct = factors.solveDirectly(A.getRows().view, b, solution.data(), options.tolerance);
    if (direct.info != Eigen::Success) return first;
    std::copy(solution.begin(), solution.end(), x);
    return {Eigen::Success, first.iterations, std::min(direct.residual, options.tolerance), direct.residual};
  }
  return first;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
