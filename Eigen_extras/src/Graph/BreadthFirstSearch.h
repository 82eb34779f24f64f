// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Graph.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Breadth-first search from the visited vertices `queue[begin, end)`. Returns the new end of `queue`. `visit(vertex,
 * level)` is called for every edge scanned, with level 1 for the roots' neighbours, and returns true on the first
 * visit. The caller thus owns the visited set, and can restrict the search to a subgraph. `visit` should be
 * branch-free: `vertex` is written to `queue` unconditionally, so `queue` needs one extra element. */
template <class StorageIndex, class Visitor>
int breadthFirstSearch(const Pattern<StorageIndex>& graph, int* queue, int begin, int end, const Visitor& visit) {
  for (int level = 1; begin < end; ++level) {
    const int levelBegin = begin;
    const int levelEnd = end;
    begin = levelEnd;
    forEntryBatches(graph, queue, levelBegin, levelEnd, [&](const int*, const int* neighbors, int count) {
      const Visitor localVisit = visit;  // Stores cannot alias a local's captures.
      int* out = queue + end;
      for (int e = 0; e < count; ++e) {
        *out = neighbors[e];
        out += localVisit(neighbors[e], level);
      }
      end = static_cast<int>(out - queue);
    });
  }
  return end;
}

/** A visitor for breadthFirstSearch() that records the level in `distance`, which is negative until the first visit. */
EIGEN_ALWAYS_INLINE bool visitAtLevel(int& distance, int level) {
  const bool isNew = distance < 0;
  distance = isNew ? level : distance;
  return isNew;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
