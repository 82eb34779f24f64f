// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Relaxation/GaussSeidel/SweepOperator.h"
#include "../Relaxation/Triangular/ScaledRhsImporter.h"
#include "../Support/Workspace.h"
#include "MultigridCycle.h"
#include "MultigridSolver.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Right preconditioning by one cycle. */
template <class Scalar>
class CycleOperator final : public RelaxationOperator<Scalar> {
 public:
  CycleOperator(const Hierarchy<Scalar>& hierarchy, CycleOptions options, const Workspace<Scalar>& workspace)
      : RelaxationOperator<Scalar>(hierarchy.levels().front().matrix, hierarchy.order(),
                                   hierarchy.levels().front().omega),
        m_block(workspace, MultigridCycle<Scalar>::workspaceSize(hierarchy)),
        m_cycle(hierarchy, options, m_block.data()) {}

 private:
  void precondition(const Relaxation<Scalar>& relaxation, FunctionRef<void(int tile)> prepareRhs) const override {
    m_cycle(relaxation, prepareRhs);
  }

  typename Workspace<Scalar>::Lease m_block;
  MultigridCycle<Scalar> m_cycle;
};

template <class Scalar>
struct MultigridSolver<Scalar>::State {
  EIGEN_EXTRAS_COLD State(const Pattern<int>& pattern, const HierarchySettings<Scalar>& settings)
      : hierarchy(pattern, settings) {}

  RealOf<Scalar> omega() const { return hierarchy.levels().front().omega; }
  const SweepMatrix<Scalar>& matrix() const { return hierarchy.levels().front().matrix; }

  /** Calls `use(vectors of the finest level, the cycle's workspace)` inside a parallel region. */
  EIGEN_EXTRAS_COLD void withWorkspace(int count, FunctionRef<void(SweepVectorArena<Scalar>, Scalar*)> use) const {
    const Index finestSize = count * SweepVectorArena<Scalar>::getVectorSize(matrix().layout);
    auto block = workspace.acquire(finestSize + MultigridCycle<Scalar>::workspaceSize(hierarchy));
    Team::runInParallelRegion(3 * matrix().work() / 2,
                              [&] { use(SweepVectorArena<Scalar>(block.data()), block.data() + finestSize); });
  }

  Hierarchy<Scalar> hierarchy;

  Workspace<Scalar> workspace;
};

template <class Scalar>
MultigridSolver<Scalar>::MultigridSolver(const Pattern<int>& pattern, const HierarchySettings<Scalar>& settings)
    : m_state(Owned<State>::make(pattern, settings)) {}

template <class Scalar>
Status MultigridSolver<Scalar>::load(const CsrView<Scalar>& A, const HierarchySettings<Scalar>& settings) {
  return m_state->hierarchy.load(A, settings, [this] {
    constexpr double kMaxCoarseOperatorError = 0.2;
    double relativeError = 0;
    m_state->withWorkspace(2, [&](SweepVectorArena<Scalar> vectors, Scalar* cycleWorkspace) {
      Scalar* const x = vectors.allocate(m_state->matrix().layout);
      relativeError = MultigridCycle<Scalar>(m_state->hierarchy, {}, cycleWorkspace)
                          .estimateCoarseOperatorError(x, vectors.allocate(m_state->matrix().layout));
    });
    return isFinite(relativeError) && relativeError < kMaxCoarseOperatorError;
  });
}

template <class Scalar>
void MultigridSolver<Scalar>::solve(const Scalar* b, Scalar* x, CycleOptions options) const {
  const SweepMatrix<Scalar>& matrix = m_state->matrix();
  const StoredOrder order = m_state->hierarchy.order();
  m_state->withWorkspace(3, [&](SweepVectorArena<Scalar> vectors, Scalar* cycleWorkspace) {
    Scalar* const scaled = vectors.allocate(matrix.layout);
    Scalar* const z = vectors.allocate(matrix.layout);
    const Relaxation<Scalar> relaxation{&matrix, m_state->omega(), scaled, z, vectors.allocate(matrix.layout)};
    MultigridCycle<Scalar>(m_state->hierarchy, options, cycleWorkspace)(
        relaxation, ScaledRhsImporter<1, Scalar>(order, matrix.inverseD(), {b}, scaled));
    order.exportRows<1>(z, Columns<Scalar>{x});
  });
}

template <class Scalar>
void MultigridSolver<Scalar>::multiply(const Scalar* x, Scalar* y) const {
  const SweepMatrix<Scalar>& matrix = m_state->matrix();
  const StoredOrder order = m_state->hierarchy.order();
  m_state->withWorkspace(2, [&](SweepVectorArena<Scalar> vectors, Scalar*) {
    Scalar* const stored = vectors.allocate(matrix.layout);
    Scalar* const product = vectors.allocate(matrix.layout);
    order.importRows<1, Scalar>({x}, stored);
    multiplyInStoredOrder(matrix, stored, product);
    order.exportRows<1>(product, Columns<Scalar>{y});
  });
}

template <class Scalar>
OperatorPointer<Scalar> MultigridSolver<Scalar>::createOperator(CycleOptions options) const {
  return std::make_unique<CycleOperator<Scalar>>(m_state->hierarchy, options, m_state->workspace);
}

template <class Scalar>
Index MultigridSolver<Scalar>::levels() const {
  return m_state ? static_cast<Index>(m_state->hierarchy.levels().size()) : 0;
}

template <class Scalar>
MultigridReport MultigridSolver<Scalar>::report() const {
  return m_state ? m_state->hierarchy.report() : MultigridReport();
}

template <class Scalar>
std::size_t MultigridSolver<Scalar>::bytes() const {
  return m_state ? m_state->hierarchy.bytes() + m_state->workspace.bytes() : 0;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
