// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "support/Stencils.h"

// Symmetric positive definite matrices on non-mesh graphs.

namespace support {

using Edges = std::vector<std::pair<int, int>>;

/// The graph Laplacian plus \p shift times the identity. Self-loops are ignored, and duplicate edges are summed.
inline RowMatrix makeLaplacian(int vertexCount, const Edges& edges, double shift = 0.01) {
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(4 * edges.size() + static_cast<std::size_t>(vertexCount));
  for (int v = 0; v < vertexCount; ++v) entries.emplace_back(v, v, shift);
  for (const auto& [a, b] : edges) {
    if (a != b) entries.insert(entries.end(), {{a, a, 1}, {b, b, 1}, {a, b, -1}, {b, a, -1}});
  }
  RowMatrix A(vertexCount, vertexCount);
  A.setFromTriplets(entries.begin(), entries.end());
  return A;
}

/// Disjoint paths of \p length vertices each.
inline Edges makePathEdges(int vertexCount, int length) {
  Edges edges;
  for (int v = 1; v < vertexCount; ++v) {
    if (v % length != 0) edges.emplace_back(v - 1, v);
  }
  return edges;
}

/// Returns \p edges plus an edge from \p center to every vertex, which gives the matrix a dense row.
inline Edges addStarEdges(int vertexCount, int center, Edges edges = {}) {
  for (int v = 0; v < vertexCount; ++v) edges.emplace_back(center, v);
  return edges;
}

/// Preferential attachment: each vertex is connected to an endpoint of each of \p degree random earlier edges.
inline Edges makePowerLawEdges(int vertexCount, int degree, std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  Edges edges{{0, 0}};
  for (int v = 1; v < vertexCount; ++v) {
    for (int k = 0; k < degree; ++k) {
      const auto [a, b] = edges[generator() % edges.size()];
      edges.emplace_back(v, generator() % 2 == 0 ? a : b);
    }
  }
  return edges;
}

}  // namespace support
