// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Columns.h"
#include "../Krylov/Krylov.h"
#include "../Support/Owned.h"
#include "HierarchySettings.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Multigrid on raw vectors in the input numbering, independent of Eigen's matrix types. */
template <class Scalar>
class MultigridSolver {
 public:
  /** Constructs an uninitialised solver. */
  MultigridSolver() = default;
  MultigridSolver(const Pattern<int>& pattern, const HierarchySettings<Scalar>& settings);
  explicit operator bool() const { return static_cast<bool>(m_state); }

  Status load(const CsrView<Scalar>& A, const HierarchySettings<Scalar>& settings);

  /** x = one cycle from a zero initial guess. b and x may alias. */
  void solve(const Scalar* b, Scalar* x, CycleOptions options) const;
  /** y = A x. x and y may alias. */
  void multiply(const Scalar* x, Scalar* y) const;
  OperatorPointer<Scalar> createOperator(CycleOptions options) const;

  Index levels() const;
  MultigridReport report() const;
  std::size_t bytes() const;

 private:
  struct State;
  Owned<State> m_state;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

#ifndef EIGEN_EXTRAS_PRECOMPILED
#include "MultigridImpl.h"
#endif
