// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Hash.h"
#include "WeightedGraph.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Groups of indistinguishable vertices (equal closed neighbourhoods), such as the unknowns of a mesh node. */
struct Supervariables {
  Groups groups;
  Buffer<int> groupOf;  ///< Empty if there are too few to justify graph compression.
};

/** Detects supervariables by hashing. A collision only adds fill, since contractGraph() takes the union of the edges.
 */
EIGEN_EXTRAS_SHARED inline Supervariables findSupervariables(const Pattern<int>& graph) {
  const auto hashNeighborhood = [&](int v) {
    const auto hashVertex = [](int vertex) { return mixBits(static_cast<std::uint64_t>(vertex) + 1); };
    std::uint64_t sum = hashVertex(v);
    graph.forEachColumn(v, [&](int neighbor) { sum += neighbor == v ? 0 : hashVertex(neighbor); });
    return sum;
  };
  const auto findRepresentative = [&](int v, const auto& hash) {
    const std::uint64_t vertexHash = hash(v);
    int representative = v;
    graph.forEachColumn(v, [&](int other) {
      if (other < representative && graph.length(other) == graph.length(v) && hash(other) == vertexHash)
        representative = other;
    });
    return representative;
  };

  constexpr int kSampleCount = 32;
  constexpr int kMinMatches = 3;
  int matchCount = 0;
  for (int s = 0; s < kSampleCount && graph.rows > 4 * kSampleCount && matchCount < kMinMatches; ++s) {
    const int v = sampleIndex(s, graph.rows);
    matchCount += findRepresentative(v, hashNeighborhood) != v;
  }
  if (matchCount < kMinMatches) return {};

  Buffer<std::uint64_t> hashes(graph.rows);
  Buffer<int> representative(graph.rows);
  forRanges(graph.rows, graph.work(), [&](int begin, int end, int) {
    for (int v = begin; v < end; ++v) hashes[v] = hashNeighborhood(v);
  });
  forRanges(graph.rows, graph.work(), [&](int begin, int end, int) {
    for (int v = begin; v < end; ++v)
      representative[v] = findRepresentative(v, [&](int vertex) { return hashes[vertex]; });
  });
  int groupCount = 0;
  for (int v = 0; v < graph.rows; ++v) {
    if (representative[v] == v) {
      representative[v] = groupCount++;
    } else {
      representative[v] = representative[representative[v]];
    }
  }
  return {groupByKey(representative.data(), graph.rows, groupCount), std::move(representative)};
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
