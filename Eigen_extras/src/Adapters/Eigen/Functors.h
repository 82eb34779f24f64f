// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "DirectSpecializations.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** Reverse Cuthill-McKee as the ordering of Eigen's `SparseLU`, `SparseQR`, `SimplicialLLT`, `SimplicialLDLT` and
 * `IncompleteCholesky`, and of OrderedIncompleteLUT. Each gets the permutation in the direction that it reads.
 * The input's order is kept if neither its bandwidth nor its profile is larger.
 *
 * \tparam StorageIndex the matrix's index type.
 * \code
 * Eigen::SparseLU<Eigen::SparseMatrix<double>, Eigen_extras::ParallelRCMOrdering<int>> lu(A);
 * \endcode
 */
template <class StorageIndex = int, RCMAlgorithm Algorithm = RCMAlgorithm::Auto, RCMEffort Effort = RCMEffort::Fast>
class ParallelRCMOrdering final : internal::OurOrdering {
 public:
  using PermutationType = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, StorageIndex>;

  /** Writes `P.indices()[new] = old`, as `AMDOrdering` does. A rectangular matrix has its columns ordered. */
  template <class Matrix>
  void operator()(const Matrix& A, PermutationType& P) const {
    const auto stored = internal::storedMatrix(A);
    RCMOptions options;
    options.effort = Effort;
    internal::assignIndices(
        P, makeOrderings(stored).template rcm<Algorithm>(stored, options, internal::RcmObjective::Factorization));
  }
};

/** Sloan's ordering, which aims at a small profile instead of a narrow band. It serves the same solvers as
 * ParallelRCMOrdering. The input's order is kept if its profile is no larger.
 *
 * \tparam StorageIndex the matrix's index type.
 */
template <class StorageIndex = int>
class SloanOrdering final : internal::OurOrdering {
 public:
  using PermutationType = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, StorageIndex>;

  /** Writes `P.indices()[new] = old`, as `AMDOrdering` does. A rectangular matrix has its columns ordered. */
  template <class Matrix>
  void operator()(const Matrix& A, PermutationType& P) const {
    const auto stored = internal::storedMatrix(A);
    internal::assignIndices(P, makeOrderings(stored).sloan(stored));
  }
};

/** Nested dissection, which gives the smallest complete factors of a large mesh, and the most parallel ones. It serves
 * the same solvers as ParallelRCMOrdering, and is the same on any number of threads.
 *
 * \tparam StorageIndex the matrix's index type.
 */
template <class StorageIndex = int>
class NestedDissectionOrdering final : internal::OurOrdering {
 public:
  using PermutationType = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, StorageIndex>;

  /** Writes `P.indices()[new] = old`, as `AMDOrdering` does. A rectangular matrix has its columns ordered. */
  template <class Matrix>
  void operator()(const Matrix& A, PermutationType& P) const {
    const auto stored = internal::storedMatrix(A);
    internal::assignIndices(P, makeOrderings(stored).dissection(stored));
  }
};

/** Whichever of dissection, minimum degree, Reverse Cuthill-McKee and Sloan gives the cheapest complete factorisation.
 * It tries another only while that may save more time than it takes.
 *
 * \tparam StorageIndex the matrix's index type.
 */
template <class StorageIndex = int>
class AutoOrdering final : internal::OurOrdering {
 public:
  using PermutationType = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, StorageIndex>;

  /** Writes `P.indices()[new] = old`, as `AMDOrdering` does. A rectangular matrix has its columns ordered. */
  template <class Matrix>
  void operator()(const Matrix& A, PermutationType& P) const {
    const auto stored = internal::storedMatrix(A);
    internal::assignIndices(P, makeOrderings(stored).cheapest(stored));
  }
};

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras

EIGEN_EXTRAS_SPECIALIZE_DIRECT_SOLVERS((class StorageIndex, Eigen_extras::RCMAlgorithm Algorithm,
                                        Eigen_extras::RCMEffort Effort),
                                       Eigen_extras::ParallelRCMOrdering<StorageIndex, Algorithm, Effort>)
EIGEN_EXTRAS_SPECIALIZE_DIRECT_SOLVERS((class StorageIndex), Eigen_extras::SloanOrdering<StorageIndex>)
EIGEN_EXTRAS_SPECIALIZE_DIRECT_SOLVERS((class StorageIndex), Eigen_extras::NestedDissectionOrdering<StorageIndex>)
EIGEN_EXTRAS_SPECIALIZE_DIRECT_SOLVERS((class StorageIndex), Eigen_extras::AutoOrdering<StorageIndex>)
