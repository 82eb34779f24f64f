// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <optional>

#include "AtomicMinArray.h"
#include "Traversal.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The visited set for a level with many lanes. With a private set, each lane would have to read the whole level. Here
 * the lanes of successive levels have increasing IDs, and a vertex is owned by the lowest ID that has visited it. */
class VertexOwnership {
 public:
  /** One lane's view, in which a vertex owned by a later lane is unvisited. */
  struct View {
    AtomicMinArray* ownerIds;
    VertexOwnership* ownership;
    int laneId;

    bool contains(int vertex) const { return ownerIds->get(vertex) <= laneId; }
    bool owns(int vertex) const { return ownerIds->get(vertex) == laneId; }
    void set(int vertex) const {
      const int previousId = ownerIds->fetchMin(vertex, laneId);
      if (previousId != kUnassigned)
        ownership->m_lostCounts[std::max(previousId, laneId) - ownership->m_firstLaneId].fetch_add(
            1, std::memory_order_relaxed);
    }
  };

  /** Begins the last level of `traversal`. The level before it starts at position `previousLevelStart`. */
  EIGEN_EXTRAS_SHARED void beginLevel(int vertexCount, const Traversal& traversal, int previousLevelStart,
                                      int laneCount) {
    if (!m_ownerIds) m_ownerIds.emplace(vertexCount);
    m_firstLaneId = std::exchange(m_nextLaneId, m_nextLaneId + laneCount);
    if (m_lostCounts.size() < laneCount) m_lostCounts = Buffer<std::atomic<int>>(laneCount);
    for (int lane = 0; lane < laneCount; ++lane) m_lostCounts[lane].store(0, std::memory_order_relaxed);
    const int from = std::max(m_ownedEnd, previousLevelStart);
    forEachIndex(traversal.size - from, [&](int k) { m_ownerIds->fetchMin(traversal.order[from + k], 0); });
  }

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): beginLevel() has constructed it
  View getView(int lane) { return {&*m_ownerIds, this, m_firstLaneId + lane}; }
  /** The number of vertices that `lane` has visited but an earlier lane owns. */
  int getLostCount(int lane) const { return m_lostCounts[lane].load(std::memory_order_relaxed); }

  void finishLevel(const Traversal& traversal) { m_ownedEnd = traversal.size; }

  EIGEN_EXTRAS_SHARED void finishTraversal(const Traversal& traversal) {
    if (m_ownedEnd == 0) return;
    forEachIndex(std::exchange(m_ownedEnd, 0), [&](int k) { m_ownerIds->reset(traversal.order[k]); });
    m_nextLaneId = 1;
  }

 private:
  std::optional<AtomicMinArray> m_ownerIds;
  Buffer<std::atomic<int>> m_lostCounts;
  int m_firstLaneId = 1;
  int m_nextLaneId = 1;
  int m_ownedEnd = 0;  ///< A position in the order.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
