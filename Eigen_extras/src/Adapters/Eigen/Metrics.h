// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Orders.h"
#include "Permutations.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** The largest |i - j| over the stored entries (i, j) of A. */
template <class Matrix>
Eigen::Index bandwidth(const Matrix& A) {
  const auto stored = internal::storedMatrix(A);
  return makeOrderings(stored).bandwidth(stored, nullptr);
}

/** The bandwidth of P A P^T, without forming it. */
template <class Matrix, class Permutation>
Eigen::Index bandwidth(const Matrix& A, const Permutation& P) {
  const auto stored = internal::storedMatrix(A);
  stored.requireSquare("bandwidth");
  return makeOrderings(stored).bandwidth(stored, internal::checkedIndices(P, A.rows(), "bandwidth").data());
}

/** The sum, over the rows i of A + A^T, of the distance from the row's first column to i. It bounds the entries below
 * the diagonal of a Cholesky factor. */
template <class Matrix>
std::int64_t profile(const Matrix& A) {
  const auto stored = internal::storedMatrix(A);
  stored.requireSquare("profile");
  return makeOrderings(stored).profile(stored, nullptr);
}

/** The profile of P A P^T, without forming it. */
template <class Matrix, class Permutation>
std::int64_t profile(const Matrix& A, const Permutation& P) {
  const auto stored = internal::storedMatrix(A);
  stored.requireSquare("profile");
  return makeOrderings(stored).profile(stored, internal::checkedIndices(P, A.rows(), "profile").data());
}

/** The number of connected components of the graph of A + A^T. */
template <class Matrix>
Eigen::Index components(const Matrix& A) {
  const auto stored = internal::storedMatrix(A);
  stored.requireSquare("components");
  return makeOrderings(stored).components(stored);
}

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras
