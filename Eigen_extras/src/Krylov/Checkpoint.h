// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Operator.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The best correction of a Krylov loop near round-off. On a singular system, round-off leaves a residual outside the
 * range of A, below which a loop stagnates or diverges. Norms are relative to b. */
template <class Scalar>
class Checkpoint {
 public:
  /** The first checkpoint is at a residual below `roundOff`. */
  Checkpoint(const StoredOrder& order, double roundOff) : m_order(order), m_roundOff(roundOff) {}

  /** Records a step, and returns whether the loop should end. Only a correction that `isCurrent` is saved. */
  bool update(Index step, Norms residual, const Buffer<Scalar>& correction, bool isCurrent) {
    if (residual.getMax() < (m_step == 0 ? m_roundOff : m_residual.getMax() / kMinReduction)) {
      if (!m_correction.empty() && hasDiverged(correction)) return true;
      m_residual = residual;
      m_step = step;
      if (isCurrent) save(correction);
      return false;
    }
    // No further reduction is possible at round-off, and long stagnation accumulates a spurious correction.
    const Index maxStagnationSteps = m_residual.getMax() < 100 * kEpsilon<Scalar> ? m_step / 4 + 8 : m_step + 20;
    return m_step > 0 &&
           (residual.getMax() > kMaxResidualGrowth * m_residual.getMax() || step > m_step + maxStagnationSteps);
  }

  /** Replaces the final state of a loop if that is much worse. */
  void restoreIfBetter(Norms& residual, Buffer<Scalar>& correction) {
    if (m_correction.empty()) return;
    if (residual.areFinite() && residual.getMax() <= kMaxFinalGrowth * m_residual.getMax() && !hasDiverged(correction))
      return;
    correction.swap(m_correction);
    residual = m_residual;
  }

 private:
  // Growth over the checkpoint, as a factor: of the correction's norm and of the residual's, that ends the loop; and of
  // the residual's, that is accepted at the end.
  static constexpr double kMaxCorrectionGrowth = 1e3;
  static constexpr double kMaxResidualGrowth = 1e5;
  static constexpr double kMaxFinalGrowth = 100;
  /** The residual reduction, as a factor, between checkpoints. */
  static constexpr double kMinReduction = 8;

  /** A loop can also get below round-off, by adding a huge null vector. */
  bool hasDiverged(const Buffer<Scalar>& correction) const {
    return !(computeNorm(correction.data(), m_order.rows) <= kMaxCorrectionGrowth * m_correctionNorm);
  }

  void save(const Buffer<Scalar>& correction) {
    m_correctionNorm = computeNorm(correction.data(), m_order.rows);
    m_correction.resize(correction.size());
    m_order.forEachTile(
        [&](Tile t) { std::copy_n(correction.data() + t.first, t.count, m_correction.data() + t.first); });
  }

  const StoredOrder& m_order;
  double m_roundOff;
  Buffer<Scalar> m_correction;
  double m_correctionNorm = 0;
  Norms m_residual;
  Index m_step = 0;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
