// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Graph/GraphBuilder.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** In this file `position[old] = new`, and null stands for the identity. */
inline int getPosition(const int* position, int vertex) { return position != nullptr ? position[vertex] : vertex; }

template <class StorageIndex>
int computeBandwidth(const Pattern<StorageIndex>& pattern, Triangles triangles, const int* position) {
  if (position == nullptr) return summarizePattern(pattern).bandwidth(triangles);
  const auto computeRangeBandwidth = [&](int begin, int end) {
    int width = 0;
    forEntryBatches(pattern, nullptr, begin, end, [&](const int* rows, const int* columns, int count) {
      for (int e = 0; e < count; ++e) {
        const int distance = std::abs(position[rows[e]] - position[columns[e]]);
        width = std::max(width, triangles.contains(rows[e], columns[e]) ? distance : 0);
      }
    });
    return width;
  };
  return reduceRanges(pattern.rows, pattern.work(), 0, computeRangeBandwidth, kMaxOp);
}

template <class StorageIndex>
std::int64_t computeProfile(const Graph<StorageIndex>& graph, const int* position) {
  return reduceRanges(graph.rows, graph.work(), std::int64_t{0}, [&](int begin, int end) {
    std::int64_t sum = 0;
    for (int v = begin; v < end; ++v) {
      const int row = getPosition(position, v);
      int firstColumn = row;
      graph.forEachColumn(v,
                          [&](int neighbor) { firstColumn = std::min(firstColumn, getPosition(position, neighbor)); });
      sum += row - firstColumn;
    }
    return sum;
  });
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
