// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "../Dense/Columns.h"
#include "../Multigrid/HierarchySettings.h"
#include "../Sparse/CsrView.h"
#include "../Support/Owned.h"
#include "../Symbolic/AnalysisOptions.h"
#include "Method.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The caller's settings. */
template <class Scalar>
struct AutoOptions {
  std::optional<double> tolerance;     ///< Without one, x is as accurate in each entry as from a direct solver.
  std::optional<Index> maxIterations;  ///< Of each method.
  std::optional<double> memoryLimit;
  int expectedSolves = 1;
  std::function<void(Index, double)> callback;  ///< May be empty.
  HierarchySettings<Scalar> levels;
  OrderFunction order = nullptr;  ///< For the incomplete factors.

  double getTolerance() const { return tolerance.value_or(kEpsilon<Scalar>); }
  Index getMaxIterations(Index rows) const { return maxIterations.value_or(std::max<Index>(2 * rows, 1000)); }
};

/** A solver that selects its method, in the caller's numbering and independent of Eigen's types. Solves modify it,
 * so calls must not overlap. */
template <class Scalar>
class AdaptiveSolver {
 public:
  struct SolveResult {
    SolveReport report;
    std::string failure;  ///< Empty on success.

    void include(const SolveResult& column) {
      report.include(column.report);
      if (failure.empty()) failure = column.failure;
    }
  };

  explicit operator bool() const { return static_cast<bool>(m_state); }

  /** Resets the state and copies the pattern. */
  void analyze(const Pattern<int>& pattern);
  /** Copies the values. A method is set up only by a solve, which knows the tolerance and the columns. */
  Status load(const CsrView<Scalar>& A);
  /** After a change of the options' `levels`. */
  void resetMethods();

  /** Improves x, or solves from zero. b and x do not overlap. */
  SolveResult solve(const AutoOptions<Scalar>& options, Columns<const Scalar> b, Columns<Scalar> x, bool fromZero);

  /** That of the last solve, or else the one that a solve would begin with. */
  Method method(const AutoOptions<Scalar>& options);
  std::size_t bytes() const;

 private:
  struct State;
  Owned<State> m_state;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

#ifndef EIGEN_EXTRAS_PRECOMPILED
#include "AdaptiveImpl.h"
#endif
