// SPDX-License-Identifier: MPL-2.0
#pragma once

// Compiles all that needs no scalar.

#include "../Adapters/OrdersImpl.h"
#include "../Sparse/Fingerprint.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template std::uint64_t fingerprint(const Pattern<int>&);

#define EIGEN_EXTRAS_COMPILE_ORDERS(StorageIndex)                                                                     \
  template struct Orders<StorageIndex>;                                                                               \
  template Buffer<int> Orders<StorageIndex>::rcm<RCMAlgorithm::Auto>(const Stored&, const RCMOptions&, RcmObjective); \
  template Buffer<int> Orders<StorageIndex>::rcm<RCMAlgorithm::Serial>(const Stored&, const RCMOptions&,              \
                                                                       RcmObjective);                                 \
  template Buffer<int> Orders<StorageIndex>::rcm<RCMAlgorithm::Leveled>(const Stored&, const RCMOptions&,             \
                                                                        RcmObjective);                                \
  template Buffer<int> Orders<StorageIndex>::rcm<RCMAlgorithm::Bucket>(const Stored&, const RCMOptions&,              \
                                                                       RcmObjective);                                 \
  template Buffer<int> Orders<StorageIndex>::rcm<RCMAlgorithm::Unordered>(const Stored&, const RCMOptions&,           \
                                                                          RcmObjective);

EIGEN_EXTRAS_COMPILE_ORDERS(int)
EIGEN_EXTRAS_COMPILE_ORDERS(long)
EIGEN_EXTRAS_COMPILE_ORDERS(long long)

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
