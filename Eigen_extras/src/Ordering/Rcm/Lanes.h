// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <limits>
#include <utility>

#include "../../Graph/VisitedSet.h"
#include "../../Parallel/Loops.h"
#include "FrontierExpansion.h"
#include "VertexOwnership.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Partitions a wide level into *lanes*: ranges of consecutive parents, each expanded by one thread. A lane writes only
 * to its own visited set, children and range of the order, which minimises cache coherence traffic. From
 * kMinLanesForOwnership lanes on, one VertexOwnership replaces the private visited sets.
 *
 * If two lanes find the same child, the earlier one keeps it, as in the serial order. */
template <class StorageIndex>
class Lanes {
 public:
  struct Lane {
    Buffer<std::uint64_t> keys;
    Buffer<Child> candidates;
    Buffer<Child> children;
    VisitedBitset visited;
    int visitedEnd = 0;  ///< A position in the order.
    Traversal output;
  };

  Lanes(const Graph<StorageIndex>& graph, VisitedSet& visited)
      : m_graph(graph), m_visited(visited), m_expansion(graph) {}

  Lane& operator[](int lane) { return m_lanes[lane]; }
  const FrontierExpansion<StorageIndex>& expansion() const { return m_expansion; }

  /** traverseLevels(), which calls `expandSerial(begin, end)`, or `expandParallel(begin, end, laneCount)` for a level
   * with enough work for several lanes. */
  EIGEN_EXTRAS_SHARED void traverse(Traversal& traversal, FunctionRef<void(int, int)> expandSerial,
                                    FunctionRef<void(int, int, int)> expandParallel) {
    m_previousLevelStart = 0;
    m_firstUnmarked = kAllMarked;
    m_isVisitedSetStale = false;
    traverseLevels(traversal, [&](int begin, int end) {
      m_work = estimateLevelWork(m_graph, end - begin);
      const int laneCount =
          m_lanes.size() == 1 ? 1
                              : std::min({Team::getThreadCount(m_work), end - begin, static_cast<int>(m_lanes.size())});
      if (laneCount >= kMinLanesForOwnership) {
        expandByOwnership(traversal, begin, end, laneCount);
      } else if (laneCount > 1) {
        expandParallel(begin, end, laneCount);
      } else {
        updateSharedVisitedSet(traversal);
        expandSerial(begin, end);
      }
      m_previousLevelStart = begin;
    });
    m_ownership.finishTraversal(traversal);
    if (m_isVisitedSetStale && traversal.size < m_graph.rows) m_visited.assign(traversal.order, traversal.size, true);
    if (m_lanes.size() == 1 || m_lanes[1].visitedEnd == 0) return;
    parallelFor(m_lanes.size(), traversal.size, [&](int l, int) {
      if (std::exchange(m_lanes[l].visitedEnd, 0) > 0) m_lanes[l].visited.clear(traversal.order, traversal.size);
    });
  }

  /** Adds to the shared visited set the vertices that expanding the last level can reach. */
  void updateSharedVisitedSet(const Traversal& traversal) {
    for (int k = std::max(m_firstUnmarked, m_previousLevelStart); k < traversal.size; ++k)
      m_visited.set(traversal.order[k]);
    m_firstUnmarked = kAllMarked;
  }

  void forEach(int laneCount, FunctionRef<void(int lane)> step) const {
    parallelFor(laneCount, m_work, [step](int lane, int) { step(lane); });
  }

  /** Lists the children of the parents [first, last), of the level that ends at `end`. */
  EIGEN_EXTRAS_SHARED void findChildren(int l, const int* order, int first, int last, int end) {
    Lane& lane = m_lanes[l];
    const VisitedBitset::View visited = lane.visited.view(m_graph.rows);
    // A parent's neighbours lie in its own level, the one before and the one after.
    for (int k = std::max(lane.visitedEnd, m_previousLevelStart); k < end; ++k) visited.set(order[k]);
    lane.visitedEnd = end;
    collectCandidates(lane, visited, order, first, last);
  }

  /** findChildren() on all lanes, with equal numbers of parents. */
  void findAllChildren(const Traversal& traversal, int begin, int end, int laneCount) {
    forEach(laneCount, [this, order = traversal.order, begin, end, laneCount](int l) {
      findChildren(l, order, begin + getChunkStart(end - begin, laneCount, l),
                   begin + getChunkStart(end - begin, laneCount, l + 1), end);
    });
  }

  /** Keeps the children that no earlier lane has found, and returns how many the earlier lanes keep. The lane must mark
   * their children as visited anyway, so counting them costs little. */
  EIGEN_EXTRAS_SHARED int removeDuplicates(int l) {
    Lane& lane = m_lanes[l];
    const VisitedBitset::View visited = lane.visited.view(m_graph.rows);
    for (const Child child : lane.candidates) visited.reset(child.vertex);
    int earlierChildCount = 0;
    for (int earlier = 0; earlier < l; ++earlier) {
      for (const Child child : m_lanes[earlier].candidates) earlierChildCount += visited.insertIfAbsent(child.vertex);
    }
    lane.children.resize(lane.candidates.size());
    Child* out = lane.children.data();
    for (const Child child : lane.candidates) {
      *out = child;
      out += visited.insertIfAbsent(child.vertex);
    }
    lane.children.resize(out - lane.children.data());
    return earlierChildCount;
  }

  /** Writes the lane's children to `order`, starting at `position`. */
  EIGEN_EXTRAS_SHARED void placeChildren(int l, int* order, int position) {
    Traversal output{order, position};
    for (const Child child : m_lanes[l].children) output.append(child.vertex, child.parent);
    m_lanes[l].output = output;
    m_lanes[l].visitedEnd = output.size;
  }

  /** Appends the new level to `traversal`. Call after placeChildren() on all lanes. */
  void commitLevel(Traversal& traversal, int laneCount) {
    m_firstUnmarked = std::min(m_firstUnmarked, traversal.size);
    m_isVisitedSetStale = true;
    for (int l = 0; l < laneCount; ++l) {
      traversal.bandwidth = std::max(traversal.bandwidth, m_lanes[l].output.bandwidth);
      traversal.profileBound += m_lanes[l].output.profileBound;
    }
    traversal.size = m_lanes[laneCount - 1].output.size;
  }

 private:
  static constexpr int kAllMarked = std::numeric_limits<int>::max();
  /** From this many lanes on, shared atomic ownership costs less than a visited set per lane. */
  static constexpr int kMinLanesForOwnership = 8;

  template <class Visited>
  EIGEN_ALWAYS_INLINE void collectCandidates(Lane& lane, Visited visited, const int* order, int first, int last) const {
    lane.candidates.clear();
    m_expansion(lane.keys, visited, order, first, last, [&](int count, const auto& child) {
      lane.candidates.resize(lane.candidates.size() + count);
      Child* const out = lane.candidates.end() - count;
      for (int k = 0; k < count; ++k) out[k] = child(k);
    });
  }

  /** A whole level, in which no lane reads another's children. */
  EIGEN_EXTRAS_SHARED void expandByOwnership(Traversal& traversal, int begin, int end, int laneCount) {
    m_ownership.beginLevel(m_graph.rows, traversal, m_previousLevelStart, laneCount);
    forEach(laneCount, [this, order = traversal.order, begin, end, laneCount](int l) {
      collectCandidates(m_lanes[l], m_ownership.getView(l), order, begin + getChunkStart(end - begin, laneCount, l),
                        begin + getChunkStart(end - begin, laneCount, l + 1));
    });
    for (int l = 0, position = end; l < laneCount; ++l) {
      m_lanes[l].output = {traversal.order, position};
      position += static_cast<int>(m_lanes[l].candidates.size()) - m_ownership.getLostCount(l);
    }
    forEach(laneCount, [this](int l) {
      const VertexOwnership::View ownership = m_ownership.getView(l);
      Traversal output = m_lanes[l].output;
      for (const Child child : m_lanes[l].candidates) {
        if (ownership.owns(child.vertex)) output.append(child.vertex, child.parent);
      }
      m_lanes[l].output = output;
    });
    commitLevel(traversal, laneCount);
    m_ownership.finishLevel(traversal);
  }

  const Graph<StorageIndex>& m_graph;
  VisitedSet& m_visited;
  FrontierExpansion<StorageIndex> m_expansion;
  Slots<Lane> m_lanes;
  VertexOwnership m_ownership;
  std::int64_t m_work = 0;  ///< Of the current level.
  int m_previousLevelStart = 0;
  int m_firstUnmarked = kAllMarked;  ///< The first position whose vertex the shared visited set lacks.
  bool m_isVisitedSetStale = false;  ///< True if this traversal has bypassed the shared visited set.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
