// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "EliminationTree.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The exact pattern of the Cholesky factor for `order`, by sorted columns. Row i has an entry in each column on the
 * paths from its neighbours up to i in the elimination tree. */
EIGEN_EXTRAS_COLD inline OwnedPattern computeFactorPattern(const Pattern<int>& graph, const Buffer<int>& order,
                                                           bool includesDiagonal) {
  const int n = graph.rows;
  const Buffer<int> parents = computeParents(graph, order);
  const Buffer<int> position = inversePermutation(order);
  const auto forEachEntry = [&](const auto& visit) {
    Buffer<int> lastRow(n, -1);
    for (int i = 0; i < n; ++i) {
      if (includesDiagonal) visit(i, i);
      graph.forEachColumn(order[i], [&](int neighbor) {
        for (int j = position[neighbor]; j < i && std::exchange(lastRow[j], i) != i; j = parents[j]) visit(i, j);
      });
    }
  };
  OwnedPattern factor{n, Buffer<int>(n + 1, 0), {}};
  forEachEntry([&](int, int j) { ++factor.starts[j]; });
  factor.columns.resize(countsToOffsets(factor.starts.data(), n));
  Buffer<int> next = factor.starts;
  forEachEntry([&](int i, int j) { factor.columns[next[j]++] = i; });
  return factor;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
