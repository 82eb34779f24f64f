// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <vector>

#include "../Relaxation/GaussSeidel/Relaxation.h"
#include "../Relaxation/Triangular/Product.h"
#include "Hierarchy.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** One V- or W-cycle from a zero initial guess, on vectors in each level's storage order. */
template <class Scalar>
class MultigridCycle {
 public:
  using Real = RealOf<Scalar>;

  static Index workspaceSize(const Hierarchy<Scalar>& hierarchy) {
    Index size = scratchSize(hierarchy);
    for (std::size_t l = 1; l < hierarchy.levels().size(); ++l)
      size += 3 * SweepVectorArena<Scalar>::getVectorSize(hierarchy.levels()[l].matrix.layout);
    return size;
  }

  EIGEN_EXTRAS_COLD MultigridCycle(const Hierarchy<Scalar>& hierarchy, CycleOptions options, Scalar* workspace)
      : m_hierarchy(hierarchy), m_levels(hierarchy.levels()), m_options(options), m_scratch(workspace) {
    SweepVectorArena<Scalar> vectors(workspace + scratchSize(hierarchy));
    for (std::size_t l = 1; l < m_levels.size(); ++l) {
      const SweepLayout& layout = m_levels[l].matrix.layout;
      m_coarseVectors.push_back({vectors.allocate(layout), vectors.allocate(layout), vectors.allocate(layout)});
    }
  }

  /** Computes the finest level's x. `prepareRhs(tile)` fills that tile of b. The last operation is a backward sweep. */
  void operator()(const Relaxation<Scalar>& smoother, FunctionRef<void(int tile)> prepareRhs) const {
    runCycle(0, smoother, &prepareRhs);
  }

  /** The relative difference between the coarsest operator and the Galerkin projection of the finest, measured on a
   * smooth vector. x and y are scratch vectors on the finest level. */
  EIGEN_EXTRAS_COLD double estimateCoarseOperatorError(Scalar* x, Scalar* y) const {
    const std::size_t last = m_coarseVectors.size();
    const SweepMatrix<Scalar>& coarsest = m_levels.back().matrix;
    const LevelVectors& coarsestVectors = m_coarseVectors.back();
    const auto solveOnCoarsest = [&] {
      solveCoarsest(makeRelaxation(last), [](int) {});
      return coarsestVectors.x;
    };
    for (int row = 0; row < coarsest.rows(); ++row)
      coarsestVectors.b[row] = coarsest.diagonal[row] == Scalar(0) ? 0 : getRandomEntry<Real>(row) + Real(0.5);
    solveOnCoarsest();
    for (std::size_t l = last; l-- > 0;) {
      std::fill_n(l > 0 ? m_coarseVectors[l - 1].x : x, m_levels[l].matrix.rows(), Scalar(0));
      prolongCorrection(l, l > 0 ? m_coarseVectors[l - 1].x : x);
    }
    multiplyInStoredOrder(coarsest, coarsestVectors.x, coarsestVectors.b);
    coarsest.inverseD().multiply(0, coarsest.rows(), coarsestVectors.b, coarsestVectors.b);
    Buffer<Scalar> expected;
    expected.append(solveOnCoarsest(), coarsest.rows());

    multiplyInStoredOrder(m_levels.front().matrix, x, y);
    for (std::size_t l = 0; l < last; ++l) {
      restrictResidual(l, y, [](int) {});
      m_levels[l + 1].matrix.D().multiply(0, m_levels[l + 1].matrix.rows(), m_coarseVectors[l].b, m_coarseVectors[l].s);
      y = m_coarseVectors[l].s;
    }
    axpby(solveOnCoarsest(), Real(1), Real(-1), expected.data(), expected.size());
    return norm(coarsestVectors.x, expected.size()) / norm(expected.data(), expected.size());
  }

 private:
  struct LevelVectors {
    Scalar *b, *x, *s;
  };

  static Index scratchSize(const Hierarchy<Scalar>& hierarchy) {
    Index size = 0;
    for (const Level<Scalar>& level : hierarchy.levels()) size = std::max(size, level.transfer.scratchSize());
    return ceilDiv(size, 16) * 16;
  }

  /** Requires l > 0. */
  Relaxation<Scalar> makeRelaxation(std::size_t l) const {
    return {&m_levels[l].matrix, m_levels[l].omega, m_coarseVectors[l - 1].b, m_coarseVectors[l - 1].x,
            m_coarseVectors[l - 1].s};
  }

  /** A null `prepareRhs` continues from the previous cycle on the same vectors; otherwise the initial guess is zero. */
  EIGEN_EXTRAS_SHARED void runCycle(std::size_t l, const Relaxation<Scalar>& smoother,
                                    const FunctionRef<void(int)>* prepareRhs) const {
    if (l + 1 == m_levels.size()) return solveCoarsest(smoother, *prepareRhs);
    // Sweep directions alternate, since a reversed sweep costs half. Post-smoothing is the adjoint of pre-smoothing.
    const int sweeps = m_levels[l].sweeps * (m_options.symmetricSweeps ? 2 : 1);
    if constexpr (!kIsSingle<Scalar>) {
      if (m_levels[l].isSinglePrecision) {
        // The product after the finest level's last sweep requires that sweep in full precision.
        cycleOnLevel(l,
                     Relaxation<Scalar, 1, true>{smoother.matrix, smoother.omega, smoother.b, smoother.x, smoother.s},
                     prepareRhs, sweeps, l > 0 ? 0 : 1);
        if (l == 0) smoother.template sweepReversed<Direction::Backward>();
        return;
      }
    }
    cycleOnLevel(l, smoother, prepareRhs, sweeps, 0);
  }

  template <class LevelSmoother>
  void cycleOnLevel(std::size_t l, const LevelSmoother& smoother, const FunctionRef<void(int)>* prepareRhs, int sweeps,
                    int skippedSweeps) const {
    const auto sweepInDirection = [&](bool forward) {
      if (forward) {
        smoother.template sweepReversed<Direction::Forward>();
      } else {
        smoother.template sweepReversed<Direction::Backward>();
      }
    };
    // Pre-smoothing.
    if (prepareRhs != nullptr) {
      smoother.sweepFromZero(*prepareRhs);
    } else {
      sweepInDirection(true);
    }
    for (int sweep = 1; sweep < sweeps; ++sweep) sweepInDirection(sweep % 2 == 0);

    // Coarse-grid correction.
    restrictResidual(l, smoother.s, [&](int tile) {
      if (sweeps % 2 == 0) {
        writeResidual<Direction::Backward>(smoother, tile);
      } else {
        writeResidual<Direction::Forward>(smoother, tile);
      }
    });
    const auto noOp = [](int) {};
    const FunctionRef<void(int)> noPreparation(noOp);
    runCycle(l + 1, makeRelaxation(l + 1), &noPreparation);
    if (m_levels[l + 1].isWCycle) runCycle(l + 1, makeRelaxation(l + 1), nullptr);
    prolongCorrection(l, smoother.x);

    // Post-smoothing.
    if (sweeps % 2 == 0) {
      smoother.template sweep<Direction::Forward>();
    } else {
      smoother.template sweep<Direction::Backward>();
    }
    for (int sweep = sweeps - 1; sweep > skippedSweeps; --sweep) sweepInDirection(sweep % 2 == 0);
  }

  EIGEN_EXTRAS_SHARED void solveCoarsest(const Relaxation<Scalar>& smoother, FunctionRef<void(int)> prepareRhs) const {
    const CoarsestSolver<Scalar>* const direct = m_hierarchy.directSolver();
    if (direct == nullptr) {
      smoother.sweepFromZero(prepareRhs);
      return smoother.completeSymmetricSweeps(m_options.coarsestSweeps);
    }
    const SweepMatrix<Scalar>& matrix = *smoother.matrix;
    for (int tile = 0; tile < matrix.layout.tiles(); ++tile) prepareRhs(tile);
    matrix.D().multiply(0, matrix.rows(), smoother.b, smoother.s);
    direct->solve(smoother.s, smoother.x);
    if (m_levels.size() == 1) smoother.template sweep<Direction::Backward>();  // CG reads its s.
  }

  /** Overwrites s with the unscaled residual. */
  template <Direction Last, class LevelSmoother>
  static void writeResidual(const LevelSmoother& smoother, int tile) {
    smoother.template multiplyAfterSweep<Last>(
        tile, [b = smoother.b, s = smoother.s, d = smoother.matrix->diagonal.data()](
                  auto at, const auto& product, auto&) { at(s) = at.scale(d, at(b) - product); });
  }

  /** Sets the b of level l + 1. `writeTile(tile)` may fill that tile of the residual. */
  EIGEN_EXTRAS_SHARED void restrictResidual(std::size_t l, const Scalar* residual,
                                            FunctionRef<void(int tile)> writeTile) const {
    m_levels[l].matrix.layout.tasks.runInAnyOrder([&](int tile, int) {
      writeTile(tile);
      m_levels[l].transfer.restrictTile(tile, residual, m_scratch);
    });
    m_levels[l].transfer.reduceRestriction(m_scratch, m_levels[l + 1].matrix, m_coarseVectors[l].b);
  }

  /** x += P times the x of level l + 1. */
  EIGEN_EXTRAS_SHARED void prolongCorrection(std::size_t l, Scalar* x) const {
    m_levels[l].matrix.layout.tasks.runInAnyOrder(
        [&](int tile, int) { m_levels[l].transfer.prolongTile(tile, m_coarseVectors[l].x, m_scratch, x); });
  }

  const Hierarchy<Scalar>& m_hierarchy;
  const std::vector<Level<Scalar>>& m_levels;
  CycleOptions m_options;
  Scalar* m_scratch;                          ///< For the transfers.
  std::vector<LevelVectors> m_coarseVectors;  ///< Element l belongs to level l + 1.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
