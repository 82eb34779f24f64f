// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Columns.h"
#include "../Sparse/MatrixStatistics.h"
#include "../Support/Errors.h"
#include "../Support/Owned.h"
#include "../Support/Scalars.h"
#include "../Symbolic/FactorizationCost.h"
#include "DirectOptions.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Scalar>
struct Equilibration;

/** `singularity` is DirectSolver::getSingularity(). */
EIGEN_EXTRAS_COLD inline std::string describeFailedSolve(const SolveReport& report, const std::string& singularity) {
  if (report.info == Eigen::NumericalIssue) return "the right-hand side or the solution holds NaN or infinity";
  const std::string residual = formatReal(report.residual);
  if (singularity.empty())
    return formatMessage({"iterative refinement stagnated at a relative residual of ", residual});
  return formatMessage({"no solution was found (relative residual ", residual, "), and ", singularity});
}

/** The determinant as mantissa * 2^exponent, which cannot overflow, and the inertia of a Hermitian matrix. */
template <class Scalar>
struct PivotSummary {
  InPrecision<Scalar, double> mantissa = 1;
  std::int64_t exponent = 0;
  Index negative = 0;
};

/** A sparse factorisation and its solves, in the caller's numbering. Independent of Eigen's matrix types. */
template <class Scalar>
class DirectSolver {
 public:
  /** Constructs a solver without a symbolic analysis. */
  DirectSolver() = default;
  /** Analyses A. LU also looks at the values, to match rows with columns; if they are unusable, factorize() does that
   * instead. A caller that already has the Equilibration of these values may pass it as `precomputed`. */
  DirectSolver(const CsrView<Scalar>& A, const DirectOptions& options,
               const Equilibration<Scalar>* precomputed = nullptr);
  explicit operator bool() const { return static_cast<bool>(m_state); }

  Status factorize(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statistics,
                   const FactorizeOptions& options = {});

  // The solves take up to kMaxColumnsPerSolve columns.

  /** Forward and back substitution without refinement. b and x may alias. */
  void applyInverse(Columns<const Scalar> b, Columns<Scalar> x, Transposition transposition) const;
  /** Refines x against A, the matrix that was factorised. b and x do not overlap. */
  RefinementReports solve(const CsrView<Scalar>& A, Columns<const Scalar> b, Columns<Scalar> x, double tolerance) const;
  /** Refines x against the solver's own copy, unless the factors are known to be accurate. b and x may be the same. */
  Status solve(Columns<const Scalar> b, Columns<Scalar> x, Transposition transposition, int maxRefinementSteps) const;
  /** Solves with one factor of a Hermitian matrix, in the numbering of pivotOrder(). */
  void solveHalf(Columns<Scalar> x, HalfSolve kind) const;

  /** Why the last factorize() has found the matrix singular, whether or not it has failed for that; else empty. */
  const std::string& getSingularity() const;
  /** Whether it has replaced a pivot of zero, or without pivoting one that is only rounding error. */
  bool hasZeroPivot() const;
  /** Whether it has failed because a pivot in the planned order is inadmissible. */
  bool hasBrokenDown() const;
  /** Whether it has left the order of the analysis. */
  bool hasPivoted() const;
  double getOneNorm() const;
  PivotSummary<Scalar> summary() const;
  /** The caller's row (side 0) or column (side 1) of each pivot. Before factorize(), the planned one. */
  Buffer<int> pivotOrder(int side) const;
  /** The columns of L (side 0) or the rows of U (side 1), for the unscaled matrix in the pivots' order. LU only. */
  CsrMatrix<Scalar> triangle(int side) const;

  // For a Hermitian matrix. The matrices have sorted columns as their outer vectors.
  /** L in the numbering of pivotOrder(). A unit diagonal is not stored. */
  CsrMatrix<Scalar> getCholeskyFactor(bool isUnit) const;
  CsrMatrix<Scalar> getBlockDiagonal() const;
  void computeInverseDiagonal(Scalar* diagonal) const;
  CsrMatrix<Scalar> computeSelectedInverse() const;

  /** Of one triangular factor, as predicted by the analysis. */
  FactorSize getFactorSize() const;
  double flops() const;
  std::size_t plannedBytes() const;
  std::size_t bytes() const;

 private:
  struct State;
  Owned<State> m_state;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

#ifndef EIGEN_EXTRAS_PRECOMPILED
#include "DirectImpl.h"
#endif
