// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Buffer.h"
#include "../Support/Errors.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A bucket priority queue of vertices with integer priorities that only increase: one doubly linked list per priority.
 */
class BucketPriorityQueue {
 public:
  explicit BucketPriorityQueue(int vertexCount) : m_vertexCount(vertexCount) {}

  /** Empties the queue and allocates buckets for priorities in [0, priorityCount). */
  void reset(Index priorityCount) {
    // Link k is vertex k; the links after the vertices are the heads of the circular lists.
    m_links.resize(checkedCount(m_vertexCount + priorityCount, "priorities"));
    for (int head = m_vertexCount; head < m_links.size(); ++head) m_links[head] = {head, head};
    m_top = m_vertexCount;
  }
  void insert(int vertex, int priority) {
    const int head = m_vertexCount + priority;
    const int first = std::exchange(m_links[head].next, vertex);
    m_links[vertex] = {head, first};
    m_links[first].previous = vertex;
    m_top = std::max(m_top, head);
  }
  void remove(int vertex) {
    const Link link = m_links[vertex];
    m_links[link.previous].next = link.next;
    m_links[link.next].previous = link.previous;
  }
  /** Removes and returns the vertex of highest priority that was inserted last, or -1. */
  int pop() {
    while (m_top > m_vertexCount && m_links[m_top].next == m_top) --m_top;
    const int vertex = m_links[m_top].next;
    if (vertex == m_top) return -1;
    remove(vertex);
    return vertex;
  }

 private:
  struct Link {
    int previous;
    int next;
  };
  int m_vertexCount;
  int m_top = 0;
  Buffer<Link> m_links;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
