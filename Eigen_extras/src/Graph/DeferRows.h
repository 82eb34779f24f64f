// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Counting.h"
#include "../Sparse/Pattern.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Sorts the positions of `order` so that each row that `isWeak` follows its last neighbour that is not. Such a row
 * gets its pivot from their updates. Group 2 k is position k unless its row is weak, and group 2 k + 1 the rows that
 * move behind it. */
EIGEN_EXTRAS_COLD inline Groups deferWeakRows(const Pattern<int>& graph, const Buffer<bool>& isWeak,
                                              Buffer<int>& order) {
  const Buffer<int> position = inversePermutation(order);
  Groups sorted = groupBy(graph.rows, checkedCount(2 * Index{graph.rows}, "sort keys of deferred rows"), [&](int k) {
    if (!isWeak[order[k]]) return 2 * k;
    int last = k;
    graph.forEachColumn(order[k],
                        [&](int neighbor) { last = std::max(last, isWeak[neighbor] ? k : position[neighbor]); });
    return 2 * last + 1;
  });
  const Buffer<int> original = order;
  forEachIndex(graph.rows, [&](int k) { order[k] = original[sorted.items[k]]; });
  return sorted;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
