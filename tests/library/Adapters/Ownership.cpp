// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>
#include <thread>

#include "../Fixtures/Common.h"

using namespace Eigen_extras;
using namespace testing;

// A subclass would not match the specialisations of Eigen's solvers.
static_assert(std::is_final_v<MulticolorGaussSeidel<double>> && std::is_final_v<MultigridPreconditioner<double>> &&
              std::is_final_v<ParallelRCMOrdering<>> && std::is_final_v<SloanOrdering<>>);

TEST_SUITE_BEGIN("resources");

TEST_CASE_TEMPLATE("Preconditioners own their data and support concurrent solves", Preconditioner,
                   MulticolorGaussSeidel<double>, MultigridPreconditioner<double>) {
  const Vector b = support::makeRandomVector(14400, 1);
  Preconditioner original(support::makeStencil5(120, 120));
  const Vector expected = original.solve(b);
  const Preconditioner copy = original;
  Preconditioner moved = std::move(original);
  CHECK(Vector(moved.solve(b)) == expected);
  CHECK(moved.bytes() > 8 * 5 * 14400);
  moved.compute(support::makeStencil5(2, 2));
  CHECK_THROWS_AS(original.solve(b), std::logic_error);  // NOLINT(bugprone-use-after-move)

  std::array<Vector, 3> results;
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (Vector& result : results) threads.emplace_back([&] { result = copy.solve(b); });
  for (std::thread& thread : threads) thread.join();
  for (const Vector& result : results) CHECK(result == expected);
}

#if EIGEN_MAJOR_VERSION >= 5
TEST_CASE("ConjugateGradient still reads the triangle given by UpLo after a move") {
  const ColMajorMatrix A = support::makeStencil5(12, 12);
  const ColMajorMatrix lower = A.triangularView<Eigen::Lower>();
  std::vector<Eigen::ConjugateGradient<ColMajorMatrix, Eigen::Lower, MulticolorGaussSeidel<double>>> solvers(1);
  solvers.resize(5);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  CHECK(computeRelativeResidual(A, Vector(solvers.front().compute(lower).solve(b)), b) < 1e-13);
}
#endif

TEST_SUITE_END();
