// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "../Sparse/Diagnosis.h"
#include "../Sparse/MatrixCopy.h"
#include "../Sparse/Symmetry.h"
#include "AdaptiveSolver.h"
#include "Engines.h"
#include "MethodSelector.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** AutoSolver's matrix and the method that is set up for it. It executes the MethodSelector's decisions, and updates
 * its estimates with the actual costs. */
template <class Scalar>
struct MethodSelection {
  using Candidate = MethodSelector::Candidate;
  using Options = AutoOptions<Scalar>;

  EIGEN_EXTRAS_COLD Status load(const CsrView<Scalar>& A) {
    matrix.setValues(A);
    statistics = MatrixStatistics<Scalar>(A);
    Status status = checkFinite(A, statistics);
    constexpr double kMaxAsymmetry = 100 * kEpsilon<Scalar>;
    const bool hermitian = status.ok() && isNearlyHermitian(A, kMaxAsymmetry, statistics.rowSums.data());
    const MatrixClass previousClass = std::exchange(
        matrixClass,
        MatrixClass{hermitian, hermitian && statistics.hasDefiniteDiagonal(), statistics.weakDiagonalCount == 0});
    if (!status.ok() || matrixClass != previousClass) resetMethods();
    if (!status.ok()) return status;
    ++loadCount;
    solvesOfLastValues = std::exchange(solves, 0);
    for (Candidate& candidate : selector.getCandidates()) {
      if (!candidate.setUpError.empty()) candidate.costPenalty = MethodSelector::kLastResortPenalty;
      candidate.setUpError.clear();
      candidate.ready = false;
    }
    return {};
  }

  EIGEN_EXTRAS_COLD void resetMethods() {
    selector = {};
    engines = {};
    lastMethod.reset();
  }

  /** Predicts as many further solves and factorisations as there have been so far. */
  EIGEN_EXTRAS_COLD void updateWorkload(const Options& options, int remainingColumns) {
    if (selector.getCandidates().empty()) {
      const bool hasWeakDiagonal =
          !matrixClass.hasNonzeroDiagonal || (matrixClass.hermitian && !matrixClass.mayBeDefinite);
      CostModel model(matrix.view(), statistics, hasWeakDiagonal, options.levels.blockSize,
                      options.levels.modes.size() > 0 ? static_cast<int>(options.levels.modes.cols()) : 0);
      model.analyzeGraph(matrix.view(), matrixClass.hermitian);
      selector = MethodSelector(matrixClass, model);
    }
    constexpr double kMinDefaultMemoryBytes = 4.0 * (1 << 30);
    const double copyBytes = selector.getCostModel().getMatrixBytes();
    const double reduction = std::clamp(options.getTolerance(), 100 * kEpsilon<Scalar>, 0.1);
    const Index remainingSolves =
        std::max({Index{remainingColumns}, options.expectedSolves - solves, solvesOfLastValues - solves, solves});
    selector.getWorkload() = {
        std::log(reduction) / std::log(1e-8), static_cast<double>(remainingSolves), static_cast<double>(loadCount),
        options.memoryLimit.value_or(std::max(kMinDefaultMemoryBytes, 16 * copyBytes)) - copyBytes,
        options.tolerance ? 1 : restarts};
    for (Candidate& candidate : selector.getCandidates()) candidate.failure.clear();
  }

  EIGEN_EXTRAS_COLD void analyzeDirect() {
    Candidate& direct = selector.getDirect();

    const bool hermitian = direct.method.isLdlt();
    direct.setUpError =
        captureErrorMessage<std::length_error>([&] { engines.analyzeDirect(matrix.view(), direct.method); });
    direct.estimate = selector.getCostModel().estimateDirect(engines.getDirectSolver().getFactorSize(), hermitian);
    direct.analyzed = true;
  }

  /** A factorisation is chosen only once its true cost is known. */
  EIGEN_EXTRAS_COLD Candidate* selectCandidate() {
    if (selector.findCheapest() == &selector.getDirect() && !selector.getDirect().analyzed) analyzeDirect();
    return selector.findCheapest();
  }

  void fallBackToLu() {
    if (selector.replaceLdltByLu()) engines.releaseDirect();
  }

  /** The cheapest method that can be set up; null if there is none. */
  EIGEN_EXTRAS_COLD Candidate* prepareNext(const Options& options) {
    Candidate* next = selectCandidate();
    for (; next != nullptr && !next->ready; next = selectCandidate()) {
      for (Candidate& candidate : selector.getCandidates()) candidate.ready = false;
      const std::string tooLarge = captureErrorMessage<std::length_error>([&] {
        const std::string outOfMemory = captureErrorMessage<InsufficientMemory>([&] {
          next->setUpError =
              engines.prepare(next->method, matrix.view(), statistics, options.levels, options.order).message;
        });
        if (!outOfMemory.empty()) fail<std::length_error>({outOfMemory});
      });
      if (!tooLarge.empty()) next->setUpError = tooLarge;
      for (Candidate& candidate : selector.getCandidates()) {
        if (!candidate.method.isDirect()) candidate.analyzed = engines.isAnalyzed(candidate.method.engine);
      }
      next->ready = next->setUpError.empty();
      if (!next->ready && next->method.isDirect() && tooLarge.empty()) fallBackToLu();
    }
    if (next == nullptr) return nullptr;
    next->method.isForSingularMatrix = next->method.isDirect() && !engines.getDirectSolver().getSingularity().empty();
    lastMethod = next->method;
    return next;
  }

  /** Whether to switch from `running` to another method. Runs the symbolic analysis once that is relatively cheap. */
  bool shouldSwitch(Candidate& running, double completedSteps, double extrapolatedSteps) {
    constexpr double kMinSpentCostFraction = 0.1;
    constexpr int kMinStepsBeforeSwitch = 6;
    if (completedSteps < kMinStepsBeforeSwitch) return false;
    const bool exceedsEstimate =
        completedSteps > 3 * running.estimate.iterations * selector.getWorkload().digits + 10 &&
        extrapolatedSteps > completedSteps;
    if (exceedsEstimate && selector.getCostModel().assumesDominance())
      selector.discardDominanceAssumption(matrix.view(), matrixClass.hermitian);
    const double remainingSteps = selector.estimateRemainingSteps(running, completedSteps, extrapolatedSteps);
    const double spentCost = completedSteps * running.estimate.step;
    const double cost = selector.estimateRemainingCost(running, completedSteps, remainingSteps);
    Candidate& direct = selector.getDirect();
    const auto isWorthSwitchingTo = [&](const Candidate* other) {
      return other != nullptr && MethodSelector::kSwitchCostRatio * selector.estimateTotalCost(*other) < cost &&
             spentCost > kMinSpentCostFraction * selector.estimateTotalCost(*other) / selector.getWorkload().solves;
    };
    if (!direct.analyzed && selector.isViable(direct)) {
      if (selector.shouldAnalyze(spentCost, cost) ||
          (selector.findCheapest(&running) == &direct && isWorthSwitchingTo(&direct)))
        analyzeDirect();
    }
    if (!isWorthSwitchingTo(selector.findCheapest(&running))) return false;
    // Raising the estimate above the other method's makes the estimates grow geometrically, which limits the switches.
    running.estimate.iterations =
        std::max(running.estimate.iterations, (completedSteps + remainingSteps) / selector.getWorkload().digits);
    return true;
  }

  /** Whether a factorisation costs less than `cost`. It is analysed if that may be so. */
  bool isDirectCheaper(double cost) {
    Candidate& direct = selector.getDirect();
    const auto isCheaper = [&] { return selector.isViable(direct) && selector.estimateTotalCost(direct) < cost; };
    if (!direct.analyzed && (isCheaper() || (selector.isViable(direct) && cost > 8 * direct.estimate.analysis)))
      analyzeDirect();
    return direct.analyzed && isCheaper();
  }

  MatrixCopy<Scalar> matrix;
  MatrixStatistics<Scalar> statistics;
  MatrixClass matrixClass;
  MethodSelector selector;
  Engines<Scalar> engines;
  std::optional<Method> lastMethod;
  double restarts = 1;  ///< See MethodSelector::Workload.
  Index loadCount = 0;
  Index solves = 0;  ///< With the present values.
  Index solvesOfLastValues = 0;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
