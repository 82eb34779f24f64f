// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Prefetch.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

inline constexpr int kRankLanes = 16;

/** Rank sort of a short list of distinct keys: calls `store(index, rank)` for each. A key's rank is the number of
 * smaller keys; counting them is quadratic, but vectorises and is branch-free. `keys` is read up to kRankLanes
 * elements past its end. */
template <class Store>
void rankKeys(const int* keys, int count, const Store& store) {
  for (int first = 0; first < count; first += kRankLanes) {
    int ranks[kRankLanes] = {};
    for (int k = 0; k < count; ++k) {
      const int key = keys[k];
      EIGEN_EXTRAS_SIMD()
      for (int lane = 0; lane < kRankLanes; ++lane) ranks[lane] += key < keys[first + lane] ? 1 : 0;
    }
    for (int lane = 0, lanes = std::min(kRankLanes, count - first); lane < lanes; ++lane)
      store(first + lane, ranks[lane]);
  }
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
