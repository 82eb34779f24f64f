// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Traversal.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The textbook step: appends the unnumbered neighbours of each parent in [begin, end), by (degree, index). */
template <class StorageIndex>
void expandSerially(const Graph<StorageIndex>& graph, VisitedSet& visited, Traversal& traversal, int begin, int end) {
  int* const order = traversal.order;
  int size = traversal.size;
  for (int parent = begin; parent < end; ++parent) {
    prefetchRows(graph, order, parent, size);
    const int firstChild = size;
    graph.forEachColumn(order[parent], [&](int neighbor) {
      if (visited.contains(neighbor)) return;
      visited.set(neighbor);
      order[size++] = neighbor;
    });
    if (size == firstChild) continue;
    sortByDegree(graph, order + firstChild, order + size);
    traversal.recordLastChild(parent, size - 1);
  }
  traversal.size = size;
}

/** RCMAlgorithm::Serial. */
template <class StorageIndex>
class SerialRcm {
 public:
  SerialRcm(const Graph<StorageIndex>& graph, VisitedSet& visited) : m_graph(graph), m_visited(visited) {}
  void operator()(Traversal& traversal) {
    traverseLevels(traversal, [&](int begin, int end) { expandSerially(m_graph, m_visited, traversal, begin, end); });
  }

 private:
  const Graph<StorageIndex>& m_graph;
  VisitedSet& m_visited;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
