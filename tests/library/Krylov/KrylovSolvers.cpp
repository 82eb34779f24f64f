// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/GaussSeidel>
#include <iostream>  // Eigen 3.4's IDRS needs it.
#include <unsupported/Eigen/IterativeSolvers>

#include "../Fixtures/IterativeSolvers.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using Smoother = MulticolorGaussSeidel<double>;

}  // namespace

TEST_SUITE_BEGIN("krylov");

TEST_CASE_TEMPLATE("solveWithProgress reports the true residual of each iteration", Solver,
                   Eigen::ConjugateGradient<Matrix, kBothTriangles, Smoother>,
                   Eigen::MINRES<Matrix, kBothTriangles, Smoother>, Eigen::BiCGSTAB<Matrix, Smoother>,
                   Eigen::GMRES<Matrix, Smoother>) {
  const Matrix A = support::permuteRandomly(support::makeStencil5(20, 20), 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  Solver solver(A);
  solver.setTolerance(1e-10);
  std::vector<double> residuals;
  const Vector x = solveWithProgress(solver, A, b, [&](Eigen::Index iteration, double value) {
    residuals.push_back(value);
    CHECK(iteration == residuals.size());
  });
  CHECK(solver.info() == Eigen::Success);
  CHECK(solver.residual() == doctest::Approx(computeRelativeResidual(A, x, b)).scale(0).epsilon(0.01));
  CHECK(solver.residual() <= 1e-10);
  CHECK(solver.iterations() < 40);
  CHECK(Vector(solver.solve(b)) == x);
  for (const std::size_t iterationCount : {1U, 5U, 11U}) {
    const Vector iterate = solver.setMaxIterations(static_cast<Eigen::Index>(iterationCount)).solve(b);
    CHECK(solver.info() == Eigen::NoConvergence);
    CHECK(residuals.at(iterationCount - 1) == doctest::Approx(computeRelativeResidual(A, iterate, b)).scale(0));
  }

  CHECK_THROWS_AS(solveWithProgress(solver, A, Eigen::MatrixXd::Ones(A.rows(), 2), [](Eigen::Index, double) {}),
                  std::invalid_argument);

  const Matrix zeroDiagonal = makeMatrixFromRows({{0, 1}, {1, 2}});
  CHECK(solver.compute(zeroDiagonal).info() == Eigen::NumericalIssue);
  CHECK(Vector(solver.solve(Vector::Ones(2))).hasNaN());
  CHECK(solver.info() == Eigen::NumericalIssue);
}

TEST_CASE("solveWithProgress reports the residuals of Eigen's IDRS loop") {
  const Matrix A = support::permuteRandomly(support::makeStencil5(20, 20), 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  Eigen::IDRS<Matrix, Smoother> solver(A);
  solver.setTolerance(1e-10);
  std::vector<double> residuals;
  const Vector x = solveWithProgress(solver, A, b, [&](Eigen::Index, double value) { residuals.push_back(value); });
  CHECK(computeRelativeResidual(A, x, b) < 1e-8);
  REQUIRE(residuals.size() >= solver.iterations());
  CHECK(residuals.front() > 1e-2);
  CHECK(residuals.back() == doctest::Approx(computeRelativeResidual(A, x, b)).scale(0));
}

TEST_CASE("Krylov solvers are bitwise reproducible for any thread count") {
  const Matrix A = support::permuteRandomly(support::makeStencil7(22, 20, 18), 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  for (const auto& solver : makeAllSolvers()) {
    CAPTURE(solver.name);
    const Vector expected = solver.solve(A, b, 1e-3).x;
    for (const int threadCount : {1, 5}) {
      const ForcedThreads forcedThreads(threadCount);
      CHECK(solver.solve(A, b, 1e-3).x == expected);
    }
  }
}

TEST_CASE("BiCGSTAB selects a stable omega for MulticolorGaussSeidel under locally strong convection") {
  constexpr int kSide = 80;
  const Matrix A = transformEntries(support::makeStencil5(kSide, kSide), [](int i, int j, double value) {
    const int gridRow = i / kSide;
    const double x = 2.0 * (i % kSide) / kSide - 1;
    const double y = 2.0 * gridRow / kSide - 1;
    return value + 1.4 * ((j > i) - (j < i)) * (std::abs(i - j) == 1 ? y * (1 - x * x) : -x * (1 - y * y));
  });
  const Vector b = support::makeRandomVector(A.rows(), 1);
  Eigen::BiCGSTAB<Matrix, Smoother> automaticOmega(A);
  Eigen::BiCGSTAB<Matrix, Smoother> unitOmega(A);
  unitOmega.preconditioner().setOmega(1);
  for (auto* solver : {&automaticOmega, &unitOmega})
    CHECK(computeRelativeResidual(A, Vector(solver->setTolerance(1e-8).solve(b)), b) <= 1e-8);
  CHECK(automaticOmega.iterations() <= unitOmega.iterations());
}

TEST_CASE("GMRES accepts any positive restart length and column-major storage") {
  const ColMajorMatrix A = makeDiagonallyDominant(makeRandomPattern(3, 300), 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  Eigen::GMRES<ColMajorMatrix, Smoother> solver(A);
  CHECK(solver.get_restart() == 30);
  for (const int restart : {1, 2, 1000000}) {
    solver.set_restart(restart);
    CHECK(computeRelativeResidual(A, Vector(solver.solve(b)), b) < 1e-14);
    CHECK(solver.info() == Eigen::Success);
  }
  CHECK_THROWS_AS(solver.set_restart(0), std::invalid_argument);
}

TEST_CASE("MINRES solves an indefinite system from one triangle and rejects a negative diagonal") {
  const Matrix A = support::makeStencil5(12, 12) - support::makeLaplacian(144, {}, 0.5);
  const Matrix lower = A.triangularView<Eigen::Lower>();
  const Matrix negative = -lower;
  const Vector b = support::makeRandomVector(A.rows(), 1);
  Eigen::MINRES<Matrix, Eigen::Lower, Smoother> solver;
  solver.preconditioner() = Smoother().setOmega(1.5);
  solver.compute(lower);
  CHECK(computeRelativeResidual(A, Vector(solver.setTolerance(1e-10).solve(b)), b) <= 1e-10);
  CHECK(solver.compute(negative).info() == Eigen::NumericalIssue);
  CHECK(contains(solver.preconditioner().lastErrorMessage(), "negative diagonal"));
}

TEST_CASE("ConjugateGradient reports the worst status and residual of several right-hand sides") {
  const Matrix A = makeNeumannLaplacian(8);
  Eigen::MatrixXd b = Eigen::MatrixXd::Zero(64, 6);
  b.row(0).setOnes();
  b.row(9).tail(5).setConstant(-1);
  Eigen::ConjugateGradient<Matrix, kBothTriangles, Smoother> cg(A);
  const ColMajorMatrix sparseRhs = b.sparseView();
  const ColMajorMatrix sparseSolution = cg.solve(sparseRhs);
  CHECK(cg.info() == Eigen::NoConvergence);
  CHECK(Eigen::MatrixXd(cg.solve(b)) == Eigen::MatrixXd(sparseSolution));
  CHECK(cg.info() == Eigen::NoConvergence);
  CHECK(cg.residual() > 0.1);
}

TEST_SUITE_END();
