// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Graph/DenseRows.h"
#include "../Relaxation/Schedule/BandedGraph.h"
#include "../Sparse/NodeReader.h"
#include "../Sparse/Nodes.h"
#include "../Sparse/Permute.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Maps the input unknowns to those of the finest level: nodes of equal size, in a bandwidth-reducing order. Smaller
 * nodes are padded with empty rows. */
class FineNumbering {
 public:
  /** The identity mapping. */
  FineNumbering() = default;

  /** `nodeOf` gives each unknown's node, or is empty for consecutive nodes of `blockSize` (0: detected from A). */
  EIGEN_EXTRAS_COLD FineNumbering(Pattern<int> A, int blockSize, const Buffer<int>& nodeOf) {
    const int unknownCount = A.rows;
    if (!nodeOf.empty()) {
      blockSize = padNodes(A, nodeOf);
      A = m_paddedPattern.view();
    }
    const Nodes nodes = blockSize == 0 ? detectNodes(A) : groupIntoNodes(A, blockSize);
    m_nodeSize = nodes.size;
    m_order = orderDenseRowsLast(GraphBuilder().build(nodes.pattern(A)),
                                 [](const Graph<int>& sparse) { return computeBandReducingOrder(sparse).order; });
    if (m_order.empty() && m_nodeSize == 1 && nodeOf.empty()) return;
    if (m_order.empty()) m_order = identityOrder(A.rows / m_nodeSize);

    const Buffer<int> nodePosition = inversePermutation(m_order);
    m_pattern = permutePattern(nodes.pattern(A), m_order, nodePosition);
    m_source = filledBuffer(A.rows, -1);
    m_position.resize(unknownCount);
    forEachIndex(unknownCount, [&](int row) {
      const int paddedRow = nodeOf.empty() ? row : m_paddedRow[row];
      m_position[row] = m_nodeSize == 1 ? nodePosition[paddedRow]
                                        : nodePosition[paddedRow / m_nodeSize] * m_nodeSize + paddedRow % m_nodeSize;
      m_source[m_position[row]] = row;
    });
  }

  bool isIdentity() const { return m_source.empty(); }
  /** The input row of a level's row, or -1 for a padding row. */
  int source(int row) const { return isIdentity() ? row : m_source[row]; }
  int position(int row) const { return isIdentity() ? row : m_position[row]; }
  std::size_t bytes() const {
    return m_paddedRow.bytes() + m_paddedPattern.bytes() + m_order.bytes() + m_pattern.bytes() + m_source.bytes() +
           m_position.bytes();
  }

  /** Returns A in the level's numbering. Unless the mapping is the identity, the values are copied to `values`. */
  template <class Scalar>
  CsrView<Scalar> apply(CsrView<Scalar> A, Buffer<Scalar>& values) const {
    if (isIdentity()) return A;
    Buffer<Scalar> paddedValues;
    if (!m_paddedRow.empty()) {
      paddedValues = copyToPaddedOrder(A, A.values, [](Scalar value) { return value; });
      A = {m_paddedPattern.view(), paddedValues.data()};
    }
    const Pattern<int> blocks = m_pattern.view();
    values.resize(blocks.storageEnd() * m_nodeSize * m_nodeSize);
    Slots<NodeReader<Scalar>> readers;
    forRanges(blocks.rows, A.work(), [&](int begin, int end, int thread) {
      Scalar* const out = values.data() + Index{blocks.begin(begin)} * m_nodeSize * m_nodeSize;
      if (m_nodeSize == 1) return copyNodes(Extent<1>{1}, A, begin, end, readers[thread], out);
      withNodeSize(m_nodeSize, [&](auto size) { copyNodes(size, A, begin, end, readers[thread], out); });
    });
    return {blocks, values.data(), m_nodeSize, m_nodeSize};
  }

 private:
  /** Sets m_paddedRow and m_paddedPattern, and returns the size of the largest node. */
  EIGEN_EXTRAS_COLD int padNodes(const Pattern<int>& A, const Buffer<int>& nodeOf) {
    Buffer<int> rows = identityOrder(A.rows);
    for (const int shift : {0, 16}) {  // Radix sort, since node labels are arbitrary integers.
      Buffer<int> sorted = groupBy(A.rows, 1 << 16, [&](int k) { return (nodeOf[rows[k]] >> shift) & 0xffff; }).items;
      forEachIndex(A.rows, [&](int k) { sorted[k] = rows[sorted[k]]; });
      rows = std::move(sorted);
    }
    Buffer<int> starts;
    for (int k = 0; k <= A.rows; ++k) {
      if (k == 0 || k == A.rows || nodeOf[rows[k]] != nodeOf[rows[k - 1]]) starts.push_back(k);
    }
    const int nodes = static_cast<int>(starts.size()) - 1;
    int size = 1;
    for (int node = 0; node < nodes; ++node) size = std::max(size, starts[node + 1] - starts[node]);
    constexpr Index kMaxPaddingFactor = 8;
    if (Index{size} * nodes > kMaxPaddingFactor * A.rows) {
      fail<std::length_error>({"one node has ", size, " unknowns, over eight times the average"});
    }
    m_paddedPattern.cols = checkedCount(Index{size} * nodes, "unknowns, after padding all nodes to equal size,");
    m_paddedPattern.starts = Buffer<int>(m_paddedPattern.cols + 1, 0);
    m_paddedRow.resize(A.rows);
    forEachIndex(nodes, [&](int node) {
      for (int k = starts[node]; k < starts[node + 1]; ++k) {
        m_paddedRow[rows[k]] = node * size + k - starts[node];
        m_paddedPattern.starts[m_paddedRow[rows[k]]] = A.length(rows[k]);
      }
    });
    countsToOffsets(m_paddedPattern.starts.data(), m_paddedPattern.cols);
    m_paddedPattern.columns = copyToPaddedOrder(A, A.columns, [&](int column) { return m_paddedRow[column]; });
    return size;
  }

  /** Applies `map` to `entries` (A's columns or values), and returns them in the order of m_paddedPattern. */
  template <class T, class Map>
  Buffer<T> copyToPaddedOrder(const Pattern<int>& A, const T* entries, const Map& map) const {
    Buffer<T> result(m_paddedPattern.starts.back());
    forEachIndex(A.rows, [&](int row) {
      std::transform(entries + A.begin(row), entries + A.end(row),
                     result.data() + m_paddedPattern.starts[m_paddedRow[row]], map);
    });
    return result;
  }

  template <int Size, class Scalar>
  void copyNodes(Extent<Size> size, const CsrView<Scalar>& A, int begin, int end, NodeReader<Scalar>& reader,
                 Scalar* out) const {
    constexpr int kRowStartPrefetchDistance = 24;  // In nodes.
    constexpr int kNodePrefetchDistance = 2;
    for (int k = begin; k < end; ++k) {
      prefetch(A.starts + m_order[std::min(k + kRowStartPrefetchDistance, end - 1)] * size);
      if (Size == 1) {
        prefetchValues(A, A.values, m_order.data(), k, end);
        out = std::copy_n(A.values + A.begin(m_order[k]), A.length(m_order[k]), out);
        continue;
      }
      reader.prefetchNode(A, m_order[std::min(k + kNodePrefetchDistance, end - 1)], size);
      reader.read(A, m_order[k], size);
      const auto row = reader.row();
      for (int block = 0; block < row.blocks; ++block) {
        for (int i = 0; i < size; ++i) {
          for (int j = 0; j < size; ++j) *out++ = row(block, i, j);
        }
      }
    }
  }

  Buffer<int> m_paddedRow;  ///< Of each unknown; empty without padding.
  OwnedPattern m_paddedPattern;
  int m_nodeSize = 1;
  Buffer<int> m_order;  ///< Of the nodes.
  OwnedPattern m_pattern;
  Buffer<int> m_source;
  Buffer<int> m_position;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
