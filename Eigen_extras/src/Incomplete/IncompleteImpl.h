// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Direct/DirectSolver.h"
#include "../Sparse/CopyRows.h"
#include "../Sparse/Diagnosis.h"
#include "../Sparse/MatrixStatistics.h"
#include "../Support/Workspace.h"
#include "CompleteFactorPolicy.h"
#include "FallbackPreconditioner.h"
#include "IluSchedule.h"
#include "IncompleteExport.h"
#include "IncompleteOperator.h"
#include "IncompleteSolver.h"
#include "Refactorization.h"
#include "StabilityEstimate.h"
#include "ThresholdFactorization.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Scalar>
struct IncompleteSolver<Scalar>::State {
  using Real = RealOf<Scalar>;

  explicit State(const IncompleteOptions& requestedOptions) : options(requestedOptions) {}

  bool isAutomatic() const { return !options.dropTolerance && !options.fillFactor; }
  /** Options that the caller has not set take Eigen's defaults. */
  DropRule getRequestedRule() const {
    return {options.dropTolerance.value_or(Eigen::NumTraits<Real>::dummy_precision()), options.fillFactor.value_or(10)};
  }

  /** Reuses the previous symbolic analysis of complete factors; or the pattern of incomplete ones, while their
   * stability estimate stays about the same; or else their ordering. */
  EIGEN_EXTRAS_COLD Status factorize(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statisticsOfA) {
    const Override inUse(statistics, &statisticsOfA);
    const bool canReuse = std::exchange(isFactorized, false);
    fallback.clear();
    if (Status status = checkFinite(A, *statistics); !status.ok() || A.rows == 0) return status;
    if (canReuse && complete && complete.factorize(A, *statistics).ok()) return reportSuccess();
    symbolicAnalysis = {};
    complete = {};
    hasCompleteFailed = false;

    const Buffer<int> previousMatching = equilibration.columnOf;
    if (!equilibration.update(A, *statistics).ok()) {
      // Like Eigen's, these factors exist for any singular matrix without a zero row, and may solve a consistent
      // system.
      if (statistics->hasZeroRow())
        return {Eigen::NumericalIssue, {"the matrix is singular: row ", statistics->firstZeroRow, " is zero"}};
      hasCompleteFailed = true;
    }
    if (canReuse && incomplete.factors.rows() == A.rows && equilibration.columnOf == previousMatching) {
      incomplete.load(A, *statistics, equilibration);
      refactorize(incomplete.system, rule, incomplete.factors);
      if (estimateStability(incomplete).relativeResidual <=
          std::min(1.5 * stability.relativeResidual + 0.05, getStabilityLimit()))
        return reportSuccess();
    } else if (computeOrdering(A)) {
      return reportSuccess();
    }
    return factorizeWithShifts(A);
  }

  Status reportSuccess() {
    symbolicAnalysis = {};
    isFactorized = true;
    return {};
  }

  /** Orders the matrix. Returns true if it computed complete factors instead. */
  EIGEN_EXTRAS_COLD bool computeOrdering(const CsrView<Scalar>& A) {
    incomplete = {};
    const bool hasWeakDiagonal =
        equilibration.weakRowCount > A.rows / 100 || equilibration.countMovedRows() > A.rows / 100;
    policy = CompleteFactorPolicy(A, *statistics, hasWeakDiagonal);
    // With a weak diagonal the cost model needs no bandwidth, so the ordering may be skipped.
    if (hasWeakDiagonal && tryCompleteIfCheaper(A)) return true;
    // A drop tolerance below the precision of the incomplete factors requests complete ones.
    if (!isAutomatic() && getRequestedRule().tolerance < kEpsilon<float> &&
        tryComplete(A, [&](FactorSize size) { return policy.fits(size, getRequestedRule().fillFactor); }))
      return true;

    Buffer<int> matchedColumns;
    GraphBuilder builder;
    const Graph<int> graph = builder.build(equilibration.getMatchedPattern(A, matchedColumns));
    const IluSchedule schedule(graph, options.order);
    policy.setBandwidth(schedule.bandwidth());
    if (tryCompleteIfCheaper(A)) return true;
    incomplete.setLayout(A, equilibration, schedule.computeLayout(equilibration.isWeak, options.parallelism));
    incomplete.load(A, *statistics, equilibration);
    return false;
  }

  /** Returns true if it computed complete factors. */
  bool tryCompleteIfCheaper(const CsrView<Scalar>& A) {
    return isAutomatic() && policy.shouldAnalyze() && tryComplete(A, [&](FactorSize size) {
             return policy.isCheaper(size) && policy.fits(size, kMaxCompleteFillFactor);
           });
  }

  /** Analyses A once, and computes complete factors if `accepts` their size. Returns true on success. */
  EIGEN_EXTRAS_COLD bool tryComplete(const CsrView<Scalar>& A, FunctionRef<bool(FactorSize)> accepts) {
    if (hasCompleteFailed) return false;
    DirectOptions direct;
    direct.copiesMatrix = false;  // The Krylov loop refines.
    if (!symbolicAnalysis) symbolicAnalysis = DirectSolver<Scalar>(A, direct, &equilibration);
    if (!accepts(symbolicAnalysis.getFactorSize())) return false;
    DirectSolver<Scalar> solver = std::move(symbolicAnalysis);
    hasCompleteFailed = !solver.factorize(A, *statistics).ok();
    if (hasCompleteFailed) return false;
    complete = std::move(solver);
    incomplete = {};
    return true;
  }

  /** The limit on the stability estimate; good factors stay below 5. Factors with the caller's own drop rule are
   * replaced only if they are useless. */
  double getStabilityLimit() const {
    constexpr double kDefaultRuleLimit = 20;
    constexpr double kCustomRuleLimit = 1000;
    const bool isDefaultRule = isAutomatic() || (getRequestedRule().tolerance == kDefaultDropTolerance &&
                                                 getRequestedRule().fillFactor == kDefaultFillFactor);
    return isDefaultRule ? kDefaultRuleLimit : kCustomRuleLimit;
  }

  bool tryDropRule(const DropRule& candidateRule) {
    rule = candidateRule;
    ThresholdFactorization<Scalar>(incomplete.system, rule, incomplete.factors).run();
    stability = estimateStability(incomplete);
    return stability.relativeResidual < getStabilityLimit();
  }

  /** Increases the diagonal shift until the factors are stable. */
  EIGEN_EXTRAS_COLD Status factorizeWithShifts(const CsrView<Scalar>& A) {
    DropRule candidateRule = isAutomatic() ? DropRule{kDefaultDropTolerance, kDefaultFillFactor} : getRequestedRule();
    // Each shift, with the iteration count expected of factors that require it.
    for (const auto& [shift, iterations] : {std::pair(0.0, 0), {0.02, 80}, {0.06, 120}, {0.25, 2000}, {1.0, 15000}}) {
      if (shift > 0) {
        policy.raiseIterationEstimate(iterations);
        if (tryCompleteIfCheaper(A)) return reportSuccess();
      }
      candidateRule.shift = shift;
      if (tryDropRule(candidateRule)) return reportSuccess();
    }
    if (tryComplete(A, [&](FactorSize size) { return policy.fits(size, getMaxFill()); })) return reportSuccess();
    // The last shift makes the factors diagonally dominant. A long row can still leave a large stability estimate.
    if (stability.relativeResidual < 1 / kEpsilon<float>) return reportSuccess();
    return {Eigen::NumericalIssue,
            {"the incomplete factors are unstable for every diagonal shift; the largest residual is in row ",
             stability.worstRow}};
  }

  double getMaxFill() const { return isAutomatic() ? kMaxCompleteFillFactor : getRequestedRule().fillFactor; }

  bool shouldSwitchToCompleteFactors(double completedSteps, double remainingSteps, bool isNearIterationLimit) const {
    if (!isNearIterationLimit && !policy.shouldAnalyze(completedSteps, remainingSteps)) return false;
    const CsrView<Scalar> A = incomplete.system.matrix.view();
    const FactorSize size = fallback.getAnalysis(A).getFactorSize();
    if (!policy.fits(size, getMaxFill()) ||
        !(isNearIterationLimit || policy.isCheaper(size, completedSteps, remainingSteps)))
      return false;
    const DirectSolver<Scalar>* const factors = fallback.getCompleteFactors(A);
    return factors != nullptr && factors->getSingularity().empty();
  }

  /** Calls `solveStored(z, t)` to turn b into x, both in the order of the incomplete factors. */
  void solveInStoredOrder(const Scalar* b, Scalar* x,
                          FunctionRef<void(Scalar* z, Scalar* t, FunctionRef<void(Tile)> fill)> solveStored) const {
    StoredOrder order = incomplete.factors.layout.order();
    auto block = workspace.acquire(2 * Index{order.rows});
    Scalar* const z = block.data();
    Team::runInParallelRegion(incomplete.factors.work(), [&] {
      solveStored(z, z + order.rows, [&](Tile tile) { order.importTile(tile, b, z + tile.first); });
      order.position = incomplete.solutionPosition.data();
      order.exportRows<1>(z + order.rows, Columns<Scalar>{x});
    });
  }

  EIGEN_EXTRAS_COLD Precondition<Scalar> getFallback() const {
    const CsrView<Scalar> A = incomplete.system.matrix.view();
    const bool isComplete =
        fallback.hasTriedCompleteFactors() || policy.fits(fallback.getAnalysis(A).getFactorSize(), getMaxFill());
    const DirectSolver<Scalar>* const exact = isComplete ? fallback.getCompleteFactors(A) : nullptr;
    IncompleteOptions denserOptions = options;
    denserOptions.dropTolerance = kDenserRule.tolerance;
    denserOptions.fillFactor = kDenserRule.fillFactor;
    const IncompleteSolver* const denser =
        exact == nullptr && isAutomatic() ? fallback.getDenserFactors(A, denserOptions) : nullptr;
    if (exact == nullptr && denser == nullptr) return nullptr;
    return [this, A, exact, denser](const Scalar* b, Scalar* x) {
      solveInStoredOrder(b, x, [&](Scalar* z, Scalar* t, FunctionRef<void(Tile)> fill) {
        incomplete.factors.layout.order().forEachTile(fill);
        if (exact != nullptr) exact->solve(A, {z}, {t}, 0);
        if (denser != nullptr) denser->solve(z, t);
      });
    };
  }

  /** Eigen's default fill, with all entries that `float` can resolve. */
  static constexpr DropRule kDenserRule{1e-6, 10};
  /** The largest fill factor of complete factors if the caller has set none. */
  static constexpr double kMaxCompleteFillFactor = 100;

  IncompleteOptions options;
  const MatrixStatistics<Scalar>* statistics = nullptr;  ///< During factorize().
  Equilibration<Scalar> equilibration;
  DirectSolver<Scalar> complete;
  DirectSolver<Scalar> symbolicAnalysis;  ///< The analysis for `complete`, while factorize() may still need it.
  bool hasCompleteFailed = false;         ///< A singular matrix may still have useful incomplete factors.
  IncompleteSystem<Scalar> incomplete;
  FallbackPreconditioner<Scalar> fallback;
  CompleteFactorPolicy policy;
  DropRule rule{};
  StabilityEstimate stability;  ///< Of the factors at the time their pattern was computed.

  bool isFactorized = false;  ///< Whether the last factorize() has succeeded.
  Workspace<Scalar> workspace;
};

template <class Scalar>
IncompleteSolver<Scalar>::IncompleteSolver(const IncompleteOptions& options) : m_state(Owned<State>::make(options)) {}

template <class Scalar>
Status IncompleteSolver<Scalar>::factorize(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statistics) {
  return m_state->factorize(A, statistics);
}

template <class Scalar>
void IncompleteSolver<Scalar>::solve(const Scalar* b, Scalar* x) const {
  if (isComplete()) return m_state->complete.applyInverse({b}, {x}, Transposition::None);
  m_state->solveInStoredOrder(
      b, x, [this](Scalar* z, Scalar* t, FunctionRef<void(Tile)> fill) { m_state->incomplete.solve(z, t, fill); });
}

template <class Scalar>
bool IncompleteSolver<Scalar>::shouldSwitchToFallback(Index completedSteps, double remainingSteps,
                                                      Index maxIterations) const {
  const bool isNearIterationLimit =
      completedSteps >= maxIterations / 2 && remainingSteps >= static_cast<double>(maxIterations - completedSteps);
  return !isComplete() && m_state->shouldSwitchToCompleteFactors(static_cast<double>(completedSteps), remainingSteps,
                                                                 isNearIterationLimit);
}

template <class Scalar>
Precondition<Scalar> IncompleteSolver<Scalar>::getFallback() const {
  return m_state->getFallback();
}

template <class Scalar>
SolveReport IncompleteSolver<Scalar>::solveDirectly(const CsrView<Scalar>& A, const Scalar* b, Scalar* x,
                                                    double tolerance) const {
  return m_state->complete.solve(A, {b}, {x}, tolerance)[0];
}

template <class Scalar>
bool IncompleteSolver<Scalar>::isComplete() const {
  return m_state && m_state->complete;
}

template <class Scalar>
OperatorPointer<Scalar> IncompleteSolver<Scalar>::createOperator() const {
  return std::make_unique<IncompleteOperator<Scalar>>(m_state->incomplete);
}

template <class Scalar>
CsrMatrix<Scalar> IncompleteSolver<Scalar>::getTriangle(int side) const {
  if (!m_state->isFactorized) return {};
  if (!isComplete()) return exportIncompleteTriangle(m_state->incomplete, side);
  const CsrMatrix<Scalar> triangle = m_state->complete.triangle(side);
  return copyRows(viewAsStored(triangle.view(), side == 0));
}

template <class Scalar>
Buffer<int> IncompleteSolver<Scalar>::getPivotOrder(int side) const {
  if (isComplete()) return m_state->complete.pivotOrder(side);
  return side == 0 ? m_state->incomplete.factors.layout.source
                   : inversePermutation(m_state->incomplete.solutionPosition);
}

template <class Scalar>
Index IncompleteSolver<Scalar>::entries() const {
  if (!m_state) return 0;
  const IncompleteFactors<Scalar>& factors = m_state->incomplete.factors;
  return isComplete() ? 2 * static_cast<Index>(m_state->complete.getFactorSize().entries)
                      : factors.rows() + factors.columns.lower.size() + factors.columns.upper.size();
}

template <class Scalar>
std::size_t IncompleteSolver<Scalar>::bytes() const {
  return m_state ? m_state->equilibration.bytes() + m_state->complete.bytes() + m_state->incomplete.bytes() +
                       m_state->fallback.bytes() + m_state->workspace.bytes()
                 : 0;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
