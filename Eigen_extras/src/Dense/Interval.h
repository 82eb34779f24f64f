// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <cstdint>

#include "../Parallel/Loops.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A front's rows are stored in *strips* of this many, and its columns are handled in *blocks* of as many. */
inline constexpr int kStripRows = 8;

inline int countStrips(int rows) { return (rows + kStripRows - 1) / kStripRows; }

/** Consecutive rows, columns or strips. */
struct Interval {
  int begin;
  int end;

  int size() const { return end - begin; }
  int countChunks(int length) const { return (size() + length - 1) / length; }
  Interval getChunk(int index, int length) const {
    return {begin + index * length, std::min(end, begin + (index + 1) * length)};
  }
  /** The part that lies in one strip, or in the block of columns with that number. */
  Interval intersectStrip(int strip) const {
    return {std::max(begin, strip * kStripRows), std::min(end, (strip + 1) * kStripRows)};
  }
  Interval strips() const { return {begin / kStripRows, countStrips(end)}; }
};

/** Calls `body(chunk)` in parallel for chunks of `length`, or `body(all)` if `work` is too small. The result must
 * not depend on the partition. */
template <class Body>
void forEachChunk(Interval all, int length, std::int64_t work, const Body& body) {
  if (work < 2 * threadPolicy().minWorkPerThread) return body(all);
  parallelFor(all.countChunks(length), work, [&](int index, int) { body(all.getChunk(index, length)); });
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
