// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Counting.h"
#include "../Parallel/ThreadTables.h"
#include "../Support/Prefetch.h"
#include "Pattern.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The rows of a matrix built in parallel, held in one buffer per thread until join(). */
template <class Value>
class ParallelRowBuilder {
 public:
  /** `append(row, thread, columns, values)` adds that row to the two buffers. */
  template <class Append>
  ParallelRowBuilder(int rows, std::int64_t work, const Append& append)
      : m_ranges(rows, work), m_lengths(rows + 1), m_locations(m_ranges.count) {
    const Index rangesPerThread = 5 * Index{m_ranges.count} / (4 * Team::getThreadCount(work));
    parallelFor(m_ranges.count, work, [&](int r, int thread) {
      ThreadBuffer& buffer = m_threadBuffers[thread];
      // Geometric growth would copy, and fault in, the buffer twice more. Untouched capacity costs nothing.
      if (buffer.ranges++ == rangesPerThread / 16 + 1) {
        buffer.columns.reserve(buffer.columns.size() * rangesPerThread / (buffer.ranges - 1));
        buffer.values.reserve(buffer.values.size() * rangesPerThread / (buffer.ranges - 1));
      }
      m_locations[r] = {thread, buffer.columns.size(), buffer.values.size(), 0};
      for (int row = m_ranges.start(r), end = m_ranges.start(r + 1); row < end; ++row) {
        const Index before = buffer.columns.size();
        append(row, thread, buffer.columns, buffer.values);
        m_lengths[row] = static_cast<int>(buffer.columns.size() - before);
      }
      m_locations[r].valueCount = buffer.values.size() - m_locations[r].firstValue;
    });
  }

  /** Copies the rows into one matrix. It can be called once. */
  EIGEN_EXTRAS_SHARED OwnedPattern join(int cols, Buffer<Value>& values) {
    OwnedPattern result{cols, std::move(m_lengths), {}};
    result.columns.resize(countsToOffsets(result.starts.data(), result.rows()));
    Buffer<Index> valueStarts(m_ranges.count + 1, 0);
    for (int r = 0; r < m_ranges.count; ++r) valueStarts[r + 1] = valueStarts[r] + m_locations[r].valueCount;
    values.resize(valueStarts.back());
    parallelFor(m_ranges.count, result.columns.size() + values.size(), [&](int r, int) {
      const RangeLocation& location = m_locations[r];
      const ThreadBuffer& buffer = m_threadBuffers[location.thread];
      const int first = result.starts[m_ranges.start(r)];
      std::copy_n(buffer.columns.data() + location.firstColumn, result.starts[m_ranges.start(r + 1)] - first,
                  result.columns.data() + first);
      std::copy_n(buffer.values.data() + location.firstValue, location.valueCount, values.data() + valueStarts[r]);
    });
    return result;
  }

 private:
  /** All ranges of one thread: large buffers get huge pages, and small ones do not. */
  struct ThreadBuffer {
    Buffer<int> columns;
    Buffer<Value> values;
    Index ranges = 0;
  };
  /** Where a range of rows lies. */
  struct RangeLocation {
    int thread;
    Index firstColumn, firstValue, valueCount;
  };

  Ranges m_ranges;
  Buffer<int> m_lengths;
  Buffer<RangeLocation> m_locations;
  Slots<ThreadBuffer> m_threadBuffers;
};

/** Builds a matrix row by row, in parallel. See ParallelRowBuilder. */
template <class Value, class Append>
OwnedPattern buildRows(int rows, int cols, std::int64_t work, Buffer<Value>& values, const Append& append) {
  return ParallelRowBuilder<Value>(rows, work, append).join(cols, values);
}

/** The same without values: `append(row, thread, columns)`. */
template <class Append>
OwnedPattern buildPattern(int rows, int cols, std::int64_t work, const Append& append) {
  Buffer<char> none;
  return buildRows(rows, cols, work, none,
                   [&](int row, int thread, Buffer<int>& columns, Buffer<char>&) { append(row, thread, columns); });
}

/** buildPattern() that removes duplicate columns, keeping the first. `list(row, add)` calls `add(items, count,
 * columnOf)` for each run of items. */
template <class List>
OwnedPattern buildDeduplicatedPattern(int rows, int cols, std::int64_t work, const List& list) {
  ThreadTables<int> lastRows(cols);  // The last row, counted from 1, that contains each column.
  return buildPattern(rows, cols, work, [&](int row, int thread, Buffer<int>& out) {
    list(row, [&, row, lastRow = lastRows[thread]](const auto* items, int count, auto columnOf) {
      Index size = out.size();
      out.resize(size + count);
      for (int k = 0; k < count; ++k) {
        const int column = columnOf(items[k]);
        out[size] = column;
        size += std::exchange(lastRow[column], row + 1) != row + 1;
      }
      out.resize(size);
    });
  });
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
