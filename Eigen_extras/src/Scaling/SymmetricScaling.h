// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Sparse/MatrixStatistics.h"
#include "Exponents.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Iterated equilibration of a Hermitian matrix in the maximum norm (Ruiz, RAL-TR-2001-034), from a given scaling. It
 * shares each correction equally between row and column, so it does not favour a diagonal entry. */
template <class Scalar>
EIGEN_EXTRAS_COLD Exponents equilibrateSymmetric(const CsrView<Scalar>& A, Exponents exponents) {
  constexpr int kMaxIterations = 16;  // Each halves the exponents' error.
  bool hasChanged = true;
  for (int iteration = 0; hasChanged && iteration < kMaxIterations; ++iteration) {
    const Exponents maxima = computeRowMaxima(A, exponents);
    hasChanged = false;
    for (int i = 0; i < A.rows; ++i) {
      const int correction = isZeroExponent(maxima[i]) ? 0 : getInverseRootExponent(maxima[i] + exponents[i]);
      exponents[i] += correction;
      hasChanged = hasChanged || correction != 0;
    }
  }
  return exponents;
}

/** A symmetric scaling after which no entry of a Hermitian matrix exceeds 1, in at most two passes. A definite matrix
 * gets about a unit diagonal. An entry that would then be too large scales down only one of its two rows, as in Bunch
 * (J. ACM 18, 1971): the constraint. So the unknowns keep acceptable pivots, and few pivots are delayed.
 *
 * Constraints are the rows whose diagonal entry is zero or has the rarer sign, which holds in any units. Among rows of
 * one kind, the smaller diagonal entry counts as the constraint. */
template <class Scalar>
EIGEN_EXTRAS_SHARED Exponents computeBunchScaling(const CsrView<Scalar>& A,
                                                  const MatrixStatistics<Scalar>& statistics) {
  constexpr int kUnbounded = -kZeroExponent / 2;
  const Scalar* const diagonal = statistics.diagonal.data();
  Exponents initial(A.rows);
  forEachIndex(A.rows,
               [diagonal, out = initial.data()](int i) { out[i] = getInverseRootExponent(getExponent(diagonal[i])); });
  if (statistics.largestOnDiagonalCount == A.rows) return initial;

  Index signBalance = 0;
  for (int i = 0; i < A.rows; ++i)
    signBalance += int{Eigen::numext::real(diagonal[i]) > 0} - int{Eigen::numext::real(diagonal[i]) < 0};
  const auto getRank = [&](int i) {  // The highest is the constraint.
    const bool hasRarerSign = (Eigen::numext::real(diagonal[i]) < 0) == (signBalance >= 0);
    return initial[i] + (initial[i] != kUnbounded && hasRarerSign ? kUnbounded / 2 : 0);
  };
  Exponents exponents(A.rows);
  forRanges(A.rows, A.work(), [&](int begin, int end, int) {
    for (int i = begin; i < end; ++i) {
      int limit = initial[i];
      for (int e = A.begin(i), last = A.end(i); e < last; ++e) {
        const int j = A.columns[e];
        const int size = getExponent(A.values[e]);
        if (size + initial[j] + limit <= 0) continue;  // As always in a definite matrix.
        if (getRank(j) < getRank(i)) limit = -size - initial[j];
        if (getRank(j) == getRank(i)) limit = std::min(limit, getInverseRootExponent(size));
      }
      exponents[i] = limit == kUnbounded ? 0 : limit;
    }
  });
  return exponents;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
