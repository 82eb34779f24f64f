// SPDX-License-Identifier: MPL-2.0
// A header-only smoke test of the library, for other architectures and for -ffast-math.

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <Eigen_extras/Direct>
#include <Eigen_extras/Ordering>

#include "../library/Fixtures/IterativeSolvers.h"

using namespace Eigen_extras;
using namespace testing;

TEST_CASE("Krylov solvers converge and are bitwise reproducible for any thread count") {
  const Matrix A = support::permuteRandomly(support::makeStencil7(14, 12, 10), 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  CHECK(bandwidth(A, rcmPermutation(A)) <= 120);
  for (const auto& solver : makeAllSolvers()) {
    CAPTURE(solver.name);
    const auto result = solver.solve(A, b, 0);
    CHECK(result.success);
    CHECK(computeRelativeResidual(A, result.x, b) < 1e-13);
    const ForcedThreads forcedThreads(3);
    CHECK(solver.solve(A, b, 0).x == result.x);
    CHECK(!solver.solve(makeNeumannLaplacian(8), b.head(64)).success);
  }
}

TEST_CASE("Direct solvers solve an indefinite system and report singular and NaN matrices") {
  const Matrix A = support::makeStencil7(9, 9, 9) - support::makeLaplacian(729, {}, 5.9);
  const Vector b = support::makeRandomVector(729, 1);
  CHECK(computeRelativeResidual(A, Vector(SupernodalLDLT<Matrix>(A).solve(b)), b) < 1e-12);
  CHECK(computeRelativeResidual(A, Vector(SupernodalLU<Matrix>(A).solve(b)), b) < 1e-12);
  CHECK(SupernodalLDLT<Matrix>(makeNeumannLaplacian(9)).info() == Eigen::NumericalIssue);
  CHECK(SupernodalLU<Matrix>(Matrix(A * kNaN)).info() == Eigen::NumericalIssue);
}

TEST_CASE("Krylov solvers accept an empty row and report a zero diagonal or NaN") {
  const Matrix grid = support::makeStencil5(20, 20);
  const Matrix withEmptyRow =
      transformEntries(grid, [](int i, int j, double value) { return i == 77 || j == 77 ? 0 : value; });
  Vector b = support::makeRandomVector(400, 1);
  b[77] = 0;
  for (const auto& solver : makeAllSolvers()) {
    CAPTURE(solver.name);
    const auto result = solver.solve(withEmptyRow, b);
    CHECK(result.success);
    CHECK(computeRelativeResidual(withEmptyRow, result.x, b) <= 1e-8);
  }
  for (const int column : {77, 78}) {
    Matrix invalid = grid;
    invalid.coeffRef(77, column) = column == 77 ? 0 : kNaN;
    CHECK(contains(MulticolorGaussSeidel<double>(invalid).lastErrorMessage(), "row 77"));
    CHECK(MultigridPreconditioner<double>(invalid).info() == Eigen::NumericalIssue);
  }
  b[3] = kNaN;
  for (const auto& solver : makeAllSolvers()) CHECK(!solver.solve(grid, b).success);
}
