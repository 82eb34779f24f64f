// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <petscksp.h>

#include <vector>

#include "support/Stencils.h"

namespace support {

/// Creates an AIJ matrix in which each rank owns \p localRowCount consecutive rows. Every rank passes all of \p A.
template <class Matrix>
PetscErrorCode distributeMatrix(MPI_Comm comm, const Matrix& A, PetscInt localRowCount, PetscInt blockSize,
                                Mat* result) {
  PetscFunctionBeginUser;
  PetscInt firstRow = 0;
  PetscCallMPI(MPI_Scan(&localRowCount, &firstRow, 1, MPIU_INT, MPI_SUM, comm));
  firstRow -= localRowCount;
  const int* const outer = A.outerIndexPtr() + firstRow;
  std::vector<PetscInt> rowStarts(outer, outer + localRowCount + 1);
  for (PetscInt& start : rowStarts) start -= outer[0];
  const std::vector<PetscInt> columns(A.innerIndexPtr() + outer[0], A.innerIndexPtr() + outer[localRowCount]);
  PetscCall(MatCreate(comm, result));
  PetscCall(MatSetSizes(*result, localRowCount, localRowCount, PETSC_DETERMINE, PETSC_DETERMINE));
  PetscCall(MatSetBlockSize(*result, blockSize));
  PetscCall(MatSetType(*result, MATAIJ));
  PetscCall(MatSeqAIJSetPreallocationCSR(*result, rowStarts.data(), columns.data(), A.valuePtr() + outer[0]));
  PetscCall(MatMPIAIJSetPreallocationCSR(*result, rowStarts.data(), columns.data(), A.valuePtr() + outer[0]));
  PetscFunctionReturn(PetscErrorCode{});
}

}  // namespace support
