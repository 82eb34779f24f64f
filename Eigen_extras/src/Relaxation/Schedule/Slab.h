// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Graph/BreadthFirstSearch.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The vertices `order[begin, begin + size)`, where `position` is the inverse of `order`. */
struct Slab {
  const int* order;
  const int* position;
  int begin;
  int size;
};

/** Returns the slab's local indices, sorted by breadth-first level from `firstRoot` and then by index. Sets
 * `levelCount` to the number of levels. */
EIGEN_EXTRAS_SHARED inline Buffer<int> sortByBfsLevel(const Graph<int>& graph, const Slab slab, int firstRoot,
                                                      int& levelCount) {
  Buffer<int> distance(slab.size + 1, -1);
  Buffer<int> queue(slab.size + 1);
  distance[slab.size] = 0;  // A sentinel for all vertices outside the slab.
  const auto getLocalIndex = [slab](int vertex) {
    return std::min(static_cast<unsigned>(slab.position[vertex] - slab.begin), static_cast<unsigned>(slab.size));
  };
  levelCount = 0;
  for (int root = firstRoot, unvisited = 0, visitedCount = 0; visitedCount < slab.size; root = unvisited++) {
    if (distance[root] >= 0) continue;
    distance[root] = levelCount;
    queue[visitedCount] = slab.order[slab.begin + root];
    visitedCount = breadthFirstSearch(graph, queue.data(), visitedCount, visitedCount + 1,
                                      [=, distances = distance.data(), levelOffset = levelCount](int v, int level) {
                                        return visitAtLevel(distances[getLocalIndex(v)], levelOffset + level);
                                      });
    levelCount = distance[getLocalIndex(queue[visitedCount - 1])] + 1;
  }
  return groupByKey(distance.data(), slab.size, levelCount + 1).items;
}

/** Orders the slab for partitioning into `stripCount` strips. A strip thinner than a level would be adjacent to the
 * next but one; a peripheral root gives up to twice as many levels. */
inline Buffer<int> orderAcrossSlab(const Graph<int>& graph, const Slab& slab, int stripCount) {
  constexpr int kMinLevelsPerStrip = 5;
  int levelCount = 0;
  Buffer<int> levelOrder = sortByBfsLevel(graph, slab, 0, levelCount);
  if (levelCount >= kMinLevelsPerStrip * stripCount || slab.size == 0) return levelOrder;
  return sortByBfsLevel(graph, slab, levelOrder.back(), levelCount);
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
