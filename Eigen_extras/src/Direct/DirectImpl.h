// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Sparse/CopyRows.h"
#include "../Sparse/Diagnosis.h"
#include "../Sparse/Fingerprint.h"
#include "../Sparse/MatrixCopy.h"
#include "../Symbolic/BuildAssemblyTree.h"
#include "CholeskyFactor.h"
#include "DirectSolver.h"
#include "RefinedSolver.h"
#include "SelectedInversion.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Scalar>
struct DirectSolver<Scalar>::State {
  using Real = RealOf<Scalar>;

  EIGEN_EXTRAS_COLD State(const CsrView<Scalar>& A, const DirectOptions& directOptions,
                          const Equilibration<Scalar>* precomputed)
      : options(directOptions) {
    if (precomputed != nullptr) equilibration = *precomputed;
    if (!options.hermitian && (precomputed != nullptr || tryEquilibrate(A)))
      equilibratedValuesHash = hashEntries<int>(A, A.values);
    analyze(A);
  }

  bool tryEquilibrate(const CsrView<Scalar>& A) {
    const MatrixStatistics<Scalar> statistics(A);
    return checkFinite(A, statistics).ok() && equilibration.choose(A, statistics).ok();
  }

  EIGEN_EXTRAS_COLD void analyze(const CsrView<Scalar>& A) {
    ScaledFactor<Scalar>& scaled = factorization.scaled;
    scaled.factor = {};
    Buffer<int> permutedColumns;
    scaled.factor = {
        buildAssemblyTree(equilibration.getMatchedPattern(A, permutedColumns), options,
                          FactorizationCost::forScalar<Scalar>(options.hermitian),
                          options.defersZeroDiagonals ? findZeroDiagonals(A) : Buffer<bool>(), requestedOrder),
        options.hermitian};
    for (std::size_t side = 0; side < (options.hermitian ? 1 : 2); ++side) {
      Buffer<int>& source = scaled.permutations[side].source;
      source = scaled.factor.tree.order();
      if (side == 1) forEachIndex(A.rows, [&](int k) { source[k] = equilibration.getColumn(source[k]); });
      scaled.permutations[side].position = inversePermutation(source);
    }
    analyzedMatching = equilibration.columnOf;
  }

  /** Empty if there is none. */
  static Buffer<bool> findZeroDiagonals(const CsrView<Scalar>& A) {
    const MatrixStatistics<Scalar> statistics(A);
    Buffer<bool> isZero(A.rows);
    std::transform(statistics.diagonal.begin(), statistics.diagonal.end(), isZero.begin(),
                   [](Scalar entry) { return entry == Scalar(0); });
    return std::find(isZero.begin(), isZero.end(), true) != isZero.end() ? isZero : Buffer<bool>();
  }

  /** Recomputes the scaling and the matching, unless the analysis used the same values. Fails on a structurally
   * singular matrix. */
  Status updateEquilibration(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statistics) {
    const std::uint64_t hash = std::exchange(equilibratedValuesHash, 0);
    Status status = hash != 0 && hash == hashEntries<int>(A, A.values) ? Status() : equilibration.update(A, statistics);
    if (!(analyzedMatching == equilibration.columnOf)) analyze(A);
    return status;
  }

  Status reportSingular(Message cause) {
    singularity = formatMessage(cause);
    return {Eigen::NumericalIssue, cause};
  }

  EIGEN_EXTRAS_COLD Status factorize(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& rows,
                                     const FactorizeOptions& settings) {
    singularity.clear();
    factorization.outcome = {};
    for (Lazy<CholeskyFactor<Scalar>>& factor : choleskyFactors) factor.clear();
    if (Status status = checkFinite(A, rows); !status.ok()) return status;
    if (Status status = options.hermitian ? checkRealDiagonal(rows) : Status(); !status.ok()) return status;
    if (rows.hasZeroRow()) return reportSingular({"the matrix is singular: row ", rows.firstZeroRow, " is zero"});

    FactorQuality quality;
    if (options.hermitian) {
      oneNorm = rows.infinityNorm;
      refinedSolver.load(rows, nullptr);
      quality =
          factorization.factorize(A, A, {convertToScales<Real>(computeBunchScaling(A, rows)), {}}, settings, true);
    } else {
      const CsrMatrix<Scalar> adjoint = computeAdjoint(A);
      const MatrixStatistics<Scalar> columns(adjoint.view());
      if (columns.hasZeroRow())
        return reportSingular({"the matrix is singular: column ", columns.firstZeroRow, " is zero"});
      oneNorm = columns.infinityNorm;
      refinedSolver.load(rows, &columns);
      singularity = updateEquilibration(A, rows).message;
      if (!singularity.empty() && settings.checksSingularity) return {Eigen::NumericalIssue, {singularity}};
      quality = factorization.factorize(A, adjoint.view(), equilibration.getScales(), settings, singularity.empty());
    }
    if (Status status = checkFactors(quality, settings); !status.ok()) return status;

    const bool isStable = factorization.outcome.definite && singularity.empty() && !refinedSolver.hasLongRows();
    hasValues = options.copiesMatrix && !isStable && settings.maxRefinementSteps > 0;
    if (!hasValues) matrix = {};
    if (hasValues || (options.copiesMatrix && options.hermitian)) matrix.setPattern(A);
    if (hasValues) matrix.setValues(A);
    return {};
  }

  Status checkFactors(const FactorQuality& quality, const FactorizeOptions& settings) {
    const auto& outcome = factorization.outcome;
    if (outcome.hasBrokenDown()) {
      const int row = factorization.scaled.permutations[0].source[outcome.breakdownRow];
      if (settings.pivotMode == PivotMode::Threshold)
        return {Eigen::NumericalIssue, {"the factors overflow with every scaling of the matrix"}};
      if (settings.pivotMode == PivotMode::InOrder)
        return {Eigen::NumericalIssue, {"the matrix needs pivoting: the pivot of row ", row, " is zero or not finite"}};
      return {Eigen::NumericalIssue,
              {"the matrix is not positive definite: the pivot of row ", row, " is not positive"}};
    }
    const bool isInOrder = settings.pivotMode != PivotMode::Threshold;
    if (singularity.empty() && (!quality.isNonsingular() || (isInOrder && outcome.hasZeroPivot))) {
      reportSingular({"the matrix is singular to working precision",
                      isInOrder && !outcome.definite ? ", or needs pivoting" : "", ": row ", quality.dependentRow,
                      " depends on the others"});
    }
    return singularity.empty() || !settings.checksSingularity ? Status() : Status(Eigen::NumericalIssue, {singularity});
  }

  RefinementReports solveRefined(const CsrView<Scalar>& A, bool transposed, Columns<const Scalar> b, Columns<Scalar> x,
                                 double tolerance, int maxSteps) const {
    return refinedSolver.solve({factorization, A, transposed, tolerance, maxSteps, singularity.empty()}, b, x);
  }

  EIGEN_EXTRAS_SHARED Status solve(Columns<const Scalar> b, Columns<Scalar> x, Transposition transposition,
                                   int maxSteps) const {
    const int n = factorization.scaled.rows();
    SolveReport worst;
    if (!hasValues || maxSteps == 0) {
      // Cholesky's method is backward stable, so x meets the ConvergenceCriterion unless it overflows. Other factors
      // come here only if the caller refines.
      factorization.scaled.solve(b, x, transposition);
      for (int c = 0; c < x.count; ++c) {
        if (!allFinite(&x(0, c), n)) worst.info = Eigen::NumericalIssue;
      }
    } else {
      // The residual kernel supports only the transpose, so A^H x = b is solved as A^T conj(x) = conj(b).
      const bool conjugates = kIsComplex<Scalar> && transposition == Transposition::Adjoint;
      const auto conjugate = [n](Scalar* column) {
        forEachIndex(n, [column](int i) { column[i] = Eigen::numext::conj(column[i]); });
      };
      Buffer<Scalar> copy;
      for (int c = 0; conjugates && c < b.count; ++c) {
        copy.append(&b(0, c), n);
        conjugate(copy.end() - n);
      }
      b = conjugates ? Columns<const Scalar>{copy.data(), n, b.count} : copyIfAliased(x, b, n, copy);
      for (const RefinementReport& report :
           solveRefined(matrix.view(), transposition != Transposition::None, b, x, 0, maxSteps))
        worst.include(report);
      for (int c = 0; conjugates && c < x.count; ++c) conjugate(&x(0, c));
    }
    if (worst.info == Eigen::Success) return {};
    return {Eigen::NumericalIssue, {describeFailedSolve(worst, singularity)}};
  }

  Buffer<int> getOrder(int side) const {
    if (factorization.outcome.hasPivoted && !factorization.outcome.hasBrokenDown())
      return getPivotOrder(factorization.scaled, side);
    return options.hermitian && !requestedOrder.empty() ? requestedOrder
                                                        : factorization.scaled.getPermutation(side).source;
  }

  const CholeskyFactor<Scalar>& getCholeskyFactor(bool isUnit) const {
    return choleskyFactors[isUnit].get([&](CholeskyFactor<Scalar>& factor) {
      factor = {factorization.scaled, getOrder(0), isUnit};
    });
  }

  DirectOptions options;
  Equilibration<Scalar> equilibration;
  Buffer<int> analyzedMatching;              ///< The matching used by the symbolic analysis.
  std::uint64_t equilibratedValuesHash = 0;  ///< A hash of the values that the analysis has equilibrated.
  Buffer<int> requestedOrder;                ///< See buildAssemblyTree().

  StableFactorization<Scalar> factorization;
  RefinedSolver<Scalar> refinedSolver;
  std::string singularity;
  double oneNorm = 0;
  MatrixCopy<Scalar> matrix;  ///< The pattern of a Hermitian A; and its values, if solve() refines.
  bool hasValues = false;
  std::array<Lazy<CholeskyFactor<Scalar>>, 2> choleskyFactors;  ///< Without and with a unit diagonal.
};

template <class Scalar>
DirectSolver<Scalar>::DirectSolver(const CsrView<Scalar>& A, const DirectOptions& options,
                                   const Equilibration<Scalar>* precomputed)
    : m_state(Owned<State>::make(A, options, precomputed)) {}

template <class Scalar>
Status DirectSolver<Scalar>::factorize(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statistics,
                                       const FactorizeOptions& options) {
  return m_state->factorize(A, statistics, options);
}

template <class Scalar>
void DirectSolver<Scalar>::applyInverse(Columns<const Scalar> b, Columns<Scalar> x, Transposition transposition) const {
  m_state->factorization.scaled.solve(b, x, transposition);
}

template <class Scalar>
RefinementReports DirectSolver<Scalar>::solve(const CsrView<Scalar>& A, Columns<const Scalar> b, Columns<Scalar> x,
                                              double tolerance) const {
  return m_state->solveRefined(A, false, b, x, tolerance, kDefaultMaxRefinementSteps);
}

template <class Scalar>
Status DirectSolver<Scalar>::solve(Columns<const Scalar> b, Columns<Scalar> x, Transposition transposition,
                                   int maxRefinementSteps) const {
  return m_state->solve(b, x, transposition, maxRefinementSteps);
}

template <class Scalar>
void DirectSolver<Scalar>::solveHalf(Columns<Scalar> x, HalfSolve kind) const {
  m_state->getCholeskyFactor(kind.isUnit).solveInPlace(x, kind);
}

template <class Scalar>
const std::string& DirectSolver<Scalar>::getSingularity() const {
  return m_state->singularity;
}

template <class Scalar>
bool DirectSolver<Scalar>::hasZeroPivot() const {
  return m_state->factorization.outcome.hasZeroPivot;
}

template <class Scalar>
bool DirectSolver<Scalar>::hasBrokenDown() const {
  return m_state->factorization.outcome.hasBrokenDown();
}

template <class Scalar>
bool DirectSolver<Scalar>::hasPivoted() const {
  return m_state->factorization.outcome.hasPivoted;
}

template <class Scalar>
double DirectSolver<Scalar>::getOneNorm() const {
  return m_state->oneNorm;
}

template <class Scalar>
PivotSummary<Scalar> DirectSolver<Scalar>::summary() const {
  PivotSummary<Scalar> pivots = summarizePivots(m_state->factorization.scaled);
  if (hasZeroPivot()) pivots.mantissa = 0;
  return pivots;
}

template <class Scalar>
Buffer<int> DirectSolver<Scalar>::pivotOrder(int side) const {
  return m_state->getOrder(side);
}

template <class Scalar>
CsrMatrix<Scalar> DirectSolver<Scalar>::triangle(int side) const {
  return exportTriangle(m_state->factorization.scaled, side);
}

template <class Scalar>
CsrMatrix<Scalar> DirectSolver<Scalar>::getCholeskyFactor(bool isUnit) const {
  if (hasPivoted()) return computeAdjoint(computeAdjoint(triangle(0).view()).view());  // Transposing sorts.
  return m_state->getCholeskyFactor(isUnit).exportColumns(m_state->matrix.view(), pivotOrder(0));
}

template <class Scalar>
CsrMatrix<Scalar> DirectSolver<Scalar>::getBlockDiagonal() const {
  return m_state->getCholeskyFactor(true).exportBlockDiagonal();
}

template <class Scalar>
void DirectSolver<Scalar>::computeInverseDiagonal(Scalar* diagonal) const {
  SelectedInversion<Scalar>(m_state->factorization.scaled).computeDiagonal(diagonal);
}

template <class Scalar>
CsrMatrix<Scalar> DirectSolver<Scalar>::computeSelectedInverse() const {
  CsrMatrix<Scalar> entries;
  Team::runInParallelRegion(m_state->factorization.scaled.factor.tree.work(), [&] {
    entries = SelectedInversion<Scalar>(m_state->factorization.scaled).computeEntries(m_state->matrix.view());
  });
  return entries;
}

template <class Scalar>
FactorSize DirectSolver<Scalar>::getFactorSize() const {
  return m_state ? m_state->factorization.scaled.factor.tree.size() : FactorSize();
}

template <class Scalar>
double DirectSolver<Scalar>::flops() const {
  return getFactorSize().flops * (m_state && !m_state->options.hermitian ? 2 : 1);
}

template <class Scalar>
std::size_t DirectSolver<Scalar>::plannedBytes() const {
  return m_state ? static_cast<std::size_t>(m_state->factorization.scaled.factor.predictedValueCount) * sizeof(Scalar)
                 : 0;
}

template <class Scalar>
std::size_t DirectSolver<Scalar>::bytes() const {
  if (!m_state) return 0;
  const State& state = *m_state;
  std::size_t sum = state.options.fixedOrder.bytes() + state.equilibration.bytes() + state.analyzedMatching.bytes() +
                    state.requestedOrder.bytes() + state.factorization.bytes() + state.refinedSolver.bytes() +
                    state.matrix.bytes();
  for (const auto& factor : state.choleskyFactors) sum += factor.peek() != nullptr ? factor.peek()->bytes() : 0;
  return sum;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
