// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <vector>

#include "RestartCycle.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Right-preconditioned restarted GMRES (Saad and Schultz, 1986). It minimises |D^-1 r|, so it is invariant under
 * row scaling. Classical Gram-Schmidt computes all inner products of a step in one pass. */
template <class Scalar>
class Gmres {
 public:
  explicit Gmres(RestartCycle<Scalar>& cycle)
      : m_cycle(cycle),
        m_system(cycle.system()),
        m_restart(std::min<Index>({cycle.options().restart, cycle.options().maxIterations, m_system.order().rows})),
        m_sums(m_system.order(), m_restart + 2) {
    EIGEN_EXTRAS_ASSERT(!m_system.isSplit());
  }

  void run() {
    m_basis.push_back(m_system.createVector());
    m_system.order().forEachTile([this](Tile t) {
      std::copy_n(m_cycle.residual() + t.first, t.count, getBasisTile(0, t));
      m_sums(t) = realDot(getBasisTile(0, t), getBasisTile(0, t), t.count);
    });
    while (!m_cycle.isFinished()) runArnoldiCycle(std::sqrt(std::abs(m_sums.total())));
  }

 private:
  using Real = RealOf<Scalar>;
  using Wide = InPrecision<Scalar, double>;
  struct GivensRotation {
    Wide cosine;
    double sine;
  };

  Scalar* getBasisVector(Index k) { return m_basis[static_cast<std::size_t>(k)].data(); }
  Scalar* getBasisTile(Index k, Tile tile) { return getBasisVector(k) + tile.first; }
  /** Column k of the rotated Hessenberg matrix, which is upper triangular. */
  Wide* getHessenbergColumn(Index k) { return m_hessenberg.data() + k * (k + 1) / 2; }

  /** Reads the residual from basis vector 0 and writes the new one there, with its squared norm in m_sums. */
  void runArnoldiCycle(double initialNorm) {
    if (!m_cycle.canDivideBy(static_cast<Real>(initialNorm))) return;
    m_rotations.clear();
    m_rhs = Buffer<Wide>(1, initialNorm);
    m_subdiagonal = initialNorm;
    // Loss of orthogonality prevents a further reduction within one cycle.
    const double minResidualNorm = 10 * std::sqrt(kEpsilon<Scalar>) * initialNorm;
    const auto computeTrueResidual = [this] { reconstructResidual(); };
    const FunctionRef<void()> residualCallback(computeTrueResidual);
    while (m_rotations.size() < m_restart && !m_cycle.isFinished() && std::abs(m_rhs.back()) > minResidualNorm &&
           runArnoldiStep()) {
      m_cycle.finishStep(std::norm(m_rhs.back()), &residualCallback);
    }
    if (!m_rotations.empty()) updateSolution(initialNorm);
  }

  /** One Arnoldi step and its rotation. The newest vector is normalised only when it is next used. */
  bool runArnoldiStep() {
    const Index k = m_rotations.size();
    if (static_cast<Index>(m_basis.size()) == k + 1) m_basis.push_back(m_system.createVector());
    m_hessenberg.resize((k + 1) * (k + 2) / 2);
    Wide* const h = getHessenbergColumn(k);
    std::fill_n(h, k + 1, Wide(0));
    const auto computeInnerProducts = [&](Tile t) {
      for (Index j = 0; j <= k + 1; ++j) m_sums(t, j) = dot(getBasisTile(j, t), getBasisTile(k + 1, t), t.count);
    };
    const auto normalize = [&, factor = static_cast<Real>(1 / m_subdiagonal)](Tile t) {
      axpby(getBasisTile(k, t), factor, Real(0), getBasisTile(k, t), t.count);
    };
    m_system.apply(getBasisVector(k), m_preconditioned.data(), getBasisVector(k + 1), normalize, computeInnerProducts);
    if (!orthogonalize(k, h)) {
      m_system.order().forEachTile(computeInnerProducts);
      orthogonalize(k, h);
    }

    for (Index j = 0; j < k; ++j) {
      const GivensRotation rotation = m_rotations[j];
      const Wide upper = Eigen::numext::conj(rotation.cosine) * h[j] + rotation.sine * h[j + 1];
      h[j + 1] = rotation.cosine * h[j + 1] - rotation.sine * h[j];
      h[j] = upper;
    }
    const double pivot = std::hypot(std::abs(h[k]), m_subdiagonal);
    if (!m_cycle.canDivideBy(static_cast<Real>(pivot))) return false;
    m_rotations.push_back({h[k] / pivot, m_subdiagonal / pivot});
    h[k] = pivot;
    m_rhs.push_back(-m_rotations[k].sine * m_rhs[k]);
    m_rhs[k] *= Eigen::numext::conj(m_rotations[k].cosine);
    return true;
  }

  /** Classical Gram-Schmidt on vector k + 1, with the inner products in m_sums, which are added to h. Returns false if
   * the Pythagorean identity shows that reorthogonalisation is needed. */
  bool orthogonalize(Index k, Wide* h) {
    Buffer<Scalar> coefficients(k + 1);
    double squaredProjectionNorm = 0;
    for (Index j = 0; j <= k; ++j) {
      const Wide innerProduct = m_sums.total(j);
      h[j] += innerProduct;
      squaredProjectionNorm += std::norm(innerProduct);
      coefficients[j] = Scalar(-innerProduct);
    }
    const double squaredNormBefore = std::abs(m_sums.total(k + 1));
    m_system.order().forEachTile([&](Tile t) {
      addCombination(t, coefficients, Scalar(1), getBasisTile(k + 1, t));
      m_sums(t) = realDot(getBasisTile(k + 1, t), getBasisTile(k + 1, t), t.count);
    });
    const double squaredNormAfter = std::abs(m_sums.total());
    m_subdiagonal = std::sqrt(squaredNormAfter);
    return std::abs(squaredNormBefore - squaredProjectionNorm - squaredNormAfter) <=
           std::sqrt(kEpsilon<Scalar> * squaredProjectionNorm * squaredNormAfter);
  }

  /** rows = keep * rows + V factors, where V holds the leading basis vectors. */
  void addCombination(Tile t, const Buffer<Scalar>& coefficients, Scalar beta, Scalar* rows) {
    for (Index j = 0; j < coefficients.size(); j += 2, beta = Scalar(1)) {
      const Index other = std::min(j + 1, coefficients.size() - 1);
      axpby(rows, beta, coefficients[j], getBasisTile(j, t), other > j ? coefficients[other] : Scalar(0),
            getBasisTile(other, t), t.count);
    }
  }

  /** The residual is the last entry of the right-hand side, rotated back. */
  void reconstructResidual() {
    const Index steps = m_rotations.size();
    Buffer<Scalar> coefficients(steps + 1);
    Wide rotatedRhs = m_rhs[steps];
    for (Index j = steps; j > 0; --j) {
      const Wide factor = Eigen::numext::conj(m_rotations[j - 1].cosine) * rotatedRhs;
      coefficients[j] = Scalar(j == steps && m_subdiagonal > 0 ? factor / m_subdiagonal : factor);
      rotatedRhs *= -m_rotations[j - 1].sine;
    }
    coefficients[0] = Scalar(rotatedRhs);
    m_system.order().forEachTile(
        [&](Tile t) { addCombination(t, coefficients, Scalar(0), m_cycle.residual() + t.first); });
  }

  void updateSolution(double initialNorm) {
    const Index steps = m_rotations.size();
    Buffer<Scalar> coefficients(steps);
    for (Index k = steps - 1; k >= 0; --k) {
      const Wide y = m_rhs[k] / getHessenbergColumn(k)[k];
      for (Index j = 0; j < k; ++j) m_rhs[j] -= getHessenbergColumn(k)[j] * y;
      coefficients[k] = Scalar(y);
    }
    Scalar* const direction = m_cycle.residual();  // That vector is only written on demand.
    const auto gather = [&](Tile t) { addCombination(t, coefficients, Scalar(0), direction + t.first); };
    m_system.apply(direction, m_preconditioned.data(), getBasisVector(steps), gather, [&](Tile t) {
      axpby(m_cycle.correction() + t.first, Real(1), Real(1), m_preconditioned.data() + t.first, t.count);
      axpby(getBasisTile(0, t), static_cast<Real>(initialNorm), Real(-1), getBasisTile(steps, t), t.count);
      m_sums(t) = realDot(getBasisTile(0, t), getBasisTile(0, t), t.count);
    });
  }

  RestartCycle<Scalar>& m_cycle;
  Operator<Scalar>& m_system;
  Index m_restart;
  TileSums<Wide> m_sums;
  std::vector<Buffer<Scalar>> m_basis;
  Buffer<Scalar> m_preconditioned = m_system.createVector();
  double m_subdiagonal = 0;
  Buffer<Wide> m_hessenberg;
  Buffer<GivensRotation> m_rotations;
  Buffer<Wide> m_rhs;  ///< Of the least-squares problem, rotated too.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
