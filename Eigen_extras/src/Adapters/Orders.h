// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Ordering/Rcm/RcmOptions.h"
#include "../Sparse/StoredMatrix.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The objective of an RCM ordering. It decides when the input order is kept. */
enum class RcmObjective { Bandwidth, Factorization };

/** The orderings and their metrics on a caller's pattern. Orders are `order[new] = old`, of the graph of A + A^T, or
 * of A^T A if A is not square. A `position` is `position[old] = new`, and null stands for the identity. */
template <class StorageIndex>
struct Orders {
  using Stored = StoredPattern<StorageIndex>;

  template <RCMAlgorithm Algorithm>
  static Buffer<int> rcm(const Stored& A, const RCMOptions& options, RcmObjective goal);
  static Buffer<int> sloan(const Stored& A);

  static Buffer<int> dissection(const Stored& A);
  static Buffer<int> cheapest(const Stored& A);
  static int bandwidth(const Stored& A, const int* position);
  static std::int64_t profile(const Stored& A, const int* position);
  static int components(const Stored& A);
  static OwnedPattern buildColumnGraph(const Stored& A);
};

template <class StorageIndex>
Orders<StorageIndex> makeOrderings(const StoredPattern<StorageIndex>&) {
  return {};
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

#ifndef EIGEN_EXTRAS_PRECOMPILED
#include "OrdersImpl.h"
#endif
