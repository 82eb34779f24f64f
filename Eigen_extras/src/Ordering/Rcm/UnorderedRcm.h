// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "AtomicMinArray.h"
#include "SerialRcm.h"
#include "Worklist.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** RCMAlgorithm::Unordered. After Karantasis et al. (SC 2014), as "Parallel Implementations of RCM Algorithm for
 * Bandwidth Reduction of Sparse Matrices" gives it. Levels are found by relaxation with no barrier, counted and summed;
 * then one thread per level places that level's children, while the owner of the next level is already reading them. */
template <class StorageIndex>
class UnorderedRcm {
 public:
  /** The algorithm reads each edge twice, and moves its levels between caches. Fewer threads cannot offset that. */
  static constexpr int kMinThreads = 4;

  UnorderedRcm(const Graph<StorageIndex>& graph, VisitedSet& visited)
      : m_graph(graph), m_visited(visited), m_levels(graph.rows), m_worklist(graph.rows) {
    checkedCount(2 * Index{graph.rows}, "half-levels");
  }

  void operator()(Traversal& traversal) {
    bool reachedWideLevel = false;  // A wide level is not expanded, which ends the serial phase.
    traverseLevels(traversal, [&](int begin, int end) {
      reachedWideLevel = Team::getThreadCount(estimateLevelWork(m_graph, end - begin)) >= kMinThreads;
      if (!reachedWideLevel) expandSerially(m_graph, m_visited, traversal, begin, end);
    });
    if (!reachedWideLevel) return;
    relaxLevels(traversal);                                     // 1. Levels.
    const Buffer<int> starts = computeLevelOffsets(traversal);  // 2. Counts, and 3. their prefix sum.
    placeLevels(traversal, starts);                             // 4. Placement.
    forEachIndex(starts.back() - traversal.levelStart, [&](int k) {
      m_levels.reset(traversal.order[traversal.levelStart + k]);
      m_visited.set(traversal.order[traversal.levelStart + k]);
    });
    traversal.size = starts.back();
    traversal.levelStart = starts[starts.size() - 2];
  }

 private:
  static constexpr int kChunkSize = 2048;
  /** Parents processed before their children are published to the next level's owner. */
  static constexpr int kPlacementBatchSize = 1024;

  /** Unordered breadth-first search: computes each remaining vertex's distance from the last level of `traversal`. */
  void relaxLevels(const Traversal& traversal) {
    const int rootCount = traversal.size - traversal.levelStart;
    for (int k = traversal.levelStart; k < traversal.size; ++k) m_levels.fetchMin(traversal.order[k], 0);
    for (Index t = 0; t < m_reached.size(); ++t) m_reached[t].clear();
    m_worklist.push(traversal.order + traversal.levelStart, rootCount);
    std::atomic<Index> pendingCount{rootCount};
    std::atomic<bool> failed{false};
    Team::offer(Team::getThreadCount(m_graph.work()), [&](int thread, int) {
      int chunk[kChunkSize];
      Buffer<int> relaxed;
      for (Backoff backoff; pendingCount.load() > 0 && !failed.load(); backoff.wait()) {
        while (true) {
          const int count = m_worklist.pop(chunk, kChunkSize);
          if (count <= 0) break;
          runAndFlagFailure(failed, [&] { relaxChunk(chunk, count, relaxed, m_reached[thread]); });
          pendingCount.fetch_add(relaxed.size() - count);
          m_worklist.push(relaxed.data(), relaxed.size());
          backoff = Backoff();
        }
      }
    });
  }

  void relaxChunk(const int* chunk, int count, Buffer<int>& relaxed, Buffer<int>& reached) {
    int nextLevel[kChunkSize];
    for (int k = 0; k < count; ++k) nextLevel[k] = m_levels.setLowestBit(chunk[k]) / 2 + 1;
    relaxed.clear();
    for (int k = 0; k < count; ++k) {
      prefetchRows(m_graph, chunk, k, count);
      m_graph.forEachColumn(chunk[k], [&, level = nextLevel[k]](int neighbor) {
        if (getLevel(neighbor) <= level || m_visited.contains(neighbor)) return;
        const int previous = m_levels.fetchMin(neighbor, 2 * level);
        if (previous == kUnassigned) reached.push_back(neighbor);
        if (previous > 2 * level && previous % 2 != 0) relaxed.push_back(neighbor);
      });
    }
  }

  int getLevel(int vertex) const { return m_levels.get(vertex) >> 1; }

  /** The offset of each level from the last level of `traversal` on, followed by the end of the final level. */
  Buffer<int> computeLevelOffsets(const Traversal& traversal) {
    Slots<Buffer<int>> counts(m_reached.size());
    parallelFor(m_reached.size(), m_graph.rows, [&](int t, int) {
      for (const int vertex : m_reached[t]) {
        const int level = getLevel(vertex);
        while (counts[t].size() <= level) counts[t].push_back(0);
        ++counts[t][level];
      }
    });
    Buffer<int> starts(1, traversal.size - traversal.levelStart);
    for (Index t = 0; t < counts.size(); ++t) {
      while (starts.size() < counts[t].size()) starts.push_back(0);
      for (Index level = 0; level < counts[t].size(); ++level) starts[level] += counts[t][level];
    }
    starts.push_back(0);
    countsToOffsets(starts.data(), starts.size() - 1);
    for (int& start : starts) start += traversal.levelStart;
    return starts;
  }

  void placeLevels(Traversal& traversal, const Buffer<int>& starts) {
    const int levelCount = static_cast<int>(starts.size()) - 1;
    Buffer<std::atomic<int>> writtenEnd(levelCount);  // How far each level's part of the order is filled.
    for (int level = 0; level < levelCount; ++level) writtenEnd[level].store(starts[std::max(level, 1)]);
    std::atomic<int> nextLevel{0};
    Slots<Traversal> metrics;
    // Levels are taken in order, so the one that a thread waits for always has a running owner.
    Team::offer(Team::getThreadCount(m_graph.work()), [&](int thread, int) {
      // Only a level's owner reads which of its children are placed. It allocates first, since a later exception would
      // leave other threads waiting.
      VisitedBitset visited;
      const VisitedBitset::View placed = visited.view(m_graph.rows);
      while (true) {
        const int level = nextLevel.fetch_add(1);
        if (level + 1 >= levelCount) break;
        int out = starts[level + 1];
        Backoff backoff;
        for (int parent = starts[level]; parent < starts[level + 1]; backoff.wait()) {
          while (true) {
            const int readyEnd = writtenEnd[level].load(std::memory_order_acquire);
            if (parent >= readyEnd) break;
            for (const int last = std::min(readyEnd, parent + kPlacementBatchSize); parent < last; ++parent) {
              prefetchRows(m_graph, traversal.order, parent, readyEnd);
              out = placeChildren(traversal.order, parent, level + 1, out, metrics[thread], placed);
            }
            writtenEnd[level + 1].store(out, std::memory_order_release);
            backoff = Backoff();
          }
        }
      }
    });
    for (Index t = 0; t < metrics.size(); ++t) {
      traversal.bandwidth = std::max(traversal.bandwidth, metrics[t].bandwidth);
      traversal.profileBound += metrics[t].profileBound;
    }
  }

  int placeChildren(int* order, int parent, int childLevel, int out, Traversal& metrics, VisitedBitset::View placed) {
    const int firstChild = out;
    m_graph.forEachColumn(order[parent], [&](int neighbor) {
      if (getLevel(neighbor) != childLevel || placed.contains(neighbor)) return;
      placed.set(neighbor);
      order[out++] = neighbor;
    });
    sortByDegree(m_graph, order + firstChild, order + out);
    if (out > firstChild) metrics.recordLastChild(parent, out - 1);
    return out;
  }

  const Graph<StorageIndex>& m_graph;
  VisitedSet& m_visited;
  AtomicMinArray m_levels;  ///< Twice the level, plus 1 unless the vertex is queued: one atomic step changes both.
  Slots<Buffer<int>> m_reached;
  Worklist m_worklist;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
