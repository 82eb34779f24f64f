// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Orders.h"
#include "Permutations.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** The Reverse Cuthill-McKee permutation of the pattern of A + A^T.
 *
 * \returns P with `P.indices()[old] = new`, so that `P * A * P.transpose()` is banded. Unless `options.start` is set,
 * that band is never wider than A's. P is the same for every algorithm and thread count.
 * \throws std::invalid_argument if A is not square or `options.start` is not one of its rows.
 */
template <class Matrix>
internal::PermutationFor<Matrix> rcmPermutation(const Matrix& A, const RCMOptions& options = {}) {
  using namespace internal;
  const auto stored = storedMatrix(A);
  stored.requireSquare("rcmPermutation");
  if (options.start && (*options.start < 0 || *options.start >= A.rows())) {
    fail<std::invalid_argument>(
        {"rcmPermutation: the start vertex ", *options.start, " is outside [0, ", A.rows(), ")"});
  }
  using Functions = decltype(makeOrderings(stored));
  // In the order of RCMAlgorithm.
  constexpr std::array kAlgorithms{
      &Functions::template rcm<RCMAlgorithm::Auto>, &Functions::template rcm<RCMAlgorithm::Serial>,
      &Functions::template rcm<RCMAlgorithm::Leveled>, &Functions::template rcm<RCMAlgorithm::Bucket>,
      &Functions::template rcm<RCMAlgorithm::Unordered>};
  PermutationFor<Matrix> P;
  Team::runInParallelRegion(stored.pattern.work(), [&] {
    assignIndices(
        P, kAlgorithms.at(static_cast<std::size_t>(options.algorithm))(stored, options, RcmObjective::Bandwidth), true);
  });
  return P;
}

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras
