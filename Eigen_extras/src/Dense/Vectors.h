// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cmath>

#include "../Support/Scalars.h"

// Arithmetic on a run of a vector, on one thread. Sums are taken in a fixed number of lanes from the first element on,
// so they vectorise without -ffast-math and do not depend on addresses.

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The sum of `term(k)` over [0, count). */
template <class Sum, class Term>
EIGEN_ALWAYS_INLINE Sum sumInLanes(Index count, const Term& term) {
  constexpr int kLanes = 16;
  Sum lanes[kLanes] = {};
  Index k = 0;
  for (; k + kLanes <= count; k += kLanes) {
    EIGEN_EXTRAS_SIMD()
    for (int lane = 0; lane < kLanes; ++lane) lanes[lane] += term(k + lane);
  }
  Sum sum = 0;
  for (; k < count; ++k) sum += term(k);
  for (const Sum lane : lanes) sum += lane;
  return sum;
}

/** Re(u^H v). */
template <class Scalar>
EIGEN_EXTRAS_SHARED double realDot(const Scalar* u, const Scalar* v, Index count) {
  return sumInLanes<RealOf<Scalar>>(count * kReals<Scalar>,
                                    [a = asReals(u), b = asReals(v)](Index k) { return a[k] * b[k]; });
}

/** u^H v. */
template <class Scalar>
InPrecision<Scalar, double> dot(const Scalar* u, const Scalar* v, Index count) {
  if constexpr (kIsComplex<Scalar>) {
    return {realDot(u, v, count), sumInLanes<RealOf<Scalar>>(count, [a = asReals(u), b = asReals(v)](Index k) {
              return a[2 * k] * b[2 * k + 1] - a[2 * k + 1] * b[2 * k];
            })};
  } else {
    return realDot(u, v, count);
  }
}

/** The Euclidean norm, whose squares neither overflow nor vanish. Not finite if an element is not. */
template <class Scalar>
EIGEN_EXTRAS_SHARED double norm(const Scalar* vector, Index count) {
  const RealOf<Scalar>* const v = asReals(vector);
  count *= kReals<Scalar>;
  const double squares = sumInLanes<double>(count, [v](Index k) { return double{v[k]} * v[k]; });
  constexpr double kMinSafeSquares = 1e-280;  // Below this, squares may have underflowed.
  if (isFinite(squares) && squares > kMinSafeSquares) return std::sqrt(squares);
  if (!allFinite(v, count)) return getQuietNaN<double>();
  double length = 0;
  for (Index k = 0; k < count; ++k) length = v[k] == 0 ? length : std::hypot(length, double{v[k]});
  return length;
}

/** y = beta y + a u. The factors are real, or of the vectors' type. */
template <class Scalar, class Factor>
EIGEN_EXTRAS_SHARED void axpby(Scalar* y, Factor beta, Factor a, const Scalar* u, Index count) {
  if constexpr (!std::is_same_v<Scalar, Factor>) {
    axpby(asReals(y), beta, a, asReals(u), count * kReals<Scalar>);
  } else {
    EIGEN_EXTRAS_SIMD()
    for (Index k = 0; k < count; ++k) y[k] = times(beta, y[k]) + times(a, u[k]);
  }
}

/** y = beta y + a u + b v. */
template <class Scalar, class Factor>
EIGEN_EXTRAS_SHARED void axpby(Scalar* y, Factor beta, Factor a, const Scalar* u, Factor b, const Scalar* v,
                               Index count) {
  if constexpr (!std::is_same_v<Scalar, Factor>) {
    axpby(asReals(y), beta, a, asReals(u), b, asReals(v), count * kReals<Scalar>);
  } else {
    EIGEN_EXTRAS_SIMD()
    for (Index k = 0; k < count; ++k) y[k] = times(beta, y[k]) + times(a, u[k]) + times(b, v[k]);
  }
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
