// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "BucketRcm.h"
#include "Lanes.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** RCMAlgorithm::Auto: Bucket, with prefetched batches on narrow levels too. If a level has only two lanes, the first
 * writes directly to the order and then appends the second's children, which saves one parallel step. */
template <class StorageIndex>
class BatchedRcm {
 public:
  BatchedRcm(const Graph<StorageIndex>& graph, VisitedSet& visited) : m_visited(visited), m_lanes(graph, visited) {}

  void operator()(Traversal& traversal) {
    m_lanes.traverse(
        traversal, [&](int begin, int end) { expandIntoOrder(traversal, begin, end); },
        [&](int begin, int end, int laneCount) {
          if (laneCount == 2) {
            expandWithTwoLanes(traversal, begin, end);
          } else {
            expandByBuckets(m_lanes, traversal, begin, end, laneCount);
          }
        });
  }

 private:
  void expandWithTwoLanes(Traversal& traversal, int begin, int end) {
    constexpr double kFirstLaneFraction = 0.565;  // The first lane starts sooner, and its visited set is faster.
    const int split = begin + static_cast<int>((end - begin) * kFirstLaneFraction);
    m_lanes.updateSharedVisitedSet(traversal);
    alignas(64) Traversal firstLane = traversal;  // Aligned to avoid false sharing with the other lane.
    m_lanes.forEach(2, [this, &firstLane, order = traversal.order, begin, split, end](int l) {
      if (l == 0) {
        expandIntoOrder(firstLane, begin, split);
      } else {
        m_lanes.findChildren(1, order, split, end, end);
      }
    });
    Traversal extended = firstLane;
    const VisitedSet::View visited = m_visited.view();
    for (const Child child : m_lanes[1].candidates) {
      if (visited.contains(child.vertex)) continue;
      visited.set(child.vertex);
      extended.append(child.vertex, child.parent);
    }
    traversal = extended;
  }

  EIGEN_EXTRAS_SHARED void expandIntoOrder(Traversal& traversal, int begin, int end) {
    Traversal extended = traversal;
    m_lanes.expansion()(m_lanes[0].keys, m_visited.view(), traversal.order, begin, end,
                        [&](int count, const auto& child) {
                          for (int k = 0; k < count; ++k) extended.append(child(k).vertex, child(k).parent);
                        });
    traversal = extended;
  }

  VisitedSet& m_visited;
  Lanes<StorageIndex> m_lanes;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
