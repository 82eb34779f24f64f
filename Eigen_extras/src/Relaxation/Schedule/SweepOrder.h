// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Graph/DenseRows.h"
#include "../../Graph/GraphBuilder.h"
#include "Coloring.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The vertices in the order of a forward sweep, partitioned into tiles. A tile is one thread's task. Any partition is
 * valid, since dependencies come from the graph's edges; a good one lets many tiles run concurrently. */
struct SweepOrder {
  Groups tiles;
  Buffer<int> classStart;  ///< The first tile of each colour class, followed by the tile count.
  int colors = 0;          ///< Of a point colouring; otherwise 0.

  /** Gives vertex v the index `newIndices[v]`; null is the identity. */
  void rename(const int* newIndices) {
    if (newIndices == nullptr) return;
    forEachIndex(tiles.items.size(),
                 [newIndices, vertices = tiles.items.data()](int k) { vertices[k] = newIndices[vertices[k]]; });
  }
};

/** Partitions `classes.items` into tiles without reordering it. A tile ends with its colour class, unless that is
 * small. */
EIGEN_EXTRAS_SHARED inline SweepOrder partitionIntoTiles(const Graph<int>& graph, Groups classes) {
  constexpr Index kTileWork = 16384;
  constexpr Index kMaxTilesPerClass = 128;
  constexpr Index kMinClassWork = kTileWork / 8;  // A smaller class is merged with the next.
  Buffer<std::int64_t> workPrefixSum(graph.rows + 1);
  forEachIndex(graph.rows, [&](int k) { workPrefixSum[k] = graph.length(classes.items[k]) + 1; });
  countsToOffsets(workPrefixSum.data(), graph.rows);
  Buffer<int> starts(1, 0);
  Buffer<int> classStart(1, 0);
  for (int c = 0; c < classes.count(); ++c) {
    const std::int64_t first = workPrefixSum[starts.back()];
    const std::int64_t work = workPrefixSum[classes.start[c + 1]] - first;
    if (work == 0 || (work < kMinClassWork && c + 1 < classes.count())) continue;
    const Index tiles = std::min(ceilDiv(work, kTileWork), kMaxTilesPerClass);
    for (Index t = 1; t <= tiles; ++t) {
      const auto end =
          static_cast<int>(std::lower_bound(workPrefixSum.begin(), workPrefixSum.end(), first + work * t / tiles) -
                           workPrefixSum.begin());
      if (end > starts.back()) starts.push_back(end);
    }
    classStart.push_back(static_cast<int>(starts.size()) - 1);
  }
  return {{std::move(starts), std::move(classes.items)}, std::move(classStart)};
}

EIGEN_EXTRAS_SHARED inline SweepOrder computeSequentialOrder(const Graph<int>& graph) {
  return partitionIntoTiles(graph, groupBy(graph.rows, 1, [](int) { return 0; }));
}

EIGEN_EXTRAS_SHARED inline SweepOrder orderByColor(const Graph<int>& graph, const Buffer<int>& color) {
  const int colors = color.empty() ? 0 : *std::max_element(color.begin(), color.end()) + 1;
  SweepOrder order = partitionIntoTiles(graph, groupByKey(color.data(), graph.rows, colors));
  order.colors = colors;
  return order;
}

/** Removes the dense rows from their tiles, and appends one tile for each. */
inline void sweepDenseRowsLast(const DenseRows& dense, SweepOrder& order) {
  Groups& tiles = order.tiles;
  int writeIndex = 0;
  for (int tile = 0, k = 0; tile < tiles.count(); ++tile) {
    for (; k < tiles.start[tile + 1]; ++k) {
      if (!dense.contains(tiles.items[k])) tiles.items[writeIndex++] = tiles.items[k];
    }
    tiles.start[tile + 1] = writeIndex;
  }
  for (const int row : dense.getRows()) {
    tiles.items[writeIndex++] = row;
    tiles.start.push_back(writeIndex);
  }
  order.classStart.push_back(tiles.count());
  order.colors = 0;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
