// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Vectors.h"
#include "Exponents.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The scaling that minimises the sum of the squared logarithms of the nonzero entries (Curtis and Reid, J. Inst. Maths
 * Applics 10, 1972). It undoes any scaling of the rows and columns, but a few tiny entries distort it.
 *
 * Returns the binary logarithms of the row scales, followed by those of the column scales. They come from the normal
 * equations, by conjugate gradients with a diagonal preconditioner. */
template <class Scalar>
EIGEN_EXTRAS_COLD Buffer<double> computeLeastSquaresScaling(const CsrView<Scalar>& A) {
  // Later iterations change only the smooth part of the scaling, which does not affect pivoting.
  constexpr int kMaxIterations = 200;
  constexpr double kMaxSquaredResidual = 1e-4;
  const Index size = 2 * Index{A.rows};
  const auto forEachNonzero = [&](const auto& visit) {
    for (int i = 0; i < A.rows; ++i) {
      for (int e = A.begin(i); e < A.end(i); ++e) {
        if (A.values[e] != Scalar(0)) visit(i, Index{A.rows} + A.columns[e], A.values[e]);
      }
    }
  };
  Buffer<double> counts(size, 0);
  Buffer<double> residual(size, 0);
  forEachNonzero([&](Index row, Index column, const Scalar& value) {
    for (const Index k : {row, column}) {
      counts[k] += 1;
      residual[k] -= std::log2(double{magnitude(value)});
    }
  });

  Buffer<double> logarithms(size, 0);
  Buffer<double> direction(size, 0);
  Buffer<double> product(size);
  double previousRho = 1;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    for (Index k = 0; k < size; ++k) product[k] = residual[k] / std::max(counts[k], 1.0);
    const double rho = realDot(residual.data(), product.data(), size);
    if (!(rho > kMaxSquaredResidual)) break;
    axpby(direction.data(), rho / previousRho, 1.0, product.data(), size);
    previousRho = rho;
    std::fill(product.begin(), product.end(), 0);
    forEachNonzero([&](Index row, Index column, const Scalar&) {
      for (const Index k : {row, column}) product[k] += direction[row] + direction[column];
    });
    const double alpha = rho / realDot(direction.data(), product.data(), size);
    axpby(logarithms.data(), 1.0, alpha, direction.data(), size);
    axpby(residual.data(), 1.0, -alpha, product.data(), size);
  }
  return logarithms;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
