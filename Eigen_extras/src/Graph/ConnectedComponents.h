// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Counting.h"
#include "Graph.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A lock-free union-find (disjoint-set forest). A parent has a lower index than its child, so the root of a set is its
 * lowest vertex under any thread schedule. */
class ConcurrentUnionFind {
 public:
  explicit ConcurrentUnionFind(int vertexCount) : m_parent(vertexCount) {
    forEachIndex(vertexCount, [this](int v) { m_parent[v].store(v, std::memory_order_relaxed); });
  }

  /** Find with path halving. */
  int findRoot(int vertex) {
    for (int parent = getParent(vertex); parent != vertex; parent = getParent(vertex)) {
      const int grandparent = getParent(parent);
      if (grandparent != parent) m_parent[vertex].store(grandparent, std::memory_order_relaxed);
      vertex = grandparent;
    }
    return vertex;
  }

  void unite(int a, int b) {
    while (true) {
      a = findRoot(a);
      b = findRoot(b);
      int higherRoot = std::max(a, b);
      if (a == b || m_parent[higherRoot].compare_exchange_weak(higherRoot, std::min(a, b), std::memory_order_relaxed))
        return;
    }
  }

 private:
  int getParent(int vertex) const { return m_parent[vertex].load(std::memory_order_relaxed); }

  Buffer<std::atomic<int>> m_parent;
};

/** The vertices of each connected component, found in parallel. */
template <class StorageIndex>
EIGEN_EXTRAS_COLD Groups findConnectedComponents(const Pattern<StorageIndex>& graph) {
  ConcurrentUnionFind sets(graph.rows);
  forRanges(graph.rows, 2 * graph.work(), [&](int begin, int end, int) {
    for (int v = begin; v < end; ++v) {
      graph.forEachColumn(v, [&](int neighbor) {
        if (neighbor < v) sets.unite(v, neighbor);
      });
    }
  });
  Buffer<int> componentIndex(graph.rows + 1);
  forEachIndex(graph.rows, [&](int v) { componentIndex[v] = sets.findRoot(v) == v; });
  const int componentCount = countsToOffsets(componentIndex.data(), graph.rows);
  return groupBy(graph.rows, componentCount, [&](int v) { return componentIndex[sets.findRoot(v)]; });
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
