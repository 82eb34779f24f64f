// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/SystemLimits.h"
#include "../Symbolic/CostModel.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Decides from the CostModel when complete factors replace incomplete ones. They usually win on two-dimensional meshes
 * and small matrices, where they cost at most a few dozen iterations. */
class CompleteFactorPolicy {
 public:
  CompleteFactorPolicy() = default;
  template <class Scalar>
  CompleteFactorPolicy(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statistics, bool hasWeakDiagonal)
      : m_model(A, statistics, hasWeakDiagonal), m_rows(A.rows), m_entries(static_cast<double>(A.work() - A.rows)) {}

  /** The ordering of the incomplete factors has been computed. */
  void setBandwidth(int bandwidth) { m_model.setBandwidth(bandwidth); }
  /** Raises the iteration estimate after a factorisation has proved unstable. */
  void raiseIterationEstimate(double iterations) { m_minIterations = std::max(m_minIterations, iterations); }

  /** Whether complete factors are likely cheaper. The estimate of their size does not hold for network matrices,
   * which have a weak diagonal. */
  bool shouldAnalyze() const {
    const CostEstimate complete = m_model.estimateDirect(m_model.estimateFactorSize(), false);
    return complete.analysis + (m_model.hasWeakDiagonal() ? 0 : complete.setUp) < estimateIncompleteTime();
  }
  bool isCheaper(FactorSize size) const { return m_model.estimateDirect(size, false).setUp < estimateIncompleteTime(); }

  // The same two, during a solve. Its residual often stagnates before it falls, so `remainingSteps` is capped.
  bool shouldAnalyze(double completedSteps, double remainingSteps) const {
    constexpr double kMinMultipleOfAnalysis = 6;
    return estimateRemainingTime(completedSteps, remainingSteps) >
           kMinMultipleOfAnalysis * m_model.estimateDirect({}, false).analysis;
  }
  bool isCheaper(FactorSize size, double completedSteps, double remainingSteps) const {
    return m_model.estimateDirect(size, false).setUp < estimateRemainingTime(completedSteps, remainingSteps);
  }

  /** Whether factors of this size are within the fill factor and the available memory. */
  bool fits(FactorSize size, double maxFillFactor) const {
    return 2 * (size.entries - m_rows) <= maxFillFactor * m_entries &&
           isMemoryAvailable(m_model.estimateDirect(size, false).bytes);
  }

 private:
  double estimateIncompleteTime() const {
    const CostEstimate estimate = m_model.estimateIncomplete(kBicgstabCost);
    return estimate.setUp + estimate.step * std::max(estimate.iterations, m_minIterations);
  }
  double estimateRemainingTime(double completedSteps, double remainingSteps) const {
    return std::min(remainingSteps, 2 * completedSteps) * m_model.estimateIncomplete(kBicgstabCost).step;
  }

  CostModel m_model;
  double m_rows = 0;
  double m_entries = 0;
  double m_minIterations = 0;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
