// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Functors.h"
#include "LdltBase.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** A parallel sparse factorisation P A P^T = L D L^H of a Hermitian matrix, definite or not. D has blocks of one or two
 * rows. Where the matrix is indefinite it pivots, and refines each solution.
 *
 * Results are the same, bit for bit, on any number of threads. `const` functions may be called concurrently.
 *
 * \tparam UpLo the triangle to read.
 * \tparam Ordering a functor that writes `indices()[new] = old`.
 * \code
 * Eigen_extras::SupernodalLDLT<Eigen::SparseMatrix<double>> ldlt(A);
 * x = ldlt.solve(b);
 * \endcode
 */
template <class Matrix, int UpLo = Eigen::Lower, class Ordering = AutoOrdering<internal::IndexOf<Matrix>>>
class SupernodalLDLT : public internal::LdltBase<SupernodalLDLT<Matrix, UpLo, Ordering>, Matrix, UpLo, Ordering> {
 public:
  SupernodalLDLT() = default;
  /** Calls compute(). */
  template <class Input, class = internal::IfMatrix<Input, Matrix>>
  explicit SupernodalLDLT(const Input& A) {
    this->compute(A);
  }
};

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras
