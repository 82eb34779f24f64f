// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <cmath>

#include "../Graph/DenseRows.h"
#include "../Graph/GraphBuilder.h"
#include "../Ordering/Rcm/CuthillMcKee.h"
#include "../Sparse/CouplingStatistics.h"
#include "../Sparse/MatrixStatistics.h"
#include "../Sparse/Nodes.h"
#include "FactorizationCost.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The estimated cost of a method, in the units of FactorizationCost. */
struct CostEstimate {
  double analysis = 0;  ///< Once for a pattern.
  double setUp = 0;     ///< Once for its values.
  double step = 0;
  double iterations = 1;             ///< To gain eight digits.
  double bytes = 0;                  ///< At the peak, beside the copy of the matrix.
  double iterationSafetyFactor = 1;  ///< The ratio of the conservative iteration estimate to `iterations`.
};

/** What a Krylov method adds to the cost of its preconditioner. */
struct KrylovCost {
  double applicationsPerStep;  ///< Of the operator.
  double overheadFactor;       ///< On the time of an application, for vector updates that are not fused into it.
  double timePerRow;           ///< Of a step's other vector operations.
  double vectorCount;
};
inline constexpr KrylovCost kCgCost{1, 1, 2, 14};
inline constexpr KrylovCost kMinresCost{1, 1, 7, 14};
inline constexpr KrylovCost kBicgstabCost{2, 1.15, 2, 14};
inline constexpr KrylovCost kGmresCost{1, 1, 17, 42};

/** A priori cost estimates of all methods, from which every choice between methods is made. The coefficients are
 * rounded fits to the benchmark problems. A factor of two or three suffices, since a solve updates the estimates. */
class CostModel {
 public:
  CostModel() = default;
  /** `blockSize` and the number of `modes` are 0 where the caller has given none. The bandwidth is that of a cube,
   * until setBandwidth() or analyzeGraph(). */
  template <class Scalar>
  EIGEN_EXTRAS_COLD CostModel(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statistics,
                              bool hasWeakDiagonal, int blockSize = 0, int modes = 0)
      : m_rows(A.rows),
        m_entries(static_cast<double>(A.work() - A.rows)),
        m_reals(kReals<Scalar>),
        m_scalarBytes(sizeof(Scalar)),
        m_ldltCost(FactorizationCost::forScalar<Scalar>(true)),
        m_luCost(FactorizationCost::forScalar<Scalar>(false)),
        m_orderingTime(estimateOrderingTime(A)),
        m_scaledOffDiagonalSum(statistics.scaledOffDiagonalSum / std::max(A.rows, 1)),
        m_modes(modes),
        m_hasWeakDiagonal(hasWeakDiagonal),
        m_bandwidth(3 * std::pow(m_rows, 2.0 / 3)),
        m_nodeSize(std::max(blockSize, 1)) {
    sampleShifts(A, statistics.diagonal);
  }

  /** `bandwidth` is that of a banded ordering. */
  void setBandwidth(int bandwidth) { m_bandwidth = bandwidth + 1.0; }

  /** Measures the bandwidth and the nodes, unless the diagonal is so dominant that they do not matter. */
  template <class Scalar>
  EIGEN_EXTRAS_COLD void analyzeGraph(const CsrView<Scalar>& A, bool hermitian) {
    if (m_isGraphAnalyzed || (!m_hasWeakDiagonal && m_lowShift >= kDominantShift)) return;
    m_isGraphAnalyzed = true;
    const Nodes nodes = detectNodes(A);
    m_nodeSize = std::max(nodes.size, m_nodeSize);
    GraphBuilder builder;
    const Graph<int> graph = builder.build(nodes.pattern(A));
    const int bandwidth = DenseRows(graph).withSparsePart(
        graph, [](const Graph<int>& sparse) { return cuthillMcKee(sparse, std::nullopt).bandwidth; });
    m_bandwidth = (bandwidth + 1.0) * nodes.size;
    if (!m_hasWeakDiagonal && (m_nodeSize > 1 || !hermitian)) m_couplings = CouplingStatistics(A);
  }

  /** Whether the estimates assume diagonal dominance. Row sums can indicate it falsely. */
  bool assumesDominance() const { return m_medianShift > kMinDominanceShift; }
  void discardDominanceAssumption() {
    m_lowShift = 0;
    m_medianShift = 0;
    m_lacksConstantNearNullspace = true;
  }

  bool hasWeakDiagonal() const { return m_hasWeakDiagonal; }
  /** Whether Jacobi's method converges quickly. */
  bool isStronglyDominant() const { return m_scaledOffDiagonalSum < kMaxJacobiOffDiagonalSum; }
  double getMatrixBytes() const { return m_entries * (m_scalarBytes + sizeof(int)) + sizeof(int) * m_rows; }
  double getAnalysisBytes() const { return getMatrixBytes() + kAnalysisBytesPerRow * m_rows; }

  /** Before the analysis. The separators of a mesh have about the size of its bandwidth, and those of chains and trees
   * are far smaller. */
  FactorSize estimateFactorSize() const {
    constexpr double kMeshFlops = 0.03;  // Over those of a band solver.
    constexpr double kChainFlops = 0.003;
    constexpr double kColumnCountUniformity = 0.55;  // Their mean over their root mean square.
    const bool isChainLike = m_entries < kMaxChainEntriesPerRow * m_nodeSize * m_rows;
    const double flops =
        isNearlyTree() ? 0 : (isChainLike ? kChainFlops : kMeshFlops) * m_rows * m_bandwidth * m_bandwidth;
    return {std::max(kColumnCountUniformity * std::sqrt(flops * m_rows), m_entries / 2), flops};
  }

  EIGEN_EXTRAS_COLD CostEstimate estimateDirect(FactorSize size, bool hermitian) const {
    constexpr double kAnalysisPerOrdering = 1.25;
    constexpr double kNarrowBandNodes = 30;       // A narrower band needs no fill-reducing ordering,
    constexpr double kNarrowBandFraction = 0.35;  // which leaves this part of the analysis.
    constexpr double kSupervariableFraction = 0.5;
    constexpr double kSetUpTimePerRow = 100;
    constexpr double kSolveTimePerEntry = 0.75;
    constexpr PassCost kRefinement{1, 25};
    constexpr double kPeakOverFactorBytes = 1.5;
    const double entries = (hermitian ? 1 : 2) * size.entries;
    return {kAnalysisPerOrdering * m_orderingTime * (m_nodeSize > 1 ? kSupervariableFraction : 1) *
                (m_bandwidth < kNarrowBandNodes * m_nodeSize ? kNarrowBandFraction : 1),
            (hermitian ? m_ldltCost : m_luCost).estimateTime(size) + kSetUpTimePerRow * m_rows,
            kSolveTimePerEntry * m_reals * entries + estimateTime(kRefinement), 1,
            kPeakOverFactorBytes * entries * m_scalarBytes + getAnalysisBytes()};
  }

  EIGEN_EXTRAS_COLD CostEstimate estimateDiagonal(KrylovCost krylov) const {
    constexpr PassCost kStep{0.7, 6, 1};
    constexpr double kIterationsOverSsor = 4;
    constexpr double kMaxChebyshevSum =
        0.9;  // Up to this scaled sum, Gershgorin's bound predicts the convergence rate.
    const double sum = std::clamp(m_scaledOffDiagonalSum, 1e-9, kMaxChebyshevSum);
    const double iterations = sum < kMaxChebyshevSum ? std::log(1e-8) / std::log(sum / (1 + std::sqrt(1 - sum * sum)))
                                                     : kIterationsOverSsor * estimateSsorIterations(m_lowShift);
    return addKrylovCost({0, 0, estimateTime(kStep), 2 + iterations, 0}, krylov);
  }

  /** Its set-up is cheap, so it gets the optimistic estimate. */
  EIGEN_EXTRAS_COLD CostEstimate estimateGaussSeidel(KrylovCost krylov) const {
    constexpr PassCost kAnalysis{4, 45};
    constexpr PassCost kSetUp{3, 20};
    constexpr PassCost kStep{0.4, 0};
    const double iterations = estimateSsorIterations(m_nodeSize > 1 ? m_lowShift : m_medianShift);
    return addKrylovCost(
        {estimateTime(kAnalysis), estimateTime(kSetUp), estimateTime(kStep), iterations,
         estimateBytes(/*matrixCopies=*/1.8, /*bytesPerRow=*/50), estimateSsorIterations(m_lowShift) / iterations},
        krylov);
  }

  EIGEN_EXTRAS_COLD CostEstimate estimateMultigrid(KrylovCost krylov) const {
    constexpr PassCost kAnalysis{15, 100, 0.55};
    constexpr PassCost kSetUp{25, 150, 0.55};
    constexpr PassCost kStep{2.7, 3};
    constexpr double kFixedSetUpTime = 3e5;
    constexpr double kCoarseBlockFactor = 1.3;
    const double factor = needsSeveralModes() ? kCoarseBlockFactor : 1;
    return addKrylovCost(
        {estimateTime(kAnalysis), factor * estimateTime(kSetUp) + kFixedSetUpTime, factor * estimateTime(kStep),
         std::min(estimateMultigridIterations(), estimateSsorIterations(m_lowShift)),
         estimateBytes(/*matrixCopies=*/4.5, /*bytesPerRow=*/0)},
        krylov);
  }

  EIGEN_EXTRAS_COLD CostEstimate estimateIncomplete(KrylovCost krylov) const {
    constexpr PassCost kAnalysis{30, 100, 1};
    constexpr PassCost kSetUp{45, 150, 1};
    constexpr PassCost kStep{1.6, 0, 1};
    constexpr double kIndefiniteIterations = 1200;
    constexpr double kIterationsOverSsor = 0.6;
    constexpr double kConditionOverSsor = 0.6;  // Large off-diagonal entries also slow it less.
    const double iterations =
        m_hasWeakDiagonal || isIndefinite()
            ? kIndefiniteIterations
            : kIterationsOverSsor *
                  estimateIterations(kConditionOverSsor * std::sqrt(getStiffnessFactor()), m_medianShift);
    return addKrylovCost({estimateTime(kAnalysis), estimateTime(kSetUp), estimateTime(kStep), iterations,
                          estimateBytes(/*matrixCopies=*/5, /*bytesPerRow=*/100)},
                         krylov);
  }

 private:
  /** The time of some passes over the matrix. */
  struct PassCost {
    double perEntry;
    double perRow;
    double nodeFactor = 0.65;  ///< Applies if the rows form nodes.
  };

  /** From this relative diagonal shift on, a few dozen SSOR iterations suffice for any graph. */
  static constexpr double kDominantShift = 0.05;
  static constexpr double kMinDominanceShift = 1e-3;  ///< The median shift above which the estimates depend on it.
  static constexpr double kMaxIndefiniteShift = -1e-4;
  static constexpr double kMaxJacobiOffDiagonalSum = 0.7;
  static constexpr double kMaxChainEntriesPerRow = 4.6;  ///< Per unknown of a node.
  static constexpr double kMaxTreeEntriesPerRow = 3.1;   ///< A tree has three.
  static constexpr double kAnalysisBytesPerRow = 150;

  /** A row's sum over its diagonal entry, its *shift*, is the eigenvalue of a smooth vector. The larger it is, the
   * fewer iterations any method needs. */
  template <class Scalar>
  void sampleShifts(const CsrView<Scalar>& A, const Buffer<Scalar>& diagonal) {
    constexpr int kMaxSampleCount = 256;
    Buffer<double> shifts(std::min(A.rows, kMaxSampleCount), 0);
    for (int s = 0; s < shifts.size(); ++s) {
      const int row = sampleIndex(s, A.rows);
      const Scalar sum = std::accumulate(A.values + A.begin(row), A.values + A.end(row), Scalar(0));
      const Scalar shift = isInvertible(diagonal[row]) ? times(reciprocal(diagonal[row]), sum) : Scalar(0);
      if (isFinite(shift)) shifts[s] = Eigen::numext::real(shift) + std::abs(Eigen::numext::imag(shift));
    }
    if (shifts.empty()) return;
    std::sort(shifts.begin(), shifts.end());
    m_lowShift = shifts[shifts.size() / 4];
    m_medianShift = shifts[shifts.size() / 2];
  }

  double estimateTime(PassCost cost) const {
    return (cost.perEntry * m_entries + cost.perRow * m_rows) * (m_nodeSize > 1 ? cost.nodeFactor : 1);
  }
  double estimateBytes(double matrixCopies, double bytesPerRow) const {
    return matrixCopies * getMatrixBytes() + bytesPerRow * m_rows;
  }

  CostEstimate addKrylovCost(CostEstimate estimate, KrylovCost krylov) const {
    estimate.setUp *= std::sqrt(m_reals);
    estimate.step =
        m_reals * krylov.applicationsPerStep * krylov.overheadFactor * (estimate.step + krylov.timePerRow * m_rows);
    estimate.iterations /= krylov.applicationsPerStep;
    estimate.bytes += krylov.vectorCount * m_rows * m_scalarBytes;
    return estimate;
  }

  bool isIndefinite() const { return m_medianShift < kMaxIndefiniteShift; }
  bool isNearlyTree() const { return m_entries < kMaxTreeEntriesPerRow * m_rows; }
  /** A high-order scalar problem. Its coarse levels have blocks, which cost more. */
  bool needsSeveralModes() const { return m_nodeSize == 1 && m_modes > 1; }

  /** 0 for a Laplacian, and up to 0.8 for the stiff couplings of solids, shells and higher orders. */
  double getStiffness() const {
    constexpr double kMaxLaplacianSum = 1.1;
    return std::pow(std::max(m_scaledOffDiagonalSum - kMaxLaplacianSum, 0.0), 2);
  }
  /** The factor by which it raises the iteration count of a relaxation. */
  double getStiffnessFactor() const { return 1 + 5 * getStiffness(); }

  /** The iteration count of a one-level method grows with the graph's diameter, unless the shift bounds it. */
  double estimateIterations(double conditionFactor, double shift) const {
    constexpr double kBaseIterations = 30;
    constexpr double kIterationsPerLevel = 3.5;  // Of a breadth-first search.
    constexpr double kIterationsAtUnitShift = 5;
    // A tree has a wide band, and yet converges as slowly as a chain.
    const double diameter = isNearlyTree() ? m_rows : m_rows / m_bandwidth;
    const double meshIterations =
        (kBaseIterations + kIterationsPerLevel * diameter) * conditionFactor * (isIndefinite() ? 2 : 1);
    return 1 / std::hypot(1 / meshIterations, std::sqrt(std::max(shift, 0.0)) / kIterationsAtUnitShift);
  }

  /** Large off-diagonal entries slow SSOR less if they come from convection. */
  double estimateSsorIterations(double shift) const {
    constexpr double kLockingFactor = 3;
    if (m_couplings.isConvective()) return estimateIterations(std::sqrt(getStiffnessFactor()), shift);
    return estimateIterations(getStiffnessFactor() * (m_couplings.isLockingProne() ? kLockingFactor : 1), shift);
  }

  double estimateMultigridIterations() const {
    constexpr double kLaplacian = 13;
    constexpr double kSolid = 28;
    constexpr double kHighOrder = 50;
    constexpr double kLockingSolid = 60;
    constexpr double kUnknownNearNullspace = 100;
    constexpr double kNotElliptic = 200;
    constexpr double kFactorWithoutRotations = 2.5;
    if (m_couplings.isConvective() || isIndefinite()) return kNotElliptic;
    if (m_lacksConstantNearNullspace && m_modes == 0) return kUnknownNearNullspace;
    if (needsSeveralModes()) return kHighOrder;
    // The stiffest scalar matrices, such as Maxwell's, have smooth vectors that constants do not describe.
    if (m_nodeSize == 1) return kLaplacian + kHighOrder * getStiffness() + kNotElliptic * std::pow(getStiffness(), 4);
    return (m_couplings.isLockingProne() ? kLockingSolid : kSolid) * (m_modes > 0 ? 1 : kFactorWithoutRotations);
  }

  double m_rows = 0;
  double m_entries = 0;
  double m_reals = 1;
  double m_scalarBytes = 0;
  FactorizationCost m_ldltCost;
  FactorizationCost m_luCost;
  double m_orderingTime = 0;
  double m_scaledOffDiagonalSum = 0;  ///< The mean of a row.
  double m_lowShift = 0;              ///< The lower quartile.
  double m_medianShift = 0;
  CouplingStatistics m_couplings;
  int m_modes = 0;
  bool m_lacksConstantNearNullspace = false;  ///< Multigrid then has no default near-nullspace vector.
  bool m_hasWeakDiagonal = false;             ///< The diagonal has zeros, or shows the matrix to be indefinite.
  bool m_isGraphAnalyzed = false;
  double m_bandwidth = 1;  ///< The rows in the widest level of a breadth-first search.
  int m_nodeSize = 1;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
