// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "RestartCycle.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** BiCGSTAB (van der Vorst, 1992). It restarts on breakdown: a residual orthogonal to the shadow residual. */
template <class Scalar>
void bicgstab(RestartCycle<Scalar>& cycle) {
  using Wide = InPrecision<Scalar, double>;
  Operator<Scalar>& system = cycle.system();
  Scalar* const r = cycle.residual();
  Scalar* const e = cycle.correction();
  Buffer<Scalar> shadow = system.createVector(), p = system.createVector(), preconditioned = system.createVector();
  Buffer<Scalar> Bp = system.createVector(), Br = system.createVector();
  TileSums<Wide> sums(system.order(), 2);
  const Scalar one(1);

  Wide rho(0), beta(0), omega(0);
  double squaredShadowNorm = 0;
  for (bool isRestart = true; !cycle.isFinished();) {
    // The BiCG step.
    const auto updateDirection = [&](Tile t) {
      if (isRestart) {
        std::copy_n(r + t.first, t.count, shadow.data() + t.first);
        std::copy_n(r + t.first, t.count, p.data() + t.first);
        sums(t, 1) = realDot(r + t.first, r + t.first, t.count);
      } else {
        axpby(p.data() + t.first, Scalar(beta), one, r + t.first, Scalar(-beta * omega), Bp.data() + t.first, t.count);
      }
    };
    system.apply(p.data(), preconditioned.data(), Bp.data(), updateDirection,
                 [&](Tile t) { sums(t, 0) = dot(shadow.data() + t.first, Bp.data() + t.first, t.count); });
    if (isRestart) {
      squaredShadowNorm = std::abs(sums.total(1));
      rho = squaredShadowNorm;
    }
    if (!cycle.canDivideBy(sums.total(0))) return;
    const Wide alpha = rho / sums.total(0);

    // The stabilising minimal-residual step.
    const auto updateIterate = [&](Tile t, Wide stepLength, const Buffer<Scalar>& product) {
      axpby(e + t.first, one, Scalar(stepLength), preconditioned.data() + t.first, t.count);
      axpby(r + t.first, one, Scalar(-stepLength), product.data() + t.first, t.count);
    };
    const bool isFirstStep = cycle.getStepCount() == 0;
    if (isFirstStep) {  // An exact preconditioner converges after the BiCG step.
      system.order().forEachTile([&](Tile t) {
        updateIterate(t, alpha, Bp);
        sums(t) = realDot(r + t.first, r + t.first, t.count);
      });
      if (std::abs(sums.total()) < kEpsilon<Scalar> * squaredShadowNorm && cycle.hasMetTarget())
        return cycle.finishStep(std::abs(sums.total()));
    }
    system.apply(
        r, preconditioned.data(), Br.data(),
        [&](Tile t) {
          if (!isFirstStep) updateIterate(t, alpha, Bp);
        },
        [&](Tile t) {
          sums(t, 0) = dot(Br.data() + t.first, r + t.first, t.count);
          sums(t, 1) = realDot(Br.data() + t.first, Br.data() + t.first, t.count);
        });
    omega = isInvertible(sums.total(1)) ? sums.total(0) / sums.total(1) : Wide(0);
    system.order().forEachTile([&](Tile t) {
      updateIterate(t, omega, Br);
      sums(t, 0) = dot(shadow.data() + t.first, r + t.first, t.count);
      sums(t, 1) = realDot(r + t.first, r + t.first, t.count);
    });

    const Wide nextRho = sums.total(0);
    const double squaredResidualNorm = std::abs(sums.total(1));
    isRestart = omega == Wide(0) || std::abs(nextRho) <= kEpsilon<Scalar> * kEpsilon<Scalar> *
                                                             std::sqrt(squaredShadowNorm * squaredResidualNorm);
    if (!isRestart) beta = nextRho / rho * alpha / omega;
    rho = nextRho;
    cycle.finishStep(squaredResidualNorm);
  }
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
