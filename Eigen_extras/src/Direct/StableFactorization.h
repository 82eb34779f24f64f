// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "PivotStrategy.h"
#include "SingularityTest.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A numeric factorisation whose accuracy has been measured. It tries the PivotStrategy values until the factors are
 * accurate or the matrix is shown to be singular, and else keeps the best. */
template <class Scalar>
struct StableFactorization {
  using Real = RealOf<Scalar>;

  /** `adjoint` is A's, and `scales` those of PivotStrategy::Planned. Other strategies are tried if `mayRetry`. */
  EIGEN_EXTRAS_COLD FactorQuality factorize(const CsrView<Scalar>& A, const CsrView<Scalar>& adjoint,
                                            Scales<Real> scales, const FactorizeOptions& options, bool mayRetry) {
    const bool hermitian = scaled.factor.hermitian;
    // Without refinement and the singularity check, nothing depends on the measurement.
    const bool isMeasured = options.checksSingularity || options.maxRefinementSteps > 0;
    const auto tryStrategy = [&](PivotStrategy candidate) {
      strategy = candidate;
      const bool isPlanned = candidate == PivotStrategy::Planned;
      outcome =
          scaled.factorize(A, adjoint, isPlanned ? std::move(scales) : computeFallbackScales(A, hermitian, candidate),
                           options.pivotMode, isPlanned ? options.pivotThreshold : getStrictThreshold(hermitian));
      if (outcome.hasBrokenDown()) return FactorQuality::getWorst();
      return isMeasured ? SingularityTest<Scalar>(scaled, A).run(outcome) : FactorQuality();
    };
    FactorQuality best = tryStrategy(PivotStrategy::Planned);
    if (!best.isImprovable || !mayRetry || options.pivotMode != PivotMode::Threshold) return best;

    plannedScales = {scaled.permutations[0].scale, scaled.permutations[1].scale};
    scales = plannedScales;
    PivotStrategy bestStrategy = strategy;
    for (const PivotStrategy fallback : kFallbackStrategies) {
      const FactorQuality quality = tryStrategy(fallback);
      if (!quality.isImprovable) return quality;
      const bool isBetter = best.isNonsingular() ? quality.isNonsingular() && quality.contraction < best.contraction
                                                 : !outcome.hasBrokenDown();
      if (!isBetter) continue;
      best = quality;
      bestStrategy = fallback;
    }
    return strategy == bestStrategy ? best : tryStrategy(bestStrategy);
  }

  const Buffer<Real>& getPlannedScales(int side) const {
    if (strategy == PivotStrategy::Planned) return scaled.getPermutation(side).scale;
    return side == 0 || scaled.factor.hermitian ? plannedScales.rows : plannedScales.columns;
  }

  std::size_t bytes() const { return scaled.bytes() + plannedScales.rows.bytes() + plannedScales.columns.bytes(); }

  ScaledFactor<Scalar> scaled;
  typename Multifrontal<Scalar>::Outcome outcome;
  PivotStrategy strategy = PivotStrategy::Planned;
  Scales<Real> plannedScales;  ///< Saved if `strategy` is not Planned.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
