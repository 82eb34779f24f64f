// SPDX-License-Identifier: MPL-2.0

// The single-precision iterations of CG must not reduce the accuracy of the solution.

#include <Eigen_extras/GaussSeidel>

#include "../Fixtures/MixedPrecision.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using GaussSeidel = MulticolorGaussSeidel<double>;

}  // namespace

TEST_SUITE_BEGIN("mixed-precision");

TEST_CASE("ConjugateGradient in mixed precision keeps its accuracy for any scale and thread count") {
  const Matrix A = makeMixedPrecisionMatrix();
  const Vector b = A * support::makeRandomVector(A.rows(), 1);
  Eigen::ConjugateGradient<Matrix, kBothTriangles, GaussSeidel> cg(A);
  const Vector x = cg.setTolerance(1e-11).solve(b);
  CHECK(computeRelativeResidual(A, x, b) <= 1e-11);
  const ForcedThreads forcedThreads(3);
  const Matrix scaled = A * 0x1p200;
  CHECK(Vector(cg.compute(scaled).solve(b) * 0x1p200) == x);
}

TEST_CASE("ConjugateGradient in mixed precision keeps its iteration count" * doctest::test_suite("slow")) {
  const Matrix A = makeMixedPrecisionMatrix();
  const Vector b = A * support::makeRandomVector(A.rows(), 1);
  Eigen::ConjugateGradient<Matrix, kBothTriangles, GaussSeidel> cg(A);
  CHECK(computeRelativeResidual(A, Vector(cg.setTolerance(1e-11).solve(b)), b) <= 1e-11);
  CHECK(cg.iterations() <= 11 * countReferenceCgIterations(A, b, cg.preconditioner(), 1e-11) / 10);
}

TEST_CASE("ConjugateGradient with MulticolorGaussSeidel runs its later iterations in single precision" *
          doctest::test_suite("slow")) {
  // A decoupled row changes no arithmetic, but a diagonal of 2^100 in it disables single precision.
  const auto solveWithDecoupledRow = [A = makeMixedPrecisionMatrix()](double diagonal, double tolerance) {
    const Matrix decoupled = transformEntries(A, [=](int i, int j, double value) {
      return i == 7 && j == 7 ? diagonal : i == 7 || j == 7 ? 0 : value;
    });
    Vector b = A * support::makeRandomVector(A.rows(), 1);
    b[7] = 0;
    Eigen::ConjugateGradient<Matrix, kBothTriangles, GaussSeidel> cg;
    cg.setTolerance(tolerance).preconditioner().setOmega(1.5);
    return Vector(cg.compute(decoupled).solve(b));
  };
  CHECK(solveWithDecoupledRow(1, 0.1) == solveWithDecoupledRow(0x1p100, 0.1));
  CHECK(solveWithDecoupledRow(1, 1e-11) != solveWithDecoupledRow(0x1p100, 1e-11));
}

TEST_SUITE_END();
