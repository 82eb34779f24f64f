// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Checkpoint.h"
#include "ConvergenceHistory.h"
#include "RestartPolicy.h"
#include "SolveOptions.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** One run of a Krylov loop, which solves A e = r from e = 0: its two vectors and its stopping test.
 *
 * A loop's recursive residual estimate is in another norm than the target. The target norms are extrapolated from it,
 * and recomputed only when the estimate has changed by a large factor or the target is near. */
template <class Scalar>
class RestartCycle {
 public:
  /** All but `rhs` are relative to b. */
  struct Parameters {
    Norms rhs;  ///< The norms of b, scaled as in this cycle.
    Norms target;
    double roundOff;     ///< Where a residual counts as near round-off.
    double zeroRowNorm;  ///< See Operator::computeZeroRowNorm().
  };

  /** `steps` accumulates over all cycles. */
  RestartCycle(Operator<Scalar>& system, const Parameters& parameters, const SolveOptions& options, Index& steps)
      : m_system(system),
        m_parameters(parameters),
        m_options(options),
        m_steps(steps),
        m_residual(system.createVector()),
        m_correction(system.createVector()),
        m_checkpoint(system.order(), parameters.roundOff) {}

  Operator<Scalar>& system() const { return m_system; }
  const SolveOptions& options() const { return m_options; }
  Scalar* residual() { return m_residual.data(); }
  Scalar* correction() { return m_correction.data(); }

  double computeCorrectionNorm() const { return computeNorm(m_correction.data(), m_system.order().rows); }

  bool wasAborted() const { return m_wasAborted; }
  bool isFinished() const { return m_hasTerminated || m_wasAborted || m_steps >= m_options.maxIterations; }
  /** The iterations of this cycle. */
  Index getStepCount() const { return m_history.getStepCount(); }
  /** The factor by which the residual must still fall. */
  double getResidualRatio() const { return computeResidualRatio(m_norms, m_parameters.target); }
  /** The factor by which it has fallen since the first step. */
  double getReduction() const { return m_history.getReduction(); }
  bool hasMetTarget() {
    return computeResidualRatio(m_system.computeResidualNorms(residual()).relativeTo(m_parameters.rhs),
                                m_parameters.target) <= 1;
  }
  bool isNearRoundOff() const { return m_norms.getMax() < 100 * m_parameters.roundOff; }

  double estimateRemainingSteps() const {
    return m_history.estimateRemainingSteps(static_cast<double>(m_options.maxIterations - m_steps));
  }

  /** Detects breakdown: ends the cycle unless `value` is invertible. */
  template <class Value>
  bool canDivideBy(const Value& value) {
    m_hasTerminated = m_hasTerminated || !isInvertible(value);
    return !m_hasTerminated;
  }

  /** `estimate` is any squared norm of the residual, the same at each step. A loop that does not keep residual() and
   * correction() up to date gives `computeTrueResidual`, which does the first. */
  EIGEN_EXTRAS_SHARED void finishStep(double estimate, const FunctionRef<void()>* computeTrueResidual = nullptr) {
    ++m_steps;
    m_trial.finishStep();
    m_hasTerminated = !isFinite(estimate);
    const double ratio = m_measuredEstimate > 0 ? std::sqrt(std::abs(estimate) / m_measuredEstimate) : 0;
    // Computing the norms costs half an iteration in the split form, and is negligible otherwise.
    const double nearTargetRatio = m_system.isSplit() ? 1.6 : 10;
    const bool shouldMeasure = ratio < kRemeasureFactor || ratio > 1 / kRemeasureFactor ||
                               ratio * m_measuredRatio < nearTargetRatio || isFinished();
    m_norms = m_measured * ratio;
    if (shouldMeasure || m_options.callback) {
      if (computeTrueResidual != nullptr) (*computeTrueResidual)();
      const Norms measured = m_system.computeResidualNorms(residual()).relativeTo(m_parameters.rhs);
      if (m_options.callback) m_options.callback(m_steps, std::hypot(measured.unscaled, m_parameters.zeroRowNorm));
      if (shouldMeasure) recordMeasurement(measured, std::abs(estimate));
    }
    m_history.append(getResidualRatio());
    if (!m_hasTerminated)
      m_hasTerminated = m_checkpoint.update(m_steps, m_norms, m_correction, computeTrueResidual == nullptr);
    m_wasAborted = !isFinished() && m_options.shouldAbort && m_options.shouldAbort(m_steps, estimateRemainingSteps());
  }

  /** Call when the loop has ended. */
  CycleReport finalize() {
    m_checkpoint.restoreIfBetter(m_norms, m_correction);
    return {m_norms, computeResidualRatio(m_norms, m_parameters.target) <= 1, !m_hasTerminated};
  }

 private:
  /** The change of the estimate, as a factor, after which the norms are recomputed. */
  static constexpr double kRemeasureFactor = 1e-2;

  void recordMeasurement(Norms measured, double estimate) {
    m_measured = measured;
    m_norms = measured;
    m_measuredEstimate = estimate;
    m_measuredRatio = computeResidualRatio(measured, m_parameters.target);
    if (m_initialNorm == 0) m_initialNorm = std::max(measured.getMax(), 1.0);
    const bool hasDiverged = !measured.areFinite() || measured.getMax() * kEpsilon<Scalar> > m_initialNorm;
    m_hasTerminated = m_hasTerminated || m_measuredRatio <= 1 || hasDiverged;
  }

  Operator<Scalar>& m_system;
  Parameters m_parameters;
  const SolveOptions& m_options;
  Index& m_steps;
  Buffer<Scalar> m_residual;
  Buffer<Scalar> m_correction;
  bool m_hasTerminated = false;
  bool m_wasAborted = false;
  ThreadThrottle::Trial m_trial;

  Norms m_norms{1, 1};  ///< Measured or predicted.
  Norms m_measured;
  double m_measuredEstimate = 0;  ///< The estimate at the last measurement.
  double m_measuredRatio = 0;     ///< The residual ratio at the last measurement.
  double m_initialNorm = 0;
  ConvergenceHistory m_history;
  Checkpoint<Scalar> m_checkpoint;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
