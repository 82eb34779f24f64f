// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <limits>

#include "../Support/Hash.h"
#include "IncompleteOperator.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A stability estimate of incomplete factors. It is large if the triangular solves are unstable. */
struct StabilityEstimate {
  double relativeResidual = 0;  ///< |v - A M^-1 v| / |v|, for the scaled matrix and a pseudo-random v.
  int worstRow = 0;             ///< In the caller's numbering.
};

template <class Scalar>
EIGEN_EXTRAS_COLD StabilityEstimate estimateStability(const IncompleteSystem<Scalar>& incomplete) {
  using Real = RealOf<Scalar>;
  const int n = incomplete.factors.rows();
  const auto getProbeEntry = [](int i) { return getRandomEntry<Real>(i) + Real(0.65); };
  // The operator divides each row by its norm. This factor gives the row of the equilibrated matrix instead.
  const auto getRowFactor = [&](int i) { return incomplete.rowNorms.values[i] * incomplete.system.rowScales[i]; };
  Buffer<Scalar> v(n), residual(n), preconditioned(n);
  forEachIndex(n, [&](int i) { v[i] = getProbeEntry(i) / Eigen::numext::real(getRowFactor(i)); });
  IncompleteOperator<Scalar>(incomplete)
      .apply(v.data(), preconditioned.data(), residual.data(), kNoTileWork, kNoTileWork);
  forEachIndex(n, [&](int i) {
    v[i] = getProbeEntry(i);
    residual[i] = times(getRowFactor(i), residual[i]) - v[i];
  });
  const double relativeResidual = computeNorm(residual.data(), n) / computeNorm(v.data(), n);
  if (isFinite(relativeResidual) && relativeResidual < 1) return {relativeResidual};
  const auto getMagnitude = [](Scalar value) {
    return isFinite(value) ? magnitude(value) : std::numeric_limits<Real>::max();
  };
  const Scalar* const worst = std::max_element(residual.begin(), residual.end(),
                                               [&](Scalar a, Scalar b) { return getMagnitude(a) < getMagnitude(b); });
  return {isFinite(relativeResidual) ? relativeResidual : std::numeric_limits<double>::max(),
          incomplete.factors.layout.source[worst - residual.begin()]};
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
