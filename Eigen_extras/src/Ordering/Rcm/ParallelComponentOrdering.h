// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Graph/ConnectedComponents.h"
#include "PseudoPeripheralSearch.h"
#include "SerialRcm.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Numbers the unvisited connected components, the small ones in parallel with one thread each. Their roots and offsets
 * are those of the serial algorithm. */
template <class StorageIndex>
class ParallelComponentOrdering {
 public:
  /** A larger component is better parallelised within each level. */
  static bool isSmall(const Graph<StorageIndex>& graph, int size) {
    constexpr int kSmallComponentDivisor = 8;
    return size <= graph.rows / kSmallComponentDivisor;
  }

  /** Finding the components costs one more pass over the graph. That is profitable on enough threads, once small
   * components with enough `vertexCount` in total have been numbered serially. */
  static bool isProfitable(const Graph<StorageIndex>& graph, int threads, int vertexCount) {
    constexpr int kMinThreads = 4;
    return threads >= kMinThreads && vertexCount > graph.rows / (4 * threads);
  }

  EIGEN_EXTRAS_COLD ParallelComponentOrdering(const Graph<StorageIndex>& graph, VisitedSet& visited)
      : m_graph(graph),
        m_visited(visited),
        m_components(findConnectedComponents(graph)),
        m_roots(m_components.count()),
        m_offsets(m_components.count()) {
    // Sorting the vertices by degree also sorts the roots, if all other vertices get a larger key.
    const int nonRootKey = getMaxRowLength(graph) + 1;
    Buffer<int> keys = filledBuffer(graph.rows, nonRootKey);
    Buffer<int> componentOf(graph.rows);
    forRanges(m_components.count(), 2 * Index{graph.rows}, [&](int begin, int end, int) {
      for (int c = begin; c < end; ++c) {
        const int root =
            findMinDegreeVertex(graph, m_components.size(c), [&](int k) { return m_components.begin(c)[k]; });
        m_roots[c] = visited.contains(root) ? kNumbered : root;
        if (!visited.contains(root)) {
          keys[root] = graph.degree(root);
          componentOf[root] = c;
        }
      }
    });
    const Groups sorted = groupByKey(keys.data(), graph.rows, nonRootKey + 1);
    const int count = sorted.start[nonRootKey];
    Buffer<int> offsets(count + 1);
    forEachIndex(count, [&](int k) { offsets[k] = m_components.size(componentOf[sorted.items[k]]); });
    const int first = graph.rows - countsToOffsets(offsets.data(), count);
    forEachIndex(count, [&](int k) { m_offsets[componentOf[sorted.items[k]]] = first + offsets[k]; });
  }

  /** Fills the rest of `order`. `parallelSearch` numbers the large components. */
  template <class Effort>
  EIGEN_EXTRAS_COLD EnvelopeMetrics numberComponents(PseudoPeripheralSearch<StorageIndex>& parallelSearch,
                                                     Effort effort, int* order) {
    const auto numberComponent = [&](PseudoPeripheralSearch<StorageIndex>& search, int c) {
      return EnvelopeMetrics::fromTraversal(
          search.numberComponent(m_roots[c], order + m_offsets[c], m_components.size(c), effort));
    };
    EnvelopeMetrics metrics =
        reduceRanges(m_components.count(), 4 * m_graph.work(), EnvelopeMetrics(), [&](int begin, int end) {
          SerialRcm<StorageIndex> algorithm(m_graph, m_visited);
          const auto traverse = [&](Traversal& traversal) { algorithm(traversal); };
          PseudoPeripheralSearch<StorageIndex> search(m_graph, m_visited, traverse);
          EnvelopeMetrics sum;
          for (int c = begin; c < end; ++c) {
            if (m_roots[c] == kNumbered || !isSmall(m_graph, m_components.size(c))) continue;
            for (int k = m_components.start[c], last = std::min(k + kMaxPrefetchedRows, m_components.start[c + 1]);
                 k < last; ++k)
              prefetchRows(m_graph, m_components.items.data(), k, m_graph.rows);
            sum = sum + numberComponent(search, c);
          }
          return sum;
        });
    for (int c = 0; c < m_components.count(); ++c) {
      if (!isSmall(m_graph, m_components.size(c)) && m_roots[c] != kNumbered)
        metrics = metrics + numberComponent(parallelSearch, c);
    }
    return metrics;
  }

 private:
  static constexpr int kNumbered = -1;
  static constexpr int kMaxPrefetchedRows = 64;

  const Graph<StorageIndex>& m_graph;
  VisitedSet& m_visited;
  Groups m_components;
  Buffer<int> m_roots;    ///< Of each component, or kNumbered.
  Buffer<int> m_offsets;  ///< Where each begins in the order.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
