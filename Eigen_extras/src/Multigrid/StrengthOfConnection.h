// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Sparse/CopyRows.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The quantised strength of connection of each entry, and the test for strong connections. */
struct StrengthOfConnection {
  Buffer<std::uint8_t> strengths;  ///< From 1 to 255, relative to the row's maximum; 0 if weak.
  Buffer<double> maxCoupling;      ///< Of each row.
  double strengthThreshold = 0;    ///< In the units of `strengths`.

  /** The connection must be strong for both nodes. Otherwise a soft node between two stiff regions would merge them. */
  bool isStronglyConnected(int row, int entry, int column) const {
    constexpr double kSlackFactor = 1.5;  // For irregular meshes.
    const double strength = strengths[entry];
    return strength > strengthThreshold &&
           kSlackFactor * strength * maxCoupling[row] > strengthThreshold * maxCoupling[column];
  }
};

/** On stretched bilinear elements, the couplings across the weak direction reach a quarter of the strongest. */
inline double getDefaultStrengthThreshold(bool useSignedStrength) { return useSignedStrength ? 0.27 : 0.22; }

/** Computes the strength of connection of each entry. A strong connection exceeds `threshold` times the row's maximum.
 *
 * Scalar entries are scaled symmetrically by the diagonal, for invariance under scaling of the unknowns; blocks use
 * their unscaled Frobenius norm. If `useSignedStrength`, only entries whose sign is opposite to the diagonal's count:
 * the others do not make the error smooth, and on stretched elements they indicate the wrong direction. A strongly
 * diagonally dominant row has no connections, since the smoother alone solves it. */
template <class Scalar>
StrengthOfConnection computeStrengthOfConnection(const CsrView<Scalar>& A, bool useSignedStrength, double threshold) {
  using Real = RealOf<Scalar>;
  const int maxWeakStrength =
      static_cast<int>(255 * std::min(threshold, getDefaultStrengthThreshold(useSignedStrength)));
  constexpr Real kMinOffDiagonalRatio = Real(0.05);
  // Precomputed, so that the loops over a row are branch-free.
  const auto computeMagnitudes = [&](int i, Buffer<Real>& magnitudes) {
    magnitudes.resize(A.length(i));
    const Scalar* const values = A.block(A.begin(i));
    const Index area = A.area();
    Real* const out = magnitudes.data();
    for (Index k = 0; area == 1 && k < magnitudes.size(); ++k) out[k] = std::abs(values[k]);
    for (Index k = 0; area > 1 && k < magnitudes.size(); ++k) {
      double squares = 0;
      for (Index v = k * area; v < (k + 1) * area; ++v) squares += std::norm(std::complex<double>(values[v]));
      out[k] = static_cast<Real>(std::sqrt(squares));
    }
  };
  Buffer<Real> scale(A.rows);  // With the diagonal's sign; 0 for a row without couplings.
  forRanges(A.rows, A.work(), [&](int begin, int end, int) {
    Buffer<Real> magnitudes;
    for (int i = begin; i < end; ++i) {
      computeMagnitudes(i, magnitudes);
      const int* const columns = A.columns + A.begin(i);
      int diagonal = -1;
      Real sum = 0;
      for (int k = 0; k < magnitudes.size(); ++k) {
        diagonal += (columns[k] == i) * (k - diagonal);
        sum += magnitudes[k];
      }
      const Real diagonalMagnitude = diagonal < 0 ? 0 : magnitudes[diagonal];
      const bool isCoupled = diagonalMagnitude > 0 && sum > (1 + kMinOffDiagonalRatio) * diagonalMagnitude;
      const Real size = A.area() == 1 ? 1 / std::sqrt(diagonalMagnitude) : 1;
      scale[i] = isCoupled ? std::copysign(size, Eigen::numext::real(*A.block(A.begin(i) + diagonal))) : 0;
    }
  });

  StrengthOfConnection result{Buffer<std::uint8_t>(A.storageEnd()), Buffer<double>(A.rows),
                              std::floor(255 * threshold)};
  forRanges(A.rows, 2 * A.work(), [&](int begin, int end, int) {
    Buffer<Real> magnitudes;
    for (int i = begin; i < end; ++i) {
      const int first = A.begin(i);
      const int length = A.length(i);
      if (useSignedStrength) {
        magnitudes.resize(length);
      } else {
        computeMagnitudes(i, magnitudes);
      }
      Real* const couplings = magnitudes.data();
      const Real factor = useSignedStrength ? -scale[i] : std::abs(scale[i]);
      Real maxCoupling = std::numeric_limits<Real>::min() * 256;
      for (int k = 0; k < length; ++k) {
        const int j = A.columns[first + k];
        const Real entry = useSignedStrength ? Eigen::numext::real(A.values[first + k]) : couplings[k];
        couplings[k] = entry * factor * std::abs(scale[j]) * static_cast<Real>(j != i);
        maxCoupling = std::max(maxCoupling, couplings[k]);
      }
      const Real quantizationScale = 255 / maxCoupling;
      result.maxCoupling[i] = maxCoupling;
      std::uint8_t* const out = result.strengths.data() + first;
      for (int k = 0; k < length; ++k) {
        const auto strength =
            static_cast<int>(std::min(Real(255), std::max(Real(-255), couplings[k] * quantizationScale)));
        out[k] = static_cast<std::uint8_t>(strength & -int{strength > maxWeakStrength});
      }
    }
  });
  return result;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
