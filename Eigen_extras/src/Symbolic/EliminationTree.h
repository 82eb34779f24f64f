// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Graph/UnionFind.h"
#include "../Graph/WeightedGraph.h"
#include "../Sparse/RowStream.h"
#include "FactorizationCost.h"
#include "Subtrees.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The parent in the elimination tree of each position of `inputOrder`, or the number of vertices for a root. Liu (SIAM
 * J. Matrix Anal. Appl. 11, 1990), with path compression. For `partStart` see DissectionOrder. */
EIGEN_EXTRAS_SHARED inline Buffer<int> computeParents(const Pattern<int> graph, const Buffer<int>& inputOrder,
                                                      const Buffer<int>& partStart = {}) {
  const int n = graph.rows;
  const Buffer<int> position = inversePermutation(inputOrder);
  Buffer<int> parents = filledBuffer(n, n);
  Buffer<int> ancestor = filledBuffer(n, n);
  Subtrees(n, partStart).traverse(4 * graph.work(), [&](Interval nodes) {
    for (int k = nodes.begin; k < nodes.end; ++k) {
      prefetchRows(graph, inputOrder.data(), k, nodes.end);
      graph.forEachColumn(inputOrder[k], [&](int neighbor) {
        for (int j = position[neighbor]; j < k;) {
          const int next = std::exchange(ancestor[j], k);
          if (next == n) parents[j] = k;
          j = next;
        }
      });
    }
  });
  return parents;
}

/** The elimination tree, its postorder and the column counts of the Cholesky factor, computed in almost linear time. A
 * vertex's parent is the first off-diagonal nonzero of its column. All arrays are indexed by position in `order`. */
struct EliminationTree {
  Buffer<int> order;         ///< A postorder of the tree, with the same fill as the input order.
  Buffer<int> parent;        ///< The number of vertices, for a root.
  Buffer<int> columnCounts;  ///< Column counts, excluding the vertex's diagonal block.
  Buffer<int> firstDescendant;
  FactorSize size;

  EliminationTree() = default;
  EIGEN_EXTRAS_SHARED EliminationTree(const WeightedGraph& graph, const Buffer<int>& inputOrder,
                                      const Buffer<int>& partStart = {}) {
    renumberInPostorder(inputOrder, computeParents(graph.edges.view(), inputOrder, partStart));
    computeColumnCounts(graph);
    size = reduceRanges(graph.size(), 4 * Index{graph.size()}, FactorSize(), [&](int begin, int end) {
      FactorSize sum;
      for (int j = begin; j < end; ++j) sum = sum + FactorSize::fromSupernode(graph.weights[order[j]], columnCounts[j]);
      return sum;
    });
  }

 private:
  void renumberInPostorder(const Buffer<int>& inputOrder, const Buffer<int>& parents) {
    const auto n = static_cast<int>(inputOrder.size());
    Buffer<int> subtreeSizes = filledBuffer(n + 1, 1);
    Buffer<int> position = filledBuffer(n + 1, n);
    Buffer<int> freeEnd = filledBuffer(n + 1, n);
    for (int k = 0; k < n; ++k) subtreeSizes[parents[k]] += subtreeSizes[k];
    for (int k = n - 1; k >= 0; --k) {
      position[k] = freeEnd[parents[k]] - 1;
      freeEnd[k] = position[k];
      freeEnd[parents[k]] -= subtreeSizes[k];
    }
    for (Buffer<int>* array : {&order, &parent, &firstDescendant}) array->resize(n);
    forEachIndex(n, [&](int k) {
      firstDescendant[position[k]] = position[k] + 1 - subtreeSizes[k];
      order[position[k]] = inputOrder[k];
      parent[position[k]] = position[parents[k]];
    });
  }

  /** Column counts by Gilbert, Ng and Peyton (SIAM J. Matrix Anal. Appl. 15, 1994). The weight of row i is added at
   * each leaf of its row subtree, and subtracted at the least common ancestor of consecutive leaves and at i.
   *
   * The counts in a subtree depend on it alone. Above it, it acts as one leaf that is adjacent to its whole boundary.
   */
  void computeColumnCounts(const WeightedGraph& weighted) {
    const Pattern<int> graph = weighted.edges.view();
    const int n = graph.rows;
    const Buffer<int> position = inversePermutation(order);
    Buffer<int> ancestor = identityOrder(n);
    Buffer<int> delta = filledBuffer(n + 1, 0);
    columnCounts.resize(n);

    // `lastColumns` holds, for each row, one more than the last of the columns that has had an entry in it. Vertices
    // at or after `rowEnd` are appended to `boundary`.
    const auto countColumns = [&](Interval columns, const Buffer<int>& extraNeighbors, int* lastColumns, int rowEnd,
                                  Buffer<int>& boundary) EIGEN_EXTRAS_SHARED {
      for (int j = columns.begin; j < columns.end; ++j) {
        prefetchRows(graph, order.data(), j, columns.end);
        const auto addEntry = [&](int neighbor) {
          const int i = position[neighbor];
          if (i <= j) return;
          const int previous = std::exchange(lastColumns[i], j + 1) - 1;
          if (previous >= firstDescendant[j]) return;  // j is not a leaf of row subtree i.
          delta[j] += weighted.weights[neighbor];
          if (previous < 0 && i >= rowEnd) return boundary.push_back(neighbor);
          delta[previous < 0 ? i : findRoot(ancestor, previous)] -= weighted.weights[neighbor];
        };
        if (j == columns.begin) std::for_each(extraNeighbors.begin(), extraNeighbors.end(), addEntry);
        graph.forEachColumn(order[j], addEntry);
        columnCounts[j] = delta[j];
        if (parent[j] == n) continue;
        ancestor[j] = parent[j];
        delta[parent[j]] += delta[j];
      }
    };

    const Subtrees subtrees(n, firstDescendant);
    Slots<Buffer<int>> boundaries(subtrees.size());
    ThreadTables<int> lastColumns(n);
    parallelFor(subtrees.size(), 4 * graph.work(), [&](int task, int thread) {
      countColumns(subtrees[task], {}, lastColumns[thread], subtrees[task].end, boundaries[task]);
      delta[subtrees[task].end] = 0;
      for (const int vertex : boundaries[task]) lastColumns[thread][position[vertex]] = 0;
    });
    Buffer<int> noVertices;
    subtrees.forEachTopRange([&](Interval nodes, int task) {
      countColumns(nodes, task < 0 ? noVertices : boundaries[task], lastColumns[0], n, noVertices);
    });
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
