// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Scalars.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Gauss-Jordan elimination with scaled partial pivoting on a column-major block `a`, which it destroys; `columnScale`
 * is scratch. False if it is singular to round-off. */
template <class Scalar>
EIGEN_EXTRAS_SHARED bool invertBlock(int size, Scalar* a, Scalar* inverse, Scalar* columnScale) {
  using Real = RealOf<Scalar>;
  const auto at = [size](Scalar* matrix, int i, int j) -> Scalar& { return matrix[Index{j} * size + i]; };
  for (int i = 0; i < size; ++i) {
    Real largest(0);
    for (int j = 0; j < size; ++j) largest = std::max(largest, std::abs(at(a, i, j)));
    if (!(largest > 0)) return false;
    for (int j = 0; j < size; ++j) {
      at(a, i, j) /= largest;
      at(inverse, i, j) = i == j ? Real(1) / largest : Real(0);
    }
  }
  for (int j = 0; j < size; ++j) {
    columnScale[j] = 0;
    for (int i = 0; i < size; ++i) columnScale[j] = std::max(std::abs(columnScale[j]), std::abs(at(a, i, j)));
  }
  for (int k = 0; k < size; ++k) {
    int pivot = k;
    for (int i = k + 1; i < size; ++i) pivot = std::abs(at(a, i, k)) > std::abs(at(a, pivot, k)) ? i : pivot;
    if (!(std::abs(at(a, pivot, k)) > Eigen::NumTraits<Real>::epsilon() * std::abs(columnScale[k]))) return false;
    const Scalar scale = Real(1) / at(a, pivot, k);
    for (Scalar* matrix : {inverse, a}) {
      for (int j = size - 1; j >= (matrix == a ? k : 0); --j) {  // Column k of `a` holds the factors, and goes last.
        const Scalar pivotRowEntry = times(scale, at(matrix, pivot, j));
        for (int i = 0; i < size; ++i) {
          if (i != pivot) at(matrix, i, j) -= times(at(a, i, k), pivotRowEntry);
        }
        at(matrix, pivot, j) = at(matrix, k, j);
        at(matrix, k, j) = pivotRowEntry;
      }
    }
  }
  return true;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
