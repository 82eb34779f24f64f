// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <optional>

#include "../Krylov/Krylov.h"
#include "../Sparse/MatrixStatistics.h"
#include "../Support/Errors.h"
#include "../Support/Owned.h"
#include "../Symbolic/AnalysisOptions.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

inline constexpr double kDefaultDropTolerance = 0.01;
inline constexpr int kDefaultFillFactor = 3;

/** The caller's settings. Where none is set, the solver minimises the time to solution. */
struct IncompleteOptions {
  std::optional<double> dropTolerance;
  std::optional<double> fillFactor;
  int parallelism = 1;  ///< The minimum number of threads to provide tiles for.
  OrderFunction order = nullptr;
};

/** An incomplete LU factorisation, in the caller's numbering. It knows nothing of Eigen's types. */
template <class Scalar>
class IncompleteSolver {
 public:
  /** Has no state. */
  IncompleteSolver() = default;
  /** Matching, order and method all follow from the values, so the first factorize() chooses them. */
  explicit IncompleteSolver(const IncompleteOptions& options);
  explicit operator bool() const { return static_cast<bool>(m_state); }

  Status factorize(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statistics);

  /** b and x may be the same. */
  void solve(const Scalar* b, Scalar* x) const;
  /** Complete factors have no operator, since they keep no copy of the matrix. */
  bool isComplete() const;
  OperatorPointer<Scalar> createOperator() const;

  // For a Krylov solve. See FallbackPreconditioner.
  /** Whether to abort the solve and resume it with getFallback(), given an estimate of the remaining iterations. */
  bool shouldSwitchToFallback(Index completedSteps, double remainingSteps, Index maxIterations) const;
  /** For incomplete factors. Empty if no stronger ones fit. */
  Precondition<Scalar> getFallback() const;
  /** For complete factors: a direct solve that is refined against A. b and x do not overlap. */
  SolveReport solveDirectly(const CsrView<Scalar>& A, const Scalar* b, Scalar* x, double tolerance) const;

  /** The rows of L (side 0) or of U (side 1), for the unscaled matrix in the pivots' order. They are not sorted. */
  CsrMatrix<Scalar> getTriangle(int side) const;
  /** The caller's row (side 0) or column (side 1) of each pivot. */
  Buffer<int> getPivotOrder(int side) const;

  /** Of both factors and the diagonal. */
  Index entries() const;
  std::size_t bytes() const;

 private:
  struct State;
  Owned<State> m_state;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

#ifndef EIGEN_EXTRAS_PRECOMPILED
#include "IncompleteImpl.h"
#endif
