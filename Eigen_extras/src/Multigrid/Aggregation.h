// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Graph/UnionFind.h"
#include "../Graph/WeightedGraph.h"
#include "../Parallel/Counting.h"
#include "../Sparse/Pattern.h"
#include "../Sparse/RowBuilder.h"
#include "../Support/Prefetch.h"
#include "StrengthOfConnection.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

inline constexpr int kNoAggregate = -1;

struct Aggregates {
  Buffer<int> aggregateOfNode;  ///< The aggregate index of each node, or kNoAggregate.
  int count = 0;
};

/** Greedy aggregation: a root node whose strongly connected neighbours are all unaggregated forms an aggregate with
 * them, and each remaining node joins the aggregate of its strongest neighbour. The rows are partitioned into slabs,
 * and the even slabs are processed in parallel before the odd ones: a slab is wider than two bandwidths, so slabs of
 * equal parity never access the same node. */
inline Aggregates aggregateGreedily(const Pattern<int>& A, int bandwidth, const StrengthOfConnection& connections) {
  const Buffer<std::uint8_t>& strengths = connections.strengths;
  const int n = A.rows;
  constexpr Index kMinSlabBandwidths = 6;
  constexpr Index kMinSlabNodes = 4096;
  constexpr Index kMaxSlabCount = 512;
  const Index slabCount =
      std::clamp<Index>(n / std::max<Index>(kMinSlabBandwidths * bandwidth, kMinSlabNodes), 1, kMaxSlabCount);
  Buffer<int> rootOf = filledBuffer(n, kNoAggregate);
  const auto tryCreateAggregate = [&](int i) {
    bool hasStrongNeighbor = false;
    for (int e = A.begin(i); e < A.end(i); ++e) {
      if (!connections.isStronglyConnected(i, e, A.columns[e])) continue;
      if (rootOf[A.columns[e]] != kNoAggregate) return;
      hasStrongNeighbor = true;
    }
    if (!hasStrongNeighbor) return;
    rootOf[i] = i;
    for (int e = A.begin(i); e < A.end(i); ++e)
      rootOf[connections.isStronglyConnected(i, e, A.columns[e]) ? A.columns[e] : i] = i;
  };
  for (const int parity : {0, 1}) {
    parallelFor((slabCount + 1 - parity) / 2, A.work() / 2, [&](int k, int) {
      const int slab = 2 * k + parity;
      for (int i = getChunkStart(n, slabCount, slab), end = getChunkStart(n, slabCount, slab + 1); i < end; ++i) {
        if (rootOf[i] == kNoAggregate) tryCreateAggregate(i);
      }
    });
  }

  // A node whose strong neighbours are all unaggregated becomes a singleton aggregate.
  Aggregates aggregates{Buffer<int>(n), 0};
  Buffer<int> aggregateIndex(n + 1);  // In root order, which keeps the coarse matrix banded.
  forRanges(n, A.work() / 2, [&](int begin, int end, int) {
    for (int i = begin; i < end; ++i) {
      int root = rootOf[i];
      for (int e = A.begin(i), best = 0; rootOf[i] == kNoAggregate && e < A.end(i); ++e) {
        const int candidate = rootOf[A.columns[e]];
        const int strength = strengths[e] == 0 ? 0 : candidate == kNoAggregate ? 1 : 1 + strengths[e];
        root = strength <= best ? root : candidate == kNoAggregate ? i : candidate;
        best = std::max(best, strength);
      }
      aggregates.aggregateOfNode[i] = root;
      aggregateIndex[i] = root == i;
    }
  });
  aggregates.count = countsToOffsets(aggregateIndex.data(), n);
  forEachIndex(n, [&](int i) {
    aggregates.aggregateOfNode[i] =
        aggregates.aggregateOfNode[i] == kNoAggregate ? kNoAggregate : aggregateIndex[aggregates.aggregateOfNode[i]];
  });
  return aggregates;
}

/** Merges each aggregate of fewer than `minNodeCount` nodes into the neighbour with the largest connection strength per
 * node. Returns false if the aggregate count fell by 5% or less. */
EIGEN_EXTRAS_SHARED inline bool mergeSmallAggregates(const Pattern<int>& A, const StrengthOfConnection& connections,
                                                     int minNodeCount, Aggregates& aggregates) {
  constexpr float kBaseWeight = 0.1F;  // Positive, since a zero sum marks an unvisited neighbour.
  constexpr int kInverseMinReduction = 20;
  const int count = aggregates.count;
  const Groups members = groupBy(A.rows, count + 1, [&](int i) {
    return aggregates.aggregateOfNode[i] == kNoAggregate ? count : aggregates.aggregateOfNode[i];
  });
  ThreadTables<float> sumTables(count);
  Buffer<float> weights;
  const OwnedPattern neighbors =
      buildRows(count, count, A.work() / 2, weights, [&](int a, int thread, Buffer<int>& adjacent, Buffer<float>& out) {
        float* const sums = sumTables[thread];
        for (const int* i = members.begin(a); members.size(a) < minNodeCount && i != members.end(a); ++i) {
          for (int e = A.begin(*i); e < A.end(*i); ++e) {
            const int neighbor = aggregates.aggregateOfNode[A.columns[e]];
            if (neighbor == a || neighbor == kNoAggregate) continue;
            if (sums[neighbor] == 0) adjacent.push_back(neighbor);
            sums[neighbor] += kBaseWeight + static_cast<float>(connections.strengths[e]);
          }
        }
        while (out.size() < adjacent.size()) out.push_back(std::exchange(sums[adjacent[out.size()]], 0.0F));
      });

  Buffer<int> parent = identityOrder(count), aggregateIndex(count), sizes = computeGroupWeights(members, {});
  for (int a = 0; a < count; ++a) {
    int target = a;
    float best = 0;
    for (int e = neighbors.starts[a]; sizes[a] < minNodeCount && e < neighbors.starts[a + 1]; ++e) {
      const int root = findRoot(parent, neighbors.columns[e]);
      const float score = root == a ? 0 : weights[e] / static_cast<float>(sizes[root]);
      if (score > best) {
        best = score;
        target = root;
      }
    }
    if (target != a) {
      parent[a] = target;
      sizes[target] += sizes[a];
    }
  }
  aggregates.count = 0;
  for (int a = 0; a < count; ++a) {
    aggregateIndex[a] = parent[a] == a ? aggregates.count : 0;
    aggregates.count += parent[a] == a;
  }
  for (int a = 0; a < count; ++a) aggregateIndex[a] = aggregateIndex[findRoot(parent, a)];
  forEachIndex(A.rows, [&](int i) {
    aggregates.aggregateOfNode[i] =
        aggregates.aggregateOfNode[i] == kNoAggregate ? kNoAggregate : aggregateIndex[aggregates.aggregateOfNode[i]];
  });
  return count - aggregates.count > count / kInverseMinReduction;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
