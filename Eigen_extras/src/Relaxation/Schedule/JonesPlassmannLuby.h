// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Support/Hash.h"
#include "GreedyColoring.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Jones and Plassmann (SIAM J. Sci. Comput. 14, 1993), after Luby (SIAM J. Comput. 15, 1986). Each round colours, in
 * parallel, an independent set: the vertices of higher priority than all their uncoloured neighbours. Each vertex
 * counts its uncoloured neighbours of higher priority, so all rounds together read each edge three times. */
inline Buffer<int> computeJonesPlassmannLubyColoring(const Graph<int>& graph) {
  const auto priority = [](int vertex) { return mixBits(static_cast<std::uint64_t>(vertex) + 1); };
  Buffer<int> color = filledBuffer(graph.rows, kUncolored);
  Buffer<std::atomic<int>> inDegree(graph.rows);
  Slots<Buffer<int>> readyVertices;
  forRanges(graph.rows, graph.work(), [&](int begin, int end, int thread) {
    for (int v = begin; v < end; ++v) {
      int higherCount = 0;
      graph.forEachColumn(
          v, [&, vertexPriority = priority(v)](int neighbor) { higherCount += priority(neighbor) > vertexPriority; });
      inDegree[v].store(higherCount, std::memory_order_relaxed);
      if (higherCount == 0) readyVertices[thread].push_back(v);
    }
  });

  Slots<FirstFitColoring> firstFit;
  for (Buffer<int> independentSet;;) {
    independentSet.clear();
    for (Index t = 0; t < readyVertices.size(); ++t) {
      for (const int v : readyVertices[t]) independentSet.push_back(v);
      readyVertices[t].clear();
    }
    if (independentSet.empty()) break;
    forRanges(
        independentSet.size(), 4 * independentSet.size() * (graph.work() / graph.rows),
        [&](int begin, int end, int thread) {
          for (int k = begin; k < end; ++k) {
            prefetchRows(graph, independentSet.data(), k, end);
            color[independentSet[k]] = firstFit[thread](graph, color, independentSet[k]);
            graph.forEachColumn(independentSet[k], [&](int neighbor) {
              if (color[neighbor] == kUncolored && inDegree[neighbor].fetch_sub(1, std::memory_order_relaxed) == 1) {
                readyVertices[thread].push_back(neighbor);
              }
            });
          }
        });
  }
  return color;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
