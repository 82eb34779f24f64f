// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <vector>

#include "../Relaxation/GaussSeidel/OmegaEstimator.h"
#include "../Relaxation/Schedule/Analysis.h"
#include "../Relaxation/Triangular/Loading.h"
#include "../Sparse/Diagnosis.h"
#include "Coarsening.h"
#include "CoarsestSolver.h"
#include "CoefficientSnapshot.h"
#include "CycleParameters.h"
#include "EnergyMinimization.h"
#include "FineNumbering.h"
#include "Galerkin.h"
#include "HierarchySettings.h"
#include "InitialNearNullspace.h"
#include "Level.h"
#include "Prolongation.h"
#include "Upwinding.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The smoothed aggregation AMG hierarchy (Vanek, Mandel and Brezina, 1996), below any user-supplied levels. The first
 * load() computes the aggregates, patterns and sweep layouts. Later calls recompute only the values while the
 * aggregates remain valid, and only the finest level while the coarse operators remain accurate. */
template <class Scalar>
class Hierarchy {
 public:
  using Real = RealOf<Scalar>;
  using Settings = HierarchySettings<Scalar>;

  Hierarchy(const Pattern<int>& pattern, const Settings& settings) : m_inputRowCount(pattern.rows) {
    if (settings.prolongations.empty()) m_numbering = FineNumbering(pattern, settings.blockSize, settings.nodeOf);
  }

  /** `areCoarseLevelsAccurate` is called after the finest level is updated, with the previous coarse levels in place.
   */
  EIGEN_EXTRAS_COLD Status load(const CsrView<Scalar>& input, const Settings& settings,
                                FunctionRef<bool()> areCoarseLevelsAccurate) {
    // Do not reuse a set-up that had invalid values, was interrupted by an exception, or failed to coarsen.
    bool reuse = std::exchange(m_isSetUp, false) && m_levels.size() > 1;
    if (!reuse) m_levels.clear();
    const bool isAlgebraic = settings.prolongations.empty();
    CsrMatrix<Scalar> owned;
    CsrView<Scalar> A = m_numbering.apply(input, owned.values);
    NearNullspace<Scalar> modes;
    for (std::size_t l = 0;; ++l) {
      if (!reuse) analyzeLevel(A, settings);
      Level<Scalar>& level = m_levels[l];
      if (l > 0) storeTransfer(m_levels[l - 1], level, l <= settings.prolongations.size());
      if (const std::optional<int> row = loadValues(A, level.matrix)) {
        if (l == 0) return diagnoseRow(input, 0, 1);
        return {Eigen::NumericalIssue,
                {"the operator on level ", l, " has a zero diagonal entry, or is not finite, from row ", *row, " on"}};
      }
      if (l == 0 && isAlgebraic) {
        CoefficientSnapshot<Scalar> snapshot(A, level.matrix);
        if (reuse && tryReuseCoarseLevels(snapshot, areCoarseLevelsAccurate)) return {};
        reuse = reuse && snapshot.canReuseAggregates(level.aggregates, m_snapshotAtAggregation);
        if (!reuse) {
          m_levels.erase(m_levels.begin() + 1, m_levels.end());
          m_snapshotAtAggregation = snapshot;
          m_statistics = CouplingStatistics(input);
        }
        m_snapshotAtCoarsening = std::move(snapshot);
      }
      if (l <= settings.prolongations.size()) modes = buildInitialNearNullspace(A, level.matrix, m_numbering, settings);
      if (reuse ? l + 1 == m_levels.size() : !buildProlongationPattern(A, level, settings))
        return finishSetup(A, modes, settings);
      owned = buildCoarseOperator(A, l, modes, settings);
      A = l < settings.coarseOperators.size() ? settings.coarseOperators[l].view() : owned.view();
    }
  }

  /** The permutation from the input numbering to the finest level's storage order. */
  StoredOrder order() const {
    StoredOrder order = m_levels.front().matrix.layout.order();
    if (!m_numbering.isIdentity())
      order = {m_inputRowCount, order.rows, m_source.data(), m_position.data(), order.tileStart, order.tasks};
    return order;
  }
  const std::vector<Level<Scalar>>& levels() const { return m_levels; }
  /** Null where the coarsest level is only smoothed. */
  const CoarsestSolver<Scalar>* directSolver() const { return m_directSolver ? &*m_directSolver : nullptr; }

  EIGEN_EXTRAS_COLD MultigridReport report() const {
    MultigridReport report;
    int visits = 1;
    for (std::size_t l = 0; m_isSetUp && l < m_levels.size(); ++l) {
      const Level<Scalar>& level = m_levels[l];
      visits *= level.isWCycle ? 2 : 1;
      report.levels.push_back({level.matrix.rows(), level.entries, l + 1 < m_levels.size() ? level.sweeps : 0, visits});
      report.ending = m_stopReason;
    }
    return report;
  }

  std::size_t bytes() const {
    std::size_t sum = m_snapshotAtAggregation.bytes() + m_snapshotAtCoarsening.bytes() + m_numbering.bytes() +
                      m_source.bytes() + m_position.bytes() + (m_directSolver ? m_directSolver->bytes() : 0);
    for (const Level<Scalar>& level : m_levels) sum += level.bytes();
    return sum;
  }

 private:
  void analyzeLevel(const CsrView<Scalar>& A, const Settings& settings) {
    GraphBuilder builder;
    const Graph<int> graph = builder.build(A);
    Level<Scalar>& level = m_levels.emplace_back();
    level.bandwidth = graph.bandwidth;
    level.entries = (A.work() - A.rows) * A.area();
    level.matrix.layout = settings.prolongations.empty() ? buildSmootherLayout(graph, A.height, settings.parallelism)
                                                         : buildAutoLayout(graph, A.height, settings.parallelism);
    level.matrix.layout.sweepOrder = {};
    if (m_levels.size() > 1 || m_numbering.isIdentity()) return;
    const SweepLayout& layout = level.matrix.layout;
    m_source.resize(layout.rows);
    m_position.resize(m_inputRowCount);
    forEachIndex(layout.rows, [&](int row) { m_source[row] = m_numbering.source(layout.source[row]); });
    forEachIndex(m_inputRowCount, [&](int row) { m_position[row] = layout.position[m_numbering.position(row)]; });
  }

  /** In Newton iterations and time stepping, the matrix often changes little, or by a scalar factor. */
  bool tryReuseCoarseLevels(const CoefficientSnapshot<Scalar>& snapshot, FunctionRef<bool()> areCoarseLevelsAccurate) {
    const std::optional<double> factor = snapshot.findUniformScaling(m_snapshotAtCoarsening);
    if (!factor || m_statistics.isConvective()) return false;
    m_levels.front().transfer.setCorrectionScale(static_cast<Real>(1 / *factor));
    if (!areCoarseLevelsAccurate()) return false;
    selectSmootherPrecision(m_levels.front(), true);
    m_isSetUp = true;
    return true;
  }

  static void storeTransfer(Level<Scalar>& fine, const Level<Scalar>& coarse, bool keepRoundingErrors) {
    fine.transfer = {};
    fine.transfer = {fine.prolongation.view(), fine.matrix.layout, coarse.matrix.layout, keepRoundingErrors};
    fine.prolongation.values = {};
  }

  /** Whether CoarsestSolver, which is serial, costs no more than the rest of the set-up or a few milliseconds. */
  bool isCheapToFactorize(const CsrView<Scalar>& A) const {
    constexpr double kFlopsPerFinestEntry = 50;
    constexpr double kNegligibleFlops = 2e7;
    const auto profile = static_cast<double>(cuthillMcKee(GraphBuilder().build(A), std::nullopt).profileBound);
    return profile * profile / A.rows <=
           kNegligibleFlops + kFlopsPerFinestEntry * static_cast<double>(m_levels.front().entries);
  }

  /** Sets the pattern of the level's prolongation. False if it is to be the coarsest. */
  bool buildProlongationPattern(const CsrView<Scalar>& A, Level<Scalar>& level, const Settings& settings) {
    level.prolongation = {};
    level.transfer = {};
    if (!settings.prolongations.empty()) {
      if (m_levels.size() <= settings.prolongations.size()) return true;
      m_stopReason = "no further prolongation was supplied";
      m_canFactorizeCoarsest =
          m_levels.size() == settings.prolongations.size() + 1 &&
          (settings.coarsestSweeps > 0 || level.matrix.rows() <= settings.coarsestRows || isCheapToFactorize(A));
      if (m_canFactorizeCoarsest) return false;
    }
    m_stopReason = "the coarsest level is small enough to factorise";
    m_canFactorizeCoarsest = level.matrix.rows() <= settings.coarsestRows;
    if (m_canFactorizeCoarsest) return false;
    const bool hasModes = settings.modes.size() > 0 && settings.prolongations.empty();
    const int modes = hasModes ? static_cast<int>(settings.modes.cols()) : A.height;
    const bool useSignedStrength = A.height == 1 && !hasModes && !kIsComplex<Scalar>;
    CoarseningParameters parameters{modes, useSignedStrength};
    parameters.adaptToMatrix(m_statistics, m_levels.size() == 1, A.height);
    if (settings.threshold >= 0) parameters.threshold = settings.threshold;
    constexpr double kMaxOperatorComplexity = 3;
    constexpr double kMaxBudgetFraction = 0.75;  // Reserves nonzeros for the coarser levels.
    constexpr double kMaxNonZeroGrowth = 1.5;    // From one level to the next.
    double nonZeroBudget = kMaxOperatorComplexity * static_cast<double>(m_levels.front().entries);
    for (std::size_t l = settings.prolongations.size(); l < m_levels.size(); ++l)
      nonZeroBudget -= static_cast<double>(m_levels[l].entries);
    parameters.maxNonZeros =
        std::min(kMaxBudgetFraction * nonZeroBudget, kMaxNonZeroGrowth * static_cast<double>(level.entries));

    Coarsening coarsening = computeCoarsening(A, level.bandwidth, parameters);
    m_stopReason = coarsening.stopReason;
    level.prolongation = {std::move(coarsening.pattern), {}, A.height, modes};
    level.aggregates = std::move(coarsening.aggregates);
    return m_stopReason == nullptr;
  }

  /** Computes the prolongator of level l and the coarse near-nullspace. Returns the Galerkin operator, or an empty
   * matrix if the user supplied the coarse operator. */
  CsrMatrix<Scalar> buildCoarseOperator(const CsrView<Scalar>& A, std::size_t l, NearNullspace<Scalar>& modes,
                                        const Settings& settings) {
    constexpr int kEnergyMinimizationIterations = 2;
    Level<Scalar>& level = m_levels[l];
    const bool isAggregated = l >= settings.prolongations.size();
    if (isAggregated) {
      TentativeProlongator<Scalar> tentative(modes, A.height, level.aggregates);
      const bool isModeDriven = isNearNullspaceDriven(m_statistics, A.height, modes.modes);
      smoothProlongator(A, level.aggregates, modes, tentative.inverseR, isModeDriven, level.prolongation);
      if (isModeDriven || m_statistics.isLockingProne() ||
          (l > 0 && shouldMinimizeEnergy(level, m_levels.front(), m_statistics)))
        EnergyMinimization<Scalar>(A, tentative.coarse.values, level.prolongation)
            .minimize(kEnergyMinimizationIterations);
      modes = std::move(tentative.coarse);
    } else {
      level.prolongation = settings.prolongations[l];
    }

    CsrMatrix<Scalar> coarse;
    if (l >= settings.coarseOperators.size())
      coarse = computeGalerkinProduct(A, level.bandwidth, level.prolongation.view());
    if (m_statistics.isConvective()) addArtificialDiffusion(coarse);
    if (isAggregated) zeroNegligibleRows(coarse, modes.scale);
    return coarse;
  }

  /** A coarse unknown that spans a whole singular (pure Neumann) component has zero energy, up to round-off. */
  static void zeroNegligibleRows(CsrMatrix<Scalar>& matrix, const Buffer<Real>& scale) {
    const CsrView<Scalar> A = matrix.view();
    forRanges(A.rows, A.work(), [&](int begin, int end, int) {
      for (int i = begin; i < end; ++i) {
        const Index diagonal = std::find(A.columns + A.begin(i), A.columns + A.end(i), i) - A.columns;
        for (int r = 0; r < A.height && diagonal < A.end(i); ++r) {
          if (!(std::abs(A.block(diagonal)[r * A.width + r]) <= kGalerkinRoundOff<Scalar> * scale[i * A.height + r]))
            continue;
          for (Index e = A.begin(i); e < A.end(i); ++e)
            std::fill_n(&matrix.values[e * A.area() + r * A.width], A.width, Scalar(0));
        }
      }
    });
  }

  Status finishSetup(const CsrView<Scalar>& A, const NearNullspace<Scalar>& modes, const Settings& settings) {
    const SweepLayout& layout = m_levels.back().matrix.layout;
    // A large level that does not coarsen has only weak connections, so the smoother solves it.
    const bool direct = settings.coarsestSweeps == 0 && layout.rows > 0 && m_canFactorizeCoarsest;
    m_directSolver.reset();
    if (direct) {
      const Buffer<int> order = cuthillMcKee(GraphBuilder().build(A), std::nullopt).order;
      Buffer<int> eliminationIndex(A.rows);  // Reverse Cuthill-McKee, for a smaller envelope.
      for (int k = 0; k < A.rows; ++k) eliminationIndex[order[k]] = A.rows - 1 - k;
      m_directSolver.emplace().factorize(A, eliminationIndex, modes.scale, layout.position);
    }
    selectCycleParameters(m_levels, m_statistics, settings);
    m_isSetUp = true;
    return {};
  }

  int m_inputRowCount;
  FineNumbering m_numbering;
  Buffer<int> m_source;  ///< With m_position: m_numbering followed by the finest layout's.
  Buffer<int> m_position;
  std::vector<Level<Scalar>> m_levels;
  std::optional<CoarsestSolver<Scalar>> m_directSolver;
  CouplingStatistics m_statistics;
  CoefficientSnapshot<Scalar> m_snapshotAtAggregation;
  CoefficientSnapshot<Scalar> m_snapshotAtCoarsening;
  const char* m_stopReason = "";
  bool m_canFactorizeCoarsest = false;
  bool m_isSetUp = false;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
