// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "RowBuilder.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The pattern of the `size` x `size` blocks, each row in the order in which its blocks first appear. */
EIGEN_EXTRAS_SHARED inline OwnedPattern blockPattern(const Pattern<int>& pattern, int size) {
  const int nodes = pattern.rows / size;
  return buildDeduplicatedPattern(nodes, nodes, pattern.work(), [&](int node, const auto& add) {
    const int first = node * size;
    for (int row = first; row < first + size; ++row) {
      const int* const columns = pattern.columns + pattern.begin(row);
      const int length = pattern.length(row);
      const bool equalsFirstRow = row > first && length == pattern.length(first) &&
                                  std::equal(columns, columns + length, pattern.columns + pattern.begin(first));
      if (!equalsFirstRow) add(columns, length, [size](int column) { return column / size; });
    }
  });
}

/** A matrix's rows in groups of `size`, as a mesh node groups its unknowns, and the pattern between the groups. */
struct Nodes {
  int size = 1;
  OwnedPattern blocks;  ///< Empty if `size` is 1.

  Pattern<int> pattern(const Pattern<int>& rows) const { return size == 1 ? rows : blocks.view(); }
};

inline Nodes groupIntoNodes(const Pattern<int>& pattern, int size) {
  return {size, size == 1 ? OwnedPattern() : blockPattern(pattern, size)};
}

/** Recognises a pattern that is made of full 6 x 6, 3 x 3 or 2 x 2 blocks, as that of a vector-valued problem is. */
EIGEN_EXTRAS_SHARED inline Nodes detectNodes(const Pattern<int>& pattern) {
  for (const int size : {6, 3, 2}) {
    bool isCandidate = pattern.rows % size == 0 && pattern.rows > size;
    std::int64_t entries = 0;
    for (int row = 0; isCandidate && row < pattern.rows; row += size) {
      const int length = pattern.length(row);
      isCandidate = length % size == 0;
      for (int c = 1; c < size; ++c) isCandidate = isCandidate && pattern.length(row + c) == length;
      entries += std::int64_t{length} * size;
    }
    if (!isCandidate) continue;
    Nodes nodes = groupIntoNodes(pattern, size);
    if (nodes.blocks.columns.size() * size * size == entries) return nodes;
  }
  return {};
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
