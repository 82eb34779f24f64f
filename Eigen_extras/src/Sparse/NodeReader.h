// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Blocks.h"
#include "../Support/Buffer.h"
#include "../Support/Prefetch.h"
#include "CsrView.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Reads the rows of one node as dense blocks, in the order of blockPattern(). */
template <class Scalar>
class NodeReader {
 public:
  /** A's entries are either scalars, or blocks of this size already. */
  template <int Size>
  void read(const CsrView<Scalar>& A, int node, Extent<Size> size) {
    if (A.height == size) {
      m_row = {A.length(node), A.columns + A.begin(node), A.block(A.begin(node)), A.area(), size};
    } else if (!readInPlace(A, node * size, size)) {
      gather(A, node * size, size);
    }
  }

  struct Row {
    int blocks;
    const int* nodes;
    const Scalar* values;
    Index blockStride;
    Index rowStride;

    const Scalar& operator()(int block, int i, int j) const { return values[block * blockStride + i * rowStride + j]; }
  };
  Row row() const { return m_row; }

  /** Prefetches the entries that read() will access. */
  static void prefetchNode(const CsrView<Scalar>& A, int node, int size) {
    const int rows = size / A.height;
    const Index begin = A.begin(node * rows);
    constexpr Index kMaxPrefetchedEntries = 1024;
    const Index entries = std::min<Index>(A.end(node * rows + rows - 1) - begin, kMaxPrefetchedEntries);
    prefetchRange(A.columns + begin, entries);
    prefetchRange(A.block(begin), entries * A.area());
  }

 private:
  /** The usual case: the rows follow each other in memory, and list the same full blocks. */
  EIGEN_ALWAYS_INLINE bool readInPlace(const CsrView<Scalar>& A, int first, int size) {
    const int length = A.length(first);
    const int* const columns = A.columns + A.begin(first);
    for (int c = 1; c < size; ++c) {
      if (A.begin(first + c) != A.begin(first) + Index{c} * length || A.length(first + c) != length) return false;
    }
    if (length % size != 0 || !std::equal(columns, columns + Index{size - 1} * length, columns + length)) return false;
    m_nodes.resize(length / size);
    int mismatch = 0;
    for (int b = 0; b < length / size; ++b) {
      m_nodes[b] = columns[b * size] / size;
      for (int j = 0; j < size; ++j) mismatch |= columns[b * size + j] ^ (m_nodes[b] * size + j);
    }
    m_row = {length / size, m_nodes.data(), A.values + A.begin(first), size, length};
    return mismatch == 0;
  }

  EIGEN_EXTRAS_SHARED void gather(const CsrView<Scalar>& A, int first, int size) {
    const Index area = Index{size} * size;
    if (m_blockOf.empty()) m_blockOf = Buffer<int>(A.cols / size, 0);
    m_nodes.clear();
    m_values.clear();
    for (int i = 0; i < size; ++i) {
      for (int e = A.begin(first + i), end = A.end(first + i); e < end; ++e) {
        const int node = A.columns[e] / size;
        int& block = m_blockOf[node];
        if (block >= m_nodes.size() || m_nodes[block] != node) {  // Detects a stale index from another row.
          block = static_cast<int>(m_nodes.size());
          m_nodes.push_back(node);
          m_values.resize(m_values.size() + area);
          std::fill_n(m_values.end() - area, area, Scalar(0));
        }
        m_values[block * area + Index{i} * size + (A.columns[e] - node * size)] += A.values[e];
      }
    }
    m_row = {static_cast<int>(m_nodes.size()), m_nodes.data(), m_values.data(), area, size};
  }

  Row m_row{};
  Buffer<int> m_nodes;
  Buffer<Scalar> m_values;
  Buffer<int> m_blockOf;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
