// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Relaxation/Triangular/SweepMatrix.h"
#include "../Sparse/CsrView.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A matrix in the order of its incomplete factors, and the scales that bring its entries to about 1. */
template <class Scalar>
struct OrderedSystem {
  CsrMatrix<Scalar> matrix;
  Buffer<RealOf<Scalar>> rowScales;
  Buffer<Scalar> columnScales;

  /** Calls `visit(column, scaled entry)`. */
  template <class Visit>
  EIGEN_ALWAYS_INLINE void forScaledRow(int row, const Visit& visit) const {
    const CsrView<Scalar> A = matrix.view();
    for (int e = A.begin(row), end = A.end(row); e < end; ++e) {
      visit(A.columns[e], A.values[e] * rowScales[row] * Eigen::numext::real(columnScales[A.columns[e]]));
    }
  }

  std::size_t bytes() const { return matrix.bytes() + rowScales.bytes() + columnScales.bytes(); }
};

/** D (I + L) (I + U) of the scaled matrix, with one slice per row. The dropping error dominates the error of
 * rounding to `float`. */
template <class Scalar>
using IncompleteFactors = SweepMatrix<Scalar, SingleOf<Scalar>>;

struct DropRule {
  double tolerance;   ///< Entries of the scaled factors below this are dropped.
  double fillFactor;  ///< The largest ratio nnz(L + U) / nnz(A).
  double shift = 0;   ///< Diagonal shift, relative to the row's absolute off-diagonal sum.

  /** The shifted pivot. `offDiagonalSum` is the scaled row's absolute off-diagonal sum. A zero pivot is replaced. */
  template <class Scalar>
  Scalar computePivot(Scalar diagonal, RealOf<Scalar> offDiagonalSum) const {
    using Real = RealOf<Scalar>;
    // Both are relative to the scaled matrix, whose entries are about 1.
    constexpr Real kMinPivot = Real(1e-7);
    constexpr Real kZeroPivotReplacement = Real(1e-3);
    const Real diagonalMagnitude = magnitude(diagonal);
    const Real shiftedMagnitude = std::max(diagonalMagnitude + static_cast<Real>(shift) * offDiagonalSum, kMinPivot);
    return isInvertible(diagonal) ? diagonal / diagonalMagnitude * shiftedMagnitude
                                  : Scalar(std::max(shiftedMagnitude, kZeroPivotReplacement));
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
