// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Common.h"

namespace testing {

/// Large enough for the solvers to use single precision, in which its entries are not exactly representable.
inline Matrix makeMixedPrecisionMatrix() {
  return makeRowSumsZero(transformEntries(support::makeStencil27(150, 22, 20),
                                          [](int i, int j, double value) { return value * (1.1 + std::sin(i + j)); })) +
         support::makeLaplacian(66000, {}, 1e-5);
}

/// The iteration count of a reference preconditioned CG in double precision.
template <class Preconditioner>
int countReferenceCgIterations(const Matrix& A, const Vector& b, const Preconditioner& preconditioner,
                               double tolerance) {
  Vector r = b;
  Vector p = preconditioner.solve(r);
  int iterations = 0;
  for (double rho = r.dot(p);; ++iterations) {
    const Vector Ap = A * p;
    r -= rho / p.dot(Ap) * Ap;
    if (r.norm() <= tolerance * b.norm()) return iterations;
    const Vector z = preconditioner.solve(r);
    const double previousRho = rho;
    rho = r.dot(z);
    p = z + rho / previousRho * p;
  }
}

}  // namespace testing
