// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/Core>
#include <complex>

namespace testing {

/// The inverse and the determinant by Gauss-Jordan elimination with partial pivoting. Eigen's dense LU would take far
/// longer to compile in each test file, and to run there without optimisation.
template <class Real>
struct DenseInverse {
  using Dense = Eigen::Matrix<std::complex<Real>, Eigen::Dynamic, Eigen::Dynamic>;

  /// For a singular matrix, the inverse is not finite.
  explicit DenseInverse(Dense A);

  Dense inverse;
  Real logAbsDeterminant = 0;
  std::complex<Real> determinant = 1;
};

}  // namespace testing
