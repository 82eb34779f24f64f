// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>

#include "Exponents.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Maximum-product bipartite matching, as in MC64 (Duff and Koster, SIAM J. Matrix Anal. Appl. 22, 2001): an
 * assignment problem with the costs -log |a_ij|, solved by shortest augmenting paths. Its dual variables scale the
 * matched entries to 1, and all others to at most 1. */
class Matching {
 public:
  template <class Scalar>
  explicit Matching(const CsrView<Scalar>& A)
      : m_A(A),
        m_costs(A.storageEnd()),
        m_rowDuals(A.rows),
        m_columnDuals(A.rows, kInfiniteCost),
        m_columnOf(A.rows, -1),
        m_rowOf(A.rows, -1),
        m_distance(A.rows, kInfiniteCost),
        m_predecessor(A.rows) {
    forRanges(A.rows, 8 * A.work(), [&](int begin, int end, int) {
      for (int i = begin; i < end; ++i) {
        for (int e = A.begin(i); e < A.end(i); ++e)
          m_costs[e] = A.values[e] == Scalar(0) ? kInfiniteCost : -std::log2(double{magnitude(A.values[e])});
      }
    });
  }

  /** Returns an unmatched row if the matrix is structurally singular, else -1. */
  EIGEN_EXTRAS_SHARED int solve() {
    matchGreedily();
    for (int row = 0; row < m_A.rows; ++row) {
      if (m_columnOf[row] < 0 && !augmentFrom(row)) return row;
    }
    return -1;
  }

  const Buffer<int>& columnOf() const { return m_columnOf; }
  /** Those of the column scales, centred on zero. */
  Exponents getColumnExponents() const {
    const auto [lowest, highest] = std::minmax_element(m_columnDuals.begin(), m_columnDuals.end());
    return roundToExponents(m_A.rows,
                            [&, center = (*lowest + *highest) / 2](int j) { return m_columnDuals[j] - center; });
  }
  /** For a Hermitian matrix: the geometric mean of each row's scale and its column's. */
  Exponents getSymmetricExponents() const {
    return roundToExponents(m_A.rows, [&](int i) { return (m_rowDuals[i] + m_columnDuals[i]) / 2; });
  }

 private:
  static constexpr double kInfiniteCost = 1e30;
  /** A reduced cost up to this counts as zero. */
  static constexpr double kTightTolerance = 1e-12;

  double getReducedCost(int row, int entry) const {
    return m_costs[entry] - m_rowDuals[row] - m_columnDuals[m_A.columns[entry]];
  }
  void match(int row, int column) {
    m_columnOf[row] = column;
    m_rowOf[column] = row;
  }

  /** Initialises the duals with the least cost of each row and then of each column, and matches entries of zero
   * reduced cost, the diagonal first. */
  void matchGreedily() {
    for (int i = 0; i < m_A.rows; ++i) {
      m_rowDuals[i] = kInfiniteCost / 4;
      for (int e = m_A.begin(i); e < m_A.end(i); ++e) m_rowDuals[i] = std::min(m_rowDuals[i], m_costs[e]);
      for (int e = m_A.begin(i); e < m_A.end(i); ++e) {
        double& dual = m_columnDuals[m_A.columns[e]];
        dual = std::min({dual, m_costs[e] - m_rowDuals[i], kInfiniteCost / 4});
      }
    }
    for (const bool diagonal : {true, false}) {
      for (int i = 0; i < m_A.rows; ++i) {
        for (int e = m_A.begin(i); e < m_A.end(i) && m_columnOf[i] < 0; ++e) {
          const int j = m_A.columns[e];
          if ((j == i) == diagonal && m_rowOf[j] < 0 && getReducedCost(i, e) <= kTightTolerance) match(i, j);
        }
      }
    }
  }

  /** Dijkstra's search over the columns, up to the nearest free one. */
  bool augmentFrom(int start) {
    double shortest = kInfiniteCost / 8, rowDistance = 0;
    int freeColumn = -1;
    m_heap.clear();
    m_visitedColumns.clear();
    for (int row = start; row >= 0;) {
      for (int e = m_A.begin(row); e < m_A.end(row); ++e) {
        const int j = m_A.columns[e];
        const double distance = rowDistance + std::max(getReducedCost(row, e), 0.0);
        if (distance >= std::min(shortest, m_distance[j])) continue;
        m_predecessor[j] = row;
        if (m_rowOf[j] < 0) {
          shortest = distance;
          freeColumn = j;
          continue;
        }
        if (std::exchange(m_distance[j], distance) == kInfiniteCost) m_visitedColumns.push_back(j);
        m_heap.push_back({distance, j});
        std::push_heap(m_heap.begin(), m_heap.end());
      }
      for (row = -1; row < 0 && !m_heap.empty() && m_heap[0].distance < shortest; m_heap.resize(m_heap.size() - 1)) {
        std::pop_heap(m_heap.begin(), m_heap.end());
        rowDistance = m_heap.back().distance;
        if (rowDistance == m_distance[m_heap.back().column]) row = m_rowOf[m_heap.back().column];
      }
    }
    if (freeColumn < 0) return false;

    m_rowDuals[start] += shortest;
    for (const int j : m_visitedColumns) {
      const double dualUpdate = std::max(shortest - std::exchange(m_distance[j], kInfiniteCost), 0.0);
      m_columnDuals[j] -= dualUpdate;
      m_rowDuals[m_rowOf[j]] += dualUpdate;
    }
    for (int column = freeColumn; column >= 0;) {
      const int row = m_predecessor[column];
      const int previousColumn = m_columnOf[row];
      match(row, column);
      column = previousColumn;
    }
    return true;
  }

  struct HeapEntry {
    double distance;
    int column;
    bool operator<(const HeapEntry& other) const { return distance > other.distance; }
  };

  Pattern<int> m_A;
  Buffer<double> m_costs;
  Buffer<double> m_rowDuals;
  Buffer<double> m_columnDuals;
  Buffer<int> m_columnOf;
  Buffer<int> m_rowOf;
  Buffer<double> m_distance;
  Buffer<int> m_predecessor;  ///< The row from which each column was reached.
  Buffer<HeapEntry> m_heap;
  Buffer<int> m_visitedColumns;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
