// SPDX-License-Identifier: MPL-2.0

// One symmetric Gauss-Seidel sweep from zero by MKL, after its inspector has optimised for many sweeps.

#include <mkl_service.h>
#include <mkl_spblas.h>

#include "Problem.h"
#include "Timing.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the benchmark reports a failed peer
  if (argc < 3) return 2;
  bench::Problem problem = bench::readProblem(argv[1]);
  mkl_set_threading_layer(MKL_THREADING_GNU);
  const auto checkStatus = [](sparse_status_t status) {
    if (status != SPARSE_STATUS_SUCCESS) throw std::runtime_error("MKL failed with status " + std::to_string(status));
  };
  const auto n = static_cast<MKL_INT>(problem.A.rows());
  sparse_matrix_t A = nullptr;
  checkStatus(mkl_sparse_d_create_csr(&A, SPARSE_INDEX_BASE_ZERO, n, n, problem.A.outerIndexPtr(),
                                      problem.A.outerIndexPtr() + 1, problem.A.innerIndexPtr(), problem.A.valuePtr()));
  const matrix_descr descriptor{SPARSE_MATRIX_TYPE_SYMMETRIC, SPARSE_FILL_MODE_FULL, SPARSE_DIAG_NON_UNIT};
  checkStatus(mkl_sparse_set_symgs_hint(A, SPARSE_OPERATION_NON_TRANSPOSE, descriptor, 100000));
  checkStatus(mkl_sparse_set_memory_hint(A, SPARSE_MEMORY_AGGRESSIVE));
  checkStatus(mkl_sparse_optimize(A));
  bench::RunResult result;
  result.x.setZero(n);
  // Alpha scales the guess, so 0 starts from zero.
  result.seconds = bench::measureMinSeconds([&] {
    checkStatus(
        mkl_sparse_d_symgs(SPARSE_OPERATION_NON_TRANSPOSE, A, descriptor, 0, problem.b.data(), result.x.data()));
  });
  checkStatus(mkl_sparse_destroy(A));
  bench::writeResult(argv[2], result);
}
