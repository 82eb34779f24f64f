// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Eigen/Functors.h"
#include "PetscCommon.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The matrix ordering `eigen_extras_rcm`. PETSc calls it with sequential matrices, and reads new to old. */
inline PetscErrorCode orderForPetsc(Mat matrix, MatOrderingType /*type*/, IS* rowOrder, IS* columnOrder) {
  PetscFunctionBeginUser;
  int threads = 1;
  PetscCall(threadsPerRank(threads));
  ParallelRCMOrdering<PetscInt>::PermutationType order;
  std::string error;
  PetscCall(withRowsOf(matrix, false, [&](const PetscRows& A) {
    error = runForPetsc(threads, [&] { ParallelRCMOrdering<PetscInt>()(A, order); });
  }));
  PetscCheck(error.empty(), PETSC_COMM_SELF, PETSC_ERR_LIB, "eigen_extras_rcm: %s", error.c_str());
  for (IS* set : {rowOrder, columnOrder}) {
    PetscCall(ISCreateGeneral(PETSC_COMM_SELF, static_cast<PetscInt>(order.size()), order.indices().data(),
                              PETSC_COPY_VALUES, set));
  }
  PetscFunctionReturn(PetscErrorCode{});
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
