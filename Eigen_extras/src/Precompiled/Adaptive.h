// SPDX-License-Identifier: MPL-2.0
#pragma once

// Compiles AutoSolver's choice of method for the scalar EIGEN_EXTRAS_SCALAR.

#include "../Auto/AdaptiveImpl.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template class AdaptiveSolver<EIGEN_EXTRAS_SCALAR>;

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
