// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Triangular/Product.h"
#include "MixedPrecisionEisenstatCg.h"
#include "SweepOperator.h"

// Eisenstat's trick (1981): SSOR as a split preconditioner, at one pass over the matrix per application.
//
// With E = I + omega L and F = I + omega U, omega D^-1 A = E + F - (2 - omega) I. So B = E^-1 (omega D^-1 A) F^-1 is
// applied by two triangular solves, with no product:
//
//     t = F^-1 v,   B v = t + E^-1 (v - (2 - omega) t),   <v, B v> = <t, 2 v - (2 - omega) t>.

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Scalar>
class EisenstatOperator final : public SweepOperator<Scalar> {
 public:
  using Real = RealOf<Scalar>;
  using typename Operator<Scalar>::TileWork;

  EisenstatOperator(const SweepMatrix<Scalar>& matrix, Real omega)
      : SweepOperator<Scalar>(matrix, matrix.layout.order(), omega) {
    this->m_split = true;
  }

  void apply(const Scalar* v, Scalar* t, Scalar* w, TileWork before, TileWork after) override {
    if (m_forwardSolution.empty()) m_forwardSolution = this->createVector();
    m_matrix.layout.tasks.run(Direction::Backward, [&](int tile, int) {
      before(this->m_order.tile(tile));
      solveScaled<Direction::Backward>(m_matrix, tile, m_omega, Real(1), v, t);
    });
    m_matrix.layout.tasks.run(Direction::Forward, [&, kappa = 2 - m_omega](int tile, int) {
      solveTile<Direction::Forward>(
          m_matrix, tile, m_omega, m_forwardSolution.data(), [=](auto at) { return at(v) - kappa * at(t); },
          [=](auto at, const auto& solved, auto&) { at(w) = at(t) + solved; });
      after(this->m_order.tile(tile));
    });
  }

  std::unique_ptr<CgSteps<Scalar>> createFusedCgSteps(Scalar* residual, Scalar* correction) override {
    return std::make_unique<EisenstatCgSteps<Scalar>>(*this, m_matrix, m_omega, residual, correction);
  }

 private:
  using SweepOperator<Scalar>::m_matrix;
  using SweepOperator<Scalar>::m_omega;

  void applyLeftPreconditioner(Scalar* u, TileWork fill) const override {
    m_matrix.layout.tasks.run(Direction::Forward, [&](int tile, int) {
      fill(this->m_order.tile(tile));
      solveScaled<Direction::Forward>(m_matrix, tile, m_omega, m_omega, u, u);
    });
  }

  void undoLeftPreconditioner(Tile tile, const Scalar* u, Scalar* rows) const override {
    multiplyTriangle<Direction::Forward>(m_matrix, tile.index, u, rows);
    axpby(rows, Real(1), 1 / m_omega, u + tile.first, tile.count);
  }

  Buffer<Scalar> m_forwardSolution;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
