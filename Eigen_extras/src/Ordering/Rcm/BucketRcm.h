// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Lanes.h"
#include "SerialRcm.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** One level in two steps: each lane fills its bucket, and then empties it into the order. A running count of the
 * earlier buckets replaces the reduction and the prefix sum. */
template <class StorageIndex>
void expandByBuckets(Lanes<StorageIndex>& buckets, Traversal& traversal, int begin, int end, int laneCount) {
  buckets.findAllChildren(traversal, begin, end, laneCount);
  buckets.forEach(laneCount, [&buckets, order = traversal.order, end](int l) {
    buckets.placeChildren(l, order, end + buckets.removeDuplicates(l));
  });
  buckets.commitLevel(traversal, laneCount);
}

/** RCMAlgorithm::Bucket, the optimised leveled RCM. From "Parallel Implementations of RCM Algorithm for Bandwidth
 * Reduction of Sparse Matrices", with a bucket for each run of parents. */
template <class StorageIndex>
class BucketRcm {
 public:
  BucketRcm(const Graph<StorageIndex>& graph, VisitedSet& visited)
      : m_graph(graph), m_visited(visited), m_lanes(graph, visited) {}

  void operator()(Traversal& traversal) {
    m_lanes.traverse(
        traversal, [&](int begin, int end) { expandSerially(m_graph, m_visited, traversal, begin, end); },
        [&](int begin, int end, int laneCount) { expandByBuckets(m_lanes, traversal, begin, end, laneCount); });
  }

 private:
  const Graph<StorageIndex>& m_graph;
  VisitedSet& m_visited;
  Lanes<StorageIndex> m_lanes;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
