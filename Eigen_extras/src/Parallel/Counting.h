// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <numeric>

#include "../Support/Errors.h"
#include "Loops.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

EIGEN_EXTRAS_SHARED inline Buffer<int> identityOrder(Index size) {
  Buffer<int> order(size);
  forEachIndex(size, [&](int i) { order[i] = i; });
  return order;
}

EIGEN_EXTRAS_SHARED inline Buffer<int> inversePermutation(const Buffer<int>& order) {
  Buffer<int> position(order.size());
  forEachIndex(order.size(), [&](int k) { position[order[k]] = k; });
  return position;
}

/** Replaces counts[0, size) by their exclusive prefix sum, and writes the total to counts[size]. */
template <class Offset>
EIGEN_EXTRAS_SHARED Offset countsToOffsets(Offset* counts, Index size) {
  const Ranges ranges(size, size);
  Buffer<std::int64_t> rangeOffsets(ranges.count + 1, 0);
  parallelFor(ranges.count, size, [&](int r, int) {
    rangeOffsets[r + 1] = std::accumulate(counts + ranges.start(r), counts + ranges.start(r + 1), std::int64_t{0});
  });
  std::partial_sum(rangeOffsets.begin(), rangeOffsets.end(), rangeOffsets.begin());
  counts[size] = checkedCount<Offset>(rangeOffsets.back(), "entries");
  parallelFor(ranges.count, size, [&](int r, int) {
    std::int64_t sum = rangeOffsets[r];
    for (int i = ranges.start(r), end = ranges.start(r + 1); i < end; ++i) {
      sum += std::exchange(counts[i], static_cast<Offset>(sum));
    }
  });
  return counts[size];
}

/** Items grouped by key: those with key k are items[start[k], start[k + 1]). */
struct Groups {
  Buffer<int> start;
  Buffer<int> items;

  int count() const { return static_cast<int>(start.size()) - 1; }
  int size(int group) const { return start[group + 1] - start[group]; }
  const int* begin(int group) const { return items.data() + start[group]; }
  const int* end(int group) const { return items.data() + start[group + 1]; }
  std::size_t bytes() const { return start.bytes() + items.bytes(); }
};

/** A stable counting sort of the items [0, size) by `key[item]`, which lies in [0, keys). */
EIGEN_EXTRAS_SHARED inline Groups groupByKey(const int* key, Index size, int keys) {
  // Each chunk has its own cursor into every group; limiting the chunk count bounds their memory.
  const Index chunkCount = std::clamp<Index>(4 * size / (keys + Index{1}), 1, Team::getThreadCount(size));
  Buffer<int> cursors(chunkCount * keys);
  Groups groups{Buffer<int>(keys + 1), Buffer<int>(size)};
  parallelFor(chunkCount, size, [&](int chunk, int) {
    int* const count = cursors.data() + Index{chunk} * keys;
    std::fill_n(count, keys, 0);
    for (int i = getChunkStart(size, chunkCount, chunk), end = getChunkStart(size, chunkCount, chunk + 1); i < end; ++i)
      ++count[key[i]];
  });
  forEachIndex(keys, [&](int k) {
    int sum = 0;
    for (Index chunk = 0; chunk < chunkCount; ++chunk) sum += std::exchange(cursors[chunk * keys + k], sum);
    groups.start[k] = sum;
  });
  countsToOffsets(groups.start.data(), keys);
  parallelFor(chunkCount, size, [&, start = groups.start.data(), items = groups.items.data()](int chunk, int) {
    int* const cursor = cursors.data() + Index{chunk} * keys;
    for (int k = 0; k < keys; ++k) cursor[k] += start[k];
    for (int i = getChunkStart(size, chunkCount, chunk), end = getChunkStart(size, chunkCount, chunk + 1); i < end; ++i)
      items[cursor[key[i]]++] = i;
  });
  return groups;
}

/** The same, by `keyOf(item)`. */
template <class KeyOf>
Groups groupBy(Index size, int keys, const KeyOf& keyOf) {
  Buffer<int> key(size);
  forEachIndex(size, [&keyOf, out = key.data()](int i) { out[i] = keyOf(i); });
  return groupByKey(key.data(), size, keys);
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
