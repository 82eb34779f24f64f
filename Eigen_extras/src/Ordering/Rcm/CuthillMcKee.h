// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "BatchedRcm.h"
#include "ParallelComponentOrdering.h"
#include "RootQueue.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A Cuthill-McKee order of a whole graph, not reversed. */
struct CuthillMcKeeOrder : EnvelopeMetrics {
  Buffer<int> order;  ///< order[new] = old
};

/** Numbers the component of `start` from that vertex. Every other component starts from the best root that `effort`
 * finds or, if `effort` is std::nullopt, from its vertex of minimum degree. */
template <template <class> class Algorithm = BatchedRcm, class StorageIndex, class Effort>
EIGEN_EXTRAS_SHARED CuthillMcKeeOrder cuthillMcKee(const Graph<StorageIndex>& graph, Effort effort,
                                                   std::optional<Index> start = {}) {
  Buffer<int> order = filledBuffer(graph.rows, 0);  // Filled in parallel to distribute the page faults.
  EnvelopeMetrics metrics;
  VisitedSet visited(graph.rows);
  Algorithm<StorageIndex> algorithm(graph, visited);
  const auto traverse = [&](Traversal& traversal) { algorithm(traversal); };
  PseudoPeripheralSearch<StorageIndex> search(graph, visited, traverse);
  RootQueue<StorageIndex> roots(graph, visited);
  const int threads =
      std::is_same_v<Algorithm<StorageIndex>, SerialRcm<StorageIndex>> ? 1 : Team::getThreadCount(graph.work());
  for (int numberedCount = 0, smallComponentVertices = 0; numberedCount < graph.rows; start.reset()) {
    if (ParallelComponentOrdering<StorageIndex>::isProfitable(graph, threads, smallComponentVertices)) {
      metrics = metrics +
                ParallelComponentOrdering<StorageIndex>(graph, visited).numberComponents(search, effort, order.data());
      break;
    }
    const int root = start ? static_cast<int>(*start) : roots.findNextRoot();
    int* const out = order.data() + numberedCount;
    const Traversal component = start ? search.numberComponent(root, out, graph.rows - numberedCount, std::nullopt)
                                      : search.numberComponent(root, out, graph.rows - numberedCount, effort);
    numberedCount += component.size;
    metrics = metrics + EnvelopeMetrics::fromTraversal(component);
    if (component.size > 1 && ParallelComponentOrdering<StorageIndex>::isSmall(graph, component.size))
      smallComponentVertices += component.size;
  }
  return {metrics, std::move(order)};
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
