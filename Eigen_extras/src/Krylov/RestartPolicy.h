// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "ConvergenceCriterion.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A posteriori error estimates of an iterate. The sums exclude Dirichlet rows. */
struct ErrorEstimate {
  Norms rounding;  ///< The unit roundoff times |A| |x|, relative to b.
  /** |x . r| / |x . b|: for a Hermitian matrix, the relative error of x along x in the energy norm. Rounding x does
   * not contribute to it, and the error of an ill-conditioned system mostly does. */
  double energyError = 0;
  /** Whether rounding A's entries could change x . A x by all of its size. Then x may be a null vector. */
  bool isNearlyNull = false;
};

/** The result of one run of a Krylov loop. */
struct CycleReport {
  Norms residual;  ///< The recursive one, relative to b. It drifts from the true one by round-off.
  bool hasMetTarget = false;
  bool wasInterrupted = false;    ///< By the limit on iterations.
  double relativeCorrection = 0;  ///< |correction| / |x|, if the cycle was a verification.
};

struct RestartDecision {
  enum Kind { Accept, Reject, Iterate, Verify } kind;
  Norms target = {};  ///< For the next cycle.
};

/** Restarts a Krylov loop on the true residual until the ConvergenceCriterion accepts x or progress ends. Where the
 * criterion needs x verified, the cycles are steps of iterative refinement, whose corrections must contract. */
class RestartPolicy {
 public:
  RestartPolicy(double tolerance, double epsilon, bool hermitian)
      : m_criterion(tolerance, epsilon), m_epsilon(epsilon), m_hermitian(hermitian) {}

  /** Is called before the first cycle and after each. */
  EIGEN_EXTRAS_COLD RestartDecision decide(Norms residual, const CycleReport& lastCycle,
                                           FunctionRef<ErrorEstimate()> estimateError) {
    if (m_criterion.isWithinTolerance(residual)) return {RestartDecision::Accept};
    const Norms tolerance = Norms() + m_criterion.getTolerance();
    const double ratio = computeResidualRatio(residual, tolerance);
    const bool isProgressing = m_cycleCount <= 1 || ratio < m_residualRatio / 2;
    m_residualRatio = ratio;
    // One cycle cannot reduce the residual by more than the working precision.
    const Norms attainable = residual * (m_epsilon / 4);
    ++m_cycleCount;
    if (m_cycleCount == 1) return {RestartDecision::Iterate, tolerance.atLeast(attainable)};

    const ErrorEstimate estimate = estimateError();
    const bool isRoundingError = m_criterion.isRoundingError(residual, estimate.rounding);
    const bool isToleranceAttainable = computeResidualRatio(estimate.rounding * 0.5, tolerance) <= 1;
    if (isProgressing && !lastCycle.wasInterrupted && (isToleranceAttainable || !isRoundingError)) {
      m_lastCorrection = 0;
      return {RestartDecision::Iterate, (tolerance * 0.7).atLeast(estimate.rounding * 0.1).atLeast(attainable)};
    }
    if (!isRoundingError ||
        (lastCycle.wasInterrupted && computeResidualRatio(lastCycle.residual, estimate.rounding) > 1))
      return {RestartDecision::Reject};

    const Verification verification = verify(residual, estimate, lastCycle);
    if (m_criterion.accepts(residual, estimate.rounding, verification == Verification::Passed))
      return {RestartDecision::Accept};
    if (verification == Verification::Failed) return {RestartDecision::Reject};
    const Norms minTarget = Norms() + std::max(m_criterion.getTolerance(), 100 * m_epsilon);
    return {RestartDecision::Verify, (residual * 1e-4).atLeast(minTarget).atMost(m_criterion.getAccuracy() / 2)};
  }

 private:
  enum class Verification { Passed, Failed, Pending };

  /** Where rounding keeps the residual above the accuracy, no solver in `double` does much better than this. */
  static constexpr double kAcceptableEnergyError = 1e-6;

  /** Whether an x whose residual is only rounding error has the criterion's accuracy. */
  Verification verify(Norms residual, const ErrorEstimate& estimate, const CycleReport& lastCycle) {
    const double accuracy = m_criterion.getAccuracy();
    // A nearly null x is right only as the caller's own offset to a consistent singular system, which is moderate.
    if (estimate.rounding.getMax() > (estimate.isNearlyNull ? std::sqrt(accuracy) : 1)) return Verification::Failed;

    if (m_lastCorrection == 0) {
      const bool areRowsSimilar = estimate.rounding.scaled <= 10 * estimate.rounding.unscaled;
      if (m_hermitian && areRowsSimilar && !estimate.isNearlyNull &&
          estimate.energyError <= std::max(accuracy, kAcceptableEnergyError))
        return Verification::Passed;
      m_lastCorrection = 1;
      return Verification::Pending;
    }
    if (!lastCycle.hasMetTarget) return Verification::Failed;
    // Refinement contracts the error by the same factor each time. Without a solution, it does not contract.
    const double contraction = estimate.isNearlyNull ? 1 : lastCycle.relativeCorrection / m_lastCorrection;
    const double error = lastCycle.relativeCorrection * std::max(contraction, estimate.rounding.getMax());
    if (error <= accuracy && residual.getMax() < 1) return Verification::Passed;
    m_lastCorrection = lastCycle.relativeCorrection;
    return contraction < 0.5 ? Verification::Pending : Verification::Failed;
  }

  ConvergenceCriterion m_criterion;
  double m_epsilon;
  bool m_hermitian;
  int m_cycleCount = 0;
  double m_residualRatio = 0;
  double m_lastCorrection = 0;  ///< Relative to x: 1 before the first verification, and 0 while not verifying.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
