// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <atomic>
#include <mutex>

#include "../../Support/Buffer.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A two-lock ring buffer of vertices, so that push() and pop() do not block each other. Its capacity is the vertex
 * count. */
class Worklist {
 public:
  explicit Worklist(int vertexCount) : m_ring(vertexCount) {}

  void push(const int* vertices, Index count) {
    if (count == 0) return;
    const std::lock_guard<std::mutex> lock(m_back.mutex);
    const Index back = m_back.count.load(std::memory_order_relaxed);
    const Index offset = back % m_ring.size();
    const Index beforeWrap = std::min(count, m_ring.size() - offset);
    // Orders these writes after the reads by the pop() that freed their slots.
    static_cast<void>(m_front.count.load(std::memory_order_acquire));
    std::copy_n(vertices, beforeWrap, m_ring.data() + offset);
    std::copy_n(vertices + beforeWrap, count - beforeWrap, m_ring.data());
    m_back.count.store(back + count, std::memory_order_release);
  }

  /** Pops half of the queued vertices, at most `maxCount`, and returns their count. Returns 0 if the lock is contended.
   */
  int pop(int* vertices, int maxCount) {
    const std::unique_lock<std::mutex> lock(m_front.mutex, std::try_to_lock);
    if (!lock) return 0;
    const Index front = m_front.count.load(std::memory_order_relaxed);
    const Index queued = m_back.count.load(std::memory_order_acquire) - front;
    const Index offset = front % m_ring.size();
    const Index count = std::min({(queued + 1) / 2, Index{maxCount}, m_ring.size() - offset});
    std::copy_n(m_ring.data() + offset, count, vertices);
    m_front.count.store(front + count, std::memory_order_release);
    return static_cast<int>(count);
  }

 private:
  struct alignas(64) End {
    std::mutex mutex;
    std::atomic<Index> count{0};
  };
  End m_front;
  End m_back;
  Buffer<int> m_ring;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
