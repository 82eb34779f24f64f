// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "CholeskyBase.h"
#include "Functors.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** A parallel sparse Cholesky factorisation P A P^T = L L^H. `info()` is `NumericalIssue` unless the matrix is positive
 * definite.
 *
 * Results are the same, bit for bit, on any number of threads. `const` functions may be called concurrently.
 *
 * \tparam UpLo the triangle to read.
 * \tparam Ordering a functor that writes `indices()[new] = old`.
 * \code
 * Eigen_extras::SupernodalLLT<Eigen::SparseMatrix<double>> llt(A);
 * x = llt.solve(b);
 * \endcode
 */
template <class Matrix, int UpLo = Eigen::Lower, class Ordering = AutoOrdering<internal::IndexOf<Matrix>>>
class SupernodalLLT
    : public internal::CholeskyBase<SupernodalLLT<Matrix, UpLo, Ordering>, Matrix, UpLo, Ordering, false> {
 public:
  SupernodalLLT() = default;
  /** Calls compute(). */
  template <class Input, class = internal::IfMatrix<Input, Matrix>>
  explicit SupernodalLLT(const Input& A) {
    this->compute(A);
  }
};

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras
