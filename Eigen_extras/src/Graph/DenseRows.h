// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cmath>

#include "../Parallel/Loops.h"
#include "../Support/Hash.h"
#include "Graph.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The few vertices that are adjacent to a large part of the graph, such as the row of a global constraint. They
 * collapse the diameter, which defeats level structures and fill estimates. They are therefore removed before ordering,
 * and numbered last. */
class DenseRows {
 public:
  /** A dense row is longer than a separator of a planar graph, and far longer than the median. There are at most as
   * many as the shortest has entries, so their diagonal block is no larger than the rows themselves. */
  template <class StorageIndex>
  EIGEN_EXTRAS_SHARED explicit DenseRows(const Graph<StorageIndex>& graph) {
    constexpr int kMinMultipleOfMedian = 10;
    constexpr double kMinDegree = 32;
    const int threshold = static_cast<int>(std::max(2 * std::sqrt(graph.rows), kMinDegree));
    if (getMaxRowLength(graph) <= threshold) return;

    constexpr std::size_t kSampleCount = 255;
    std::array<int, kSampleCount> degrees;
    for (std::size_t s = 0; s < degrees.size(); ++s)
      degrees[s] = graph.degree(sampleIndex(static_cast<int>(s), graph.rows));
    std::sort(degrees.begin(), degrees.end());
    const Index minDegree = std::max<Index>(threshold, Index{kMinMultipleOfMedian} * degrees[degrees.size() / 2]) + 1;
    Buffer<std::uint64_t> keys;
    for (int v = 0; v < graph.rows; ++v) {
      if (graph.degree(v) >= minDegree) keys.push_back(graph.getDegreeKey(v));
    }
    std::sort(keys.begin(), keys.end());
    for (Index k = 0; k < keys.size(); ++k) {
      if (keys.size() - k <= graph.degree(getVertexFromKey(keys[k]))) m_rows.push_back(getVertexFromKey(keys[k]));
    }
    if (empty()) return;
    m_isDense = filledBuffer(graph.rows, false);
    for (const int row : m_rows) m_isDense[row] = true;
  }

  bool empty() const { return m_rows.empty(); }
  /** Sorted by increasing degree. */
  const Buffer<int>& getRows() const { return m_rows; }
  /** Requires !empty(). */
  bool contains(int vertex) const { return m_isDense[vertex]; }

  /** Moves the dense rows to the end of `order`, where order[new] = old. */
  void moveLast(Buffer<int>& order) const {
    if (empty() || order.empty()) return;
    std::copy(m_rows.begin(), m_rows.end(),
              std::remove_if(order.begin(), order.end(), [this](int v) { return contains(v); }));
  }

  /** Returns `callback(graph without their edges)`. */
  template <class StorageIndex, class Callback>
  auto withSparsePart(const Graph<StorageIndex>& graph, const Callback& callback) const {
    if (empty()) return callback(graph);
    Buffer<StorageIndex> lengths(graph.rows);
    Buffer<StorageIndex> columns(graph.storageEnd());
    const int bandwidth = copySparseEdges<StorageIndex>(graph, lengths.data(), columns.data());
    const Graph<StorageIndex> sparsePart{{graph.rows, graph.cols, graph.starts, lengths.data(), columns.data()},
                                         graph.selfLoops,
                                         graph.uniformSelfLoops,
                                         bandwidth};
    return callback(sparsePart);
  }

 private:
  /** Each row keeps its offset, so one pass suffices. Self-loops stay. Returns the bandwidth. */
  template <class StorageIndex>
  EIGEN_EXTRAS_SHARED int copySparseEdges(const Pattern<StorageIndex>& graph, StorageIndex* lengths,
                                          StorageIndex* columns) const {
    const auto copyRows = [&](int begin, int end) {
      int bandwidth = 0;
      for (int v = begin; v < end; ++v) {
        StorageIndex* const first = columns + graph.begin(v);
        StorageIndex* out = first;
        const bool isDense = contains(v);
        graph.forEachColumn(v, [&](int neighbor) {
          const bool isKept = neighbor == v || !(isDense || contains(neighbor));
          bandwidth = std::max(bandwidth, isKept ? std::abs(neighbor - v) : 0);
          *out = static_cast<StorageIndex>(neighbor);
          out += isKept;
        });
        lengths[v] = static_cast<StorageIndex>(out - first);
      }
      return bandwidth;
    };
    return reduceRanges(graph.rows, graph.work(), 0, copyRows, kMaxOp);
  }

  Buffer<int> m_rows;
  Buffer<bool> m_isDense;
};

/** The order that `computeOrder(graph)` gives without the dense rows, followed by those. */
template <class StorageIndex, class ComputeOrder>
Buffer<int> orderDenseRowsLast(const Graph<StorageIndex>& graph, const ComputeOrder& computeOrder) {
  const DenseRows dense(graph);
  Buffer<int> order = dense.withSparsePart(graph, computeOrder);
  dense.moveLast(order);
  return order;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
