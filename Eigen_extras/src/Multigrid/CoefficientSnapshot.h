// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <numeric>
#include <optional>

#include "../Dense/Vectors.h"
#include "../Relaxation/Triangular/SweepMatrix.h"
#include "../Support/Hash.h"
#include "Aggregation.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A summary of the finest level's coefficients, to decide how much of the set-up can be reused after they change. */
template <class Scalar>
class CoefficientSnapshot {
 public:
  CoefficientSnapshot() = default;

  /** A is the finest level by nodes, and `matrix` its stored form. */
  EIGEN_EXTRAS_COLD CoefficientSnapshot(const CsrView<Scalar>& A, const SweepMatrix<Scalar>& matrix)
      : m_logDiagonals(computeLogDiagonals(A, matrix)),
        m_blockWeights(sampleRelativeWeights(A, A.area())),
        m_entryWeights(sampleRelativeWeights(A, 1)) {
    for (int s = 0; s < kSampleCount && A.rows > 0; ++s)
      m_sampledDiagonals.push_back(magnitude(matrix.diagonal[sampleIndex(s, matrix.rows())]));
  }

  /** Whether the aggregates computed for the `previous` coefficients are valid for these. */
  EIGEN_EXTRAS_COLD bool canReuseAggregates(const Aggregates& aggregates, const CoefficientSnapshot& previous) const {
    // The direction of anisotropy must not rotate, and no coefficient jump may cross an aggregate. A few such jumps
    // degrade convergence severely, so all nodes are checked.
    constexpr float kUnset = 1e9F;
    constexpr float kMaxLog2Jump = 2.5F;
    constexpr int kNodesPerAllowedJump = 1000;
    constexpr double kMaxWeightChange = 0.25;
    Buffer<float> firstChange(aggregates.count, kUnset);
    int jumpCount = 0;
    for (int i = 0; i < m_logDiagonals.size(); ++i) {
      if (aggregates.aggregateOfNode[i] == kNoAggregate) continue;
      float& first = firstChange[aggregates.aggregateOfNode[i]];
      if (first == kUnset) first = m_logDiagonals[i] - previous.m_logDiagonals[i];
      jumpCount += std::abs(m_logDiagonals[i] - previous.m_logDiagonals[i] - first) > kMaxLog2Jump;
    }
    return jumpCount <= m_logDiagonals.size() / kNodesPerAllowedJump &&
           computeMeanL1Distance(m_blockWeights, previous.m_blockWeights) < kMaxWeightChange;
  }

  /** Returns a factor c such that each diagonal is within about a third of c times the `previous` one, if there is one
   * and the relative off-diagonal weights are unchanged. */
  EIGEN_EXTRAS_COLD std::optional<double> findUniformScaling(const CoefficientSnapshot& previous) const {
    constexpr double kMaxWeightChange = 0.01;  // Even a slight rotation of a solid changes its rigid-body modes.
    constexpr float kMaxLog2Deviation = 0.45F;
    Buffer<double> factors;
    for (Index s = 0; s < m_sampledDiagonals.size(); ++s) {
      if (isInvertible(previous.m_sampledDiagonals[s]))
        factors.push_back(m_sampledDiagonals[s] / previous.m_sampledDiagonals[s]);
    }
    if (factors.empty() || computeMeanL1Distance(m_entryWeights, previous.m_entryWeights) > kMaxWeightChange)
      return std::nullopt;
    std::sort(factors.begin(), factors.end());
    const double median = factors[factors.size() / 2];
    if (!isInvertible(static_cast<RealOf<Scalar>>(median))) return std::nullopt;
    const auto countOutliers = [&, shift = static_cast<float>(std::log2(median))](int begin, int end) {
      int count = 0;
      for (int i = begin; i < end; ++i)
        count += m_logDiagonals[i] + previous.m_logDiagonals[i] > 0 &&
                 std::abs(m_logDiagonals[i] - previous.m_logDiagonals[i] - shift) > kMaxLog2Deviation;
      return count;
    };
    return reduceRanges(m_logDiagonals.size(), m_logDiagonals.size(), 0, countOutliers) == 0 ? std::optional(median)
                                                                                             : std::nullopt;
  }

  std::size_t bytes() const {
    return m_logDiagonals.bytes() + m_blockWeights.bytes() + m_entryWeights.bytes() + m_sampledDiagonals.bytes();
  }

 private:
  static constexpr int kSampleCount = 256;

  /** The L1 distance between two sets of relative weights, averaged over the sampled rows. */
  static double computeMeanL1Distance(const Buffer<float>& weights, const Buffer<float>& previous) {
    double sum = 0;
    for (Index k = 0; k < weights.size(); ++k) sum += std::abs(weights[k] - previous[k]);
    return sum / kSampleCount;
  }

  /** The biased log2 of each node's diagonal, accurate to 0.1, read from its floating-point representation. */
  static Buffer<float> computeLogDiagonals(const CsrView<Scalar>& A, const SweepMatrix<Scalar>& matrix) {
    Buffer<float> magnitudes(A.rows);
    forEachIndex(A.rows, [&](int i) {
      double sum = 0;
      for (int c = 0; c < A.height; ++c) sum += magnitude(matrix.diagonal[matrix.layout.position[i * A.height + c]]);
      magnitudes[i] = static_cast<float>(getBitPattern(sum) >> 44) / 256;
    });
    return magnitudes;
  }

  /** For the sampled rows, the norm of each group of `length` off-diagonal values, relative to their sum in the row. */
  EIGEN_EXTRAS_SHARED static Buffer<float> sampleRelativeWeights(const CsrView<Scalar>& A, int length) {
    constexpr Index kRowWeightLimit = 128;
    Buffer<float> weights;
    Buffer<double> magnitudes;
    for (int s = 0; s < kSampleCount && A.rows > 0; ++s) {
      const int i = sampleIndex(s, A.rows);
      magnitudes.clear();
      for (int e = A.begin(i); e < A.end(i) && magnitudes.size() < kRowWeightLimit; ++e) {
        for (int k = 0; k < A.area() && A.columns[e] != i; k += length)
          magnitudes.push_back(length == 1 ? magnitude(A.block(e)[k]) : norm(A.block(e), length));
      }
      const double sum = std::accumulate(magnitudes.begin(), magnitudes.end(), std::numeric_limits<double>::min());
      for (const double size : magnitudes) weights.push_back(static_cast<float>(size / sum));
    }
    return weights;
  }

  Buffer<float> m_logDiagonals;
  Buffer<float> m_blockWeights;
  Buffer<float> m_entryWeights;
  Buffer<double> m_sampledDiagonals;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
