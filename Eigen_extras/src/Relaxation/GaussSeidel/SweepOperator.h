// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Krylov/Operator.h"
#include "Relaxation.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The base class of the preconditioned operators on a SweepMatrix. */
template <class Scalar>
class SweepOperator : public Operator<Scalar> {
 protected:
  SweepOperator(const SweepMatrix<Scalar>& matrix, const StoredOrder& order, RealOf<Scalar> omega)
      : m_matrix(matrix), m_omega(omega) {
    this->m_order = order;
    this->m_padding = matrix.layout.nodeSize;
    this->m_D = matrix.D();
    this->m_inverseD = matrix.inverseD();
    this->m_emptyRows = &matrix.emptyRows;
  }

  const SweepMatrix<Scalar>& m_matrix;
  RealOf<Scalar> m_omega;
};

/** Right preconditioning by any method that ends in a backward sweep, after which the product reads one triangle. */
template <class Scalar>
class RelaxationOperator : public SweepOperator<Scalar> {
 public:
  using typename Operator<Scalar>::TileWork;

  void apply(const Scalar* v, Scalar* t, Scalar* w, TileWork before, TileWork after) final {
    // w holds the relaxation's s, until the product replaces it row by row.
    const Relaxation<Scalar> relaxation{&this->m_matrix, this->m_omega, v, t, w};
    precondition(relaxation, [&](int tile) { before(this->m_order.tile(tile)); });
    this->m_order.forEachTile([&](Tile tile) {
      relaxation.template multiplyAfterSweep<Direction::Backward>(
          tile.index, [w](auto at, const auto& product, auto&) { at(w) = product; });
      after(tile);
    });
  }

 protected:
  using SweepOperator<Scalar>::SweepOperator;

  /** Computes the relaxation's x from a zero initial guess. It must call `prepareRhs` on each tile before it reads that
   * tile of b. */
  virtual void precondition(const Relaxation<Scalar>& relaxation, FunctionRef<void(int tile)> prepareRhs) const = 0;
};

/** Right preconditioning by SSOR sweeps. */
template <class Scalar>
class SsorOperator final : public RelaxationOperator<Scalar> {
 public:
  SsorOperator(const SweepMatrix<Scalar>& matrix, RealOf<Scalar> omega, int sweeps)
      : RelaxationOperator<Scalar>(matrix, matrix.layout.order(), omega), m_sweeps(sweeps) {}

 private:
  void precondition(const Relaxation<Scalar>& relaxation, FunctionRef<void(int tile)> prepareRhs) const override {
    relaxation.sweepFromZero(prepareRhs);
    relaxation.completeSymmetricSweeps(m_sweeps);
  }

  int m_sweeps;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
