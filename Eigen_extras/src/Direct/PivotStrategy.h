// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Scaling/Equilibration.h"
#include "../Scaling/LeastSquaresScaling.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Threshold pivoting is stable only in the norm of the scaled matrix, and no scaling that is known before the
 * factorisation suits every matrix and right-hand side. So the strategies are tried in this order until one gives
 * factors that are measured to be accurate. Nearly all matrices need only the first. */
enum class PivotStrategy {
  /** Scales the planned pivots to 1 where possible, which delays the fewest. On a saddle-point matrix that amounts to
   * forming the normal equations, and can square the condition number. */
  Planned,
  /** Equilibrates, starting from the caller's units, and pivots strictly. */
  CallerUnits,
  /** Takes the scaling of a maximum-product matching (Duff and Pralet, SIAM J. Matrix Anal. Appl. 27, 2005), which
   * does not depend on the caller's units, and pivots strictly. */
  Matching,
  /** Equilibrates, starting from computeLeastSquaresScaling(), and pivots strictly. That balances the two diagonal
   * blocks of a quasi-definite matrix in any units. */
  LeastSquares
};

inline constexpr std::array kFallbackStrategies{PivotStrategy::CallerUnits, PivotStrategy::Matching,
                                                PivotStrategy::LeastSquares};

/** Partial pivoting for LU; for LDLT, about the largest threshold at which a pivot always exists. */
inline double getStrictThreshold(bool hermitian) { return hermitian ? 0.4 : 1; }

/** For any strategy but `Planned`. */
template <class Scalar>
EIGEN_EXTRAS_COLD Scales<RealOf<Scalar>> computeFallbackScales(const CsrView<Scalar>& A, bool hermitian,
                                                               PivotStrategy strategy) {
  using Real = RealOf<Scalar>;
  Exponents columns(A.rows, 0);
  if (strategy == PivotStrategy::LeastSquares) {
    const Buffer<double> logarithms = computeLeastSquaresScaling(A);
    columns = roundToExponents(A.rows, [&](int i) { return logarithms[Index{A.rows} + i]; });
  }
  if (strategy == PivotStrategy::Matching) {
    Matching matching(A);
    if (matching.solve() < 0) columns = hermitian ? matching.getSymmetricExponents() : matching.getColumnExponents();
  }
  if (hermitian) return {convertToScales<Real>(equilibrateSymmetric(A, std::move(columns))), {}};

  if (strategy == PivotStrategy::CallerUnits) columns = equilibrateSymmetric(A, std::move(columns));
  for (int& exponent : columns) exponent = std::clamp(exponent, -kMaxScaleExponent<Real>, kMaxScaleExponent<Real>);
  constexpr int kMaxRowExponent = Equilibration<Scalar>::kMaxRowExponent;
  return {convertToScales<Real>(invertMaxima(computeRowMaxima(A, columns), kMaxRowExponent), kMaxRowExponent),
          convertToScales<Real>(columns)};
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
