// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <vector>

#include "../Relaxation/GaussSeidel/OmegaEstimator.h"
#include "../Relaxation/Triangular/SinglePrecision.h"
#include "../Sparse/CouplingStatistics.h"
#include "Coarsening.h"
#include "HierarchySettings.h"
#include "Level.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** For systems of PDEs the coarse levels determine the iteration count, but block operations cost O(modes^3). */
template <class Scalar>
bool shouldMinimizeEnergy(const Level<Scalar>& level, const Level<Scalar>& finestLevel,
                          const CouplingStatistics& statistics) {
  constexpr int kMaxCheapBlockSize = 4;
  constexpr int kMinNonZeroRatio = 10;
  const int size = level.matrix.layout.nodeSize;
  return size > 1 && !statistics.isConvective() &&
         (size <= kMaxCheapBlockSize || kMinNonZeroRatio * level.entries < finestLevel.entries);
}

/** An under-relaxation factor for which SOR sweeps are stable on a convection-dominated matrix. */
template <class Scalar>
RealOf<Scalar> computeDampedOmega(const SweepMatrix<Scalar>& matrix, const CouplingStatistics& statistics) {
  constexpr double kMaxOmega = 0.9;
  constexpr double kMaxOmegaTimesRowSum = 1.65;
  constexpr double kReductionFactor = 0.7;
  constexpr int kMaxReductions = 12;
  constexpr double kMaxGrowth = 10;
  const OmegaEstimator estimator(matrix);
  double omega = std::min(kMaxOmega, kMaxOmegaTimesRowSum / statistics.meanOffDiagonalSum);
  for (int k = 0; k < kMaxReductions && !estimator.areSweepsStable(static_cast<RealOf<Scalar>>(omega), kMaxGrowth); ++k)
    omega *= kReductionFactor;
  return static_cast<RealOf<Scalar>>(omega);
}

/** Single-precision entries barely affect a sweep, or the residual after a sweep from a zero initial guess. The
 * residual in the second visit of a W-cycle suffers cancellation and needs full precision. So does the product after
 * the finest level's last sweep; there, a second copy of the matrix is profitable only for several sweeps. */
template <class Scalar>
void selectSmootherPrecision(Level<Scalar>& level, bool isFinest) {
  if constexpr (!kIsSingle<Scalar>) {
    // For 2 x 2 blocks, the conversion costs more than it saves.
    const bool isProfitable = level.entries >= kMinNonZerosForSinglePrecision && !level.isWCycle &&
                              (!isFinest || level.sweeps > 1) && level.matrix.layout.nodeSize != 2;
    level.isSinglePrecision = isProfitable && convertTrianglesToSingle(level.matrix);
    if (level.isSinglePrecision && !isFinest) {
      level.matrix.lower = {};
      level.matrix.upper = {};
    }
  }
}

/** Selects each level's cycle type (V or W), omega, sweep count and precision. Levels that are cheap relative to the
 * finest get extra work. User-supplied levels get the standard cycle. */
template <class Scalar>
EIGEN_EXTRAS_COLD void selectCycleParameters(std::vector<Level<Scalar>>& levels, const CouplingStatistics& statistics,
                                             const HierarchySettings<Scalar>& settings) {
  using Real = RealOf<Scalar>;
  constexpr double kVisitOverhead = 5000;           // The fixed cost of visiting a level, in nonzeros.
  constexpr double kMaxCheapCost = 0.15;            // Relative to the finest level.
  constexpr double kMaxCheapCostConvective = 0.45;  // Plain aggregation loses more accuracy per level.
  constexpr double kTwoSweepOmega = 0.85;           // A smaller omega gets a second sweep.
  const bool isConvective = statistics.isConvective();
  const bool hasLocking = statistics.isLockingProne();
  const bool isAlgebraic = settings.prolongations.empty();
  double visits = 1;
  for (std::size_t l = 0; l < levels.size(); ++l) {
    Level<Scalar>& level = levels[l];
    const bool isCoarse = isAlgebraic && l > 0;
    const bool isCoarsest = l + 1 == levels.size();
    const double relativeCost =
        visits * (static_cast<double>(level.entries) + kVisitOverhead) / static_cast<double>(levels.front().entries);
    const bool isCheap = isCoarse && relativeCost < (isConvective ? kMaxCheapCostConvective : kMaxCheapCost);
    level.isWCycle = l > 0 && !isCoarsest && (settings.cycle == Cycle::Auto ? isCheap : settings.cycle == Cycle::W);
    visits *= level.isWCycle ? 2 : 1;
    // With dominant convection, the finest level must be under-relaxed.
    level.omega = isConvective && l == 0 ? computeDampedOmega(level.matrix, statistics) : Real(1);
    const bool twoSweeps = isCheap || (isCoarse && shouldMinimizeEnergy(level, levels.front(), statistics)) ||
                           level.omega < Real(kTwoSweepOmega);
    const bool threeSweeps =
        hasLocking ||
        (isAlgebraic && isNearNullspaceDriven(statistics, level.matrix.layout.nodeSize, level.prolongation.width));
    level.sweeps = settings.sweeps > 0 ? settings.sweeps : threeSweeps ? 3 : twoSweeps ? 2 : 1;
    level.isSinglePrecision = false;
    if (isAlgebraic && !isCoarsest) selectSmootherPrecision(level, l == 0);
  }
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
