// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Direct/DirectSolver.h"
#include "../Krylov/Krylov.h"
#include "../Krylov/Operator.h"

// A system has no solution if b has a component along a left null vector of A. Finding one ends the search for a
// method.

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The largest |A z| / | |A| |z| | of a null vector. */
template <class Scalar>
inline constexpr double kMaxNullResidual = 100 * kEpsilon<Scalar>;

/** The least relative residual |y^H b| / (|y| |b|) that any x can have, for a left null vector y. */
template <class Scalar>
EIGEN_EXTRAS_COLD double computeResidualLowerBound(Buffer<Scalar> y, const Scalar* b) {
  const double vectorNorm = computeNorm(y.data(), y.size());
  if (!isInvertible(static_cast<RealOf<Scalar>>(vectorNorm))) return 0;
  axpby(y.data(), static_cast<RealOf<Scalar>>(1 / vectorNorm), RealOf<Scalar>(0), y.data(), y.size());
  const double residual = std::abs(dot(y.data(), b, y.size())) / computeNorm(b, y.size());
  return isFinite(residual) ? residual : 0;
}

/** From the factors of a singular matrix and the x that they have given, which is dominated by a right null vector.
 * Empty if A does not confirm the result. */
template <class Scalar>
EIGEN_EXTRAS_COLD Buffer<Scalar> findLeftNullVector(const CsrView<Scalar>& A, const DirectSolver<Scalar>& factors,
                                                    const Scalar* x) {
  const auto vectorNorm = static_cast<RealOf<Scalar>>(computeNorm(x, A.rows));
  if (!isInvertible(vectorNorm)) return {};
  Buffer<Scalar> y(A.rows);
  forEachIndex(A.rows, [&](int i) { y[i] = x[i] / vectorNorm; });
  factors.applyInverse({y.data()}, {y.data()}, Transposition::Adjoint);

  Buffer<Scalar> conjugate(A.rows);
  forEachIndex(A.rows, [&](int i) { conjugate[i] = Eigen::numext::conj(y[i]); });
  Buffer<Scalar> residual(A.rows);
  Buffer<Scalar> terms(A.rows);
  callerMatrix(viewAsStored(A, true))
      ->computeTrueResidual(Buffer<Scalar>(A.rows, Scalar(0)).data(), conjugate.data(), residual.data(), terms.data(),
                            false);
  const double ratio = computeNorm(residual.data(), A.rows) / computeNorm(terms.data(), A.rows);
  return isFinite(ratio) && ratio <= kMaxNullResidual<Scalar> ? y : Buffer<Scalar>();
}

/** Projects z on the null space of A, by solving consistent systems A w = A z with
 * `solve(rhs, w, tolerance)`. Empty if A is nonsingular or a solve fails. */
template <class Scalar>
EIGEN_EXTRAS_COLD Buffer<Scalar> projectOnNullSpace(const SystemMatrix<Scalar>& A, bool hermitian, Buffer<Scalar> z,
                                                    FunctionRef<bool(const Scalar*, Scalar*, double)> solve) {
  using Real = RealOf<Scalar>;
  constexpr int kMaxSolves = 4;
  // Without the Rayleigh quotient, only a residual at the limit of rounding tells that A is singular.
  const double maxResidual = hermitian ? kMaxNullResidual<Scalar> : kEpsilon<Scalar>;
  const int n = A.rows();
  const Buffer<Scalar> zero(n, Scalar(0));
  Buffer<Scalar> residual(n);
  Buffer<Scalar> terms(n);
  for (int solveCount = 0;; ++solveCount) {
    const auto vectorNorm = static_cast<Real>(computeNorm(z.data(), n));
    // The first solve may leave a small component; a later one that shrinks z again has found none.
    if (!isInvertible(vectorNorm) || (solveCount > 1 && vectorNorm < Real(1e-2))) return {};
    axpby(z.data(), 1 / vectorNorm, Real(0), z.data(), n);
    A.computeTrueResidual(zero.data(), z.data(), residual.data(), terms.data(), true);
    const double target = maxResidual * computeNorm(terms.data(), n) / computeNorm(residual.data(), n);
    if (!isFinite(target) || target >= 1) break;
    Buffer<Scalar> correction = zero;
    if (solveCount == kMaxSolves ||
        !solve(residual.data(), correction.data(), std::max(target / 2, std::sqrt(kEpsilon<Scalar>))))
      return {};
    axpby(z.data(), Real(1), Real(1), correction.data(), n);
  }
  if (!hermitian) return z;
  // The Rayleigh quotient is accurate to second order, and tells a tiny eigenvalue from zero.
  double weight = 0;
  for (int i = 0; i < n; ++i) weight += double{magnitude(z[i])} * magnitude(terms[i]);
  const bool isNull = std::abs(dot(z.data(), residual.data(), n)) <= kEpsilon<Scalar> / 2 * weight;
  return isNull ? z : Buffer<Scalar>();
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
