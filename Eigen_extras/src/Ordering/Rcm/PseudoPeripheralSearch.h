// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "RcmOptions.h"
#include "Traversal.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Searches for a pseudo-peripheral root, and numbers one component from it. Every trial is a complete Cuthill-McKee
 * traversal by the chosen algorithm, so trials are compared by their exact bandwidth and the best needs no further
 * traversal. */
template <class StorageIndex>
class PseudoPeripheralSearch {
 public:
  PseudoPeripheralSearch(const Graph<StorageIndex>& graph, VisitedSet& visited, FunctionRef<void(Traversal&)> algorithm)
      : m_graph(graph), m_visited(visited), m_algorithm(algorithm) {}

  /** Writes the component of `root` to `order`, which has capacity for `remaining` vertices, and marks it as visited.
   * `effort` is an RCMEffort, or std::nullopt to start from `root`; then no search is compiled. */
  template <class Effort>
  Traversal numberComponent(int root, int* order, int remaining, [[maybe_unused]] Effort effort) {
    m_output = order;
    m_best = Traversal();
    m_last = Traversal();
    runTrial(&root, 1, kRunToCompletion);
    if constexpr (std::is_same_v<Effort, RCMEffort>) {
      if (m_best.bandwidth > 1) {
        if (m_scratchOrder.size() < remaining) m_scratchOrder = filledBuffer(remaining, 0);
        runFastSearch();
        if (effort == RCMEffort::Thorough) runThoroughSearch();
      }
    }
    if (m_best.size < remaining) {
      if (m_last.order != m_best.order) m_visited.assign(m_last.order, m_last.size, false);
      m_visited.assign(m_best.order, m_best.size, true);
    }
    if (m_best.order != order) forEachIndex(m_best.size, [order, best = m_best.order](int k) { order[k] = best[k]; });
    m_best.order = order;
    return m_best;
  }

 private:
  enum Termination { kRunToCompletion, kAbortIfWider };

  void runFastSearch() {
    // A wide last level is a whole side of the domain. Level sets rooted at all of it are planar, whereas those rooted
    // at a corner are curved.
    const int lastLevelWidth = m_last.size - m_last.levelStart;
    if (lastLevelWidth > m_best.bandwidth / 4 && lastLevelWidth <= m_best.bandwidth)
      return runFromLastLevel(kAbortIfWider);
    const int peripheralVertex = findPeripheralVertex();
    runTrial(&peripheralVertex, 1, kAbortIfWider);
  }

  /** Kumfert's pseudo-peripheral search, then roots distributed over the component. */
  void runThoroughSearch() {
    constexpr int kSpreadStarts = 3;
    constexpr int kNearbyStarts = 3;
    constexpr int kMaxRounds = 3;
    for (int round = 0; round < kMaxRounds; ++round) {
      if (!tryLastLevelCandidates()) break;
    }
    Buffer<int> starts;
    for (int k = 0; k < kSpreadStarts && k < m_best.size / 2; ++k) {
      starts.push_back(m_best.order[getChunkStart(m_best.size - 1, kSpreadStarts - 1, k)]);
    }
    for (const int start : starts) {
      runTrial(&start, 1, kRunToCompletion);
      const int peripheralVertex = findPeripheralVertex();
      runTrial(&peripheralVertex, 1, kRunToCompletion);
      runFromLastLevel(kRunToCompletion);
      runFromLastLevel(kAbortIfWider);
    }
    // A start next to the best one breaks the ties differently.
    starts.clear();
    starts.append(m_best.order + 1, std::min(m_best.size - 1, kNearbyStarts));
    for (const int start : starts) runTrial(&start, 1, kAbortIfWider);
  }

  /** Shrinking strategy: from the best traversal's last level, tries one vertex of each of the lowest degrees. Returns
   * true if the bandwidth decreased. */
  bool tryLastLevelCandidates() {
    constexpr Index kMaxCandidates = 4;
    Buffer<int> candidates(m_best.size - m_best.levelStart);
    std::copy_n(m_best.order + m_best.levelStart, candidates.size(), candidates.data());
    sortByDegree(m_graph, candidates.begin(), candidates.end());
    const auto sameDegree = [&](int a, int b) { return m_graph.degree(a) == m_graph.degree(b); };
    const Index distinct = std::unique(candidates.begin(), candidates.end(), sameDegree) - candidates.begin();
    const int previousBandwidth = m_best.bandwidth;
    for (Index k = 0; k < std::min(distinct, kMaxCandidates); ++k) runTrial(&candidates[k], 1, kAbortIfWider);
    return m_best.bandwidth < previousBandwidth;
  }

  int findPeripheralVertex() const {
    return findMinDegreeVertex(m_graph, m_last.size - m_last.levelStart,
                               [&](int k) { return m_last.order[m_last.levelStart + k]; });
  }

  void runFromLastLevel(Termination termination) {
    m_roots.resize(m_last.size - m_last.levelStart);
    std::copy_n(m_last.order + m_last.levelStart, m_roots.size(), m_roots.data());
    runTrial(m_roots.data(), static_cast<int>(m_roots.size()), termination);
  }

  EIGEN_EXTRAS_SHARED void runTrial(const int* roots, int count, Termination termination) {
    m_visited.assign(m_last.order, m_last.size, false);
    m_last = Traversal();
    m_last.order = m_best.order == m_output ? m_scratchOrder.data() : m_output;
    m_last.size = count;
    m_last.bandwidth = count - 1;  // The roots may be adjacent.
    if (termination == kAbortIfWider) m_last.bandwidthLimit = std::min(m_best.bandwidth, m_graph.bandwidth + 1);
    std::copy_n(roots, count, m_last.order);
    m_visited.assign(roots, count, true);
    m_algorithm(m_last);
    if (m_best.order == nullptr || (!m_last.isAborted() && m_last.bandwidth < m_best.bandwidth)) m_best = m_last;
  }

  const Graph<StorageIndex>& m_graph;
  VisitedSet& m_visited;
  FunctionRef<void(Traversal&)> m_algorithm;
  int* m_output = nullptr;
  Buffer<int> m_scratchOrder;  ///< Trials alternate between this and m_output, to preserve the best order.
  Buffer<int> m_roots;
  Traversal m_best;
  Traversal m_last;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
