// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>

#include "../../Krylov/StoredOrder.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Rows that a sweep updates together. */
inline constexpr int kSliceRows = 8;

/** The shape of the strictly lower or upper triangle. Each tile is stored in the order in which a sweep reads it:
 * the lower triangle from its first slice on, the upper one from its last. */
struct TriangleShape {
  Buffer<int> steps;        ///< Per slice: twice its width, plus 1 if it has kSliceRows rows.
  Buffer<Index> tileStart;  ///< Each tile's first entry.

  std::size_t bytes() const { return steps.bytes() + tileStart.bytes(); }
  int widest() const { return steps.empty() ? 0 : widthOf(*std::max_element(steps.begin(), steps.end())); }

  static int step(int rows, int width) { return checkedCount(2 * Index{width}, "entries in a row") + (rows > 1); }
  static int rowsOf(int step) { return step % 2 != 0 ? kSliceRows : 1; }
  static int widthOf(int step) { return step / 2; }
};

/** The symbolic structure of a sweep: where each row is stored, and the dependencies between tiles. Where rows form
 * nodes, each slice is one node and each entry a dense block. */
struct SweepLayout {
  int rows = 0;
  int nodeSize = 1;
  int colors = 0;
  Buffer<int> source;      ///< The matrix row of each stored row.
  Buffer<int> position;    ///< The inverse of `source`.
  Buffer<int> sweepOrder;  ///< The nodes in the colouring's own order, to which the stored one is equivalent.
  Buffer<int> tileStart;   ///< Each tile's first stored row.
  Buffer<int> tileSlices;  ///< Each tile's first slice.
  TriangleShape lower;
  TriangleShape upper;
  TaskGraph tasks;

  int tiles() const { return tasks.size(); }
  StoredOrder order() const { return {rows, rows, source.data(), position.data(), tileStart.data(), &tasks}; }
  std::size_t bytes() const {
    return source.bytes() + position.bytes() + sweepOrder.bytes() + tileStart.bytes() + tileSlices.bytes() +
           lower.bytes() + upper.bytes() + tasks.bytes();
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
