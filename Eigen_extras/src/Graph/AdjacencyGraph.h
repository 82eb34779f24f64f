// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "ColumnIntersectionGraph.h"
#include "GraphBuilder.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Returns `callback(graph)` for the graph of A + A^T, or of A^T A if A is not square. Runs in one parallel region,
 * sized for `passCount` passes over the graph. */
template <class StorageIndex, class Callback>
auto withAdjacencyGraph(const StoredPattern<StorageIndex>& A, const Callback& callback, int passCount = 1) {
  decltype(callback(Graph<int>())) result{};
  Team::runInParallelRegion(passCount * A.pattern.work(), [&] {
    if (A.rows() == A.cols()) {
      result = GraphBuilder().withGraph(A.pattern, A.triangles, callback);
    } else {
      result = callback(GraphBuilder().build(buildColumnIntersectionGraph(A).view()));
    }
  });
  return result;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
