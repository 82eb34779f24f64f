// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Dense/Blocks.h"
#include "../../Sparse/CopyRows.h"
#include "SweepMatrix.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The storage location of one slice or node. */
struct SliceLocation {
  struct Span {
    Index start;
    Index entries;
  };
  int row;
  int tileEnd;
  Span lower;
  Span upper;
};

/** The source and destination of one thread's copy, and the invalid and empty rows that it has found. */
template <class Scalar, class Entry>
struct LoadTarget {
  static constexpr int kNoRow = std::numeric_limits<int>::max();

  CsrView<Scalar> A;
  SweepMatrix<Scalar, Entry>* matrix = nullptr;
  int firstInvalidRow = kNoRow;  ///< In A's numbering.
  Buffer<int> emptyRows;         ///< In stored numbering.

  void markInvalid(int row) { firstInvalidRow = std::min(firstInvalidRow, matrix->layout.source[row]); }

  EIGEN_EXTRAS_SHARED bool isEmpty(int row) const {
    const int sourceRow = matrix->layout.source[row];
    for (int e = A.begin(sourceRow / A.height); e < A.end(sourceRow / A.height); ++e) {
      const Scalar* const values = A.block(e) + sourceRow % A.height * A.width;
      if (std::any_of(values, values + A.width, [](const Scalar& value) { return value != Scalar(0); })) return false;
    }
    return true;
  }

  /** Records a point diagonal and returns its inverse. */
  EIGEN_EXTRAS_SHARED Scalar setDiagonal(int row, Scalar diagonal) {
    Scalar inverse(0);
    if (isInvertible(diagonal)) {
      inverse = reciprocal(diagonal);
    } else if (isEmpty(row)) {
      emptyRows.push_back(row);
    } else {
      markInvalid(row);
    }
    matrix->diagonal[row] = diagonal;
    matrix->inverseDiagonal[row] = inverse;
    return inverse;
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
