// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Loops.h"
#include "../Support/Hash.h"
#include "StoredMatrix.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A hash of `items[0, count)`, to detect that an array has changed. It is bound by memory bandwidth. */
template <class T>
std::uint64_t hashItems(const T* items, Index count, std::uint64_t seed) {
  constexpr int kLanes = 4;
  // One step is a bijection of the state and of the word, so a change to one word always shows.
  const auto step = [](std::uint64_t state, std::uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    return state << 29 | state >> 35;
  };
  constexpr int kPerWord = sizeof(T) == 4 ? 2 : 1;
  const auto word = [items](Index k) {
    return kPerWord == 1 ? getBitPattern(items[k])
                         : getBitPattern(items[k]) | getBitPattern(items[k + kPerWord - 1]) << 32;
  };
  std::uint64_t states[kLanes] = {1, 2, 3, 4};
  Index k = 0;
  for (; k + kLanes * kPerWord <= count; k += kLanes * kPerWord) {
    for (int lane = 0; lane < kLanes; ++lane) states[lane] = step(states[lane], word(k + lane * kPerWord));
  }
  for (; k < count; ++k) seed = mixBits(seed + getBitPattern(items[k]));
  for (const std::uint64_t state : states) seed = mixBits(seed + state);
  return seed;
}

/** A hash of one array that runs parallel to the pattern's entries: its columns or its values. */
template <class StorageIndex, class T>
std::uint64_t hashEntries(const Pattern<StorageIndex>& pattern, const T* entries) {
  return reduceRanges(pattern.rows, pattern.work(), std::uint64_t{0}, [&](int begin, int end) {
    auto hash = static_cast<std::uint64_t>(begin);
    if (pattern.lengths == nullptr) {
      return hashItems(entries + pattern.begin(begin), pattern.end(end - 1) - pattern.begin(begin), hash);
    }
    for (int row = begin; row < end; ++row) {  // Short runs would spend their time in hashItems()'s last steps.
      for (Index e = pattern.begin(row), last = pattern.end(row); e < last; ++e) {
        hash += mixBits(getBitPattern(entries[e]) + static_cast<std::uint64_t>(e) * 0x9e3779b97f4a7c15U);
      }
    }
    return hash;
  });
}

template <class StorageIndex>
std::uint64_t fingerprint(const Pattern<StorageIndex>& pattern) {
  const std::uint64_t shape = reduceRanges(pattern.rows, pattern.rows, std::uint64_t{0}, [&](int begin, int end) {
    const StorageIndex* const sizes = pattern.lengths != nullptr ? pattern.lengths : pattern.starts + 1;
    return hashItems(sizes + begin, end - begin, static_cast<std::uint64_t>(begin));
  });
  return mixBits(shape + static_cast<std::uint64_t>(pattern.cols)) + hashEntries(pattern, pattern.columns);
}

template <class Scalar, class StorageIndex>
std::uint64_t fingerprint(const StoredMatrix<Scalar, StorageIndex>& stored) {
  const std::uint64_t storageFlags =
      (stored.rowMajor ? 1U : 0U) + (stored.triangles.before ? 2U : 0U) + (stored.triangles.after ? 4U : 0U);
  return mixBits(fingerprint(stored.pattern) + storageFlags) + hashEntries(stored.pattern, stored.values);
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
