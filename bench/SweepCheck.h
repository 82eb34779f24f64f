// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Problem.h"

namespace bench {

/// True if x is one symmetric Gauss-Seidel sweep from zero, (D + L) D⁻¹ (D + U) x = b, in which row i has the index
/// sweepIndex[i].
inline bool isSymmetricSweep(const Matrix& A, const Eigen::VectorXi& sweepIndex, const Vector& b, const Vector& x) {
  // The triangle includes the diagonal. It is the upper one if side is 1, and the lower one if side is -1.
  const auto multiplyTriangle = [&](const Vector& v, int side) {
    Vector product = Vector::Zero(v.size());
    for (int i = 0; i < A.rows(); ++i) {
      for (Matrix::InnerIterator it(A, i); it; ++it)
        product[i] += side * (sweepIndex[it.index()] - sweepIndex[i]) >= 0 ? it.value() * v[it.index()] : 0;
    }
    return product;
  };
  return multiplyTriangle(multiplyTriangle(x, 1).cwiseQuotient(A.diagonal()), -1).isApprox(b, 1e-9);
}

}  // namespace bench
