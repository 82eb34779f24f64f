// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Parallel/Loops.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

inline constexpr int kUnassigned = std::numeric_limits<int>::max();

/** One atomic integer per vertex, initially kUnassigned, that threads decrease concurrently. */
class AtomicMinArray {
 public:
  explicit AtomicMinArray(int vertexCount) : m_values(vertexCount) {
    forEachIndex(vertexCount, [this](int vertex) { reset(vertex); });
  }
  int get(int vertex) const { return m_values[vertex].load(std::memory_order_relaxed); }
  void reset(int vertex) { m_values[vertex].store(kUnassigned, std::memory_order_relaxed); }

  /** Returns the previous value. */
  int setLowestBit(int vertex) { return m_values[vertex].fetch_or(1, std::memory_order_relaxed); }

  /** Atomic minimum with `value`. Returns the previous value. */
  int fetchMin(int vertex, int value) {
    int previous = get(vertex);
    while (previous > value && !m_values[vertex].compare_exchange_weak(previous, value, std::memory_order_relaxed)) {
    }
    return previous;
  }

 private:
  Buffer<std::atomic<int>> m_values;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
