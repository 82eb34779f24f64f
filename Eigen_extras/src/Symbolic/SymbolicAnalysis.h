// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Graph/GraphBuilder.h"
#include "../Graph/Supervariables.h"
#include "../Ordering/Dissection/NestedDissection.h"
#include "../Ordering/MinimumDegree.h"
#include "../Ordering/Rcm/CuthillMcKee.h"
#include "../Sparse/Permute.h"
#include "EliminationTree.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Symbolic analysis: the graph compressed to supervariables, a fill-reducing order of it, and the elimination tree of
 * that order. */
class SymbolicAnalysis {
 public:
  /** Analyses the given `order` of the rows, without compression. */
  SymbolicAnalysis(const Graph<int>& rows, const Buffer<int>& order)
      : m_graph{permutePattern(rows, order, inversePermutation(order)), filledBuffer(rows.rows, 1)},
        m_members{identityOrder(rows.rows + 1), order},
        m_tree(m_graph, identityOrder(rows.rows)) {}

  /** Compresses the graph; selectOrdering() then orders it. Vertices are renumbered by Cuthill-McKee, for cache
   * locality in all later traversals. */
  EIGEN_EXTRAS_SHARED explicit SymbolicAnalysis(const Graph<int>& rows) {
    const Supervariables supervariables = findSupervariables(rows);
    const bool isCompressed = !supervariables.groupOf.empty();
    const WeightedGraph compressed =
        isCompressed ? contractGraph(rows, {}, supervariables.groups, supervariables.groupOf) : WeightedGraph();
    GraphBuilder builder;
    const Graph<int> graph = isCompressed ? builder.build(compressed.edges.view()) : rows;
    const CuthillMcKeeOrder cuthillMcKeeOrder = cuthillMcKee(graph, std::nullopt);
    const Buffer<int> position = inversePermutation(cuthillMcKeeOrder.order);
    m_members = isCompressed
                    ? groupBy(rows.rows, graph.rows, [&](int row) { return position[supervariables.groupOf[row]]; })
                    : Groups{identityOrder(rows.rows + 1), cuthillMcKeeOrder.order};
    m_graph = {permutePattern(graph, cuthillMcKeeOrder.order, position), computeGroupWeights(m_members, {})};

    const double n = std::max(rows.rows, 1);
    const double meanColumnCount = (static_cast<double>(cuthillMcKeeOrder.profileBound) / std::max(graph.rows, 1) + 1) *
                                   n / std::max(graph.rows, 1);
    m_rcmFactorSize = {n * meanColumnCount, n * meanColumnCount * meanColumnCount};
  }

  const WeightedGraph& graph() const { return m_graph; }
  const EliminationTree& tree() const { return m_tree; }

  /** Expands an order of all supervariables to an order of the rows: order[new] = old. */
  Buffer<int> rowsOf(const Buffer<int>& vertices) const {
    Buffer<int> rows(m_members.items.size());
    Buffer<int> starts(vertices.size() + 1);
    forEachIndex(vertices.size(), [&](int k) { starts[k] = m_members.size(vertices[k]); });
    countsToOffsets(starts.data(), vertices.size());
    forEachIndex(vertices.size(), [&](int k) {
      for (int row = starts[k]; row < starts[k + 1]; ++row) rows[row] = m_members.begin(vertices[k])[row - starts[k]];
    });
    return rows;
  }

  /** Tries orderings, the most promising first, while the next may save more time than it costs. */
  EIGEN_EXTRAS_SHARED void selectOrdering(FactorizationCost cost) {
    // The factorisation time, in multiples of the ordering time, above which each further ordering is tried.
    constexpr double kFirstOrderingThreshold = 0.65;
    constexpr double kFallbackThreshold = 10;
    // Where dissection beats RCM by this factor, minimum degree seldom wins, and then by little.
    constexpr double kMinMeshSpeedup = 2.5;

    const Pattern<int> edges = m_graph.edges.view();
    const double orderingTime = estimateOrderingTime(edges);
    const double rcmTime = cost.estimateTime(m_rcmFactorSize);
    double bestTime = std::numeric_limits<double>::max();
    const auto evaluateOrder = [&](const Buffer<int>& order, const Buffer<int>& partStart = {}) {
      EliminationTree tree(m_graph, order, partStart);
      const double time = cost.estimateTime(tree.size);
      if (time < bestTime) {
        bestTime = time;
        m_tree = std::move(tree);
      }
    };
    const auto tryNestedDissection = [&] {
      const DissectionOrder dissection = Dissection::computeOrder(m_graph, cost.timePerFlop);
      evaluateOrder(dissection.order, dissection.partStart);
    };
    const auto tryMinimumDegree = [&] { evaluateOrder(computeMinimumDegreeOrder(edges)); };

    if (rcmTime > kFirstOrderingThreshold * orderingTime) {
      if (isMeshLike()) {
        tryNestedDissection();
        const bool hasSmallSeparators = kMinMeshSpeedup * bestTime < rcmTime;
        if (!hasSmallSeparators && bestTime > kFallbackThreshold * orderingTime) tryMinimumDegree();
      } else {
        tryMinimumDegree();
        if (bestTime > kFallbackThreshold * orderingTime) tryNestedDissection();
      }
    }
    if (rcmTime < bestTime) {
      Buffer<int> reversed = identityOrder(edges.rows);
      std::reverse(reversed.begin(), reversed.end());
      evaluateOrder(reversed);
    }
  }

 private:
  /** False for irregular networks, which have high-degree vertices or are mostly paths and trees. Minimum degree suits
   * both. */
  bool isMeshLike() const {
    constexpr double kMinMeanDegree = 4.5;
    constexpr double kMaxSecondMomentRatio = 1.5;  // Mean squared degree over squared mean degree.
    const Pattern<int> edges = m_graph.edges.view();
    double sumOfSquares = 0;
    for (int v = 0; v < edges.rows; ++v) sumOfSquares += static_cast<double>(edges.length(v)) * edges.length(v);
    const double meanDegree = static_cast<double>(edges.storageEnd()) / edges.rows;
    return meanDegree > kMinMeanDegree && sumOfSquares / edges.rows < kMaxSecondMomentRatio * meanDegree * meanDegree;
  }

  WeightedGraph m_graph;
  Groups m_members;  ///< The rows of each vertex.
  EliminationTree m_tree;
  FactorSize m_rcmFactorSize;  ///< Estimated for the reverse of the vertex numbering, which is RCM.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
