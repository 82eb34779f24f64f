// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Relaxation/GaussSeidel/Relaxation.h"
#include "../Support/Hash.h"
#include "FineNumbering.h"
#include "HierarchySettings.h"
#include "Prolongation.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The distance of a vector v from the nullspace, as means of (A v)_i / (D v)_i over sampled rows i. Rows have equal
 * weight, so that a few large ones do not dominate. */
struct NullspaceResidual {
  double meanAbsolute = 0;  ///< Each term is clamped to 1.
  double meanNegative = 0;  ///< Of the negative part, to which boundary and mass terms do not contribute.
};

/** `matrix` holds A, and `v` gives the vector's entry for a row of A. */
template <class Scalar>
EIGEN_EXTRAS_COLD NullspaceResidual estimateNullspaceResidual(const CsrView<Scalar>& A,
                                                              const SweepMatrix<Scalar>& matrix,
                                                              FunctionRef<Scalar(int row)> v) {
  constexpr int kMaxSampleCount = 1024;
  const int size = A.height, rows = matrix.rows(), sampleCount = std::min(rows, kMaxSampleCount);
  NullspaceResidual residual;
  for (int s = 0; s < sampleCount; ++s) {
    const int row = sampleCount == rows ? s : sampleIndex(s, rows);
    const Scalar diagonalTerm = times(matrix.diagonal[matrix.layout.position[row]], v(row));
    if (!isInvertible(diagonalTerm)) continue;
    Scalar product(0);
    for (int e = A.begin(row / size), end = A.end(row / size); e < end; ++e) {
      for (int c = 0; c < size; ++c) product += times(A.block(e)[row % size * size + c], v(A.columns[e] * size + c));
    }
    const Scalar ratio = times(reciprocal(diagonalTerm), product);
    residual.meanAbsolute += std::min<double>(magnitude(ratio), 1) / sampleCount;
    residual.meanNegative += std::clamp<double>(-Eigen::numext::real(ratio), 0, 1) / sampleCount;
  }
  return residual;
}

/** A near-nullspace candidate to replace the constant vector, in storage order; empty if the constant vector is
 * adequate. After a diagonal scaling of the unknowns it is not algebraically smooth. Then |D|^-1/2 may be closer to the
 * nullspace, and relaxation on A v = 0 improves the candidate. */
template <class Scalar>
EIGEN_EXTRAS_COLD Buffer<Scalar> computeSmoothVector(const CsrView<Scalar>& A, const SweepMatrix<Scalar>& matrix) {
  constexpr double kMaxAbsoluteResidual = 0.05;
  constexpr double kMaxNegativeResidual = 0.002;
  constexpr int kSymmetricSweepCount = 12;
  const auto tabulate = [&](const auto& entry) {
    Buffer<Scalar> v(matrix.rows() + matrix.layout.nodeSize);
    forEachIndex(v.size(), [&](int stored) { v[stored] = stored < matrix.rows() ? entry(stored) : Scalar(0); });
    return v;
  };
  const auto estimateResidual = [&](const auto& entry) {
    return estimateNullspaceResidual<Scalar>(A, matrix, [&](int row) { return entry(matrix.layout.position[row]); });
  };
  const auto constant = [](int) { return Scalar(1); };
  const auto unscaled = [&](int stored) { return Scalar(std::sqrt(std::abs(matrix.inverseDiagonal[stored]))); };
  Buffer<Scalar> v;
  NullspaceResidual residual = estimateResidual(constant);
  if (residual.meanAbsolute > kMaxAbsoluteResidual) {
    const NullspaceResidual unscaledResidual = estimateResidual(unscaled);
    if (unscaledResidual.meanAbsolute < residual.meanAbsolute / 2) {
      v = tabulate(unscaled);
      residual = unscaledResidual;
    }
  }
  if (matrix.layout.nodeSize > 1 || residual.meanNegative < kMaxNegativeResidual) return v;

  Buffer<Scalar> smoothed = v.empty() ? tabulate(constant) : v;
  Buffer<Scalar> zero(smoothed.size(), Scalar(0)), partial(smoothed.size());
  const Relaxation<Scalar> relaxation{&matrix, 1, zero.data(), smoothed.data(), partial.data()};
  relaxation.template sweep<Direction::Forward>();
  relaxation.completeSymmetricSweeps(kSymmetricSweepCount);
  const bool isSmoother = allFinite(smoothed.data(), smoothed.size()) && estimateResidual([&](int stored) {
                                                                           return smoothed[stored];
                                                                         }).meanAbsolute < residual.meanAbsolute / 2;
  return isSmoother ? smoothed : v;
}

/** The user's near-nullspace, or computeSmoothVector() on each component of a node. */
template <class Scalar>
NearNullspace<Scalar> buildInitialNearNullspace(const CsrView<Scalar>& A, const SweepMatrix<Scalar>& matrix,
                                                const FineNumbering& numbering,
                                                const HierarchySettings<Scalar>& settings) {
  const bool isAlgebraic = settings.prolongations.empty();
  const bool hasUserModes = isAlgebraic && settings.modes.size() > 0;
  const Buffer<Scalar> smooth = isAlgebraic && !hasUserModes ? computeSmoothVector(A, matrix) : Buffer<Scalar>();
  const int size = matrix.layout.nodeSize;
  const int m = hasUserModes ? static_cast<int>(settings.modes.cols()) : size;
  NearNullspace<Scalar> modes{m, Buffer<Scalar>(Index{matrix.rows()} * m), Buffer<RealOf<Scalar>>(matrix.rows())};
  forEachIndex(matrix.rows(), [&](int row) {
    const int stored = matrix.layout.position[row];
    Scalar* const values = modes.values.data() + Index{row} * m;
    std::fill_n(values, m, Scalar(0));
    modes.scale[row] = std::abs(matrix.diagonal[stored]);
    if (modes.scale[row] == 0) return;
    if (!hasUserModes) values[size == 1 ? 0 : row % size] = smooth.empty() ? Scalar(1) : smooth[stored];
    for (int j = 0; hasUserModes && j < m; ++j) values[j] = settings.modes(numbering.source(row), j);
  });
  return modes;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
