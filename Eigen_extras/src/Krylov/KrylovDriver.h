// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Sparse/CallerMatrix.h"
#include "RestartCycle.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** One solve of A x = b from an initial guess. It computes the true residual with the caller's matrix and restarts
 * the Krylov loop on it until the RestartPolicy accepts or rejects x. Most solves take one cycle. */
template <class Scalar>
class KrylovDriver {
 public:
  using Real = RealOf<Scalar>;
  using Loop = void (*)(RestartCycle<Scalar>&);

  KrylovDriver(const SystemMatrix<Scalar>& A, Operator<Scalar>& system, KrylovMethod method, Loop loop,
               const SolveOptions& options, const Scalar* b, Scalar* x)
      : m_A(A),
        m_system(system),
        m_hermitian(isForHermitian(method)),
        m_loop(loop),
        m_options(options),
        m_size(A.rows()),
        m_b(b),
        m_x(x) {}

  EIGEN_EXTRAS_COLD SolveReport solve() {
    const Norms rhs = m_system.computeNorms(m_b);
    m_referenceNorms = computeReferenceNorms(rhs, m_system.getTypicalRowNorm());
    const double guessNorm = computeNorm(m_x, m_size);
    if (!m_referenceNorms.areFinite() || !isFinite(guessNorm)) return reportInvalidInput(m_x, m_size);
    if (m_referenceNorms.unscaled == 0) {
      std::fill_n(m_x, m_size, Scalar(0));
      return {};
    }
    m_norms = rhs.relativeTo(m_referenceNorms);
    if (guessNorm > 0) {
      m_guess.resize(m_size);
      forEachIndex(m_size, [this](int i) { m_guess[i] = m_x[i]; });
      updateResidual(false);
    }
    m_initialNorms = m_norms;

    RestartPolicy policy(m_options.tolerance, kEpsilon<Scalar>, m_hermitian);
    const auto updateEstimate = [this] {
      m_estimate = estimateError();
      return m_estimate;
    };
    for (CycleReport lastCycle; m_norms.areFinite();) {
      const RestartDecision decision = policy.decide(m_norms, lastCycle, updateEstimate);
      if (decision.kind == RestartDecision::Accept) return reportSuccess(lastCycle);
      if (decision.kind == RestartDecision::Reject || m_steps >= m_options.maxIterations || m_wasAborted) break;
      // The remaining residual may be the rounding error of its own evaluation, especially in long rows.
      const bool isRestart = m_steps > 0 && decision.kind == RestartDecision::Iterate;
      if (!m_usesExtendedPrecision &&
          (decision.kind == RestartDecision::Verify || (isRestart && isNearRoundingError())))
        updateResidual(true);
      lastCycle = runCycle(decision);
      updateResidual(m_usesExtendedPrecision);
    }
    return reportFailure();
  }

 private:
  const Scalar* getResidual() const { return m_residual.empty() ? m_b : m_residual.data(); }

  /** The rounding error of a row's dot product is bounded by one roundoff per entry. */
  bool isNearRoundingError() const {
    return m_norms.unscaled <= static_cast<double>(m_size) * m_estimate.rounding.unscaled ||
           m_norms.scaled <= static_cast<double>(m_size) * m_estimate.rounding.scaled;
  }

  EIGEN_EXTRAS_COLD void updateResidual(bool useExtendedPrecision) {
    m_usesExtendedPrecision = useExtendedPrecision;
    m_residual.resize(m_size);
    m_absoluteProduct.resize(m_size);
    m_A.computeTrueResidual(m_b, m_x, m_residual.data(), m_absoluteProduct.data(), useExtendedPrecision);
    m_norms = m_system.computeNorms(m_residual.data()).relativeTo(m_referenceNorms);
  }

  /** A power of two that brings the loop's sums near 1. Those of the Hermitian methods have one factor D in them. */
  Real computeCycleScale() const {
    const auto getExponent = [](double value) { return value > 0 ? std::ilogb(value) : 0; };
    const int scaled = getExponent(m_norms.scaled * m_referenceNorms.scaled);
    const int exponent =
        m_hermitian ? scaled + (getExponent(m_norms.unscaled * m_referenceNorms.unscaled) - scaled) / 2 : scaled;
    constexpr int kMaxExponent = std::numeric_limits<Real>::max_exponent - 2;
    return std::ldexp(Real(1), std::clamp(-exponent, -kMaxExponent, kMaxExponent));
  }

  EIGEN_EXTRAS_COLD CycleReport runCycle(const RestartDecision& decision) {
    const Real scale = computeCycleScale();
    constexpr double kRoundOffMultiple = 1e4;  // In machine epsilons.
    const double roundOff = std::max(kRoundOffMultiple * kEpsilon<Scalar>, m_estimate.rounding.unscaled);
    const double zeroRowNorm = m_system.computeZeroRowNorm(getResidual()) / m_referenceNorms.unscaled;
    RestartCycle<Scalar> cycle(m_system, {m_referenceNorms * scale, decision.target, roundOff, zeroRowNorm}, m_options,
                               m_steps);
    m_system.importResidual(getResidual(), scale, cycle.residual());
    m_loop(cycle);
    m_wasAborted = cycle.wasAborted();
    CycleReport report = cycle.finalize();
    m_system.addCorrection(cycle.correction(), 1 / scale, m_x);
    if (decision.kind == RestartDecision::Verify)
      report.relativeCorrection = cycle.computeCorrectionNorm() / scale / computeNorm(m_x, m_size);
    return report;
  }

  EIGEN_EXTRAS_SHARED ErrorEstimate estimateError() const {
    using Wide = InPrecision<Scalar, double>;
    struct Sums {
      Wide residualDot = 0, rhsDot = 0;
      double absoluteDot = 0;
      Sums operator+(const Sums& other) const {
        return {residualDot + other.residualDot, rhsDot + other.rhsDot, absoluteDot + other.absoluteDot};
      }
    };
    const double solutionNorm = computeNorm(m_x, m_size);
    const double inverseNorm = isInvertible(solutionNorm) ? 1 / solutionNorm : 0;
    const Sums sums = reduceRanges(m_size, 4 * m_size, Sums(), [&](int begin, int end) {
      Sums sum;
      for (int i = begin; i < end; ++i) {
        const double absoluteProduct = Eigen::numext::real(m_absoluteProduct[i]);
        // Skip Dirichlet rows: they have no cancellation, and a penalty row would dominate the sums.
        const Wide x = Eigen::numext::conj(Wide(m_x[i])) * (2 * magnitude(m_b[i]) > absoluteProduct ? 0 : inverseNorm);
        sum = sum + Sums{times(x, Wide(m_residual[i])), times(x, Wide(m_b[i])), magnitude(x) * absoluteProduct};
      }
      return sum;
    });
    constexpr double kUnitRoundOff = kEpsilon<Scalar> / 2;
    const double energy = std::abs(sums.rhsDot);
    return {m_system.computeNorms(m_absoluteProduct.data()).relativeTo(m_referenceNorms) * kUnitRoundOff,
            energy > 0 ? std::abs(sums.residualDot) / energy : 1, kUnitRoundOff * sums.absoluteDot > energy};
  }

  SolveReport reportSuccess(const CycleReport& lastCycle) const {
    // Eigen's CG and MINRES do not count the step that converges.
    const Index iterations = m_hermitian ? std::max<Index>(m_steps - 1, 0) : m_steps;
    const double error = std::min(m_steps > 0 ? lastCycle.residual.unscaled : m_norms.unscaled, m_options.tolerance);
    return {Eigen::Success, iterations, error, m_norms.unscaled};
  }

  /** Restores the guess if x has overflowed or is a null vector with no smaller residual: it may seed the next solve.
   */
  SolveReport reportFailure() {
    const bool isResidualFinite = m_norms.areFinite();
    if (isResidualFinite && m_steps > 0) m_estimate = estimateError();
    if (!isResidualFinite || (m_estimate.isNearlyNull && m_norms.unscaled >= m_initialNorms.unscaled)) {
      for (Index i = 0; i < m_size; ++i) m_x[i] = m_guess.empty() ? Scalar(0) : m_guess[i];
      m_norms = m_initialNorms;
    }
    const double error = m_norms.unscaled > m_options.tolerance ? m_norms.unscaled : m_norms.getMax();
    return {isResidualFinite ? Eigen::NoConvergence : Eigen::NumericalIssue, m_steps, error, m_norms.unscaled};
  }

  const SystemMatrix<Scalar>& m_A;
  Operator<Scalar>& m_system;
  bool m_hermitian;
  Loop m_loop;
  const SolveOptions& m_options;
  Index m_size;
  const Scalar* m_b;
  Scalar* m_x;

  Buffer<Scalar> m_guess;            ///< Empty for zero.
  Buffer<Scalar> m_residual;         ///< Empty while x is zero.
  Buffer<Scalar> m_absoluteProduct;  ///< |A| |x|.
  Norms m_referenceNorms;            ///< See computeReferenceNorms().
  Norms m_norms;                     ///< Of the residual, relative to b.
  Norms m_initialNorms;
  ErrorEstimate m_estimate;
  Index m_steps = 0;
  bool m_wasAborted = false;
  bool m_usesExtendedPrecision = false;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
