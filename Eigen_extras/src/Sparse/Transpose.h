// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Counting.h"
#include "../Support/Prefetch.h"
#include "Pattern.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <bool Result>
struct ConstantFilter {
  bool operator()(int /*row*/, int /*column*/) const { return Result; }
};
using NoEntry = ConstantFilter<false>;
inline constexpr NoEntry kNoEntry;
inline constexpr ConstantFilter<true> kEveryEntry;
inline constexpr auto kOffDiagonal = [](int row, int column) { return row != column; };

/** Builds the pattern whose row i has the source's entries (i, j) that pass `keep(i, j)`, and an entry (i, j) for
 * each source entry (j, i) that passes `transpose(j, i)`, by increasing j. This covers transposition, completing a
 * triangle and forming A + A^T. `allocate(entries)` is called once; then `onCopy(to, from, isTransposed)` for each
 * entry, from several threads. */
template <class StorageIndex, class KeepFilter, class TransposeFilter, class Allocate, class OnCopy>
EIGEN_EXTRAS_SHARED OwnedPattern mergeWithTranspose(const Pattern<StorageIndex>& pattern, bool keptFirst,
                                                    const KeepFilter& keep, const TransposeFilter& transpose,
                                                    const Allocate& allocate, const OnCopy& onCopy) {
  constexpr bool kTransposes = !std::is_same_v<TransposeFilter, NoEntry>;
  const int rows = kTransposes ? pattern.cols : pattern.rows;
  const std::int64_t work = pattern.work();
  // Each chunk of the source has its own cursor into every row. The chunk count is limited, so that the cursors
  // take no more memory than the entries.
  const Index chunkCount = std::clamp<Index>(2 * work / (rows + 1), 1, Team::getThreadCount(work));
  const auto firstRowOf = [&](int chunk) { return getChunkStart(pattern.rows, chunkCount, chunk); };
  Buffer<int> cursors(chunkCount * rows);
  Buffer<int> kept = filledBuffer(std::max(rows, pattern.rows), 0);

  parallelFor(chunkCount, work, [&](int chunk, int) {
    int* const count = cursors.data() + Index{chunk} * rows;
    std::fill_n(count, rows, 0);
    const Pattern<StorageIndex> source = pattern;
    for (int i = firstRowOf(chunk), end = firstRowOf(chunk + 1); i < end; ++i) {
      int keptCount = 0;
      source.forEachColumn(i, [=, &keptCount](int j) {
        keptCount += keep(i, j);
        if constexpr (kTransposes) count[j] += transpose(i, j);
      });
      kept[i] = keptCount;
    }
  });

  OwnedPattern result{kTransposes ? pattern.rows : pattern.cols, Buffer<int>(rows + 1), {}};
  forEachIndex(rows, [&](int i) {
    int sum = keptFirst ? kept[i] : 0;
    for (Index chunk = 0; chunk < chunkCount; ++chunk) sum += std::exchange(cursors[chunk * rows + i], sum);
    result.starts[i] = keptFirst ? sum : sum + kept[i];
  });
  result.columns.resize(countsToOffsets(result.starts.data(), rows));
  allocate(result.columns.size());

  parallelFor(chunkCount, work, [&](int chunk, int) {
    const Pattern<StorageIndex> source = pattern;
    const int* const starts = result.starts.data();
    int* const cursor = cursors.data() + Index{chunk} * rows;
    int* const columns = result.columns.data();
    for (int j = 0; j < rows; ++j) cursor[j] += starts[j];
    const KeepFilter localKeep = keep;  // Local copies, which the stores cannot alias.
    const TransposeFilter localTranspose = transpose;
    const OnCopy localOnCopy = onCopy;
    constexpr int kPrefetchDistance = 24;
    constexpr std::int64_t kMinPrefetchWork = 1000000;
    const Index prefetchUntil =
        source.lengths == nullptr && work > kMinPrefetchWork ? source.storageEnd() - kPrefetchDistance : 0;
    for (int i = firstRowOf(chunk), end = firstRowOf(chunk + 1); i < end; ++i) {
      const Index rowBegin = source.begin(i);
      const Index rowEnd = source.end(i);
      if (kept[i] > 0) {
        int to = keptFirst ? starts[i] : starts[i + 1] - kept[i];
        const bool keepsAll = kept[i] == rowEnd - rowBegin;
        for (Index entry = rowBegin; entry < rowEnd; ++entry) {
          if (!keepsAll && !localKeep(i, source.column(entry))) continue;
          columns[to] = source.column(entry);
          localOnCopy(to, entry, false);
          ++to;
        }
      }
      for (Index entry = rowBegin; kTransposes && entry < rowEnd; ++entry) {
        if (entry < prefetchUntil) prefetch(columns + cursor[source.columns[entry + kPrefetchDistance]]);
        const int j = source.column(entry);
        if (!localTranspose(i, j)) continue;
        const int to = cursor[j]++;
        columns[to] = i;
        localOnCopy(to, entry, true);
      }
    }
  });
  return result;
}

template <class StorageIndex, class KeepFilter, class TransposeFilter>
OwnedPattern mergeWithTranspose(const Pattern<StorageIndex>& pattern, const KeepFilter& keep,
                                const TransposeFilter& transpose, bool keptFirst = true) {
  return mergeWithTranspose(
      pattern, keptFirst, keep, transpose, [](Index) {}, [](int, Index, bool) {});
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
