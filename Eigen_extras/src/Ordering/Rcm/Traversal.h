// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Graph/Graph.h"
#include "../../Graph/VisitedSet.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** One Cuthill-McKee traversal of one component. Every algorithm produces the same result. */
struct Traversal {
  int* order = nullptr;  ///< The vertices, by position. Starts with the roots, which are level 0.
  int size = 0;
  int levelStart = 0;  ///< Where the last level begins.
  int bandwidth = 0;
  /** The distances from each parent to its last child: a lower bound on the profile of the reversed order. */
  std::int64_t profileBound = 0;
  /** The traversal may abort once its bandwidth reaches this, since an order at least as good is known. */
  int bandwidthLimit = std::numeric_limits<int>::max();
  int lastParent = -1;

  bool isAborted() const { return bandwidth >= bandwidthLimit; }
  void append(int vertex, int parent) {
    bandwidth = std::max(bandwidth, size - parent);
    profileBound += lastParent == parent ? 1 : size - parent;
    lastParent = parent;
    order[size++] = vertex;
  }
  /** For algorithms that write all children of a parent to the order themselves. */
  void recordLastChild(int parent, int position) {
    bandwidth = std::max(bandwidth, position - parent);
    profileBound += position - parent;
  }
};

/** Bandwidth and profile, accumulated over components. */
struct EnvelopeMetrics {
  int bandwidth = 0;
  std::int64_t profileBound = 0;  ///< See Traversal.
  int components = 0;

  static EnvelopeMetrics fromTraversal(const Traversal& traversal) {
    return {traversal.bandwidth, traversal.profileBound, 1};
  }
  EnvelopeMetrics operator+(const EnvelopeMetrics& other) const {
    return {std::max(bandwidth, other.bandwidth), profileBound + other.profileBound, components + other.components};
  }
};

/** Calls `expand(begin, end)` on each level in turn, which appends the next level. */
template <class Expand>
void traverseLevels(Traversal& traversal, const Expand& expand) {
  while (!traversal.isAborted()) {
    const int levelEnd = traversal.size;
    expand(traversal.levelStart, levelEnd);
    if (traversal.size == levelEnd) return;
    traversal.levelStart = levelEnd;
  }
}

template <class StorageIndex>
void sortByDegree(const Graph<StorageIndex>& graph, int* first, int* last) {
  if (last - first < 2) return;
  std::sort(first, last, [&](int a, int b) { return graph.getDegreeKey(a) < graph.getDegreeKey(b); });
}

/** Of `vertex(0)` to `vertex(count - 1)`, the one of minimum degree, with ties broken by index. */
template <class StorageIndex, class Vertex>
int findMinDegreeVertex(const Graph<StorageIndex>& graph, int count, const Vertex& vertex) {
  constexpr std::uint64_t kNone = std::numeric_limits<std::uint64_t>::max();
  const auto findMinKey = [&](int begin, int end) EIGEN_EXTRAS_SHARED {
    std::uint64_t key = kNone;
    for (int k = begin; k < end; ++k) key = std::min(key, graph.getDegreeKey(vertex(k)));
    return key;
  };
  constexpr int kMinParallelCount = 1024;
  return getVertexFromKey(count < kMinParallelCount ? findMinKey(0, count)
                                                    : reduceRanges(count, count, kNone, findMinKey, kMinOp));
}

/** The cost of expanding `parentCount` vertices, for Team. */
template <class StorageIndex>
std::int64_t estimateLevelWork(const Graph<StorageIndex>& graph, int parentCount) {
  constexpr int kRowAccessCost = 16;
  return std::int64_t{parentCount} * (graph.meanLength + kRowAccessCost);
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
