// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "ComponentwiseResidual.h"
#include "MethodSelection.h"
#include "NullVector.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** AutoSolver's solve of one right-hand side. */
template <class Scalar>
class ColumnSolver {
 public:
  using SolveResult = typename AdaptiveSolver<Scalar>::SolveResult;

  ColumnSolver(MethodSelection<Scalar>& selection, const AutoOptions<Scalar>& options, CallerMatrix<Scalar>& A,
               const Scalar* b)
      : m_selection(selection), m_selector(selection.selector), m_options(options), m_A(A), m_b(b) {}

  /** Tries the candidates in order of cost, each starting from the best x so far. */
  EIGEN_EXTRAS_COLD SolveResult solve(Scalar* x) {
    const int n = m_A.rows();
    if (!allFinite(m_b, n) || !allFinite(x, n))
      return {reportInvalidInput(x, n), "the right-hand side or the guess holds NaN or infinity"};
    std::optional<SolveReport> best;  // Of x. That of the guess is computed only after a failure.
    const auto getBest = [&]() -> SolveReport& {
      if (!best) best = {Eigen::NoConvergence, 0, 0, computeResidual(x)};
      return *best;
    };
    std::optional<Method> bestMethod;
    Buffer<Scalar> trial(n);
    for (Candidate* next = m_selection.prepareNext(m_options); next != nullptr;
         next = m_selection.prepareNext(m_options)) {
      const Method method = next->method;
      copyInParallel<Scalar>(x, n, trial.data());
      SolveReport report = method.isDirect() ? solveDirectly(trial.data()) : iterate(*next, trial.data());
      if (report.info == Eigen::Success) {
        const bool isFinal =
            method.isDirect() || m_options.tolerance || refineComponentwise(*next, trial.data(), report);
        copyInParallel<Scalar>(trial.data(), n, x);
        best = report;
        bestMethod = method;
        if (isFinal || !m_selector.isViable(m_selector.getDirect())) break;
        m_selector.excludeIterativeMethods();
        continue;
      }
      const bool isBetter = report.residual < getBest().residual && isFinite(report.residual);
      // A failed factorisation's x is huge, and unusable as the initial guess of the next method or solve.
      if (getBest().info != Eigen::Success && isBetter && !method.isDirect()) {
        copyInParallel<Scalar>(trial.data(), n, x);
        getBest().residual = report.residual;
      }
      if (isInconsistent()) break;
    }
    if (bestMethod) m_selection.lastMethod = bestMethod;
    SolveReport& result = getBest();
    result.iterations = m_steps;
    if (result.info == Eigen::Success) return {result, {}};
    if (!isInconsistent()) return {result, m_selector.describeFailures()};
    return {result, formatMessage(
                        {"the system has no solution: the matrix is singular, and no x has a relative residual below ",
                         formatReal(m_residualLowerBound)})};
  }

 private:
  using Candidate = MethodSelector::Candidate;

  bool isInconsistent() const {
    return m_residualLowerBound > ConvergenceCriterion(m_options.getTolerance(), kEpsilon<Scalar>).getAccuracy();
  }

  void notifyCallback(double residual) {
    if (m_options.callback) m_options.callback(++m_callbackCount, residual);
  }

  double getExpectedSteps(const Candidate& candidate) {
    return candidate.estimate.iterations * m_selector.getWorkload().digits;
  }

  /** Runs `iterate(options)` for a correction, and ends it where it takes far longer than `expectedSteps`. The callback
   * sees `reportedResidual`, the residual of the caller's system. */
  SolveReport solveAuxiliary(double tolerance, double expectedSteps, double reportedResidual,
                             FunctionRef<SolveReport(const SolveOptions&)> iterate) {
    SolveOptions options{tolerance, m_options.getMaxIterations(m_A.rows()), SolveOptions().restart, nullptr};
    options.shouldAbort = [&](Index steps, double extrapolatedSteps) {
      return static_cast<double>(steps) > expectedSteps + 10 && extrapolatedSteps > 3 * expectedSteps;
    };
    const SolveReport report = iterate(options);
    m_steps += report.iterations;
    for (Index step = 0; step < report.iterations; ++step) notifyCallback(reportedResidual);
    return report;
  }

  EIGEN_EXTRAS_COLD SolveReport iterate(Candidate& running, Scalar* x) {
    const double expected = getExpectedSteps(running);
    const double maxStagnationSteps = running.costPenalty > 1 ? 500 + 3 * expected : 2000 + 10 * expected;
    bool isInterrupted = false;
    m_isStagnating = true;
    SolveOptions solve{m_options.getTolerance(), m_options.getMaxIterations(m_A.rows()), SolveOptions().restart,
                       nullptr};
    if (m_options.callback) solve.callback = [&](Index, double residual) { notifyCallback(residual); };
    solve.shouldAbort = [&](Index steps, double extrapolatedSteps) {
      const auto completedSteps = static_cast<double>(steps);
      m_isStagnating = extrapolatedSteps > 20 * completedSteps ||
                       extrapolatedSteps >= static_cast<double>(solve.maxIterations - steps);
      const bool mayBeInconsistent = m_selection.matrixClass.hermitian && !m_hasSearchedNullSpace && m_isStagnating &&
                                     completedSteps > 2 * expected + 10;
      isInterrupted = m_selection.shouldSwitch(running, completedSteps, extrapolatedSteps) || mayBeInconsistent;
      return isInterrupted || (m_isStagnating && completedSteps > maxStagnationSteps);
    };
    const SolveReport report = m_selection.engines.iterate(running.method, m_A, solve, m_b, x);
    m_steps += report.iterations;
    if (report.info == Eigen::Success) {
      running.costPenalty = 1;
      if (report.iterations > 0)
        running.estimate.iterations = static_cast<double>(report.iterations) / m_selector.getWorkload().digits;
      return report;
    }
    if (!isInterrupted) running.failure = formatMessage({"no convergence in ", report.iterations, " iterations"});
    if ((m_isStagnating || !isInterrupted) && !m_hasSearchedNullSpace) {
      m_hasSearchedNullSpace = true;
      searchNullSpace(running, expected, report.residual);
    }
    return report;
  }

  /** An iteration stagnates on an inconsistent system, but still converges on consistent ones. Unless A is Hermitian,
   * the method is set up a second time, for the adjoint. */
  EIGEN_EXTRAS_COLD void searchNullSpace(const Candidate& running, double expectedSteps, double reportedResidual) {
    const bool hermitian = m_selection.matrixClass.hermitian;
    const CostEstimate& estimate = running.estimate;
    const double cost = expectedSteps * estimate.step + (hermitian ? 0 : estimate.analysis + estimate.setUp);
    if (m_selection.isDirectCheaper(hermitian ? cost : 3 * cost)) return;
    if (!hermitian && 2 * estimate.bytes + m_selector.getCostModel().getMatrixBytes() > m_selector.getWorkload().bytes)
      return;

    const CsrMatrix<Scalar> adjoint = hermitian ? CsrMatrix<Scalar>() : computeAdjoint(m_selection.matrix.view());
    const CsrView<Scalar> rows = hermitian ? m_selection.matrix.view() : adjoint.view();
    Engines<Scalar> adjointEngines;
    if (!hermitian &&
        !adjointEngines.prepare(running.method, rows, MatrixStatistics<Scalar>(rows), m_options.levels, m_options.order)
             .ok())
      return;
    const Engines<Scalar>& engines = hermitian ? m_selection.engines : adjointEngines;
    const auto A = callerMatrix(viewAsStored(rows));

    const Buffer<RealOf<Scalar>>& rowSums = m_selection.statistics.rowSums;
    Buffer<Scalar> start(rows.rows);
    forEachIndex(rows.rows, [&](int i) { start[i] = isInvertible(rowSums[i]) ? m_b[i] / rowSums[i] : m_b[i]; });
    const auto solveConsistent = [&](const Scalar* rhs, Scalar* w, double tolerance) {
      const auto iterate = [&](const SolveOptions& options) {
        return engines.iterate(running.method, *A, options, rhs, w);
      };
      return solveAuxiliary(tolerance, expectedSteps, reportedResidual, iterate).info == Eigen::Success;
    };
    m_residualLowerBound =
        computeResidualLowerBound(projectOnNullSpace<Scalar>(*A, hermitian, std::move(start), solveConsistent), m_b);
  }

  /** Refines the result of an iteration until each row's residual is rounding error. False if it has stopped short
   * because a factorisation is cheaper, or because the corrections fail. */
  EIGEN_EXTRAS_COLD bool refineComponentwise(const Candidate& running, Scalar* x, SolveReport& report) {
    using Residual = ComponentwiseResidual<Scalar>;
    // Each restart gains about as many digits as the first, and the exponent range allows no more than this.
    constexpr int kMaxRestarts = 30;
    const int n = m_A.rows();
    const double solveSteps = std::max(getExpectedSteps(running), 1.0);
    const Index stepsBefore = m_steps;
    Residual residual(m_A, m_selection.statistics.rowSums, m_b, x);
    for (int restart = 0, lastUnresolved = n; residual.error > Residual::kMaxError; ++restart) {
      const double resolvedRows = std::max(lastUnresolved - residual.unresolvedRows, 1);
      const double restartsLeft = std::min(residual.unresolvedRows / resolvedRows, kMaxRestarts / 4.0);
      const double restartsDone = static_cast<double>(m_steps - stepsBefore) / solveSteps;
      if (residual.unresolvedRows > 0) {
        m_selection.restarts = 1 + restartsDone + std::ceil(restartsLeft);
        m_selector.getWorkload().restarts = m_selection.restarts;
      }
      const double remainingCost =
          (m_selector.getWorkload().solves * m_selection.restarts - 1) * solveSteps * running.estimate.step;
      if (restart == kMaxRestarts || (residual.unresolvedRows > 0 && m_selection.isDirectCheaper(remainingCost)))
        return false;

      Buffer<Scalar> corrected(n, Scalar(0));
      const double tolerance = std::max(Residual::kMaxError / residual.error / 8, 100 * kEpsilon<Scalar>);
      solveAuxiliary(tolerance, 2 * solveSteps, report.residual, [&](const SolveOptions& options) {
        return m_selection.engines.iterate(running.method, m_A, options, residual.values.data(), corrected.data());
      });
      axpby(corrected.data(), RealOf<Scalar>(1), RealOf<Scalar>(1), x, n);
      lastUnresolved = residual.unresolvedRows;
      Residual next(m_A, m_selection.statistics.rowSums, m_b, corrected.data());
      // On a singular matrix, a part of the residual is not in the range, and cannot be corrected.
      const bool hasImproved = next.unresolvedRows < lastUnresolved || next.error < residual.error / 2;
      if (!hasImproved || !allFinite(corrected.data(), n)) return residual.error < 64 * Residual::kMaxError;
      copyInParallel<Scalar>(corrected.data(), n, x);
      report.residual = next.norm / computeNorm(m_b, n);
      residual = std::move(next);
    }
    m_selection.restarts = 1 + static_cast<double>(m_steps - stepsBefore) / solveSteps;
    return true;
  }

  double computeResidual(const Scalar* x) const {
    const int n = m_A.rows();
    Buffer<Scalar> residual(n);
    m_A.computeTrueResidual(m_b, x, residual.data(), Buffer<Scalar>(n).data(), false);
    return computeNorm(residual.data(), n) / computeNorm(m_b, n);
  }

  EIGEN_EXTRAS_COLD SolveReport solveDirectly(Scalar* x) {
    const DirectSolver<Scalar>& factors = m_selection.engines.getDirectSolver();
    const SolveReport report = factors.solve(m_selection.matrix.view(), {m_b}, {x}, m_options.getTolerance())[0];
    m_steps += report.iterations;
    notifyCallback(report.residual);
    if (report.info == Eigen::Success) {
      m_selector.getDirect().costPenalty = 1;
      return report;
    }
    m_selector.getDirect().failure = describeFailedSolve(report, factors.getSingularity());
    if (!factors.getSingularity().empty())
      m_residualLowerBound = computeResidualLowerBound(findLeftNullVector(m_selection.matrix.view(), factors, x), m_b);
    if (!isInconsistent()) m_selection.fallBackToLu();
    return report;
  }

  MethodSelection<Scalar>& m_selection;
  MethodSelector& m_selector;
  const AutoOptions<Scalar>& m_options;
  CallerMatrix<Scalar>& m_A;
  const Scalar* m_b;
  Index m_steps = 0;                ///< By all methods.
  Index m_callbackCount = 0;        ///< A direct solve counts as one.
  double m_residualLowerBound = 0;  ///< A lower bound on the relative residual of any x.
  bool m_isStagnating = false;      ///< Whether the last iteration has ended without progress.
  bool m_hasSearchedNullSpace = false;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
