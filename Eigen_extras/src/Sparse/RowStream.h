// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Counting.h"
#include "../Support/Prefetch.h"
#include "Pattern.h"

// Traverses rows in a given order, with software prefetching.

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class StorageIndex>
EIGEN_ALWAYS_INLINE void prefetchRow(const Pattern<StorageIndex>& pattern, int row) {
  const StorageIndex* const first = pattern.columns + pattern.starts[row];
  const StorageIndex* const last = pattern.columns + pattern.starts[row + 1];
  prefetch(first);
  prefetch(first + (last - first) / 2);
  prefetch(last);
}

/** Prefetches the rows that a loop over `order[k]` reaches soon: first their pointers, later their entries. */
template <class StorageIndex>
EIGEN_ALWAYS_INLINE void prefetchRows(const Pattern<StorageIndex>& pattern, const int* order, int k, int end) {
  constexpr int kPrefetchDistance = 16;
  prefetch(pattern.starts + order[std::min(k + 2 * kPrefetchDistance, end - 1)]);
  prefetchRow(pattern, order[std::min(k + kPrefetchDistance, end - 1)]);
}

/** Like prefetchRows(), for the values. */
template <class StorageIndex, class Scalar>
EIGEN_ALWAYS_INLINE void prefetchValues(const Pattern<StorageIndex>& pattern, const Scalar* values, const int* order,
                                        int k, int end) {
  constexpr int kPrefetchDistance = 12;
  const int row = order[std::min(k + kPrefetchDistance, end - 1)];
  const Scalar* const first = values + pattern.starts[row];
  const Index length = pattern.starts[row + 1] - pattern.starts[row];
  prefetch(first);
  prefetch(first + length / 4);
  prefetch(first + length / 2);
  prefetch(first + length * 3 / 4);
  prefetch(first + length);
}

template <class StorageIndex>
EIGEN_EXTRAS_SHARED int getMaxRowLength(const Pattern<StorageIndex>& pattern) {
  const auto longest = [&](int begin, int end) {
    int length = 0;
    for (int row = begin; row < end; ++row) length = std::max(length, pattern.length(row));
    return length;
  };
  return reduceRanges(pattern.rows, pattern.rows, 0, longest, kMaxOp);
}

inline constexpr int kBatchEntries = 1024;

/** Passes the entries of rows `order[begin, end)` (rows [begin, end) if `order` is null) to
 * `consume(rowIndices, columns, count)` as flat arrays, where `rowIndices` holds each entry's row index in [begin,
 * end).
 *
 * Rows are short and uneven, so a loop over one row neither vectorises nor predicts. Copying in fixed steps costs
 * less than that, and leaves `consume` one long loop. */
template <class StorageIndex, class Consume>
void forEntryBatches(const Pattern<StorageIndex>& source, const int* order, int begin, int end,
                     const Consume& consume) {
  constexpr int kStep = 8;
  const Pattern<StorageIndex> pattern = source;
  const Index lastFullStep = pattern.storageEnd() - kStep;
  alignas(64) int rowIndices[kBatchEntries + 2 * kStep];
  if constexpr (std::is_same_v<StorageIndex, int>) {
    if (order == nullptr && pattern.lengths == nullptr) {  // The columns are flat already.
      for (int first = pattern.starts[begin], row = begin; first < pattern.starts[end];) {
        const int count = std::min(kBatchEntries, pattern.starts[end] - first);
        for (int filled = 0; filled < count;) {
          const int rowEnd = pattern.starts[row + 1] - first;
          for (const int stop = std::min(rowEnd, count); filled < stop; filled += 2 * kStep) {
            Eigen::Array<int, 2 * kStep, 1>::Map(rowIndices + filled).setConstant(row);
          }
          filled = rowEnd;
          row += rowEnd <= count;
        }
        consume(rowIndices, pattern.columns + first, count);
        first += count;
      }
      return;
    }
  }
  alignas(64) int columns[kBatchEntries];
  int count = 0;
  constexpr std::int64_t kMinPrefetchWork = 50000;  // A smaller pattern is in cache.
  const bool prefetching = order != nullptr && pattern.work() > kMinPrefetchWork;
  if (prefetching) {
    for (int k = begin - 32; k < begin; ++k) prefetch(pattern.starts + order[std::min(k + 32, end - 1)]);
    for (int k = begin - 16; k < begin; ++k) prefetchRows(pattern, order, k, end);
  }
  for (int k = begin; k < end; ++k) {
    if (prefetching) prefetchRows(pattern, order, k, end);
    const int row = order != nullptr ? order[k] : k;
    for (Index entry = pattern.begin(row), rowEnd = pattern.end(row); entry < rowEnd; entry += kStep) {
      const int copyCount = static_cast<int>(std::min<Index>(kStep, rowEnd - entry));
      const StorageIndex* const from = pattern.columns + entry;
      if (entry > lastFullStep) {
        for (int i = 0; i < copyCount; ++i) columns[count + i] = static_cast<int>(from[i]);
      } else {
        using Step = Eigen::Array<StorageIndex, kStep, 1>;
        Eigen::Array<int, kStep, 1>::Map(columns + count) = Step::Map(from).template cast<int>();
      }
      Eigen::Array<int, kStep, 1>::Map(rowIndices + count).setConstant(k);
      count += copyCount;
      if (count > kBatchEntries - kStep) {
        consume(rowIndices, columns, count);
        count = 0;
      }
    }
  }
  if (count > 0) consume(rowIndices, columns, count);
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
