// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Sparse/Nodes.h"
#include "BandedGraph.h"
#include "GreedyColoring.h"
#include "JonesPlassmannLuby.h"
#include "LayoutBuilder.h"
#include "Tiling.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** `originalIndices`, if not null, maps the graph's vertices to their indices in the result. */
EIGEN_EXTRAS_SHARED inline SweepLayout buildSweepLayout(const Graph<int>& graph, SweepOrder order, int nodeSize,
                                                        const int* originalIndices = nullptr) {
  SweepLayout layout = LayoutBuilder(graph, order, nodeSize).build(originalIndices);
  layout.colors = order.colors > 0 ? order.colors : layout.tasks.depth();
  order.rename(originalIndices);
  layout.sweepOrder = std::move(order.tiles.items);
  return layout;
}

/** Selects a tiling or a point multicolouring for a graph of small bandwidth. `buildLayout` builds the layout of
 * either. */
EIGEN_EXTRAS_COLD inline SweepLayout selectTilingOrColoring(const Graph<int>& graph, double parallelism, bool balanced,
                                                            FunctionRef<SweepLayout(SweepOrder)> buildLayout) {
  const auto buildColoredLayout = [&] { return buildLayout(orderByColor(graph, computeGreedyColoring(graph))); };
  // With a bandwidth this large, every tile would be adjacent to every other.
  if (parallelism >= 4 && graph.bandwidth > graph.rows / 3) return buildColoredLayout();
  SweepLayout tiled = buildLayout(computeTiledOrder(graph, parallelism, balanced));
  if (tiled.tasks.parallelism() >= parallelism / 3) return tiled;
  SweepLayout colored = buildColoredLayout();
  return std::move(colored.tasks.parallelism() > tiled.tasks.parallelism() ? colored : tiled);
}

/** The layout for a multigrid level, whose bandwidth is small. Tile boundaries barely weaken a smoother, so long rows
 * raise the target parallelism. */
EIGEN_EXTRAS_COLD inline SweepLayout buildSmootherLayout(const Graph<int>& graph, int nodeSize,
                                                         int requestedParallelism) {
  constexpr int kEntriesPerEquivalentRow = 16;
  const std::int64_t work = graph.work() * nodeSize * nodeSize;
  const double parallelism = computeTargetParallelism(
      std::max<Index>(Index{graph.rows} * nodeSize, work / kEntriesPerEquivalentRow), work, requestedParallelism);
  return selectTilingOrColoring(graph, parallelism, false,
                                [&](SweepOrder order) { return buildSweepLayout(graph, std::move(order), nodeSize); });
}

/** Coloring::Auto. */
EIGEN_EXTRAS_COLD inline SweepLayout buildAutoLayout(const Graph<int>& graph, int nodeSize, int requestedParallelism) {
  const double parallelism =
      computeTargetParallelism(Index{graph.rows} * nodeSize, graph.work() * nodeSize * nodeSize, requestedParallelism);
  const DenseRows dense(graph);
  if (dense.empty()) {
    const BandedGraph banded(graph);
    return selectTilingOrColoring(banded.graph(), parallelism, true, [&](SweepOrder order) {
      return buildSweepLayout(banded.graph(), std::move(order), nodeSize, banded.getOriginalIndices());
    });
  }
  // A dense row is one task, which limits the parallelism.
  const double maxParallelism = 2.0 * static_cast<double>(graph.work()) / graph.length(dense.getRows().back());
  return dense.withSparsePart(graph, [&](const Graph<int>& sparsePart) {
    const BandedGraph banded(sparsePart);
    return selectTilingOrColoring(banded.graph(), std::min(parallelism, maxParallelism), true, [&](SweepOrder order) {
      order.rename(banded.getOriginalIndices());
      sweepDenseRowsLast(dense, order);
      return buildSweepLayout(graph, std::move(order), nodeSize);
    });
  });
}

/** `blockSize` rows are relaxed together. If it is 1, nodes detected in the pattern are still stored as blocks, where
 * the colouring allows it. */
EIGEN_EXTRAS_COLD inline SweepLayout analyzeSweeps(const Pattern<int>& pattern, Coloring coloring, int blockSize,
                                                   int requestedParallelism) {
  const bool pointColors = coloring == Coloring::Greedy || coloring == Coloring::JonesPlassmannLuby;
  const Nodes nodes = blockSize > 1 || pointColors ? groupIntoNodes(pattern, blockSize) : detectNodes(pattern);
  GraphBuilder graphBuilder;
  const Graph<int> graph = graphBuilder.build(nodes.pattern(pattern));
  switch (coloring) {
    case Coloring::Greedy:
      return buildSweepLayout(graph, orderByColor(graph, computeGreedyColoring(graph)), nodes.size);
    case Coloring::JonesPlassmannLuby:
      return buildSweepLayout(graph, orderByColor(graph, computeJonesPlassmannLubyColoring(graph)), nodes.size);
    case Coloring::Sequential:
      return buildSweepLayout(graph, computeSequentialOrder(graph), nodes.size);
    default:
      return buildAutoLayout(graph, nodes.size, requestedParallelism);
  }
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
