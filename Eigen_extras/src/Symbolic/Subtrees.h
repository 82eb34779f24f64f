// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Interval.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A partition of a postorder into the proper descendants of some nodes, which are independent tasks, and the rest. */
class Subtrees {
 public:
  /** [firstDescendant[k], k) are the descendants of node k; or none of them has a neighbour before that range. With an
   * empty array, there are no tasks. The tasks do not depend on the thread count. */
  EIGEN_EXTRAS_COLD Subtrees(int nodeCount, const Buffer<int>& firstDescendant) : m_nodeCount(nodeCount) {
    constexpr int kMinTaskCount = 32;
    constexpr int kMinTaskSize = 8;
    for (int k = static_cast<int>(firstDescendant.size()) - 1; k >= 0; --k) {
      const Interval descendants{firstDescendant[k], k};
      if (descendants.size() > nodeCount / kMinTaskCount) continue;
      if (descendants.size() >= kMinTaskSize) m_tasks.push_back(descendants);
      k = descendants.begin;
    }
    std::reverse(m_tasks.begin(), m_tasks.end());
  }

  int size() const { return static_cast<int>(m_tasks.size()); }
  /** The subtree's root is the node at the end of the interval. */
  Interval operator[](int task) const { return m_tasks[task]; }

  /** Calls `visit(nodes, the task whose root is the first of them, or -1)` for the other nodes, in order. */
  void forEachTopRange(FunctionRef<void(Interval nodes, int task)> visit) const {
    for (int task = -1; task < size(); ++task)
      visit({task < 0 ? 0 : m_tasks[task].end, task + 1 < size() ? m_tasks[task + 1].begin : m_nodeCount}, task);
  }

  /** Visits all nodes, each after its descendants. */
  EIGEN_EXTRAS_SHARED void traverse(std::int64_t work, FunctionRef<void(Interval nodes)> visit) const {
    parallelFor(size(), work, [&](int task, int) { visit(m_tasks[task]); });
    forEachTopRange([&](Interval nodes, int) { visit(nodes); });
  }

 private:
  int m_nodeCount;
  Buffer<Interval> m_tasks;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
