// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Sparse/RowStream.h"
#include "../../Support/Ranking.h"
#include "SweepLayout.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A slice of the sliced ELLPACK (SELL) format: consecutive, mutually independent rows, padded to the same number of
 * entries in each triangle. */
struct Slice {
  int rows;  ///< kSliceRows, or 1 where too few rows are independent or their lengths differ too much.
  int lowerWidth;
  int upperWidth;
};

/** The dependency graph of one tile. Its vertices are numbered from 0 in sweep order. */
struct TileDependencyGraph {
  Buffer<int> lowerCount;            ///< Neighbours swept earlier, in any tile.
  Buffer<int> upperCount;            ///< Neighbours swept later, in any tile.
  Buffer<int> inDegree;              ///< Neighbours swept earlier in this tile.
  OwnedPattern successors;           ///< Neighbours swept later in this tile.
  Buffer<int> externalPredecessors;  ///< The sweep positions of neighbours in earlier tiles, with duplicates.
  Buffer<int> boundaryFlags;         ///< Bit 0: has a neighbour in an earlier tile. Bit 1: in a later one.

  /** The tile is `order[begin, end)`, and `position` the inverse of `order`. */
  void build(const Pattern<int>& graph, const int* order, const int* position, int begin, int end) {
    const int size = end - begin;
    for (Buffer<int>* counts : {&lowerCount, &upperCount, &inDegree, &boundaryFlags}) counts->resize(size);
    successors.starts.resize(size + 1);
    Index entries = 1;
    for (int k = begin; k < end; ++k) entries += graph.length(order[k]);
    successors.columns.resize(entries);
    externalPredecessors.resize(entries);
    int* internal = successors.columns.data();
    int* external = externalPredecessors.data();
    for (int current = begin; current < end; ++current) {
      prefetchRows(graph, order, current, end);
      int lower = 0;
      int upper = 0;
      const int* const firstInternal = internal;
      const int* const firstExternal = external;
      graph.forEachColumn(order[current], [&](int neighbor) {
        const int other = position[neighbor];
        lower += other < current;
        upper += other > current;
        *internal = other - begin;
        internal += static_cast<unsigned>(other - current - 1) < static_cast<unsigned>(end - current - 1);
        *external = other;
        external += other < begin;
      });
      const auto externalCount = static_cast<int>(external - firstExternal);
      successors.starts[current - begin] = static_cast<int>(firstInternal - successors.columns.data());
      lowerCount[current - begin] = lower;
      upperCount[current - begin] = upper;
      inDegree[current - begin] = lower - externalCount;
      boundaryFlags[current - begin] = (externalCount > 0) + 2 * (upper > internal - firstInternal);
    }
    successors.starts[size] = static_cast<int>(internal - successors.columns.data());
    externalPredecessors.resize(external - externalPredecessors.data());
  }

  Slice makeSingleRowSlice(int vertex) const { return {1, lowerCount[vertex], upperCount[vertex]}; }
};

/** Sorts `count` independent vertices by their row lengths, and appends their slices. */
inline void sliceWindow(const TileDependencyGraph& tile, int* vertices, int count, Buffer<Slice>& slices) {
  constexpr int kIndexBits = 7;
  constexpr int kMaxKeyLength = 2047;
  // A slice may be padded by a fraction of its entries, plus a few entries per row.
  constexpr int kEntriesPerPaddingEntry = 4;
  constexpr int kPaddingPerRow = 6;
  int keys[(1 << kIndexBits) + kRankLanes];
  int unsorted[1 << kIndexBits];
  bool sorted = true;
  for (int k = 0; k < count; ++k) {
    const int lower = std::min(tile.lowerCount[vertices[k]], kMaxKeyLength);
    const int upper = std::min(tile.upperCount[vertices[k]], kMaxKeyLength);
    // Upper lengths alternate between increasing and decreasing, so that they stay similar where the lower length
    // changes.
    const int lengths = lower * (kMaxKeyLength + 1) + (lower % 2 == 0 ? upper : kMaxKeyLength - upper);
    // Rows that other tiles read are grouped, so that threads share fewer cache lines.
    keys[k] = (lengths << 2 | tile.boundaryFlags[vertices[k]]) << kIndexBits | k;
    sorted &= k == 0 || keys[k] > keys[k - 1];
    unsorted[k] = vertices[k];
  }
  std::fill_n(keys + count, kRankLanes, 0);
  if (!sorted) rankKeys(keys, count, [&](int k, int rank) { vertices[rank] = unsorted[k]; });

  for (const int* first = vertices; first < vertices + count; first += kSliceRows) {
    Slice slice{kSliceRows, 0, 0};
    Index entries = 0;
    for (const int* v = first; v < first + kSliceRows; ++v) {
      slice.lowerWidth = std::max(slice.lowerWidth, tile.lowerCount[*v]);
      slice.upperWidth = std::max(slice.upperWidth, tile.upperCount[*v]);
      entries += tile.lowerCount[*v] + tile.upperCount[*v];
    }
    const Index padding = (Index{slice.lowerWidth} + slice.upperWidth) * kSliceRows - entries;
    if (padding <= entries / kEntriesPerPaddingEntry + kPaddingPerRow * kSliceRows) {
      slices.push_back(slice);
    } else {
      for (const int* v = first; v < first + kSliceRows; ++v) slices.push_back(tile.makeSingleRowSlice(*v));
    }
  }
}

/** Reorders a tile into slices by a topological sort, so that the sweep computes the same values. Writes the tile's
 * vertices to `queue`, which needs one extra element. */
inline void sliceTile(TileDependencyGraph& tile, int* queue, Buffer<Slice>& slices) {
  constexpr int kSortWindow = 128;
  const int size = tile.successors.rows();
  const Pattern<int> successors = tile.successors.view();
  int* const inDegree = tile.inDegree.data();
  int queueEnd = 0;
  for (int v = 0; v < size; ++v) {
    queue[queueEnd] = v;
    queueEnd += inDegree[v] == 0;
  }
  for (int queueBegin = 0; queueBegin < queueEnd;) {
    int count = std::min(queueEnd - queueBegin, kSortWindow) / kSliceRows * kSliceRows;
    if (count > 0) {
      sliceWindow(tile, queue + queueBegin, count, slices);
    } else {
      count = queueEnd - queueBegin;
      for (int k = queueBegin; k < queueEnd; ++k) slices.push_back(tile.makeSingleRowSlice(queue[k]));
    }
    forEntryBatches(successors, queue, queueBegin, queueBegin + count,
                    [&](const int*, const int* targets, int entries) {
                      int end = queueEnd;
                      for (int e = 0; e < entries; ++e) {
                        queue[end] = targets[e];
                        end += --inDegree[targets[e]] == 0;
                      }
                      queueEnd = end;
                    });
    queueBegin += count;
  }
  EIGEN_EXTRAS_ASSERT(queueEnd == size);
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
