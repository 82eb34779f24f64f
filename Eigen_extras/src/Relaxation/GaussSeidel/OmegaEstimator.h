// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Krylov/SolveOptions.h"
#include "../Triangular/Product.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Estimates the optimal relaxation parameter omega of the symmetric SOR (SSOR) preconditioner.
 *
 * With a = 1/omega - 1/2, the preconditioner of a Hermitian matrix is (a^2 D + a A + (D/2 + L) D^-1 (D/2 + U)) / 2a,
 * which is at least A. It exceeds A most on smooth vectors v, and least so at a = |(I/2 + D^-1 U) v| / |v|. The
 * constant vector approximates v. Where that is not smooth, a is large and omega falls back to 1.
 *
 * A dominant diagonal shifts the smallest eigenvalue up, and then oscillatory modes are the worst case. They add about
 * half that eigenvalue to a^2, which is the mean of D^-1 A v / 2. A negative shift, as in the Helmholtz equation, adds
 * more. */
template <class Scalar, class Entry>
class OmegaEstimator {
 public:
  using Real = RealOf<Scalar>;

  explicit OmegaEstimator(const SweepMatrix<Scalar, Entry>& matrix)
      : m_matrix(matrix), m_ones(filledBuffer(matrix.rows() + matrix.layout.nodeSize, Scalar(1))) {
    std::fill_n(m_ones.data() + matrix.rows(), matrix.layout.nodeSize, Scalar(0));
  }

  EIGEN_EXTRAS_COLD Real estimate(KrylovMethod method) const {
    if (m_matrix.rows() == m_matrix.emptyRows.size()) return 1;
    const Moments upper = computeMoments(Direction::Backward);
    const double shift =
        isForHermitian(method) ? upper.mean : (upper.mean + computeMoments(Direction::Forward).mean) / 2;
    constexpr double kBoundaryShift = 0.02;
    constexpr double kMaxOmega = 1.95;
    constexpr double kMinReducibleOmega = 1.1;
    constexpr double kReductionFactor = 0.7;  // Of omega - 1.
    const double negativeShiftTerm = method == KrylovMethod::Cg ? 0 : 2 * std::max(-shift, 0.0);
    const double a = std::sqrt(std::max(upper.square, 0.0) + std::max(shift - kBoundaryShift, 0.0) + negativeShiftTerm);
    double omega = a < 0.5 ? std::min(1 / (a + 0.5), kMaxOmega) : 1;
    // Where convection dominates locally, over-relaxed sweeps grow without bound along the streamlines.
    while (!isForHermitian(method) && omega > 1 && !areSweepsStable(static_cast<Real>(omega))) {
      omega = omega > kMinReducibleOmega ? 1 + kReductionFactor * (omega - 1) : 1;
    }
    return static_cast<Real>(omega);
  }

  /** On a Laplacian, (I + omega T)^-1 v is at most 2 / (2 - omega). */
  EIGEN_EXTRAS_COLD bool areSweepsStable(Real omega, double maxGrowth = 2) const {
    Buffer<Scalar> solved = m_ones;
    for (const Direction direction : {Direction::Forward, Direction::Backward}) {
      const double squaredNorm = sumOverTiles<double>(m_matrix.layout.tasks, direction, [&](int index) {
        if (direction == Direction::Forward) {
          solveScaled<Direction::Forward>(m_matrix, index, omega, Real(1), m_ones.data(), solved.data());
        } else {
          solveScaled<Direction::Backward>(m_matrix, index, omega, Real(1), m_ones.data(), solved.data());
        }
        const Tile tile = m_matrix.layout.order().tile(index);
        return realDot(solved.data() + tile.first, solved.data() + tile.first, tile.count);
      });
      if (!isFinite(squaredNorm) || std::sqrt(squaredNorm / m_matrix.rows()) > maxGrowth * 2 / (2 - omega))
        return false;
    }
    return true;
  }

 private:
  /** The means of (I/2 + T) v and of its square, over the rows that are not empty. */
  struct Moments {
    double mean = 0;
    double square = 0;
    void operator+=(const Moments& other) { *this = {mean + other.mean, square + other.square}; }
  };

  EIGEN_EXTRAS_COLD Moments computeMoments(Direction direction) const {
    const Moments sums = sumOverTiles<Moments>(m_matrix.layout.tasks, std::nullopt, [&](int tile) {
      const Scalar* const ones = m_ones.data();
      Buffer<Scalar> product(m_matrix.layout.order().tile(tile).count);
      if (direction == Direction::Forward) {
        multiplyTriangle<Direction::Forward>(m_matrix, tile, ones, product.data());
      } else {
        multiplyTriangle<Direction::Backward>(m_matrix, tile, ones, product.data());
      }
      axpby(product.data(), Real(1), Real(0.5), ones, product.size());
      return Moments{realDot(ones, product.data(), product.size()),
                     realDot(product.data(), product.data(), product.size())};
    });
    const auto emptyRowCount = static_cast<double>(m_matrix.emptyRows.size());
    return {(sums.mean - emptyRowCount / 2) / (m_matrix.rows() - emptyRowCount),
            (sums.square - emptyRowCount / 4) / (m_matrix.rows() - emptyRowCount)};
  }

  const SweepMatrix<Scalar, Entry>& m_matrix;
  Buffer<Scalar> m_ones;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
