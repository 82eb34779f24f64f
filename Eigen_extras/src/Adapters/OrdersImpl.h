// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Graph/AdjacencyGraph.h"
#include "../Graph/ColumnIntersectionGraph.h"
#include "../Graph/DenseRows.h"
#include "../Ordering/Envelope.h"
#include "../Ordering/Rcm/BucketRcm.h"
#include "../Ordering/Rcm/Centering.h"
#include "../Ordering/Rcm/LeveledRcm.h"
#include "../Ordering/Rcm/UnorderedRcm.h"
#include "../Ordering/Sloan.h"
#include "../Symbolic/SymbolicAnalysis.h"
#include "Orders.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <RCMAlgorithm Algorithm, class StorageIndex>
CuthillMcKeeOrder dispatchCuthillMcKee(const Graph<StorageIndex>& graph, const RCMOptions& options) {
  if constexpr (Algorithm == RCMAlgorithm::Serial) {
    return cuthillMcKee<SerialRcm>(graph, options.effort, options.start);
  } else if constexpr (Algorithm == RCMAlgorithm::Leveled) {
    return cuthillMcKee<LeveledRcm>(graph, options.effort, options.start);
  } else if constexpr (Algorithm == RCMAlgorithm::Bucket) {
    return cuthillMcKee<BucketRcm>(graph, options.effort, options.start);
  } else if constexpr (Algorithm == RCMAlgorithm::Unordered) {
    if (Team::getThreadCount(graph.work()) < UnorderedRcm<StorageIndex>::kMinThreads)
      return dispatchCuthillMcKee<RCMAlgorithm::Bucket>(graph, options);
    return cuthillMcKee<UnorderedRcm>(graph, options.effort, options.start);
  } else {
    return cuthillMcKee<BatchedRcm>(graph, options.effort, options.start);
  }
}

/** Reverses and refines `result` as `options` specify, or returns the identity if the input order is better for `goal`.
 * order[new] = old. */
template <class StorageIndex>
EIGEN_EXTRAS_SHARED Buffer<int> postprocessOrder(const Graph<StorageIndex>& graph, CuthillMcKeeOrder result,
                                                 const RCMOptions& options, RcmObjective goal) {
  const auto computeCandidateProfile = [&](const CuthillMcKeeOrder& candidate) {
    return computeProfile(graph, inversePermutation(candidate.order).data());
  };
  if (options.reverse) {
    forEachIndex(graph.rows / 2,
                 [order = result.order.data(), last = graph.rows - 1](int k) { std::swap(order[k], order[last - k]); });
  }
  if (options.effort == RCMEffort::Thorough && !options.start) {
    CuthillMcKeeOrder refined = reduceBandwidthByCentering(graph, result);
    // Centring a high-degree vertex halves the bandwidth, but increases the fill.
    if (goal == RcmObjective::Bandwidth || computeCandidateProfile(refined) / 5 <= computeCandidateProfile(result) / 4)
      result = std::move(refined);
  }
  const auto inputProfileIsNoLarger = [&] {
    // The bounds usually avoid computing the profiles.
    if (std::int64_t{graph.bandwidth} * graph.rows <= result.profileBound) return true;
    const std::int64_t inputProfile = computeProfile(graph, nullptr);
    return inputProfile <= result.profileBound || inputProfile <= computeCandidateProfile(result);
  };
  const bool keepInput =
      !options.start && graph.bandwidth <= result.bandwidth &&
      ((goal == RcmObjective::Bandwidth && graph.bandwidth < result.bandwidth) || inputProfileIsNoLarger());
  if (keepInput) forEachIndex(graph.rows, [&](int i) { result.order[i] = i; });
  return std::move(result.order);
}

template <class StorageIndex>
template <RCMAlgorithm Algorithm>
Buffer<int> Orders<StorageIndex>::rcm(const Stored& A, const RCMOptions& options, RcmObjective goal) {
  const auto computeOrder = [&](const auto& graph) {
    return postprocessOrder(graph, dispatchCuthillMcKee<Algorithm>(graph, options), options, goal);
  };
  return withAdjacencyGraph(A, [&](const auto& graph) {
    return goal == RcmObjective::Bandwidth ? computeOrder(graph) : orderDenseRowsLast(graph, computeOrder);
  });
}

template <class StorageIndex>
Buffer<int> Orders<StorageIndex>::sloan(const Stored& A) {
  return withAdjacencyGraph(A, [](const auto& graph) {
    Buffer<int> order = orderDenseRowsLast(graph, [](const auto& sparse) { return computeSloanOrder(sparse); });
    if (computeProfile(graph, nullptr) <= computeProfile(graph, inversePermutation(order).data()))
      order = identityOrder(graph.rows);
    return order;
  });
}

template <class StorageIndex>
SymbolicAnalysis makeSymbolicAnalysis(const Graph<StorageIndex>& graph) {
  if constexpr (std::is_same_v<StorageIndex, int>) {
    return SymbolicAnalysis(graph);
  } else {
    const OwnedPattern intPattern = mergeWithTranspose(graph, kEveryEntry, kNoEntry);
    return SymbolicAnalysis(GraphBuilder().build(intPattern.view()));
  }
}

template <class StorageIndex>
Buffer<int> Orders<StorageIndex>::dissection(const Stored& A) {
  return withAdjacencyGraph(
      A,
      [](const auto& graph) {
        return orderDenseRowsLast(graph, [](const auto& sparse) {
          const SymbolicAnalysis analysis = makeSymbolicAnalysis(sparse);
          return analysis.rowsOf(
              Dissection::computeOrder(analysis.graph(), FactorizationCost::forUnknownSolver().timePerFlop).order);
        });
      },
      kOrderingPassCount);
}

template <class StorageIndex>
Buffer<int> Orders<StorageIndex>::cheapest(const Stored& A) {
  return withAdjacencyGraph(
      A,
      [](const auto& graph) {
        return orderDenseRowsLast(graph, [](const auto& sparse) {
          SymbolicAnalysis analysis = makeSymbolicAnalysis(sparse);
          analysis.selectOrdering(FactorizationCost::forUnknownSolver());
          return analysis.rowsOf(analysis.tree().order);
        });
      },
      kOrderingPassCount);
}

template <class StorageIndex>
int Orders<StorageIndex>::bandwidth(const Stored& A, const int* position) {
  return computeBandwidth(A.pattern, A.triangles, position);
}

template <class StorageIndex>
std::int64_t Orders<StorageIndex>::profile(const Stored& A, const int* position) {
  return withAdjacencyGraph(A, [&](const auto& graph) { return computeProfile(graph, position); });
}

template <class StorageIndex>
int Orders<StorageIndex>::components(const Stored& A) {
  return withAdjacencyGraph(A, [](const auto& graph) { return cuthillMcKee(graph, std::nullopt).components; });
}

template <class StorageIndex>
OwnedPattern Orders<StorageIndex>::buildColumnGraph(const Stored& A) {
  return buildColumnIntersectionGraph(A);
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
