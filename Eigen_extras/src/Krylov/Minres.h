// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "RestartCycle.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** MINRES (Paige and Saunders, 1975): Lanczos in the operator's inner product, and one Givens rotation per step.
 *
 * Lanczos vectors u and directions d are kept unnormalised, with their norms beta and gamma stored separately. So one
 * application yields both of a step's inner products, and the recurrences are fused into it. */
template <class Scalar>
void minres(RestartCycle<Scalar>& cycle) {
  using Real = RealOf<Scalar>;
  Operator<Scalar>& system = cycle.system();
  Scalar* const r = cycle.residual();
  Buffer<Scalar> u = system.createVector(), uPrevious = system.createVector();
  Buffer<Scalar> d = system.createVector(), dPrevious = system.createVector();
  Buffer<Scalar> Ru = system.createVector(), Bu = system.createVector();
  const auto toReal = [](double value) { return static_cast<Real>(value); };

  TileSums<double> sums(system.order(), 2);
  const auto computeLanczosProducts = [&](Tile t) {
    sums(t, 0) = system.innerProduct(t, u.data(), u.data(), Ru.data());
    sums(t, 1) = system.innerProduct(t, Bu.data(), u.data(), Ru.data());
  };
  system.apply(
      u.data(), Ru.data(), Bu.data(), [&](Tile t) { std::copy_n(r + t.first, t.count, u.data() + t.first); },
      computeLanczosProducts);

  struct GivensRotation {
    double cosine = 1, sine = 0, gamma = 1;
  } previous, secondPrevious;
  double beta = std::sqrt(std::max(sums.total(0), 0.0));
  double betaPrevious = beta;
  double offDiagonal = 0;  // The superdiagonal entry: beta, or 0 in the first column.
  double phi = beta;       // The residual norm.
  while (!cycle.isFinished() && cycle.canDivideBy(toReal(beta))) {
    // The new column of the tridiagonal matrix, (beta, alpha, the next beta), after the last two rotations.
    const double alpha = sums.total(1) / sums.total(0);
    const double secondSuperdiagonal = secondPrevious.sine * offDiagonal;
    const double superdiagonal = previous.cosine * secondPrevious.cosine * offDiagonal + previous.sine * alpha;
    const double diagonal = previous.cosine * alpha - previous.sine * secondPrevious.cosine * offDiagonal;

    u.swap(uPrevious);
    d.swap(dPrevious);
    const auto applyRecurrences = [&](Tile t) {
      axpby(d.data() + t.first, toReal(-secondSuperdiagonal / secondPrevious.gamma), toReal(1 / beta),
            Ru.data() + t.first, toReal(-superdiagonal / previous.gamma), dPrevious.data() + t.first, t.count);
      axpby(u.data() + t.first, toReal(-beta / betaPrevious), toReal(1 / beta), Bu.data() + t.first,
            toReal(-alpha / beta), uPrevious.data() + t.first, t.count);
    };
    system.apply(u.data(), Ru.data(), Bu.data(), applyRecurrences, computeLanczosProducts);
    betaPrevious = std::exchange(beta, std::sqrt(std::max(sums.total(0), 0.0)));
    offDiagonal = beta;

    const double gamma = std::hypot(diagonal, beta);
    if (!cycle.canDivideBy(toReal(gamma))) return;
    secondPrevious = std::exchange(previous, GivensRotation{diagonal / gamma, beta / gamma, gamma});
    const Real stepLength = toReal(previous.cosine * phi / gamma);
    system.order().forEachTile([&](Tile t) {
      axpby(cycle.correction() + t.first, Real(1), stepLength, d.data() + t.first, t.count);
      axpby(r + t.first, toReal(previous.sine * previous.sine), -stepLength, u.data() + t.first, t.count);
    });
    phi *= -previous.sine;
    cycle.finishStep(phi * phi);
  }
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
