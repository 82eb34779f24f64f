// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>

#include "../Parallel/Loops.h"
#include "../Support/Scalars.h"
#include "CsrView.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The totals of MatrixStatistics over some rows. */
struct RowTotals {
  static constexpr int kNoRow = std::numeric_limits<int>::max();

  double infinityNorm = 0;  ///< The largest `double` if a row sum is not finite.
  /** The sum over the rows of min(sum of |a_ij| for j != i, divided by |a_ii|, 2). */
  double scaledOffDiagonalSum = 0;
  int maxRowLength = 0;
  int firstZeroRow = kNoRow;
  // The numbers of nonzero rows whose diagonal entry is positive, negative, or negligible beside the others.
  int positiveDiagonalCount = 0;
  int negativeDiagonalCount = 0;
  int weakDiagonalCount = 0;
  int largestOnDiagonalCount = 0;  ///< The nonzero rows in which no entry exceeds the diagonal one.

  RowTotals operator+(const RowTotals& other) const {
    return {std::max(infinityNorm, other.infinityNorm),          scaledOffDiagonalSum + other.scaledOffDiagonalSum,
            std::max(maxRowLength, other.maxRowLength),          std::min(firstZeroRow, other.firstZeroRow),
            positiveDiagonalCount + other.positiveDiagonalCount, negativeDiagonalCount + other.negativeDiagonalCount,
            weakDiagonalCount + other.weakDiagonalCount,         largestOnDiagonalCount + other.largestOnDiagonalCount};
  }
};

/** What the scalings, the error estimates and the cost model need of a matrix's values, from one pass over them. */
template <class Scalar>
struct MatrixStatistics : RowTotals {
  using Real = RealOf<Scalar>;

  Buffer<Scalar> diagonal;
  Buffer<Real> rowSums;  ///< Of the absolute values. They saturate instead of overflowing.
  Buffer<Real> rowMaxima;

  MatrixStatistics() = default;
  EIGEN_EXTRAS_SHARED explicit MatrixStatistics(const CsrView<Scalar>& A)
      : diagonal(A.rows), rowSums(A.rows), rowMaxima(A.rows) {
    RowTotals::operator=(
        reduceRanges(A.rows, A.work(), RowTotals(), [&](int begin, int end) { return measureRows(A, begin, end); }));
  }

  /** False if an entry is not finite, and also where a sum of finite entries overflows. */
  bool hasFiniteSums() const { return infinityNorm < kOverflow; }
  bool hasZeroRow() const { return firstZeroRow != kNoRow; }
  bool hasDefiniteDiagonal() const {
    return weakDiagonalCount == 0 && (positiveDiagonalCount == 0 || negativeDiagonalCount == 0);
  }
  std::size_t bytes() const { return diagonal.bytes() + rowSums.bytes() + rowMaxima.bytes(); }

 private:
  static constexpr double kOverflow = std::numeric_limits<double>::max();

  RowTotals measureRows(const CsrView<Scalar> A, int begin, int end) {
    RowTotals totals;
    for (int i = begin; i < end; ++i) {
      double sum = 0;
      Real largest = 0;
      int diagonalIndex = -1;  // A search without branches is faster on short rows.
      for (int e = A.begin(i), last = A.end(i); e < last; ++e) {
        const Real size = modulus(A.values[e]);
        sum += size;
        largest = std::max(largest, size);
        diagonalIndex = A.columns[e] == i ? e : diagonalIndex;
      }
      if (!isFinite(sum)) sum = kOverflow;
      const Scalar entry = diagonalIndex < 0 ? Scalar(0) : A.values[diagonalIndex];
      diagonal[i] = entry;
      rowSums[i] = static_cast<Real>(std::min<double>(sum, std::numeric_limits<Real>::max()));
      rowMaxima[i] = largest;
      totals.infinityNorm = std::max(totals.infinityNorm, sum);
      totals.maxRowLength = std::max(totals.maxRowLength, A.length(i));
      if (sum == 0) {
        totals.firstZeroRow = std::min(totals.firstZeroRow, i);
        continue;
      }
      const double size = modulus(entry);
      const bool isWeak = size <= largest * kEpsilon<Scalar>;
      const bool isPositive = Eigen::numext::real(entry) > 0;
      totals.weakDiagonalCount += isWeak;
      totals.positiveDiagonalCount += !isWeak && isPositive;
      totals.negativeDiagonalCount += !isWeak && !isPositive;
      totals.largestOnDiagonalCount += size == largest;
      totals.scaledOffDiagonalSum += sum < 3 * size ? sum / size - 1 : 2;
    }
    return totals;
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
