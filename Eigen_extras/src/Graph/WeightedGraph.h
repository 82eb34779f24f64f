// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Counting.h"
#include "../Sparse/RowBuilder.h"
#include "../Sparse/RowStream.h"
#include "Graph.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** An undirected graph in which a vertex stands for `weights[vertex]` rows. Rows may hold their diagonal entry. */
struct WeightedGraph {
  OwnedPattern edges;
  Buffer<int> weights;

  int size() const { return edges.rows(); }
};

inline Buffer<int> computeGroupWeights(const Groups& groups, const Buffer<int>& weights) {
  Buffer<int> sums(groups.count());
  forEachIndex(groups.count(), [&](int group) {
    int sum = 0;
    for (const int* v = groups.begin(group); v != groups.end(group); ++v) sum += weights.empty() ? 1 : weights[*v];
    sums[group] = sum;
  });
  return sums;
}

/** The quotient graph: contracts each group to one vertex. Empty `weights` mean unit weights. */
EIGEN_EXTRAS_SHARED inline WeightedGraph contractGraph(const Pattern<int>& graph, const Buffer<int>& weights,
                                                       const Groups& groups, const Buffer<int>& groupOf) {
  const auto addNeighbors = [&](int group, const auto& add) {
    for (const int* v = groups.begin(group); v != groups.end(group); ++v) {
      add(graph.columns + graph.begin(*v), graph.length(*v),
          [toGroup = groupOf.data()](int neighbor) { return toGroup[neighbor]; });
    }
  };
  return {buildDeduplicatedPattern(groups.count(), groups.count(), 2 * graph.work(), addNeighbors),
          computeGroupWeights(groups, weights)};
}

/** The subgraph induced by the `size` given `vertices`. `localIndex` maps each to its index in `vertices`, and is
 * negative for their other neighbours. `lengths` has each one's row length in the subgraph. */
EIGEN_EXTRAS_SHARED inline WeightedGraph extractSubgraph(const WeightedGraph& supergraph, const int* vertices, int size,
                                                         const Buffer<int>& localIndex, const Buffer<int>& lengths) {
  const Pattern<int> graph = supergraph.edges.view();
  WeightedGraph subgraph{{size, Buffer<int>(size + 1), {}}, Buffer<int>(size)};
  int* const starts = subgraph.edges.starts.data();
  forEachIndex(size, [&](int k) {
    starts[k] = lengths[vertices[k]];
    subgraph.weights[k] = supergraph.weights[vertices[k]];
  });
  subgraph.edges.columns.resize(countsToOffsets(starts, size));
  forRanges(size, subgraph.edges.view().work(), [&](int begin, int end, int) {
    int* out = subgraph.edges.columns.data() + starts[begin];
    for (int k = begin; k < end; ++k) {
      prefetchRows(graph, vertices, k, end);
      graph.forEachColumn(vertices[k], [&out, toLocal = localIndex.data()](int neighbor) {
        if (toLocal[neighbor] >= 0) *out++ = toLocal[neighbor];
      });
    }
  });
  return subgraph;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
