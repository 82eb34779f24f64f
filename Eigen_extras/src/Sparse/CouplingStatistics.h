// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Hash.h"
#include "CsrView.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Statistics of a sample of a matrix's rows, which classify the problem and select the multigrid defaults. */
struct CouplingStatistics {
  /** The ratio of off-diagonal entries with the diagonal's sign to the others. Rotated anisotropy produces them. */
  double sameSignRatio = 0;
  /** The sum and the maximum of a row's off-diagonal magnitudes, after scaling to a unit diagonal. */
  double meanOffDiagonalSum = 0;
  double meanOffDiagonalMax = 0;
  /** The relative difference between a_ij and a_ji. Near 1 for convection-dominated problems. */
  double asymmetry = 0;
  double rowLength = 0;

  bool isConvective() const { return asymmetry > kMinConvectiveAsymmetry; }
  /** Locking: in thin and in nearly incompressible solids a few stiff couplings dominate, and relaxation is
   * ineffective. The product is under 0.5 for Laplacians, and about 1 for ordinary solids. */
  bool isLockingProne() const {
    return !isConvective() && meanOffDiagonalSum * meanOffDiagonalMax > kMinLockingProduct;
  }
  /** Long rows are excluded: quadratic elements have such signs without anisotropy. */
  bool hasRotatedAnisotropy() const { return hasBothSigns() && rowLength < kMinHighOrderRowLength; }
  /** As in a biharmonic operator. The size of an entry is then a poor measure of the strength of connection. */
  bool isHighOrder() const { return hasBothSigns() && !hasRotatedAnisotropy(); }

  CouplingStatistics() = default;

  template <class Scalar>
  EIGEN_EXTRAS_COLD explicit CouplingStatistics(const CsrView<Scalar>& A) {
    const auto getEntry = [&](int i, int j) {
      const int* const last = A.columns + std::min<Index>(A.end(i), Index{A.begin(i)} + kMaxEntriesPerRow);
      const int* const found = std::find(A.columns + A.begin(i), last, j);
      return InPrecision<Scalar, double>(found == last ? Scalar(0) : A.values[found - A.columns]);
    };
    const int sampleCount = std::clamp(A.rows / kRowsPerSample, std::min(A.rows, kMinSampleCount), kMaxSampleCount);
    rowLength = static_cast<double>(A.work()) / std::max(A.rows, 1) - 1;
    int validSampleCount = 0;
    for (int s = 0; s < sampleCount; ++s) {
      const int i = sampleIndex(s, A.rows);
      const auto diagonal = getEntry(i, i);
      double sameSignSum = 0, sum = 0, scaled = 0, difference = 0, largest = 0;
      for (int e = A.begin(i); e < A.end(i) && e < Index{A.begin(i)} + kMaxEntriesPerRow && isInvertible(diagonal);
           ++e) {
        const int j = A.columns[e];
        const auto entry = InPrecision<Scalar, double>(A.values[e]), transposed = getEntry(j, i),
                   otherDiagonal = getEntry(j, j);
        if (j == i || !isInvertible(otherDiagonal)) continue;
        sum += magnitude(entry);
        sameSignSum += (Eigen::numext::real(entry) > 0) == (Eigen::numext::real(diagonal) > 0) ? magnitude(entry) : 0;
        const double size = magnitude(entry) / std::sqrt(magnitude(diagonal)) / std::sqrt(magnitude(otherDiagonal));
        scaled += size;
        largest = std::max(largest, size);
        difference += std::min(
            {magnitude(entry - transposed), magnitude(entry - Eigen::numext::conj(transposed)), magnitude(entry)});
      }
      if (!isInvertible(sum)) continue;
      sameSignRatio += std::min(sameSignSum / std::max(sum - sameSignSum, sameSignSum), 1.0);
      meanOffDiagonalSum += std::min(scaled, kMaxScaledRowSum);
      asymmetry += difference / sum;
      meanOffDiagonalMax += std::min(largest, 1.0);
      ++validSampleCount;
    }
    for (double* mean : {&sameSignRatio, &meanOffDiagonalSum, &asymmetry, &meanOffDiagonalMax})
      *mean /= std::max(validSampleCount, 1);
  }

 private:
  static constexpr int kMaxEntriesPerRow = 512;
  static constexpr int kRowsPerSample = 16;
  static constexpr int kMinSampleCount = 16;
  static constexpr int kMaxSampleCount = 256;
  static constexpr double kMaxScaledRowSum = 20;
  static constexpr double kMinConvectiveAsymmetry = 0.1;
  static constexpr double kMinLockingProduct = 1.6;
  static constexpr double kMinHighOrderRowLength = 10;
  static constexpr double kMinSameSignRatio = 0.15;

  bool hasBothSigns() const { return !isConvective() && sameSignRatio > kMinSameSignRatio; }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
