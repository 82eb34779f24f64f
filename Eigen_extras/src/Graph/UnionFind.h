// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Buffer.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Union-find: returns the root of `member` in the disjoint-set forest `parent`, with path halving. */
inline int findRoot(Buffer<int>& parent, int member) {
  while (parent[member] != member) {
    parent[member] = parent[parent[member]];
    member = parent[member];
  }
  return member;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
