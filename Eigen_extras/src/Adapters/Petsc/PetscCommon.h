// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <petscmat.h>

#include <Eigen/SparseCore>

#include "../../Parallel/Team.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

using PetscRows = Eigen::Map<const Eigen::SparseMatrix<PetscScalar, Eigen::RowMajor, PetscInt>>;

/** Runs our code on `threads` threads at most, and returns what it throws as text: no exception may cross PETSc. */
inline std::string runForPetsc(int threads, FunctionRef<void()> function) {
  const Override capped(ThreadThrottle::cap(), threads);
  return captureErrorMessage<std::exception>(function);
}

/** Under MPI the ranks fill the cores, so each gets one thread unless `-eigen_extras_threads` gives it more. */
inline PetscErrorCode threadsPerRank(int& threads) {
  PetscFunctionBeginUser;
  PetscMPIInt ranks = 1;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscInt requestedThreads = ranks > 1 ? 1 : allowedThreads();
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-eigen_extras_threads", &requestedThreads, nullptr));
  PetscCheck(requestedThreads >= 1, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "-eigen_extras_threads must be at least 1");
  threads = static_cast<int>(std::min<PetscInt>(requestedThreads, allowedThreads()));
  PetscFunctionReturn(PetscErrorCode{});
}

/** Calls `use` with a sequential matrix's own arrays. Without `withValues`, any type that lists its rows will
 * do; a block type gives the pattern of its blocks, since its factorisations read an order of those. */
inline PetscErrorCode withRowsOf(Mat matrix, bool withValues, FunctionRef<void(const PetscRows&)> use) {
  PetscFunctionBeginUser;
  PetscInt rows = 0;
  PetscInt cols = 0;
  const PetscInt* starts = nullptr;
  const PetscInt* columns = nullptr;
  const PetscScalar* values = nullptr;
  PetscBool listed = PETSC_FALSE;
  PetscBool assembled = PETSC_FALSE;
  PetscCall(MatAssembled(matrix, &assembled));
  PetscCheck(assembled, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "Not for unassembled matrix");
  PetscCall(MatGetLocalSize(matrix, nullptr, &cols));
  PetscBool byBlocks = PETSC_FALSE;
  PetscCall(
      PetscObjectBaseTypeCompareAny(reinterpret_cast<PetscObject>(matrix), &byBlocks, MATSEQBAIJ, MATSEQSBAIJ, ""));
  PetscCall(MatGetRowIJ(matrix, 0, PETSC_FALSE, byBlocks, &rows, &starts, &columns, &listed));
  PetscCheck(listed, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "Eigen_extras needs a matrix type that lists its rows, such as AIJ");
  if (withValues) PetscCall(MatSeqAIJGetArrayRead(matrix, &values));
  use(PetscRows(rows, byBlocks ? rows : cols, starts[rows], starts, columns, values));
  if (withValues) PetscCall(MatSeqAIJRestoreArrayRead(matrix, &values));
  PetscCall(MatRestoreRowIJ(matrix, 0, PETSC_FALSE, byBlocks, &rows, &starts, &columns, &listed));
  PetscFunctionReturn(PetscErrorCode{});
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
