// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include "../Symbolic/CostModel.h"
#include "Method.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

EIGEN_EXTRAS_COLD inline CostEstimate estimateCost(const CostModel& model, Method method) {
  KrylovCost krylov = kCgCost;
  if (method.krylov == KrylovMethod::Minres) krylov = kMinresCost;
  if (method.krylov == KrylovMethod::Bicgstab) krylov = kBicgstabCost;
  if (method.krylov == KrylovMethod::Gmres) krylov = kGmresCost;
  switch (method.engine) {
    case Engine::Diagonal:
      return model.estimateDiagonal(krylov);
    case Engine::GaussSeidel:
      return model.estimateGaussSeidel(krylov);
    case Engine::Multigrid:
      return model.estimateMultigrid(krylov);
    case Engine::Incomplete:
      return model.estimateIncomplete(krylov);
    default:
      return model.estimateDirect(model.estimateFactorSize(), method.isLdlt());
  }
}

/** The properties of a matrix that decide which methods apply to it. */
struct MatrixClass {
  bool hermitian = true;  ///< Up to the rounding errors of its assembly.
  bool mayBeDefinite = true;
  bool hasNonzeroDiagonal = true;

  bool operator!=(const MatrixClass& other) const {
    return hermitian != other.hermitian || mayBeDefinite != other.mayBeDefinite ||
           hasNonzeroDiagonal != other.hasNonzeroDiagonal;
  }
};

/** The candidate methods for a system, their estimated costs, and the selection of the cheapest. Costs are
 * operation counts, not timings, so the selection is the same on any machine. */
class MethodSelector {
 public:
  struct Candidate {
    Method method;
    CostEstimate estimate;
    /** A factor on its cost. It is large for a last resort, and for one that has failed on earlier values. */
    double costPenalty = 1;
    bool analyzed = false;
    bool ready = false;      ///< For the present values.
    std::string setUpError;  ///< Why the set-up failed for the current values.
    std::string failure;     ///< Why the solve failed for the current right-hand side.
  };

  /** The expected remaining workload. */
  struct Workload {
    double digits = 1;          ///< The digits that a solve must gain, divided by eight.
    double solves = 1;          ///< With the present values, this one included.
    double factorizations = 1;  ///< With the present pattern.
    double bytes = 0;           ///< The memory available to a method.
    double restarts = 1;        ///< The iterations for componentwise accuracy, over those for `digits`.
  };

  static constexpr double kLastResortPenalty = 1e3;
  /** By this factor, another method must be cheaper than one that is running. */
  static constexpr double kSwitchCostRatio = 1.5;

  MethodSelector() = default;

  EIGEN_EXTRAS_COLD MethodSelector(MatrixClass matrix, const CostModel& costModel) : m_costModel(costModel) {
    const auto addMethod = [&](Method method, double costPenalty) {
      m_candidates.push_back({method, estimateCost(costModel, method), costPenalty, false, false, {}, {}});
    };
    const auto addIterative = [&](Engine engine, KrylovMethod krylov, double costPenalty) {
      addMethod({engine, krylov}, costPenalty);
    };
    const bool definite = matrix.mayBeDefinite;
    const bool hasNonzeroDiagonal = matrix.hasNonzeroDiagonal;
    const KrylovMethod defaultKrylov = definite ? KrylovMethod::Cg : KrylovMethod::Bicgstab;
    addMethod(Method::makeDirect(matrix.hermitian ? Method::Factorization::Ldlt : Method::Factorization::Lu), 1);
    for (const Engine engine : {Engine::Diagonal, Engine::GaussSeidel, Engine::Multigrid}) {
      if (hasNonzeroDiagonal && (engine != Engine::Diagonal || costModel.isStronglyDominant()))
        addIterative(engine, defaultKrylov, 1);
    }
    addIterative(Engine::Incomplete, KrylovMethod::Bicgstab, definite ? kLastResortPenalty : 1);
    // For singular systems, and where the factors do not fit.
    addIterative(Engine::Diagonal, matrix.hermitian ? KrylovMethod::Minres : KrylovMethod::Gmres, kLastResortPenalty);
    addIterative(Engine::Incomplete, KrylovMethod::Gmres, kLastResortPenalty);
    if (hasNonzeroDiagonal)
      addIterative(Engine::GaussSeidel, definite ? KrylovMethod::Bicgstab : KrylovMethod::Gmres, kLastResortPenalty);
    if (hasNonzeroDiagonal) addIterative(Engine::Multigrid, KrylovMethod::Gmres, kLastResortPenalty);
  }

  std::vector<Candidate>& getCandidates() { return m_candidates; }
  Candidate& getDirect() { return m_candidates.front(); }
  const CostModel& getCostModel() const { return m_costModel; }
  Workload& getWorkload() { return m_workload; }

  /** For when the iteration count far exceeds the estimate from diagonal dominance. */
  template <class Scalar>
  EIGEN_EXTRAS_COLD void discardDominanceAssumption(const CsrView<Scalar>& A, bool hermitian) {
    m_costModel.discardDominanceAssumption();
    m_costModel.analyzeGraph(A, hermitian);
    for (Candidate& candidate : m_candidates) {
      if (!candidate.analyzed) candidate.estimate = estimateCost(m_costModel, candidate.method);
    }
  }

  /** Replaces LDLT by LU, whose pivots are less constrained. False if the factorisation is LU already. */
  EIGEN_EXTRAS_COLD bool replaceLdltByLu() {
    if (!getDirect().method.isLdlt()) return false;
    const Method lu = Method::makeDirect(Method::Factorization::Lu);
    getDirect() = {lu, estimateCost(m_costModel, lu), 1, false, false, {}, {}};
    return true;
  }

  /** For the present solve. */
  void excludeIterativeMethods() {
    for (Candidate& candidate : m_candidates) {
      if (!candidate.method.isDirect()) candidate.failure = "the componentwise backward error exceeds its target";
    }
  }

  double estimateSolveCost(const Candidate& candidate) const {
    const CostEstimate& estimate = candidate.estimate;
    return estimate.step *
           (candidate.method.isDirect() ? 1 : estimate.iterations * m_workload.digits * m_workload.restarts);
  }

  /** The cost of all remaining solves. Completed work is excluded, which gives the selection hysteresis. */
  double estimateTotalCost(const Candidate& candidate) const {
    const CostEstimate& estimate = candidate.estimate;
    return candidate.costPenalty *
           ((candidate.analyzed ? 0 : estimate.analysis / m_workload.factorizations) +
            (candidate.ready ? 0 : estimate.setUp) + m_workload.solves * estimateSolveCost(candidate));
  }

  /** Only its analysis tells whether a factorisation fits. */
  bool fitsInMemory(const Candidate& candidate) const {
    return (candidate.method.isDirect() && !candidate.analyzed ? m_costModel.getAnalysisBytes()
                                                               : candidate.estimate.bytes) <= m_workload.bytes;
  }

  bool isViable(const Candidate& candidate) const {
    return candidate.setUpError.empty() && candidate.failure.empty() && fitsInMemory(candidate);
  }

  /** Null if none is left. */
  EIGEN_EXTRAS_COLD Candidate* findCheapest(const Candidate* excluded = nullptr) {
    Candidate* best = nullptr;
    for (Candidate& candidate : m_candidates) {
      if (&candidate != excluded && isViable(candidate) &&
          (best == nullptr || estimateTotalCost(candidate) < estimateTotalCost(*best)))
        best = &candidate;
    }
    return best;
  }

  /** The remaining iterations of a running method. Early extrapolations are too high, since a residual often rises
   * before it falls, so `extrapolatedSteps` is capped by the a priori estimate plus a multiple of `completedSteps`. */
  double estimateRemainingSteps(const Candidate& running, double completedSteps, double extrapolatedSteps) const {
    return std::min(extrapolatedSteps,
                    std::max(running.estimate.iterationSafetyFactor * running.estimate.iterations * m_workload.digits -
                                 completedSteps,
                             0.0) +
                        3 * completedSteps);
  }

  /** The cost of continuing with `running`, in this solve and the later ones. */
  double estimateRemainingCost(const Candidate& running, double completedSteps, double remainingSteps) const {
    return running.costPenalty * running.estimate.step *
           (remainingSteps + (m_workload.solves * m_workload.restarts - 1) * (completedSteps + remainingSteps));
  }

  /** Whether to run the symbolic analysis during an iterative solve. On a mesh the fill estimate is accurate to a
   * factor of two. On other graphs it can be far too high, so they are analysed too, once that costs little relative
   * to `spentCost`. */
  bool shouldAnalyze(double spentCost, double remainingCost) const {
    const CostEstimate& directEstimate = m_candidates.front().estimate;
    const bool mayBeCheaper = remainingCost > kSwitchCostRatio * (directEstimate.analysis + directEstimate.setUp / 2);
    return remainingCost > 2 * directEstimate.analysis &&
           spentCost > (mayBeCheaper ? 1.5 : 8) * directEstimate.analysis;
  }

  /** The error message for when no candidate is viable. */
  EIGEN_EXTRAS_COLD std::string describeFailures() const {
    std::string text = "no method has solved the system";
    const Candidate* smallestExcluded = nullptr;
    for (const Candidate& candidate : m_candidates) {
      const std::string& reason = candidate.setUpError.empty() ? candidate.failure : candidate.setUpError;
      if (!reason.empty()) text += formatMessage({". ", candidate.method.getName(), ": ", reason});
      if (reason.empty() &&
          (smallestExcluded == nullptr || candidate.estimate.bytes < smallestExcluded->estimate.bytes))
        smallestExcluded = &candidate;
    }
    if (smallestExcluded == nullptr) return text;
    const auto requiredBytes =
        static_cast<std::int64_t>(smallestExcluded->estimate.bytes + m_costModel.getMatrixBytes());
    return formatMessage({text, ". The other methods exceed the memory limit: ", smallestExcluded->method.getName(),
                          " needs about ", requiredBytes, " bytes"});
  }

 private:
  CostModel m_costModel;
  Workload m_workload;
  std::vector<Candidate> m_candidates;  ///< The factorisation is the first.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
