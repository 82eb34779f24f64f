// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <array>

#include "../../Dense/Interval.h"
#include "../../Support/Basics.h"
#include "../../Support/Scalars.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** One column of one strip. */
template <class Scalar>
using StripColumn = Eigen::Array<std::remove_const_t<Scalar>, kStripRows, 1>;

/** Some columns of a factor, from the diagonal down. They are stored in strips of eight rows, each column by column:
 *
 *     strip 0:  |0|1|2|..|7|
 *     strip 1:  |0|1|2|..|7|8|9|
 *     strip 2:  |0|1|2|..|7|8|9|
 *
 * That is the packed format of a GEMM kernel, and a triangular solve reads it sequentially. The last strip
 * is padded with zeros, as is a finished factor on and above its diagonal. */
template <class Scalar>
struct Panel {
  Scalar* data;
  int rows;
  int columns;

  int strips() const { return countStrips(rows); }
  int getStripWidth(int strip) const { return std::min(columns, (strip + 1) * kStripRows); }
  Index getStripOffset(int strip) const {
    const Index steps = std::min(strip, columns / kStripRows);
    return kStripRows * (kStripRows / 2 * steps * (steps + 1) + (strip - steps) * columns);
  }
  Index size() const { return getStripOffset(strips()); }

  Scalar* at(int strip, int column) const { return data + getStripOffset(strip) + Index{column} * kStripRows; }
  static Index columnStride(int /*column*/) { return kStripRows; }
  Scalar& operator()(int row, int column) const {
    EIGEN_EXTRAS_ASSERT(row < strips() * kStripRows && column < getStripWidth(row / kStripRows));
    return at(row / kStripRows, column)[row % kStripRows];
  }
};

/** The fully summed rows and columns of a frontal matrix. Each panel has one column per fully summed variable, and
 * its first rows are the same variables. Side 0 holds L, which has a unit diagonal. Side 1 holds the transpose of
 * U. For a Hermitian matrix U is D L^H, and is kept only while the front is being factorised. */
template <class Scalar>
struct FrontalMatrix {
  std::array<Panel<Scalar>, 2> sides;
  Scalar* inversePivots;
  Scalar*
      inverseOffDiagonals;  ///< Hermitian only. Where a 2 x 2 pivot begins, its inverse's lower entry; elsewhere zero.

  const Panel<Scalar>& side(int index) const { return sides[static_cast<std::size_t>(index)]; }
  int rows() const { return sides[0].rows; }
  int fullySummedCount() const { return sides[0].columns; }

  static Index computeStorageSize(int rows, int fullySummedCount, bool hermitian) {
    const Index panel = Panel<Scalar>{nullptr, rows, fullySummedCount}.size();
    return hermitian ? panel + kStripRows * countStrips(2 * fullySummedCount)
                     : 2 * panel + kStripRows * countStrips(fullySummedCount);
  }
  static FrontalMatrix fromStorage(Scalar* memory, int rows, int fullySummedCount, bool hermitian) {
    const Panel<Scalar> lower{memory, rows, fullySummedCount};
    Scalar* const pivots = memory + (hermitian ? 1 : 2) * lower.size();
    return {{lower, {hermitian ? nullptr : memory + lower.size(), rows, fullySummedCount}},
            pivots,
            hermitian ? pivots + fullySummedCount : nullptr};
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
