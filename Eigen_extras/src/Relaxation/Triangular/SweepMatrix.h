// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cstdint>

#include "../../Dense/BlockDiagonal.h"
#include "../Schedule/SweepLayout.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The column indices of a SweepLayout, in storage numbering and in the order of TriangleShape. The format is sliced
 * ELLPACK (SELL): a slice holds its rows' first entries, then their second ones, and so on. Padding references the zero
 * at the end of every vector. */
template <class Column>
struct SweepColumns {
  Buffer<Column> lower;
  Buffer<Column> upper;

  std::size_t bytes() const { return lower.bytes() + upper.bytes(); }
};

/** The values of one triangle, parallel to its columns. Blocks are column-major. */
template <class Entry>
struct TriangleValues {
  Buffer<Entry> entries;
  /** For block storage with pointwise relaxation: the strict triangle of each diagonal block, packed in sweep order. */
  Buffer<Entry> intraNodeEntries;

  std::size_t bytes() const { return entries.bytes() + intraNodeEntries.bytes(); }
};

/** The 8-bit offset of each input entry within its stored row. The second load records it, since further loads are then
 * likely, and those need not read the column indices. */
struct EntryMap {
  enum Stage { Unloaded, Recording, Recorded, Unusable };
  static constexpr int kMaxRowLength =
      127;  ///< In each triangle. Lower entries count from 0, and upper ones from here.

  Stage stage = Unloaded;
  Buffer<std::uint8_t> offsets;
};

/** The data that the kernels read. A SweepMatrix has the same members, and can be passed instead. */
template <class Entry, class Column>
struct TrianglesView {
  const SweepLayout& layout;
  const SweepColumns<Column>& columns;
  const TriangleValues<Entry>& lower;
  const TriangleValues<Entry>& upper;
  int blockSize;
};

/** A matrix as D (I + L + U), in sweep order, with the triangles stored separately. Scaling each row by its inverse
 * diagonal beforehand removes D from the sweeps.
 *
 * \tparam Scalar the scalar type of the vectors and of D.
 * \tparam Entry the scalar type of L and U, which may have lower precision.
 */
template <class Scalar, class Entry = Scalar>
struct SweepMatrix {
  SweepLayout layout;
  SweepColumns<int> columns;
  TriangleValues<Entry> lower;
  TriangleValues<Entry> upper;
  TriangleValues<SingleOf<Scalar>> singleLower;  ///< Empty until convertTrianglesToSingle().
  TriangleValues<SingleOf<Scalar>> singleUpper;
  int blockSize = 1;        ///< Of D. Either 1 or the layout's node size.
  Buffer<Scalar> diagonal;  ///< Column-major blocks.
  Buffer<Scalar> inverseDiagonal;
  Buffer<int> emptyRows;  ///< Stored rows that are all zero. D and its "inverse" are zero there.

  EntryMap entryMap;

  int rows() const { return layout.rows; }
  std::int64_t work() const { return layout.tasks.work(); }
  template <bool UseSinglePrecision>
  decltype(auto) triangles() const {
    if constexpr (UseSinglePrecision) {
      return TrianglesView<SingleOf<Scalar>, int>{layout, columns, singleLower, singleUpper, blockSize};
    } else {
      return *this;
    }
  }

  BlockDiagonal<Scalar> D() const { return {diagonal.data(), blockSize}; }
  BlockDiagonal<Scalar> inverseD() const { return {inverseDiagonal.data(), blockSize}; }
  EIGEN_EXTRAS_COLD std::size_t bytes() const {
    return layout.bytes() + columns.bytes() + lower.bytes() + upper.bytes() + singleLower.bytes() +
           singleUpper.bytes() + diagonal.bytes() + inverseDiagonal.bytes() + emptyRows.bytes() +
           entryMap.offsets.bytes();
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
