// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Parallel/Counting.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Matrix>
using PermutationFor = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, typename Matrix::StorageIndex>;

/** P gets `indices`, or if `inverted` their inverse. */
template <class StorageIndex>
void assignIndices(Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, StorageIndex>& P,
                   const Buffer<int>& indices, bool inverted = false) {
  P.resize(checkedCount<StorageIndex>(indices.size(), "rows"));
  forEachIndex(indices.size(), [in = indices.data(), inverted, out = P.indices().data()](int i) {
    out[inverted ? in[i] : i] = static_cast<StorageIndex>(inverted ? i : in[i]);
  });
}

/** P's indices, after checking that they are a permutation of `size` rows. */
template <class Derived>
Buffer<int> checkedIndices(const Eigen::PermutationBase<Derived>& P, Index size, const char* caller) {
  if (P.size() != size) {
    fail<std::invalid_argument>(
        {caller, ": the permutation has ", P.size(), " entries, but the matrix has ", size, " rows"});
  }
  Buffer<int> indices(size);
  Buffer<bool> isUsed(size, false);
  for (Index i = 0; i < size; ++i) {
    const Index index = P.indices()[i];
    if (index < 0 || index >= size || std::exchange(isUsed[index], true)) {
      fail<std::invalid_argument>(
          {caller, ": entry ", i, " of the permutation, ", index, ", is out of range or repeated"});
    }
    indices[i] = static_cast<int>(index);
  }
  return indices;
}

/** For `P.inverse()` and `P.transpose()`. */
template <class Derived>
Buffer<int> checkedIndices(const Eigen::InverseImpl<Derived, Eigen::PermutationStorage>& P, Index size,
                           const char* caller) {
  return inversePermutation(checkedIndices(P.derived().nestedExpression(), size, caller));
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
