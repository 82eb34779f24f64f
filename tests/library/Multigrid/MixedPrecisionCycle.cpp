// SPDX-License-Identifier: MPL-2.0

// The single-precision sweeps of the multigrid cycle must not reduce the accuracy of the solution.

#include <Eigen_extras/Multigrid>

#include "../Fixtures/MixedPrecision.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using Multigrid = MultigridPreconditioner<double>;

}  // namespace

TEST_SUITE_BEGIN("mixed-precision");

TEST_CASE("MultigridPreconditioner with single-precision sweeps stays symmetric and keeps the accuracy of CG") {
  const Matrix A = makeMixedPrecisionMatrix();
  const Eigen::MatrixXd V = support::makeRandomVector(2 * A.rows(), 1).reshaped(A.rows(), 2).array() - 0.5;
  Eigen::ConjugateGradient<Matrix, kBothTriangles, Multigrid> cg;
  cg.preconditioner().setSweeps(2);
  const Eigen::Matrix2d gram = V.transpose() * cg.compute(A).preconditioner().solve(V);
  CHECK(gram.isApprox(gram.transpose(), 1e-6));
  CHECK(!gram.isApprox(gram.transpose(), 1e-14));  // Shows that single precision was used.
  const Vector b = A * V.col(0);
  const Vector x = cg.setTolerance(1e-13).solve(b);
  CHECK(computeRelativeResidual(A, x, b) <= 1e-13);
  CHECK(cg.iterations() <= countReferenceCgIterations(A, b, cg.preconditioner(), 1e-13) + 1);
}

TEST_SUITE_END();
