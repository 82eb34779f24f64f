// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "CuthillMcKee.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Reduces the bandwidth further than a level structure can. Each iteration moves every vertex towards its farthest
 * neighbour on either side, by half of that edge's excess over 3/5 of the bandwidth, and sorts the vertices again.
 * Returns the order of smallest bandwidth. */
template <class StorageIndex>
CuthillMcKeeOrder reduceBandwidthByCentering(const Graph<StorageIndex>& graph, CuthillMcKeeOrder best) {
  constexpr int kIterationCount = 12;
  Buffer<int> order = best.order;
  Buffer<int> targets(graph.rows);
  for (int iteration = 0; iteration < kIterationCount && best.bandwidth > 1; ++iteration) {
    const Buffer<int> position = inversePermutation(order);
    const int lengthThreshold = getChunkStart(best.bandwidth, 5, 3);
    const auto computeTargets = [&](int begin, int end) {
      int bandwidth = 0;
      for (int v = begin; v < end; ++v) {
        const int current = position[v];
        int low = current;
        int high = current;
        graph.forEachColumn(v, [&](int neighbor) {
          low = std::min(low, position[neighbor]);
          high = std::max(high, position[neighbor]);
        });
        bandwidth = std::max(bandwidth, high - current);
        targets[current] =
            current +
            (std::max(high - current - lengthThreshold, 0) - std::max(current - low - lengthThreshold, 0)) / 2;
      }
      return bandwidth;
    };
    const int bandwidth = reduceRanges(graph.rows, graph.work(), 0, computeTargets, kMaxOp);
    if (bandwidth < best.bandwidth) best = {{bandwidth, 0, best.components}, order};
    Buffer<int> ranked = groupByKey(targets.data(), graph.rows, graph.rows).items;
    forEachIndex(graph.rows, [&](int k) { ranked[k] = order[ranked[k]]; });
    order = std::move(ranked);
  }
  return best;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
