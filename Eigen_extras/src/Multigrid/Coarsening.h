// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Sparse/CouplingStatistics.h"
#include "Aggregation.h"
#include "HierarchySettings.h"
#include "ProlongationPattern.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The aggregates of one level, and the sparsity pattern of its prolongator. */
struct Coarsening {
  Aggregates aggregates;
  OwnedPattern pattern;
  const char* stopReason = nullptr;  ///< Why coarsening failed; null on success.
};

/** Whether only the near-nullspace characterises the algebraically smooth error. Then the matrix entries must not
 * determine the aggregates, and Jacobi smoothing, which depends on them, gives too poor a prolongator. */
inline bool isNearNullspaceDriven(const CouplingStatistics& statistics, int nodeSize, int modes) {
  return nodeSize == 1 && modes > 1 && statistics.isHighOrder();
}

struct CoarseningParameters {
  int modes;               ///< The number of near-nullspace vectors, which is the coarse block size.
  bool useSignedStrength;  ///< See computeStrengthOfConnection().
  double threshold = getDefaultStrengthThreshold(useSignedStrength);  ///< Strength-of-connection threshold.
  /** An aggregate with barely more unknowns than modes does not coarsen, and its modes are nearly linearly dependent.
   */
  double minUnknownsPerMode = 2.5;
  bool isSmoothed = true;  ///< Smoothed aggregation if true, else plain aggregation.
  double maxNonZeros = 0;  ///< Of the coarse matrix.

  /** Where relaxation cannot smooth across the strongest connections, the aggregates must follow only those. */
  void adaptToMatrix(const CouplingStatistics& statistics, bool isFinest, int nodeSize) {
    constexpr double kHighOrderThreshold = 0.05;
    constexpr double kObliqueFinestThreshold = 0.8;
    constexpr double kObliqueCoarseThreshold = 0.6;
    constexpr double kLockingThreshold = 0.5;
    constexpr double kLockingUnknownsPerMode = 1.5;
    if (isNearNullspaceDriven(statistics, nodeSize, modes)) threshold = kHighOrderThreshold;
    if (useSignedStrength && statistics.hasRotatedAnisotropy())
      threshold = isFinest ? kObliqueFinestThreshold : kObliqueCoarseThreshold;
    if (isFinest && !useSignedStrength && statistics.isLockingProne()) {
      threshold = kLockingThreshold;
      minUnknownsPerMode = kLockingUnknownsPerMode;
    }
    isSmoothed = !statistics.isConvective();  // A smoothed prolongator would interpolate upstream.
  }
};

template <class Scalar>
EIGEN_EXTRAS_COLD Coarsening computeCoarsening(const CsrView<Scalar>& A, int bandwidth,
                                               const CoarseningParameters& parameters) {
  // Coarsening ratios: fine unknowns per coarse unknown.
  constexpr double kMergeOnceRatio = 4;
  constexpr double kMergeRepeatedlyRatio = 2;
  constexpr double kMinRatio = 1.3;
  const int modes = parameters.modes;
  const StrengthOfConnection connections =
      computeStrengthOfConnection(A, parameters.useSignedStrength, parameters.threshold);
  Coarsening result{aggregateGreedily(A, bandwidth, connections), {}};
  Aggregates& aggregates = result.aggregates;
  if (aggregates.count == 0) return {{}, {}, "the diagonal dominates, so relaxation solves the coarsest level"};

  const auto hasCoarseningRatio = [&](double factor) {
    return factor * aggregates.count * modes <= static_cast<double>(A.rows) * A.height;
  };
  const int minNodeCount = std::max(static_cast<int>(parameters.minUnknownsPerMode * modes / A.height), 2);
  if (!hasCoarseningRatio(kMergeOnceRatio)) mergeSmallAggregates(A, connections, minNodeCount, aggregates);
  while (!hasCoarseningRatio(kMergeRepeatedlyRatio) && mergeSmallAggregates(A, connections, minNodeCount, aggregates)) {
  }
  if (!hasCoarseningRatio(kMinRatio))
    return {{}, {}, "the coarsest level's connected components are too small to coarsen"};

  // On a small-world graph, such as a network, paths of length 3 reach nearly every node, and prolongator smoothing
  // would make the coarse matrix dense.
  if (parameters.isSmoothed) result.pattern = buildSmoothedPattern(A, connections.strengths, aggregates);
  if (!parameters.isSmoothed ||
      estimateCoarseNonZeros(A, result.pattern.view()) * modes * modes > parameters.maxNonZeros)
    result.pattern = buildTentativePattern(aggregates);
  return result;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
