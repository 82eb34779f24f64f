// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <atomic>

#include "../../Graph/BreadthFirstSearch.h"
#include "../../Support/Hash.h"
#include "VertexSeparator.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A rooted level structure: the vertices by distance from a root. Every level is a vertex separator. */
class LevelStructure {
 public:
  explicit LevelStructure(const WeightedGraph& graph)
      : m_graph(graph), m_distance(graph.size()), m_queue(graph.size() + 1) {}

  /** Each further component follows an empty level, which is then the best separator. */
  EIGEN_EXTRAS_SHARED void buildFromRoot(int root) {
    std::fill(m_distance.begin(), m_distance.end(), -1);
    m_levelCount = -1;
    m_connected = true;
    for (int visitedCount = 0, unvisited = 0; visitedCount < m_graph.size(); root = unvisited++) {
      if (m_distance[root] >= 0) continue;
      m_connected = visitedCount == 0;
      ++m_levelCount;
      m_queue[visitedCount] = root;
      m_distance[root] = m_levelCount;
      visitedCount = breadthFirstSearch(m_graph.edges.view(), m_queue.data(), visitedCount, visitedCount + 1,
                                        [distance = m_distance.data(), levelOffset = m_levelCount](int v, int level) {
                                          return visitAtLevel(distance[v], levelOffset + level);
                                        });
      m_levelCount = m_distance[m_queue[visitedCount - 1]] + 1;
    }
  }

  int getFarthestVertex() const { return m_queue[m_graph.size() - 1]; }
  bool isConnected() const { return m_connected; }

  EIGEN_EXTRAS_SHARED VertexSeparator findBestLevelSeparator() const {
    Buffer<std::int64_t> weights(m_levelCount, 0);
    for (int v = 0; v < m_graph.size(); ++v) weights[m_distance[v]] += m_graph.weights[v];
    VertexSeparator::Weights partWeights{0, std::accumulate(weights.begin(), weights.end(), std::int64_t{0}), 0};
    int best = 0;
    double bestCost = VertexSeparator::kInfeasibleCost;
    for (int level = 0; level < m_levelCount; ++level) {
      partWeights = {partWeights[0] + partWeights[2], partWeights[1] - weights[level], weights[level]};
      double cost = VertexSeparator::kInfeasibleCost;
      if (m_connected) {
        cost = VertexSeparator::computeCost(partWeights);
      } else if (partWeights[2] == 0) {
        cost = static_cast<double>(std::abs(partWeights[0] - partWeights[1]));
      }
      if (cost < bestCost) {
        bestCost = cost;
        best = level;
      }
    }
    return {m_graph, [best, distance = m_distance.data()](int v) {
              return static_cast<VertexSeparator::Side>((distance[v] >= best) + (distance[v] == best));
            }};
  }

 private:
  const WeightedGraph& m_graph;
  Buffer<int> m_distance;
  Buffer<int> m_queue;
  int m_levelCount = 0;
  bool m_connected = true;
};

/** Coarsening: aggregates each unassigned vertex with a few unassigned neighbours. Returns each vertex's cluster. */
EIGEN_EXTRAS_SHARED inline Buffer<int> coarsenByAggregation(const WeightedGraph& weighted, int trial,
                                                            Groups& clusters) {
  const Pattern<int> graph = weighted.edges.view();
  constexpr int kMaxClusterSize = 5;
  Buffer<int> clusterOf(graph.rows, -1);
  clusters = {Buffer<int>(1, 0), Buffer<int>(graph.rows)};
  const int offset = trial == 0 ? 0 : sampleIndex(trial, graph.rows);
  for (int k = 0, assignedCount = 0; k < graph.rows; ++k) {
    const int v = k + offset - (k < graph.rows - offset ? 0 : graph.rows);
    if (clusterOf[v] >= 0) continue;
    const int end = assignedCount + kMaxClusterSize;
    clusters.items[assignedCount++] = v;
    clusterOf[v] = clusters.count();
    for (int e = graph.begin(v); e < graph.end(v) && assignedCount < end; ++e) {
      const int neighbor = graph.columns[e];
      if (clusterOf[neighbor] >= 0) continue;
      clusters.items[assignedCount++] = neighbor;
      clusterOf[neighbor] = clusters.count();
    }
    clusters.start.push_back(assignedCount);
  }
  return clusterOf;
}

inline void updateBest(VertexSeparator& best, VertexSeparator other) {
  if (best.side.empty() || other.cost() < best.cost()) best = std::move(other);
}

/** Multilevel bisection of a connected graph: coarsen, bisect, project the separator and refine it. On the coarse graph
 * one move shifts a whole cluster. `concurrentJob` runs beside the coarse trials. */
EIGEN_EXTRAS_SHARED inline VertexSeparator bisectMultilevel(const WeightedGraph& graph, int trial, int coarseTrials,
                                                            FunctionRef<void()> concurrentJob) {
  constexpr int kMaxCoarsestSize = 200;
  constexpr int kRootCount = 4;
  SeparatorRefiner refiner(graph);
  VertexSeparator best;
  Groups clusters;
  const Buffer<int> clusterOf =
      graph.size() > kMaxCoarsestSize ? coarsenByAggregation(graph, trial, clusters) : Buffer<int>();
  if (clusterOf.empty() || clusters.count() > graph.size() / 4 * 3) {
    LevelStructure levels(graph);
    for (int s = 0; s < kRootCount; ++s) {
      levels.buildFromRoot(s % 2 == 0 ? sampleIndex(s + 16 * trial, graph.size()) : levels.getFarthestVertex());
      VertexSeparator cut = levels.findBestLevelSeparator();
      refiner.refine(cut, /*stagnationFactor=*/2, /*maxPasses=*/4);
      updateBest(best, std::move(cut));
    }
    concurrentJob();
    return best;
  }
  const WeightedGraph coarse = contractGraph(graph.edges.view(), graph.weights, clusters, clusterOf);
  Slots<VertexSeparator> cuts(coarseTrials);
  const auto projectBestCut = [&] {
    for (int t = 0; t < coarseTrials; ++t) updateBest(best, std::move(cuts[t]));
    best = VertexSeparator(graph, [&](int v) { return best.side[clusterOf[v]]; });
    refiner.refine(best, /*stagnationFactor=*/1, /*maxPasses=*/8);
  };
  std::atomic<int> pendingTrialCount{coarseTrials};
  parallelFor(coarseTrials + 1, 30 * coarse.edges.columns.size(), [&](int job, int) {
    if (job == 0) return concurrentJob();
    cuts[job - 1] = bisectMultilevel(coarse, trial + job - 1, 1, [] {});
    if (pendingTrialCount.fetch_sub(1, std::memory_order_acq_rel) == 1) projectBestCut();
  });
  return best;
}

/** Finds a vertex separator from a level structure, and improves it while the estimated saving exceeds the cost. */
EIGEN_EXTRAS_SHARED inline VertexSeparator bisect(const WeightedGraph& graph, double nanosecondsPerFlop) {
  LevelStructure levels(graph);
  levels.buildFromRoot(0);
  VertexSeparator best = levels.findBestLevelSeparator();
  if (!levels.isConnected()) return best;
  // The flops grow with the cube of the separator's size, and the cost of a bisection with the number of edges. Each
  // threshold on their ratio is the measured break-even point of its step.
  constexpr double kSecondRootThreshold = 0.4;
  constexpr double kFullRefinementThreshold = 2.5;
  constexpr double kMultilevelThreshold = 20;
  constexpr double kMultipleTrialsThreshold = 700;
  const auto estimateGainPerEdge = [&] {
    return std::pow(static_cast<double>(best.weights[VertexSeparator::kSeparator]), 3) * nanosecondsPerFlop /
           static_cast<double>(graph.edges.view().work());
  };
  const auto improveLevelSeparator = [&] {
    if (estimateGainPerEdge() > kSecondRootThreshold) {
      levels.buildFromRoot(levels.getFarthestVertex());
      updateBest(best, levels.findBestLevelSeparator());
    }
    SeparatorRefiner refiner(graph);
    if (estimateGainPerEdge() > kFullRefinementThreshold) {
      refiner.refine(best, /*stagnationFactor=*/2, /*maxPasses=*/8);
    } else {
      refiner.refine(best, /*stagnationFactor=*/0.5, /*maxPasses=*/2);
    }
  };
  const double initialGain = estimateGainPerEdge();
  if (initialGain > kMultilevelThreshold || best.cost() == VertexSeparator::kInfeasibleCost) {
    // In a small-world graph one level holds much of the weight, and overestimates the gain.
    const bool isSmallWorld =
        2 * best.weights[VertexSeparator::kSeparator] > std::min(best.weights[0], best.weights[1]);
    const int trialCount = initialGain > kMultipleTrialsThreshold && !isSmallWorld ? 3 : 1;
    VertexSeparator multilevel = bisectMultilevel(graph, 0, trialCount, improveLevelSeparator);
    updateBest(best, std::move(multilevel));
  } else {
    improveLevelSeparator();
  }
  return best;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
