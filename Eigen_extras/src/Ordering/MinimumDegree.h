// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/OrderingMethods>

#include "../Sparse/Pattern.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Eigen's approximate minimum degree (AMD) order of a symmetric pattern. `AMDOrdering` would first symmetrise it
 * again. Eigen's hashes and marks are sums of up to n indices or degrees, in the index type, which must therefore have
 * 64 bits. */
EIGEN_EXTRAS_SHARED inline Buffer<int> computeMinimumDegreeOrder(const Pattern<int>& graph) {
  Buffer<int> order(graph.rows);
  if (graph.rows == 0) return order;
  Eigen::SparseMatrix<float, Eigen::ColMajor, std::int64_t> copy(graph.rows, graph.rows);
  copy.resizeNonZeros(graph.work() * 6 / 5 + 2 * Index{graph.rows});  // Includes AMD's workspace.
  std::int64_t* const columns = copy.innerIndexPtr();
  std::int64_t count = 0;
  for (int v = 0; v < graph.rows; ++v) {
    graph.forEachColumn(v, [&](int neighbor) {
      columns[count] = neighbor;
      count += neighbor != v;
    });
    columns[count++] = v;  // Eigen treats a row without a diagonal entry as dense.
    copy.outerIndexPtr()[v + 1] = count;
  }
  Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, std::int64_t> P;
  Eigen::internal::minimum_degree_ordering(copy, P);
  Eigen::VectorXi::Map(order.data(), graph.rows) = P.indices().cast<int>();
  return order;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
