// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Graph/BreadthFirstSearch.h"
#include "Traversal.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Yields the root for each component: the unnumbered vertex of minimum degree, with ties broken by index. */
template <class StorageIndex>
class RootQueue {
 public:
  RootQueue(const Graph<StorageIndex>& graph, VisitedSet& visited) : m_graph(graph), m_visited(visited) {}

  int findNextRoot() {
    if (!std::exchange(m_started, true)) {  // Most graphs are connected, and need no sort.
      const int vertex = findMinDegreeVertex(m_graph, m_graph.rows, [](int v) { return v; });
      if (!m_visited.contains(vertex)) return vertex;
    }
    if (m_sorted.empty()) {
      m_sorted = groupBy(m_graph.rows, getMaxRowLength(m_graph) + 1, [&](int v) { return m_graph.degree(v); }).items;
    }
    while (m_visited.contains(m_sorted[m_next])) ++m_next;
    if (m_next >= m_prefetchedEnd && m_graph.bandwidth > kPrefetchBandwidthThreshold) prefetchComponents();
    return m_sorted[m_next];
  }

 private:
  static constexpr int kPrefetchBandwidthThreshold = 100000;

  /** Traversing a small component with scattered indices is bound by memory latency. A multi-source search from the
   * next roots overlaps the cache misses, and leaves their components in cache. */
  void prefetchComponents() {
    constexpr int kRootCount = 64;
    constexpr int kMaxVertices = 2048;
    int queue[kMaxVertices + 1];
    int visitedCount = 0;
    const auto visit = [&](int vertex, int) {
      if (visitedCount == kMaxVertices || m_visited.contains(vertex)) return false;
      m_visited.set(vertex);
      prefetch(m_graph.starts + vertex);
      ++visitedCount;
      return true;
    };
    for (m_prefetchedEnd = m_next; m_prefetchedEnd < m_graph.rows && visitedCount < kRootCount; ++m_prefetchedEnd) {
      queue[visitedCount] = m_sorted[m_prefetchedEnd];
      visit(queue[visitedCount], 0);
    }
    breadthFirstSearch(m_graph, queue, 0, visitedCount, visit);
    m_visited.assign(queue, visitedCount, false);
  }

  const Graph<StorageIndex>& m_graph;
  VisitedSet& m_visited;
  bool m_started = false;
  Buffer<int> m_sorted;
  Index m_next = 0;
  Index m_prefetchedEnd = 0;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
