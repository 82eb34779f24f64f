// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Sparse/Diagnosis.h"
#include "../../Support/Workspace.h"
#include "../Schedule/Analysis.h"
#include "../Triangular/Loading.h"
#include "../Triangular/ScaledRhsImporter.h"
#include "../Triangular/SsorSolve.h"
#include "EisenstatOperator.h"
#include "OmegaEstimator.h"
#include "Smoother.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Scalar>
struct Smoother<Scalar>::State {
  SweepMatrix<Scalar> matrix;
  Workspace<Scalar> workspace;

  template <int Width>
  void sweep(const Job& job, Columns<const Scalar> b, Columns<Scalar> x) const {
    const bool isInPlace = job.hasZeroGuess && job.sweeps == 1;
    auto block = workspace.acquire((isInPlace ? 1 : 3) * SweepVectorArena<Scalar>::getVectorSize(matrix.layout, Width));
    Team::runInParallelRegion(matrix.work() * Width, [&] {
      SweepVectorArena<Scalar> vectors(block.data());
      Scalar* const z = vectors.allocate(matrix.layout, Width);
      if (isInPlace) {
        applySsor<Width>(matrix, matrix.layout.order(), job.omega, b, z);
      } else {
        relax<Width>(job, b, x, z, vectors);
      }
      matrix.layout.order().template exportRows<Width>(z, x);
    });
  }

  template <int Width>
  void relax(const Job& job, Columns<const Scalar> b, Columns<Scalar> x, Scalar* z,
             SweepVectorArena<Scalar> vectors) const {
    const StoredOrder order = matrix.layout.order();
    Scalar* const scaled = vectors.allocate(matrix.layout, Width);
    const ScaledRhsImporter<Width, Scalar> prepareRhs(order, matrix.inverseD(), b, scaled);
    const Relaxation<Scalar, Width> relaxation{&matrix, job.omega, scaled, z, vectors.allocate(matrix.layout, Width)};
    if (job.hasZeroGuess) {
      relaxation.sweepFromZero(prepareRhs);
    } else {
      order.forEachTile([&](Tile tile) { prepareRhs(tile.index); });
      order.importRows<Width, Scalar>({x.data, x.stride, x.count}, z);
      // An empty row represents the equation x = x, and keeps its value.
      for (const Index row : matrix.emptyRows) std::copy_n(z + row * Width, Width, scaled + row * Width);
      for (int k = 0; k < (job.sweep == Sweep::Symmetric ? 1 : job.sweeps); ++k) {
        if (job.sweep == Sweep::Backward) {
          relaxation.template sweep<Direction::Backward>();
        } else {
          relaxation.template sweep<Direction::Forward>();
        }
      }
    }
    if (job.sweep == Sweep::Symmetric) relaxation.completeSymmetricSweeps(job.sweeps);
  }
};

template <class Scalar>
Smoother<Scalar>::Smoother(const Pattern<int>& pattern, Coloring coloring, int blockSize, int parallelism)
    : m_state(Owned<State>::make()) {
  m_state->matrix.layout = analyzeSweeps(pattern, coloring, blockSize, parallelism);
  m_state->matrix.blockSize = blockSize;
}

template <class Scalar>
Status Smoother<Scalar>::load(const CsrView<Scalar>& A) {
  const std::optional<int> invalidRow = loadValues(A, m_state->matrix);
  return invalidRow ? diagnoseRow(A, *invalidRow, m_state->matrix.blockSize) : Status();
}

template <class Scalar>
RealOf<Scalar> Smoother<Scalar>::estimateOptimalOmega(KrylovMethod method) const {
  return OmegaEstimator(m_state->matrix).estimate(method);
}

template <class Scalar>
void Smoother<Scalar>::sweepColumn(const Job& job, const Scalar* b, Scalar* x) const {
  m_state->template sweep<1>(job, {b}, {x});
}

template <class Scalar>
void Smoother<Scalar>::sweepPanel(const Job& job, Columns<const Scalar> b, Columns<Scalar> x) const {
  m_state->template sweep<kPanelWidth<Scalar>>(job, b, x);
}

template <class Scalar>
OperatorPointer<Scalar> Smoother<Scalar>::createOperator(const Job& job, KrylovMethod method) const {
  // With split preconditioning, GMRES would minimise a different residual from the one in the convergence test.
  if (job.sweeps == 1 && method != KrylovMethod::Gmres)
    return std::make_unique<EisenstatOperator<Scalar>>(m_state->matrix, job.omega);
  return std::make_unique<SsorOperator<Scalar>>(m_state->matrix, job.omega, job.sweeps);
}

template <class Scalar>
Index Smoother<Scalar>::colors() const {
  return m_state->matrix.layout.colors;
}

template <class Scalar>
void Smoother<Scalar>::writeSweepPermutation(int* indices) const {
  const SweepLayout& layout = m_state->matrix.layout;
  for (int index = 0, size = layout.nodeSize; index < layout.rows; ++index) {
    indices[layout.sweepOrder[index / size] * size + index % size] = index;
  }
}

template <class Scalar>
SweepSchedule Smoother<Scalar>::schedule() const {
  const TaskGraph& tasks = m_state->matrix.layout.tasks;
  return {tasks.size(), tasks.depth(), tasks.parallelism()};
}

template <class Scalar>
std::size_t Smoother<Scalar>::bytes() const {
  return m_state ? m_state->matrix.bytes() + m_state->workspace.bytes() : 0;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
