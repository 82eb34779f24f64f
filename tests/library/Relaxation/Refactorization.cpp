// SPDX-License-Identifier: MPL-2.0

// Repeated calls of MulticolorGaussSeidel::factorize.

#include <Eigen_extras/GaussSeidel>

#include "../Fixtures/Common.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using GaussSeidel = MulticolorGaussSeidel<double>;

}  // namespace

TEST_SUITE_BEGIN("gauss-seidel");

TEST_CASE("MulticolorGaussSeidel::factorize is bitwise identical to compute on every call") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Matrix pattern = makeRandomPattern(seed, 400);
    if (seed == 0)
      pattern = support::makeLaplacian(300, support::addStarEdges(300, 150, support::makePathEdges(300, 300)));
    if (seed == 1)
      pattern = support::makeLaplacian(600, support::addStarEdges(600, 0, {})).triangularView<Eigen::Lower>();
    const Vector b = support::makeRandomVector(pattern.rows(), seed);
    GaussSeidel reused;
    reused.analyzePattern(makeDiagonallyDominant(pattern, 0));
    for (std::uint64_t valueSeed = 0; valueSeed < 5; ++valueSeed) {
      Matrix A = makeDiagonallyDominant(pattern, valueSeed);
      if (valueSeed == 3) {
        A.valuePtr()[0] = kNaN;
        CHECK(reused.factorize(A).info() == Eigen::NumericalIssue);
      } else {
        CHECK(Vector(reused.factorize(A).solve(b)) == Vector(GaussSeidel(A).solve(b)));
      }
    }
  }
}

TEST_CASE("MulticolorGaussSeidel::setParallelism increases the parallelism of the schedule") {
  const Matrix A = support::makeStencil27(32, 32, 32);
  GaussSeidel smoother(A);
  const double defaultParallelism = smoother.schedule().parallelism;
  CHECK(smoother.setParallelism(16).factorize(A).schedule().parallelism > 2 * defaultParallelism);
  CHECK_THROWS_AS(smoother.setParallelism(0), std::invalid_argument);
}

TEST_SUITE_END();
