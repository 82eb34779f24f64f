// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <cstring>
#include <utility>

#include "../Dense/Blocks.h"
#include "../Sparse/CsrView.h"
#include "../Support/Buffer.h"
#include "../Support/Prefetch.h"
#include "../Support/Scalars.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The sparse accumulator (SPA) of Gustavson's algorithm: multiplies one sparse row by a sparse matrix. The order of
 * the result's columns depends only on the patterns.
 *
 * Columns index a circular buffer that only needs to cover one row's column span. So on a banded matrix the workspace
 * of a thread is small and stays in cache. */
template <class Scalar>
class SparseAccumulator {
 public:
  /** Starts a row of at most `entries` blocks, whose columns span at most `span`. */
  void beginRow(Index span, Index entries, int area) {
    if (area > 1) std::fill_n(m_values.data(), Index{m_count} * area, Scalar(0));
    m_count = 0;
    if (span > m_slots.size()) {
      while (m_mask < span) m_mask = 2 * m_mask + 1;
      m_slots = Buffer<int>(m_mask + 1, 0);
      if (area == 1) m_ring = Buffer<Scalar>(m_mask + 1, Scalar(0));
    }
    entries = std::min(entries, span) + 1;
    if (entries > m_columns.size()) {
      m_columns = Buffer<int>(2 * entries);
      m_values = Buffer<Scalar>(2 * entries * area, Scalar(0));
    }
  }

  /** Forms `left` times `right`, where `left` is a sparse row of `length` blocks. */
  template <int Rows, int Inner, int Cols>
  EIGEN_EXTRAS_KERNEL void multiply(Extent<Rows> rows, Extent<Inner> inner, Extent<Cols> cols, const int* leftColumns,
                                    const Scalar* left, int length, const CsrView<Scalar> right) {
    if constexpr (Rows * Inner * Cols == 1) {
      compressProducts(expandProducts(leftColumns, left, length, right));
    } else {
      int* const slots = m_slots.data();
      const Index mask = m_mask;
      int count = 0;
      for (int k = 0; k < length; ++k, left += rows * inner) {
        if (k + 2 < length)
          prefetchRange(right.block(right.begin(leftColumns[k + 2])),
                        std::min(right.length(leftColumns[k + 2]), 16) * inner * cols);
        for (Index e = right.begin(leftColumns[k]), end = right.end(leftColumns[k]); e < end; ++e) {
          int& slot = slots[right.columns[e] & mask];  // Counts from 1.
          if (slot == 0) {
            m_columns[count] = right.columns[e];
            ++count;
            slot = count;
          }
          addProduct(rows, inner, cols, left, right.values + e * inner * cols,
                     m_values.data() + Index{slot - 1} * rows * cols);
        }
      }
      for (int k = 0; k < count; ++k) slots[m_columns[k] & mask] = 0;
      m_count = count;
    }
  }

  int size() const { return m_count; }
  const int* columns() const { return m_columns.data(); }
  const Scalar* values() const { return m_values.data(); }

 private:
  /** Writes all scalar products to a flat list. Rows are short and vary in length, so they are copied in fixed chunks.
   */
  int expandProducts(const int* leftColumns, const Scalar* left, int length, const CsrView<Scalar>& right) {
    constexpr int kChunkSize = 8;
    using Chunk = Eigen::Array<Scalar, kChunkSize, 1>;
    const Index lastFullChunk = right.storageEnd() - kChunkSize;
    Index termCount = 0;
    for (int k = 0; k < length; ++k) termCount += right.length(leftColumns[k]);
    m_termColumns.resize(termCount + kChunkSize);
    m_termValues.resize(termCount + kChunkSize);
    int* columns = m_termColumns.data();
    Scalar* values = m_termValues.data();
    for (int k = 0; k < length; ++k) {
      const Index first = right.begin(leftColumns[k]), count = right.length(leftColumns[k]);
      // Later rows continue from here, in more streams than the hardware prefetcher tracks.
      prefetch(right.columns + first, 128);
      prefetch(right.values + first, 256);
      const Scalar factor = left[k];
      if (first + count > lastFullChunk) {
        for (Index e = 0; e < count; ++e) {
          columns[e] = right.columns[first + e];
          values[e] = times(factor, right.values[first + e]);
        }
      } else {
        Index e = 0;
        do {
          std::memcpy(columns + e, right.columns + first + e, kChunkSize * sizeof(int));
          Chunk::Map(values + e) = factor * Chunk::Map(right.values + first + e);
          e += kChunkSize;
        } while (e < count);
      }
      columns += count;
      values += count;
    }
    for (int k = 0; k < kGroupSize && termCount > 0; ++k) {  // Pads the last group.
      columns[k] = columns[-1];
      values[k] = Scalar(0);
    }
    return static_cast<int>(termCount);
  }

  void compressProducts(int termCount) {
    const int* const termColumns = m_termColumns.data();
    const Scalar* const termValues = m_termValues.data();
    int* const lastRow = m_slots.data();
    int* const columns = m_columns.data();
    Scalar* const ring = m_ring.data();
    const Index mask = m_mask;
    ++m_rowStamp;
    const int row = m_rowStamp;
    Index count = 0;
    // In groups, so that the columns are read before the stores whose addresses depend on other loads.
    for (int first = 0; first < termCount; first += kGroupSize) {
      int group[kGroupSize];
      bool isNew[kGroupSize];
      EIGEN_EXTRAS_UNROLL
      for (int k = 0; k < kGroupSize; ++k) group[k] = termColumns[first + k];
      EIGEN_EXTRAS_UNROLL
      for (int k = 0; k < kGroupSize; ++k) {
        ring[group[k] & mask] += termValues[first + k];
        isNew[k] = std::exchange(lastRow[group[k] & mask], row) != row;
      }
      EIGEN_EXTRAS_UNROLL
      for (int k = 0; k < kGroupSize; ++k) {
        columns[count] = group[k];
        count += isNew[k];
      }
    }
    for (Index k = 0; k < count; ++k) m_values[k] = std::exchange(ring[columns[k] & mask], Scalar(0));
    m_count = static_cast<int>(count);
  }

  static constexpr int kGroupSize = 4;

  Buffer<int> m_slots;
  Buffer<Scalar> m_ring;
  Buffer<int> m_termColumns;
  Buffer<Scalar> m_termValues;
  Buffer<int> m_columns;
  Buffer<Scalar> m_values;
  Index m_mask = 0;
  int m_count = 0;
  int m_rowStamp = 0;  ///< The number of rows accumulated so far.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
