// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "RestartCycle.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Unfused CG steps for any operator. B p follows from B r by recurrence, since applying the operator yields B r. */
template <class Scalar>
class UnfusedCgSteps final : public CgSteps<Scalar> {
 public:
  using Real = RealOf<Scalar>;

  UnfusedCgSteps(Operator<Scalar>& system, Scalar* r, Scalar* e)
      : m_system(system), m_r(r), m_e(e), m_sums(system.order(), 1) {
    EIGEN_EXTRAS_ASSERT(!system.isSplit());
  }

  double precondition() override {
    m_system.apply(m_r, m_Rr.data(), m_Br.data(), kNoTileWork,
                   [this](Tile t) { m_sums(t) = m_system.innerProduct(t, m_r, m_r, m_Rr.data()); });
    return m_sums.total();
  }

  double updateDirection(Real beta) override {
    m_system.order().forEachTile([&](Tile t) {
      axpby(m_Rp.data() + t.first, beta, Real(1), m_Rr.data() + t.first, t.count);
      axpby(m_Bp.data() + t.first, beta, Real(1), m_Br.data() + t.first, t.count);
      m_sums(t) = m_system.innerProduct(t, m_Bp.data(), nullptr, m_Rp.data());
    });
    return m_sums.total();
  }

  double updateIterate(Real alpha) override {
    m_system.order().forEachTile([&](Tile t) {
      axpby(m_e + t.first, Real(1), alpha, m_Rp.data() + t.first, t.count);
      axpby(m_r + t.first, Real(1), -alpha, m_Bp.data() + t.first, t.count);
      m_sums(t) = realDot(m_r + t.first, m_r + t.first, t.count);
    });
    return m_sums.total();
  }

 private:
  Operator<Scalar>& m_system;
  Scalar* m_r;
  Scalar* m_e;
  TileSums<double> m_sums;
  Buffer<Scalar> m_Rr = m_system.createVector();
  Buffer<Scalar> m_Br = m_system.createVector();
  Buffer<Scalar> m_Rp = m_system.createVector();
  Buffer<Scalar> m_Bp = m_system.createVector();
};

/** Mixed-precision CG with residual replacement (reliable updates) that keeps the search direction (Sleijpen and van
 * der Vorst, Computing 56, 1996). `previousRho` is the last <r, r>, or 0 to restart. */
template <class Scalar>
EIGEN_EXTRAS_SHARED void runMixedPrecisionCg(RestartCycle<Scalar>& cycle, MixedPrecisionCgSteps<Scalar>& steps,
                                             double& previousRho) {
  using Real = RealOf<Scalar>;
  const auto exportResidual = [&] { steps.exportResidual(); };
  const FunctionRef<void()> residualCallback(exportResidual);
  constexpr int kDriftCheckInterval = 6;  // Iterations.
  // Both are relative deviations of the recursive residual from the full-precision one.
  constexpr double kReplacementDrift = 5e-3;
  constexpr double kMaxDrift = 0.1;
  double drift = 0;
  for (Index step = 1; drift < kMaxDrift && !cycle.isFinished() && !cycle.isNearRoundOff(); ++step) {
    const double rho = steps.precondition();
    const double alpha = rho / steps.updateDirection(static_cast<Real>(previousRho == 0 ? 0 : rho / previousRho));
    previousRho = isInvertible(alpha) && alpha > 0 ? rho : 0;
    if (previousRho == 0) break;
    const bool isResidualFinite = isFinite(steps.updateIterate(static_cast<Real>(alpha)));
    if (!isResidualFinite || (step % kDriftCheckInterval == 0 && steps.estimateDrift() > kReplacementDrift)) {
      drift = steps.replaceResidual();
      if (!(isFinite(drift) && drift < kMaxDrift)) {
        previousRho = 0;
        drift = 1;
      }
    }
    cycle.finishStep(steps.precondition(), &residualCallback);
  }
  if (cycle.isFinished()) return steps.addCorrection();
  steps.replaceResidual();
  steps.resumeFullPrecision(previousRho != 0);
}

/** Rounding the matrix perturbs the smoothest components of the correction, which CG would have to converge again.
 * So low precision is limited to the last two thirds of a solve and its last six digits. */
template <class Scalar>
bool shouldUseMixedPrecision(const RestartCycle<Scalar>& cycle) {
  constexpr double kMinReduction = 100;  // Of the residual norm so far.
  constexpr double kMaxResidualRatio = 1e6;
  constexpr double kMinRemainingSteps = 25;
  constexpr double kMaxRemainingPerCompletedStep = 2.3;
  if (cycle.getReduction() < kMinReduction || cycle.getResidualRatio() > kMaxResidualRatio || cycle.isNearRoundOff())
    return false;
  const double remainingSteps = cycle.estimateRemainingSteps();
  return remainingSteps > kMinRemainingSteps &&
         remainingSteps < kMaxRemainingPerCompletedStep * static_cast<double>(cycle.getStepCount());
}

/** Conjugate gradients (Hestenes and Stiefel, 1952). */
template <class Scalar>
void conjugateGradient(RestartCycle<Scalar>& cycle) {
  using Real = RealOf<Scalar>;
  std::unique_ptr<CgSteps<Scalar>> steps = cycle.system().createFusedCgSteps(cycle.residual(), cycle.correction());
  if (!steps) steps = std::make_unique<UnfusedCgSteps<Scalar>>(cycle.system(), cycle.residual(), cycle.correction());
  bool allowsMixedPrecision = true;
  for (double previousRho = 0; !cycle.isFinished();) {
    if (allowsMixedPrecision && shouldUseMixedPrecision(cycle)) {
      allowsMixedPrecision = false;
      if (const auto mixedPrecision = steps->createMixedPrecisionSteps())
        runMixedPrecisionCg(cycle, *mixedPrecision, previousRho);
      continue;
    }
    const double rho = steps->precondition();
    if (!cycle.canDivideBy(static_cast<Real>(rho))) return;
    const double curvature = steps->updateDirection(static_cast<Real>(previousRho == 0 ? 0 : rho / previousRho));
    if (!cycle.canDivideBy(curvature) || !cycle.canDivideBy(static_cast<Real>(rho / curvature))) return;
    cycle.finishStep(steps->updateIterate(static_cast<Real>(rho / curvature)));
    previousRho = rho;
  }
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
