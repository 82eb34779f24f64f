// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>

#include "../../Parallel/Loops.h"
#include "SweepMatrix.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The nonzero count from which the saved memory traffic outweighs a single-precision copy. A smaller matrix stays in
 * cache. */
inline constexpr std::int64_t kMinNonZerosForSinglePrecision = 1500000;

/** to = factor from, in single precision. Tiny values are flushed to zero, since subnormal arithmetic is slow. Returns
 * the maximum magnitude. */
template <class Scalar>
EIGEN_EXTRAS_SHARED double convertToSingle(const Buffer<Scalar>& from, Buffer<SingleOf<Scalar>>& to,
                                           double factor = 1) {
  constexpr double kMinMagnitude = 1e-24;
  constexpr double kMaxMagnitude = 1e30;
  to.resize(from.size());
  const int chunkCount = static_cast<int>(std::min<Index>(from.size(), 1 << 20));
  const auto convertChunks = [&](int begin, int end) {
    const RealOf<Scalar>* const in = asReals(from.data());
    float* const out = asReals(to.data());
    const Index first = from.size() * begin / chunkCount * kReals<Scalar>;
    const Index last = from.size() * end / chunkCount * kReals<Scalar>;
    const double scale = factor;
    double maxMagnitude = 0;
    EIGEN_EXTRAS_SIMD(reduction(max : maxMagnitude))
    for (Index k = first; k < last; ++k) {
      const double value = scale * in[k];
      const double absValue = std::abs(value);
      out[k] = static_cast<float>(((absValue > kMinMagnitude) & (absValue < kMaxMagnitude)) != 0 ? value : 0.0);
      maxMagnitude = maxMagnitude > absValue ? maxMagnitude : absValue;
    }
    return maxMagnitude;
  };
  return reduceRanges(chunkCount, from.size(), 0.0, convertChunks, kMaxOp);
}

/** Returns false if the unknowns are so badly scaled that single precision would lose significant entries. */
template <class Scalar>
bool convertTriangleToSingle(const TriangleValues<Scalar>& from, TriangleValues<SingleOf<Scalar>>& to) {
  constexpr double kMaxScaledEntry = 1e8;
  return std::max(convertToSingle(from.entries, to.entries),
                  convertToSingle(from.intraNodeEntries, to.intraNodeEntries)) < kMaxScaledEntry;
}

/** Adds single-precision copies of both triangles to `matrix`. Returns false, and stores neither, on failure. */
template <class Scalar>
bool convertTrianglesToSingle(SweepMatrix<Scalar>& matrix) {
  if (convertTriangleToSingle(matrix.lower, matrix.singleLower) &&
      convertTriangleToSingle(matrix.upper, matrix.singleUpper))
    return true;
  matrix.singleLower = {};
  matrix.singleUpper = {};
  return false;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
