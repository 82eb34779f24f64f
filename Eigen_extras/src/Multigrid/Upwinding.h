// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Loops.h"
#include "../Sparse/CsrView.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Discrete upwinding: lumps each off-diagonal entry that has the diagonal's sign into the diagonal. Row sums are
 * preserved, and with them the action on smooth vectors. This adds just the artificial diffusion that makes relaxation
 * stable under dominant convection. Block matrices are unchanged. */
template <class Scalar>
void addArtificialDiffusion(CsrMatrix<Scalar>& matrix) {
  const CsrView<Scalar> A = matrix.view();
  if (A.area() > 1) return;
  forRanges(A.rows, A.work(), [&, values = matrix.values.data()](int begin, int end, int) {
    for (int i = begin; i < end; ++i) {
      const Index diagonal = std::find(A.columns + A.begin(i), A.columns + A.end(i), i) - A.columns;
      for (int e = A.begin(i); e < A.end(i) && diagonal < A.end(i); ++e) {
        const RealOf<Scalar> entry = Eigen::numext::real(values[e]);
        if (e != diagonal && (entry > 0) == (Eigen::numext::real(values[diagonal]) > 0)) {
          values[e] -= entry;
          values[diagonal] += entry;
        }
      }
    }
  });
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
