// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "PetscGaussSeidel.h"
#include "PetscOrdering.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** Adds the preconditioner `eigen_extras_gs` and the matrix ordering `eigen_extras_rcm`. Call it on every rank, after
 * `PetscInitialize`. */
inline PetscErrorCode registerWithPetsc() {
  PetscFunctionBeginUser;
  PetscCall(PCRegister("eigen_extras_gs", internal::PetscGaussSeidel::create));
  PetscCall(MatOrderingRegister("eigen_extras_rcm", internal::orderForPetsc));
  PetscFunctionReturn(PetscErrorCode{});
}

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras
