// SPDX-License-Identifier: MPL-2.0
#pragma once

// Compiles the complete and incomplete factorisations for the scalar EIGEN_EXTRAS_SCALAR.

#include "../Direct/DirectImpl.h"
#include "../Incomplete/IncompleteImpl.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template class DirectSolver<EIGEN_EXTRAS_SCALAR>;
template class IncompleteSolver<EIGEN_EXTRAS_SCALAR>;

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
