// SPDX-License-Identifier: MPL-2.0
#include "DenseInverse.h"

namespace testing {

template <class Real>
DenseInverse<Real>::DenseInverse(Dense A) : inverse(Dense::Identity(A.rows(), A.rows())) {
  for (Eigen::Index k = 0; k < A.rows(); ++k) {
    Eigen::Index pivotRow = k;
    for (Eigen::Index i = k + 1; i < A.rows(); ++i) {
      if (std::abs(A(i, k)) > std::abs(A(pivotRow, k))) pivotRow = i;
    }
    A.row(k).swap(A.row(pivotRow));
    inverse.row(k).swap(inverse.row(pivotRow));
    const Dense column = A.col(k);
    determinant *= pivotRow == k ? column(k) : -column(k);
    logAbsDeterminant += std::log(std::abs(column(k)));
    for (Dense* side : {&A, &inverse}) {
      for (auto target : side->colwise()) {
        if (target(k) == Real(0)) continue;
        const std::complex<Real> multiplier = target(k) / column(k);
        target -= multiplier * column;
        target(k) = multiplier;
      }
    }
  }
}

template struct DenseInverse<double>;
template struct DenseInverse<long double>;

}  // namespace testing
