// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "SweepOrder.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

inline constexpr int kUncolored = -1;

/** Finds the lowest colour that no neighbour of a vertex has. */
class FirstFitColoring {
 public:
  int operator()(const Graph<int>& graph, const Buffer<int>& color, int vertex) {
    const int colorBound = graph.length(vertex) + 1;  // The result is below this, so higher colours are clamped to it.
    while (m_forbiddenFor.size() <= colorBound) m_forbiddenFor.push_back(-1);
    graph.forEachColumn(vertex, [&, forbiddenFor = m_forbiddenFor.data()](int neighbor) {
      forbiddenFor[std::min(static_cast<unsigned>(color[neighbor]), static_cast<unsigned>(colorBound))] = vertex;
    });
    int firstAvailable = 0;
    while (m_forbiddenFor[firstAvailable] == vertex) ++firstAvailable;
    return firstAvailable;
  }

 private:
  Buffer<int> m_forbiddenFor;  ///< For each colour, the last vertex with a neighbour of that colour.
};

EIGEN_EXTRAS_SHARED inline Buffer<int> computeGreedyColoring(const Graph<int>& graph) {
  Buffer<int> color = filledBuffer(graph.rows, kUncolored);
  FirstFitColoring firstFit;
  for (int v = 0; v < graph.rows; ++v) color[v] = firstFit(graph, color, v);
  return color;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
