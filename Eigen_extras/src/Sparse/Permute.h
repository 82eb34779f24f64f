// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "RowStream.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Writes where each row starts when rows are taken in `order`, and returns the number of entries. */
template <class StorageIndex, class Offset>
Index computePermutedOffsets(const Pattern<StorageIndex>& pattern, const int* order, Offset* starts) {
  forEachIndex(pattern.rows, [&](int k) { starts[k] = static_cast<Offset>(pattern.length(order[k])); });
  return countsToOffsets(starts, pattern.rows);
}

/** The pattern with row and column `order[k]` renamed k; `position` is the inverse of `order`. Rows are not sorted. */
template <class StorageIndex>
OwnedPattern permutePattern(const Pattern<StorageIndex>& pattern, const Buffer<int>& order,
                            const Buffer<int>& position) {
  OwnedPattern result{pattern.cols, Buffer<int>(pattern.rows + 1), {}};
  result.columns.resize(computePermutedOffsets(pattern, order.data(), result.starts.data()));
  forRanges(pattern.rows, pattern.work(), [&](int begin, int end, int) {
    int* out = result.columns.data() + result.starts[begin];
    forEntryBatches(pattern, order.data(), begin, end, [&](const int*, const int* columns, int count) {
      const int* const renamed = position.data();
      for (int e = 0; e < count; ++e) out[e] = renamed[columns[e]];
      out += count;
    });
  });
  return result;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
