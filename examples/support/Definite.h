// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen_extras/Direct>

#include "support/Stencils.h"

namespace support {

/// Whether A is symmetric, and positive or negative definite.
inline bool isDefinite(const RowMatrix& A) {
  if (!RowMatrix(A.transpose()).isApprox(A, 1e-14)) return false;
  const Eigen_extras::SupernodalLDLT<RowMatrix> ldlt(A);
  return ldlt.info() == Eigen::Success && (ldlt.inertia().negative == 0 || ldlt.inertia().positive == 0);
}

}  // namespace support
