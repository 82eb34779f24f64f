// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "LuBase.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** A parallel sparse factorisation Pr A Pc^T = L U of any square matrix, with the members of `Eigen::SparseLU`. It
 * scales the matrix, matches large entries to the diagonal, pivots by threshold, and refines each solution.
 *
 * Results are the same, bit for bit, on any number of threads. `const` functions may be called concurrently.
 *
 * \tparam Ordering a functor that writes `indices()[new] = old`. It is given the pattern of A + A^T.
 * \code
 * Eigen_extras::SupernodalLU<Eigen::SparseMatrix<double>> lu(A);
 * x = lu.solve(b);
 * \endcode
 */
template <class Matrix, class Ordering = AutoOrdering<internal::IndexOf<Matrix>>>
class SupernodalLU : public internal::LuBase<SupernodalLU<Matrix, Ordering>, Matrix, Ordering> {
 public:
  SupernodalLU() = default;
  /** Calls compute(). */
  template <class Input, class = internal::IfMatrix<Input, Matrix>>
  explicit SupernodalLU(const Input& A) {
    this->compute(A);
  }
};

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras
