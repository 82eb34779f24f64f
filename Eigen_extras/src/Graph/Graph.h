// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Sparse/RowStream.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

inline constexpr int kDegreeKeyBits = 58;

/** An undirected graph as a symmetric pattern. Rows may be unsorted, and may hold their diagonal entry. */
template <class StorageIndex>
struct Graph : Pattern<StorageIndex> {
  /** Self-loops, if only some rows store their diagonal entry: 1 for each row that does. */
  const std::uint8_t* selfLoops = nullptr;
  /** If `selfLoops` is null: 1 if every row stores its diagonal entry, 0 if none does. */
  int uniformSelfLoops = 0;
  int bandwidth = 0;
  int meanLength = static_cast<int>(this->work() / std::max(this->rows, 1));

  int degree(int vertex) const {
    return this->length(vertex) - (selfLoops != nullptr ? selfLoops[vertex] : uniformSelfLoops);
  }
  /** A sort key that orders by degree, then by index. The degree saturates at 2^27 - 1. */
  std::uint64_t getDegreeKey(int vertex) const {
    const unsigned clampedDegree = std::min(static_cast<unsigned>(degree(vertex)), (1U << (kDegreeKeyBits - 31)) - 1);
    return std::uint64_t{clampedDegree} << 31 | static_cast<unsigned>(vertex);
  }
};

inline int getVertexFromKey(std::uint64_t key) { return static_cast<int>(key & 0x7fffffffU); }

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
