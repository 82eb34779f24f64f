// SPDX-License-Identifier: MPL-2.0
#include <Eigen_extras/AutoSolver>
#include <thread>

#include "../Fixtures/Common.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using Auto = AutoSolver<Matrix>;

/// Checks the solution and the reported residual, and returns the name of the method.
std::string solveAndGetMethod(const Auto& solver, const Matrix& A, const Vector& b) {
  const Vector x = solver.solve(b);
  CHECK_MESSAGE(solver.info() == Eigen::Success, solver.lastErrorMessage());
  CHECK(computeRelativeResidual(A, x, b) <= std::max(solver.tolerance(), 1e-10));
  CHECK(std::abs(solver.residual() - computeRelativeResidual(A, x, b)) < 1e-10);
  return solver.method();
}

std::string getSelectedMethod(const Matrix& A) {
  return solveAndGetMethod(Auto(A).setTolerance(1e-8), A, support::makeRandomVector(A.rows(), 1));
}

/// A grid Laplacian with a zero diagonal in every third row.
Matrix makeGridSaddlePoint() {
  return transformEntries(support::makeStencil5(31, 30),
                          [](int i, int j, double value) { return i % 3 == 0 && j % 3 == 0 ? 0 : value; });
}

/// Its positive row sums suggest good conditioning, but negating alternate unknowns gives a nearly singular Laplacian.
Matrix makeSignFlippedLaplacian() {
  return shiftDiagonal(makeRowSumsZero(support::makeStencil5(800, 15)), 1e-4).cwiseAbs();
}

}  // namespace

TEST_SUITE_BEGIN("auto");

TEST_CASE("AutoSolver selects the expected method for each class of matrix") {
  CHECK(getSelectedMethod(shiftDiagonal(support::makeStencil7(20, 20, 20), 500)) == "CG + DiagonalPreconditioner");
  CHECK(getSelectedMethod(shiftDiagonal(support::makeStencil7(20, 20, 20), 0.5)) == "CG + MulticolorGaussSeidel");
  CHECK(getSelectedMethod(-shiftDiagonal(support::makeStencil7(20, 20, 20), 0.5)) == "CG + MulticolorGaussSeidel");
  CHECK(getSelectedMethod(support::makeStencil7(150, 16, 16)) == "CG + MultigridPreconditioner");
  CHECK(getSelectedMethod(support::makeStencil5(2000, 4)) == "SupernodalLDLT");
  CHECK(getSelectedMethod(makeGridSaddlePoint()) == "SupernodalLDLT");
  CHECK(getSelectedMethod(addConvection(support::makeStencil5(2000, 4), 0.3)) == "SupernodalLU");
  CHECK(contains(getSelectedMethod(addConvection(support::makeStencil7(20, 20, 20), 0.3)), "BiCGSTAB"));
}

TEST_CASE("AutoSolver solves random nonsingular systems to working precision by default") {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    Matrix A = makeDiagonallyDominant(makeRandomPattern(seed, 300), seed);
    if (seed % 4 == 1) A += Matrix(A.transpose());
    if (seed % 4 == 2)
      A = transformEntries(A + Matrix(A.transpose()),
                           [](int i, int j, double value) { return i == j && i % 2 == 0 ? -value : value; });
    if (seed % 4 == 3) A = makeRandomPermutation(A.rows(), seed) * A;
    solveAndGetMethod(Auto(A), A, support::makeRandomVector(A.rows(), seed));
  }
}

TEST_CASE("AutoSolver replaces a slowly converging method reproducibly for any thread count") {
  const Matrix A = makeSignFlippedLaplacian();
  const Vector b = support::makeRandomVector(A.rows(), 1);
  Auto solver(A);
  Eigen::Index callCount = 0;
  solver.setCallback([&](Eigen::Index iteration, double) {
    ++callCount;
    CHECK(iteration == callCount);
  });
  const std::string initialMethod = solver.method();
  const Vector x = solver.solve(b);
  CHECK(solver.method() != initialMethod);
  CHECK((callCount > 1 && callCount < 300));
  CHECK(computeRelativeResidual(A, x, b) < 1e-11);
  const ForcedThreads forcedThreads(5);
  CHECK(Vector(Auto(A).solve(b)) == x);
}

TEST_CASE("AutoSolver switches to a factorisation after many solves or at once with setExpectedSolves") {
  const Matrix A = support::makeStencil5(60, 60);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  const Matrix wellConditioned = shiftDiagonal(A, 0.03);
  Auto solver(wellConditioned);
  CHECK(contains(solveAndGetMethod(solver.setTolerance(1e-8), wellConditioned, b), "CG"));
  for (int k = 0; k < 30; ++k) solveAndGetMethod(solver, wellConditioned, b);
  CHECK(solver.method() == "SupernodalLDLT");
  CHECK(solver.declaration() ==
        "Eigen_extras::SupernodalLDLT<Eigen::SparseMatrix<double, Eigen::RowMajor>> solver(A);");
  CHECK(solveAndGetMethod(solver.factorize(A), A, b) == "SupernodalLDLT");
  CHECK(solveAndGetMethod(Auto(wellConditioned).setTolerance(1e-8).setExpectedSolves(100), wellConditioned, b) ==
        "SupernodalLDLT");
  const Matrix unsymmetric = transformEntries(A, [](int i, int j, double value) { return j > i ? value / 2 : value; });
  CHECK(!contains(solveAndGetMethod(solver.factorize(unsymmetric), unsymmetric, b), "LDLT"));
}

TEST_CASE("AutoSolver::declaration contains the index type of the matrix") {
  using WideIndexMatrix = Eigen::SparseMatrix<double, Eigen::ColMajor, long long>;
  CHECK(contains(AutoSolver<WideIndexMatrix>(WideIndexMatrix(support::makeStencil5(5, 5))).declaration(),
                 "<double, Eigen::ColMajor, long long>"));
}

TEST_CASE("AutoSolver respects setMemoryLimit and reports a failure that the limit causes") {
  const Matrix A = shiftDiagonal(support::makeStencil7(14, 14, 14), -0.2);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  Auto unlimited(A);
  Auto limited(A);
  CHECK(solveAndGetMethod(unlimited.setExpectedSolves(1000), A, b) == "SupernodalLDLT");
  const std::size_t memoryLimit = unlimited.bytes() / 2;
  CHECK(solveAndGetMethod(limited.setExpectedSolves(1000).setMemoryLimit(memoryLimit).setTolerance(1e-8), A, b) !=
        "SupernodalLDLT");
  CHECK(limited.bytes() <= memoryLimit);
  CHECK(Vector(limited.setMemoryLimit(1000).solve(b)).isZero());
  CHECK(limited.info() == Eigen::NoConvergence);
  CHECK(contains(limited.lastErrorMessage(), "memory limit"));
}

TEST_CASE("AutoSolver solves a singular system only if it is consistent") {
  for (const Matrix& A : {makeNeumannLaplacian(25), makeRowSumsZero(support::makeStencil5(500, 2)),
                          Matrix(makeNeumannLaplacian(12) * makeNeumannLaplacian(12))}) {
    const Vector b = support::makeRandomVector(A.rows(), 1);
    Auto solver(A);
    CHECK(Vector(solver.setTolerance(1e-8).solve(b)).allFinite());
    CHECK(solver.info() == Eigen::NoConvergence);
    CHECK(contains(solver.lastErrorMessage(), "singular"));
    solveAndGetMethod(solver, A, A * b);
  }
}

TEST_CASE("AutoSolver accepts any storage format and triangle and right-hand side type") {
  const Matrix A = support::permuteRandomly(support::makeStencil7(9, 8, 7), 1);
  const Eigen::MatrixXd B = support::makeRandomVector(11 * A.rows(), 1).reshaped(A.rows(), 11);
  ColMajorMatrix lower = A.triangularView<Eigen::Lower>();
  lower.reserve(Eigen::VectorXi::Constant(A.rows(), 2));
  Matrix uncompressed = A;
  uncompressed.reserve(Eigen::VectorXi::Constant(A.rows(), 2));
  using WideIndexMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t>;
  const Eigen::MatrixXd X = Auto(A).solve(B);
  CHECK(computeRelativeResidual(A, X, B) < 1e-13);
  CHECK(X.isApprox(AutoSolver<ColMajorMatrix, Eigen::Lower>(lower).solve(B)));
  CHECK(X.isApprox(Auto(uncompressed).solve(B)));
  CHECK(X.isApprox(AutoSolver<WideIndexMatrix>(WideIndexMatrix(A)).solve(B)));
  CHECK(X.isApprox(Auto(A).solve(ColMajorMatrix(B.sparseView())).toDense()));
  Vector v = B.col(0);
  v = Auto(2 * A).solve(v);
  CHECK(v.isApprox(X.col(0) / 2));
  CHECK(Vector(Auto(A).solve(Vector::Zero(A.rows()))).isZero(0));
  CHECK(Vector(Auto(Matrix()).solve(Vector())).size() == 0);
}

TEST_CASE("AutoSolver uses the initial guess and has independent copies that solve concurrently") {
  const Matrix A = shiftDiagonal(support::makeStencil7(20, 20, 20), 0.5);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  Auto solver(A);
  const Vector x = solver.setTolerance(1e-8).solve(b);
  CHECK(solver.iterations() > 3);
  CHECK(solver.solveWithGuess(b, x) == x);
  CHECK(solver.iterations() == 0);
  Auto copy = solver;
  solver.compute(makeGridSaddlePoint());
  const Auto moved = std::move(copy);
  Vector concurrentSolution;
  std::thread thread([&] { concurrentSolution = moved.solve(b); });
  CHECK(Vector(moved.solve(b)) == x);
  thread.join();
  CHECK(concurrentSolution == x);
}

TEST_CASE("AutoSolver reports invalid input and invalid calls") {
  Matrix A = support::makeStencil5(5, 5);
  Vector b = Vector::Ones(25);
  CHECK_THROWS_AS(Auto().solve(b), std::logic_error);
  CHECK_THROWS_AS(Auto(A).solve(b.head(3)), std::invalid_argument);
  CHECK_THROWS_AS(Auto().setTolerance(-1), std::invalid_argument);
  CHECK_THROWS_AS(Vector(Auto(A).setBlockSize(2).solve(b)), std::invalid_argument);
  CHECK(Auto(Matrix(2, 3)).info() == Eigen::InvalidInput);
  Auto solver(A);
  b[3] = kNaN;
  CHECK(Vector(solver.solve(b)).hasNaN());
  CHECK(solver.info() == Eigen::NumericalIssue);
  A.coeffRef(7, 8) = kNaN;
  CHECK(solver.compute(A).info() == Eigen::NumericalIssue);
  CHECK(contains(solver.lastErrorMessage(), "row 7"));
}

TEST_SUITE_END();
