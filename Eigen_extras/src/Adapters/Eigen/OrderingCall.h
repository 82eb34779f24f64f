// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/OrderingMethods>

#include "../../Sparse/StoredMatrix.h"
#include "Permutations.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {
template <class StorageIndex>
class AutoOrdering;
}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Ordering>
inline constexpr bool kIsAutoOrdering = false;
template <class StorageIndex>
inline constexpr bool kIsAutoOrdering<AutoOrdering<StorageIndex>> = true;

/** Whether a functor writes `indices()[old] = new`. Of Eigen's, only the one made for SparseLU and SparseQR does. */
template <class Ordering>
inline constexpr bool kWritesOldToNew = false;
template <class StorageIndex>
inline constexpr bool kWritesOldToNew<Eigen::COLAMDOrdering<StorageIndex>> = true;

/** A base of our own functors, which read any pattern in place. */
struct OurOrdering {};

/** A symmetric pattern as a matrix without values. */
inline auto asMatrix(const Pattern<int>& graph) {
  const float* const noValues = nullptr;
  return Eigen::Map<const Eigen::SparseMatrix<float>>(graph.rows, graph.rows, graph.storageEnd(), graph.starts,
                                                      graph.columns, noValues, graph.lengths);
}

/** The same as Eigen's functors need it: plain, sorted, and with a full diagonal. */
template <class Scalar, class StorageIndex>
Eigen::SparseMatrix<Scalar, Eigen::ColMajor, StorageIndex> asPlainMatrix(const Pattern<int>& graph) {
  Eigen::SparseMatrix<Scalar, Eigen::ColMajor, StorageIndex> matrix(graph.rows, graph.rows);
  StorageIndex* const starts = matrix.outerIndexPtr();
  forEachIndex(graph.rows, [&](int v) {
    StorageIndex entries = 1;
    graph.forEachColumn(v, [&](int neighbor) { entries += neighbor != v; });
    starts[v] = entries;
  });
  matrix.resizeNonZeros(countsToOffsets(starts, graph.rows));
  matrix.coeffs().setOnes();
  Buffer<StorageIndex> next;
  next.append(starts, graph.rows);
  for (int v = 0; v < graph.rows; ++v) {  // The graph is its own transpose, and transposing sorts.
    const auto add = [&](int column) { matrix.innerIndexPtr()[next[column]++] = static_cast<StorageIndex>(v); };
    add(v);
    graph.forEachColumn(v, [&](int neighbor) {
      if (neighbor != v) add(neighbor);
    });
  }
  return matrix;
}

/** Runs an ordering functor on a graph, and returns order[new] = old. */
template <class Ordering, class Scalar>
EIGEN_EXTRAS_COLD Buffer<int> callOrdering(const Pattern<int>& graph) {
  if (graph.rows == 0) return {};
  typename Ordering::PermutationType P;
  if constexpr (std::is_base_of_v<OurOrdering, Ordering>) {
    Ordering()(asMatrix(graph), P);
  } else {
    auto matrix = asPlainMatrix<Scalar, typename Ordering::PermutationType::StorageIndex>(graph);
    Ordering()(matrix, P);
  }
  if (P.size() == 0) return identityOrder(graph.rows);  // NaturalOrdering's is empty.
  Buffer<int> indices = checkedIndices(P, graph.rows, "the ordering");
  if constexpr (kWritesOldToNew<Ordering>) return inversePermutation(indices);
  return indices;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
