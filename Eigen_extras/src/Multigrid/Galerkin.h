// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Sparse/CopyRows.h"
#include "../Sparse/RowBuilder.h"
#include "../Sparse/RowStream.h"
#include "SparseAccumulator.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The Galerkin triple product R A P, with R = P^H. Each row of R A is consumed immediately, so no intermediate matrix
 * is stored. The result's pattern and column order depend only on the patterns of A and P. */
template <class Scalar>
CsrMatrix<Scalar> computeGalerkinProduct(const CsrView<Scalar>& A, int bandwidth, const CsrView<Scalar>& P) {
  struct Scratch {
    SparseAccumulator<Scalar> RA;
    SparseAccumulator<Scalar> RAP;
  };
  CsrMatrix<Scalar> adjoint = computeAdjoint(P);
  const CsrView<Scalar> R = adjoint.view();  // Its rows are sorted.
  const int area = P.width * P.width;
  const std::int64_t work = 2 * R.work() * (A.work() / std::max(A.rows, 1)) * P.area();
  const int maxRowLengthP = getMaxRowLength(P);
  const int maxRowLengthA = getMaxRowLength(A);
  Slots<Scratch> scratch;
  CsrMatrix<Scalar> result{{}, {}, P.width, P.width};
  const auto appendRow = [&](int row, int thread, Buffer<int>& columns, Buffer<Scalar>& values) {
    if (R.length(row) == 0) return;
    SparseAccumulator<Scalar>& RA = scratch[thread].RA;
    SparseAccumulator<Scalar>& RAP = scratch[thread].RAP;
    const int* const fineRows = R.columns + R.begin(row);
    const int length = R.length(row);
    const Index span = fineRows[length - 1] - fineRows[0] + 2 * Index{bandwidth} + 1;
    withBlockShape(P.height, P.width, [&](auto fine, auto coarse) {
      RA.beginRow(std::min<Index>(span, A.cols), Index{length} * maxRowLengthA, R.area());
      RA.multiply(coarse, fine, fine, fineRows, R.block(R.begin(row)), length, A);
      RAP.beginRow(P.cols, Index{RA.size()} * maxRowLengthP, area);
      RAP.multiply(coarse, fine, coarse, RA.columns(), RA.values(), RA.size(), P);
    });
    columns.append(RAP.columns(), RAP.size());
    values.append(RAP.values(), Index{RAP.size()} * area);
  };
  ParallelRowBuilder<Scalar> pieces(P.cols, work, appendRow);
  adjoint = {};  // The set-up's peak memory usage occurs here.
  result.pattern = pieces.join(P.cols, result.values);
  return result;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
