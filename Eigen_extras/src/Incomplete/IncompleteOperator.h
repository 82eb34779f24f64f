// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Krylov/Operator.h"
#include "IncompleteSystem.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The matrix with its incomplete factors, as the Krylov loops see it. */
template <class Scalar>
class IncompleteOperator final : public Operator<Scalar> {
 public:
  using typename Operator<Scalar>::TileWork;

  explicit IncompleteOperator(const IncompleteSystem<Scalar>& incomplete) : m_incomplete(incomplete) {
    this->m_order = incomplete.factors.layout.order();
    this->m_solutionPosition = incomplete.solutionPosition.data();
    this->m_D = {incomplete.rowNorms.values.data()};
    this->m_inverseD = {incomplete.rowNorms.inverses.data()};
    this->m_emptyRows = &incomplete.factors.emptyRows;
  }

  void apply(const Scalar* v, Scalar* t, Scalar* w, TileWork before, TileWork after) override {
    m_incomplete.solve(w, t, [&](Tile tile) {
      before(tile);
      this->m_D.multiply(tile.first, tile.count, v + tile.first, w + tile.first);
    });
    this->m_order.forEachTile([&](Tile tile) {
      m_incomplete.rowNorms.multiplyScaled(m_incomplete.system.matrix.view(), tile, t, w);
      after(tile);
    });
  }

 private:
  const IncompleteSystem<Scalar>& m_incomplete;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
