// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Graph/DeferRows.h"
#include "../Graph/DenseRows.h"
#include "AnalysisOptions.h"
#include "AssemblyTree.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

EIGEN_EXTRAS_COLD inline SymbolicAnalysis analyzeInCheapestOrder(const Graph<int>& graph, FactorizationCost cost) {
  const DenseRows dense(graph);
  SymbolicAnalysis analysis =
      dense.withSparsePart(graph, [](const Graph<int>& sparse) { return SymbolicAnalysis(sparse); });
  analysis.selectOrdering(cost);
  if (dense.empty()) return analysis;
  Buffer<int> order = analysis.rowsOf(analysis.tree().order);
  dense.moveLast(order);
  return {graph, order};
}

/** The cheapest order is computed only if the `given` one costs far more than computing it. */
EIGEN_EXTRAS_COLD inline std::optional<SymbolicAnalysis> findMuchCheaperOrder(const Graph<int>& graph,
                                                                              const SymbolicAnalysis& given,
                                                                              FactorizationCost cost) {
  constexpr double kMinMultipleOfOrderingTime = 1.5;
  constexpr double kMinTime = 5e6;
  constexpr double kMinSpeedup = 2;
  const double time = cost.estimateTime(given.tree().size);
  if (time < std::max(kMinMultipleOfOrderingTime * estimateOrderingTime(graph), kMinTime)) return std::nullopt;
  SymbolicAnalysis cheapest = analyzeInCheapestOrder(graph, cost);
  if (kMinSpeedup * cost.estimateTime(cheapest.tree().size) >= time) return std::nullopt;
  return cheapest;
}

/** Builds the assembly tree for the order that `options` selects. `isWeak` is empty, or as in deferWeakRows().
 *
 * The tree renumbers the rows in a way that keeps the factor's entries. So where the caller has asked for an order,
 * `requestedOrder` receives it, and the factors can be presented in it. */
EIGEN_EXTRAS_COLD inline AssemblyTree buildAssemblyTree(const Pattern<int>& pattern, const AnalysisOptions& options,
                                                        FactorizationCost cost, const Buffer<bool>& isWeak,
                                                        Buffer<int>& requestedOrder) {
  GraphBuilder builder;
  const Graph<int> graph = builder.build(pattern);
  requestedOrder = options.fixedOrder;
  if (!requestedOrder.empty()) return AssemblyTree({graph, requestedOrder});

  if (options.order != nullptr) requestedOrder = options.order(graph);
  SymbolicAnalysis analysis =
      options.order != nullptr ? SymbolicAnalysis(graph, requestedOrder) : analyzeInCheapestOrder(graph, cost);
  if (auto cheaper = options.order != nullptr && options.mayReplaceOrder ? findMuchCheaperOrder(graph, analysis, cost)
                                                                         : std::nullopt) {
    analysis = std::move(*cheaper);
    requestedOrder = {};
  }
  if (isWeak.empty()) return AssemblyTree(analysis);
  if (requestedOrder.empty()) requestedOrder = analysis.rowsOf(analysis.tree().order);
  deferWeakRows(graph, isWeak, requestedOrder);
  return AssemblyTree({graph, requestedOrder});
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
