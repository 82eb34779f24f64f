// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Columns.h"
#include "../Parallel/TaskGraph.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A range of stored rows that one thread processes at a time. */
struct Tile {
  int index;
  Index first;
  Index count;
};

/** A view of the permutation in which a solver stores its vectors, and the only code that permutes vectors to and from
 * it. */
struct StoredOrder {
  int callerRows = 0;
  int rows = 0;
  const int* source = nullptr;    ///< The caller's row of each stored row, or -1 for padding.
  const int* position = nullptr;  ///< The stored row of each of the caller's.
  const int* tileStart = nullptr;
  const TaskGraph* tasks = nullptr;

  int tiles() const { return tasks->size(); }
  Tile tile(int index) const { return {index, tileStart[index], tileStart[index + 1] - tileStart[index]}; }

  /** Each thread gets about the tiles that it has in a sweep, so vectors stay in its cache. */
  EIGEN_EXTRAS_SHARED void forEachTile(FunctionRef<void(Tile)> work) const {
    tasks->runInAnyOrder([&](int index, int) { work(tile(index)); });
  }

  /** `to` points at the tile's first row. */
  template <class Scalar>
  EIGEN_EXTRAS_SHARED void importTile(Tile tile, const Scalar* from, Scalar* to) const {
    const int* const callerRow = source + tile.first;
    for (Index k = 0; k < tile.count; ++k) to[k] = callerRow[k] < 0 ? Scalar(0) : from[callerRow[k]];
  }

  /** A stored row holds `Width` values. Columns that the caller lacks repeat the last one. */
  template <int Width, class Scalar>
  void importRows(Columns<const Scalar> from, Scalar* to) const {
    if constexpr (Width == 1) {  // Threads would share the cache lines that they scatter to, so they gather.
      forEachTile([&](Tile tile) { importTile(tile, from.data, to + tile.first); });
    } else {
      EIGEN_EXTRAS_ASSERT(rows == callerRows);
      forEachCallerRow<Width>(to, [=](int row, Index offset) {
        for (int w = 0; w < Width; ++w) to[offset + w] = from(row, std::min(w, from.count - 1));
      });
    }
  }

  template <int Width, class Scalar>
  EIGEN_EXTRAS_SHARED void exportRows(const Scalar* from, Columns<Scalar> to) const {
    forEachCallerRow<Width>(from, [=](int row, Index offset) {
      for (int w = 0; w < (Width == 1 ? 1 : to.count); ++w) to(row, w) = from[offset + w];
    });
  }

  /** Calls `copyRow(row, offset)` for each of the caller's rows in order, with its `offset` in `stored`. A panel's
   * columns are then accessed sequentially, and each stored row is one cache line. */
  template <int Width, class Scalar, class CopyRow>
  void forEachCallerRow(const Scalar* stored, const CopyRow& copyRow) const {
    forRanges(callerRows, Index{2} * Width * callerRows, [&](int begin, int end, int) {
      constexpr int kPrefetchDistance = 32;
      const int* const storedRow = position;
      const CopyRow localCopyRow = copyRow;
      for (int row = begin; row < end; ++row) {
        if (Width > 1) prefetch(stored + Index{storedRow[std::min(row + kPrefetchDistance, end - 1)]} * Width);
        localCopyRow(row, Index{storedRow[row]} * Width);
      }
    });
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
