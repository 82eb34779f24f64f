// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Lanes.h"
#include "SerialRcm.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** RCMAlgorithm::Leveled. After Karantasis et al. (SC 2014), as "Parallel Implementations of RCM Algorithm for
 * Bandwidth Reduction of Sparse Matrices" gives it. Each level takes four steps. */
template <class StorageIndex>
class LeveledRcm {
 public:
  LeveledRcm(const Graph<StorageIndex>& graph, VisitedSet& visited)
      : m_graph(graph), m_visited(visited), m_lanes(graph, visited) {}

  void operator()(Traversal& traversal) {
    m_lanes.traverse(
        traversal, [&](int begin, int end) { expandSerially(m_graph, m_visited, traversal, begin, end); },
        [&](int begin, int end, int laneCount) { expandLevel(traversal, begin, end, laneCount); });
  }

 private:
  void expandLevel(Traversal& traversal, int begin, int end, int laneCount) {
    // 1. Expansion.
    m_lanes.findAllChildren(traversal, begin, end, laneCount);
    // 2. Reduction: each child stays with its earliest parent.
    m_lanes.forEach(laneCount, [this](int l) { m_lanes.removeDuplicates(l); });
    // 3. Prefix sum.
    m_offsets.resize(laneCount);
    int offset = traversal.size;
    for (int l = 0; l < laneCount; ++l) {
      m_offsets[l] = offset;
      offset += static_cast<int>(m_lanes[l].children.size());
    }
    // 4. Placement.
    m_lanes.forEach(laneCount,
                    [this, order = traversal.order](int l) { m_lanes.placeChildren(l, order, m_offsets[l]); });
    m_lanes.commitLevel(traversal, laneCount);
  }

  const Graph<StorageIndex>& m_graph;
  VisitedSet& m_visited;
  Lanes<StorageIndex> m_lanes;
  Buffer<int> m_offsets;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
