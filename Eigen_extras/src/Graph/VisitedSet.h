// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Buffer.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The vertices that a traversal has numbered, one byte each. */
class VisitedSet {
 public:
  struct View {
    bool* flags;
    bool contains(int vertex) const { return flags[vertex]; }
    void set(int vertex) const { flags[vertex] = true; }
  };

  explicit VisitedSet(int vertexCount) : m_flags(vertexCount, false) {}
  View view() { return {m_flags.data()}; }
  bool contains(int vertex) const { return m_flags[vertex]; }
  void set(int vertex) { m_flags[vertex] = true; }
  void assign(const int* vertices, int count, bool value) {
    if (count == m_flags.size()) return std::fill(m_flags.begin(), m_flags.end(), value);
    for (int k = 0; k < count; ++k) m_flags[vertices[k]] = value;
  }

 private:
  Buffer<bool> m_flags;
};

/** A thread-private visited set, one bit per vertex. A shared one would move cache lines between cores. */
class VisitedBitset {
 public:
  struct View {
    std::uint32_t* words;
    bool contains(int vertex) const { return (words[vertex >> 5] & 1U << (vertex & 31)) != 0; }
    void set(int vertex) const { words[vertex >> 5] |= 1U << (vertex & 31); }
    void reset(int vertex) const { words[vertex >> 5] &= ~(1U << (vertex & 31)); }
    bool insertIfAbsent(int vertex) const {
      const bool isNew = !contains(vertex);
      set(vertex);
      return isNew;
    }
  };

  /** Allocates on the first call, in the thread that uses the set. */
  View view(int vertexCount) {
    if (m_words.empty()) m_words = Buffer<std::uint32_t>(ceilDiv(vertexCount, 32), 0);
    return {m_words.data()};
  }

  /** Empties the set, which must be a subset of `vertices[0, count)`. */
  void clear(const int* vertices, int count) {
    constexpr Index kScatterCostInWords = 8;
    if (kScatterCostInWords * Index{count} > m_words.size()) return std::fill(m_words.begin(), m_words.end(), 0);
    for (int k = 0; k < count; ++k) m_words[vertices[k] >> 5] = 0;
  }

 private:
  Buffer<std::uint32_t> m_words;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
