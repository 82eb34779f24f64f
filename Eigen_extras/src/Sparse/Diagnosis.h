// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "CopyRows.h"
#include "MatrixStatistics.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Scalar>
EIGEN_EXTRAS_COLD Status checkRowIsFinite(const CsrView<Scalar>& A, int row) {
  for (int e = A.begin(row); e < A.end(row); ++e) {
    if (isFinite(A.values[e])) continue;
    return {Eigen::NumericalIssue, {"row ", row, " holds NaN or infinity, in column ", A.columns[e]}};
  }
  return {};
}

template <class Scalar>
EIGEN_EXTRAS_SHARED Status checkFinite(const CsrView<Scalar>& A) {
  const auto findNonFiniteRow = [&](int begin, int end) {
    if (A.lengths == nullptr && allFinite(A.values + A.begin(begin), A.begin(end) - A.begin(begin))) return A.rows;
    while (begin < end && allFinite(A.values + A.begin(begin), A.length(begin))) ++begin;
    return begin < end ? begin : A.rows;
  };
  const int row = reduceRanges(A.rows, A.work() / 2, A.rows, findNonFiniteRow, kMinOp);
  return row < A.rows ? checkRowIsFinite(A, row) : Status();
}

/** The same without another pass, unless `statistics` shows a cause. */
template <class Scalar>
Status checkFinite(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statistics) {
  return statistics.hasFiniteSums() ? Status() : checkFinite(A);
}

/** Says why the set-up of a sweep stopped at `row` or after it. `blockSize` rows are relaxed together. */
template <class Scalar>
EIGEN_EXTRAS_COLD Status diagnoseRow(const CsrView<Scalar>& A, int row, int blockSize) {
  Buffer<int> lastRowOf(A.cols, -1);
  for (int r = row; r < A.rows; ++r) {
    if (Status status = checkRowIsFinite(A, r); !status.ok()) return status;
    Scalar diagonal(0);
    bool isZeroRow = true;
    for (int e = A.begin(r); e < A.end(r); ++e) {
      if (std::exchange(lastRowOf[A.columns[e]], r) == r) {
        return {Eigen::InvalidInput, {"row ", r, " stores column ", A.columns[e], " twice"}};
      }
      isZeroRow = isZeroRow && A.values[e] == Scalar(0);
      if (A.columns[e] == r) diagonal = A.values[e];
    }
    if (blockSize == 1 && !isZeroRow && diagonal == Scalar(0)) {
      return {Eigen::NumericalIssue, {"row ", r, " has a zero or missing diagonal entry"}};
    }
    for (int e = A.begin(r); blockSize == 1 && !isZeroRow && e < A.end(r); ++e) {
      if (isInvertible(diagonal) && isFinite(times(reciprocal(diagonal), A.values[e]))) continue;
      return {Eigen::NumericalIssue, {"row ", r, " has a diagonal entry too small to divide by"}};
    }
  }
  return {Eigen::NumericalIssue, {"the diagonal block that starts at row ", row, " is singular"}};
}

template <class Scalar>
Status checkPositiveDiagonal(const CsrView<Scalar>& A) {
  const auto findNegativeDiagonal = [&](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      bool negative = false;
      for (int e = A.begin(row); e < A.end(row); ++e)
        negative |= (A.columns[e] == row) & (Eigen::numext::real(A.values[e]) < 0);
      if (negative) return row;
    }
    return A.rows;
  };
  const int row = reduceRanges(A.rows, A.work(), A.rows, findNegativeDiagonal, kMinOp);
  if (row == A.rows) return {};
  return {Eigen::NumericalIssue,
          {"row ", row, " has a negative diagonal entry, and MINRES needs a positive preconditioner"}};
}

/** Detects a complex symmetric matrix by its diagonal, but tolerates the rounding errors of a Hermitian product. */
template <class Scalar>
Status checkRealDiagonal(const MatrixStatistics<Scalar>& statistics) {
  constexpr double kMaxRelativeImaginaryPart = 100 * kEpsilon<Scalar>;
  for (int row = 0; kIsComplex<Scalar> && row < statistics.diagonal.size(); ++row) {
    if (std::abs(Eigen::numext::imag(statistics.diagonal[row])) <= kMaxRelativeImaginaryPart * statistics.rowSums[row])
      continue;
    return {Eigen::InvalidInput,
            {"the matrix is not Hermitian: the diagonal entry of row ", row,
             " is not real. Use SupernodalLU for a complex symmetric matrix"}};
  }
  return {};
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
