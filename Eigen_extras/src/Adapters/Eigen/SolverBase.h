// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Sparse/StoredMatrix.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** `Eigen::SparseSolverBase`, by which generic code takes a solver, for a class that can be copied. Our classes check
 * their own state, in every build, so Eigen's flag is always set. */
template <class Derived>
class CopyableSolverBase : public Eigen::SparseSolverBase<Derived> {
 public:
  CopyableSolverBase() { this->m_isInitialized = true; }
  CopyableSolverBase(const CopyableSolverBase&) noexcept : CopyableSolverBase() {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): there is nothing to assign
  CopyableSolverBase& operator=(const CopyableSolverBase&) noexcept { return *this; }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
