// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Sparse/RowBuilder.h"
#include "../Sparse/Transpose.h"
#include "../Support/Hash.h"
#include "Aggregation.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The filtered pattern of the smoothed prolongator: each node's own aggregate first, then those with at least 1 /
 * kInverseDropTolerance of its total connection strength. The others would add little accuracy, and much fill to every
 * coarser matrix. */
inline OwnedPattern buildSmoothedPattern(const Pattern<int>& A, const Buffer<std::uint8_t>& strengths,
                                         const Aggregates& aggregates) {
  constexpr int kInverseDropTolerance = 8;
  struct Connection {
    int aggregate, strength;
  };
  Slots<Buffer<Connection>> connectionBuffers;
  ThreadTables<std::int64_t> strengthTables(aggregates.count);
  return buildPattern(A.rows, aggregates.count, A.work(), [&](int i, int thread, Buffer<int>& out) {
    const int* const aggregateOf = aggregates.aggregateOfNode.data();
    const std::uint8_t* const strengthOf = strengths.data();
    const int ownAggregate = aggregateOf[i];
    if (ownAggregate == kNoAggregate) return;
    connectionBuffers[thread].resize(A.length(i));
    Connection* const rowConnections = connectionBuffers[thread].data();
    Index count = 0;
    std::int64_t totalStrength = 0;
    for (int e = A.begin(i), end = A.end(i); e < end; ++e) {
      const int other = aggregateOf[A.columns[e]], strength = strengthOf[e];
      rowConnections[count].aggregate = other;
      rowConnections[count].strength = strength;
      count += (other != ownAggregate) & (other != kNoAggregate) & (strength != 0);
      totalStrength += strength;
    }

    std::int64_t* const aggregateStrength = strengthTables[thread];
    for (Index k = 0; k < count; ++k) aggregateStrength[rowConnections[k].aggregate] += rowConnections[k].strength;
    out.resize(out.size() + count + 1);
    int* kept = out.end() - count;
    kept[-1] = ownAggregate;
    for (Index k = 0; k < count; ++k) {  // Only the first connection to an aggregate reads a nonzero sum.
      *kept = rowConnections[k].aggregate;
      kept += std::exchange(aggregateStrength[rowConnections[k].aggregate], 0) * kInverseDropTolerance >= totalStrength;
    }
    out.resize(kept - out.data());
  });
}

/** Estimates the nonzeros of P^T A P from a sample of its rows. A column of P is found by breadth-first search from one
 * of its nodes. */
EIGEN_EXTRAS_COLD inline double estimateCoarseNonZeros(const Pattern<int>& A, const Pattern<int>& P) {
  constexpr int kSampleCount = 16;
  Buffer<bool> isVisited(A.rows, false), isCounted(P.cols, false);
  Buffer<int> nodes, columns;
  double entries = 0;
  for (int s = 0; s < kSampleCount; ++s) {
    const int seed = sampleIndex(s, A.rows);
    if (P.length(seed) == 0) continue;
    const int aggregate = P.columns[P.begin(seed)];
    const auto visit = [&](int node) {
      if (std::exchange(isVisited[node], true)) return;
      nodes.push_back(node);
      P.forEachColumn(node, [&](int column) {
        if (!std::exchange(isCounted[column], true)) columns.push_back(column);
      });
    };
    visit(seed);
    for (Index k = 0; k < nodes.size(); ++k) {
      const int* const last = P.columns + P.end(nodes[k]);
      if (std::find(P.columns + P.begin(nodes[k]), last, aggregate) != last) A.forEachColumn(nodes[k], visit);
    }
    entries += static_cast<double>(columns.size());
    for (const int node : nodes) isVisited[node] = false;
    for (const int column : columns) isCounted[column] = false;
    nodes.clear();
    columns.clear();
  }
  return entries * P.cols / kSampleCount;
}

/** The pattern of plain (unsmoothed) aggregation: each node's own aggregate only. */
inline OwnedPattern buildTentativePattern(const Aggregates& aggregates) {
  return buildPattern(static_cast<int>(aggregates.aggregateOfNode.size()), aggregates.count,
                      aggregates.aggregateOfNode.size(), [&](int i, int, Buffer<int>& out) {
                        if (aggregates.aggregateOfNode[i] != kNoAggregate) out.push_back(aggregates.aggregateOfNode[i]);
                      });
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
