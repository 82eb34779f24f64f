// SPDX-License-Identifier: MPL-2.0

// AutoSolver on stagnating and inconsistent systems, and the code that `declaration` returns.

#include <Eigen_extras/AutoSolver>
#include <Eigen_extras/Direct>
#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>
#include <unsupported/Eigen/IterativeSolvers>

#include "../Fixtures/TestSystems.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

std::string removeSpaces(std::string text) {
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  return text;
}

}  // namespace

/// Solves with `autoSolver`, and checks that its declaration equals the variadic code and that this code computes the
/// same x within `tolerance`.
#define CHECK_DECLARATION(autoSolver, tolerance, ...)                              \
  {                                                                                \
    const Vector b = A.selfadjointView<Eigen::Lower>() * makeSineVector(A.rows()); \
    const Vector expected = (autoSolver).solve(b);                                 \
    CHECK(removeSpaces((autoSolver).declaration()) == removeSpaces(#__VA_ARGS__)); \
    __VA_ARGS__                                                                    \
    CHECK(computeRelativeError(solver.solve(b), expected) <= (tolerance));         \
    CHECK(solver.info() == Eigen::Success);                                        \
  }

TEST_SUITE_BEGIN("auto");

TEST_CASE("AutoSolver without a tolerance is componentwise accurate") {
  // The solution for a point source decays by dozens of orders of magnitude. In 3D, a factorisation is too expensive.
  for (const Matrix& A : {shiftDiagonal(makeNeumannLaplacian(120), 1),
                          shiftDiagonal(makeRowSumsZero(support::makeStencil7(30, 30, 30)), 4),
                          addConvection(shiftDiagonal(makeRowSumsZero(support::makeStencil7(24, 24, 24)), 20), 0.5)}) {
    const Vector b = Vector::Unit(A.rows(), 0);
    AutoSolver<Matrix> solver(A);
    const Vector x = solver.solve(b);
    CAPTURE(solver.method());
    CHECK(solver.info() == Eigen::Success);
    CHECK(computeComponentwiseError(A, x, b) < 1e-14);
    CHECK(x.minCoeff() > 0);
    CHECK(x.minCoeff() < 1e-30);
  }
}

TEST_CASE("AutoSolver replaces a stagnating method") {
  constexpr int kRowCount = 50000;
  Matrix chain = transformEntries(support::makeGridStencil(kRowCount, 1, 1, 1, 1), [](int i, int j, double) {
    return i == j ? -1 : j < i ? 0.4 : 0.6;
  });
  chain.coeffRef(0, 0) = -0.4;
  const Matrix A = replaceRowByOnes(chain, kRowCount - 1);
  const Vector b = A * makeSineVector(kRowCount);
  AutoSolver<Matrix> solver(A);
  CHECK(computeRelativeResidual(A, Vector(solver.solve(b)), b) < 1e-12);
  CHECK(solver.info() == Eigen::Success);
  CHECK(solver.iterations() < 200);
}

TEST_CASE("AutoSolver rejects an inconsistent system within ten times the iterations of a consistent one" *
          doctest::test_suite("slow")) {
  for (const Matrix& A :
       {makeNeumannLaplacian(100), makeRowSumsZero(support::makeStencil7(30, 30, 30)),
        makeRowSumsZero(addConvection(support::makeStencil7(30, 30, 30), 0.05)), makeBirthDeathChain(60, 0.7)}) {
    for (const double offset : {1.0, 1e-4}) {
      const Vector b = A * makeSineVector(A.rows());
      AutoSolver<Matrix> solver(A);
      CHECK(computeRelativeResidual(A, Vector(solver.solve(b)), b) < 1e-12);
      const Eigen::Index consistentIterations = solver.iterations();
      CHECK(Vector(solver.compute(A).solve(Vector(b.array() + offset))).allFinite());
      CHECK(solver.info() == Eigen::NoConvergence);
      CHECK(contains(solver.lastErrorMessage(), "has no solution"));
      CHECK(solver.iterations() <= 10 * std::max<Eigen::Index>(consistentIterations, 10));
    }
  }
}

TEST_CASE("AutoSolver returns a residual no larger than that of the initial guess from a failed solve") {
  for (const Matrix& A : {makeNeumannLaplacian(30), makeBirthDeathChain(60, 0.7), support::makeStencil7(16, 16, 16)}) {
    const Vector guess = makeSineVector(A.rows());
    const Vector b = A * guess + 1e-3 * support::makeRandomVector(A.rows(), 1);
    AutoSolver<Matrix> solver(A);
    const Vector x = solver.setMaxIterations(3).setMemoryLimit(1500000).solveWithGuess(b, guess);
    CHECK(solver.info() == Eigen::NoConvergence);
    CHECK(computeRelativeResidual(A, x, b) <= computeRelativeResidual(A, guess, b));
    CHECK(solver.residual() == doctest::Approx(computeRelativeResidual(A, x, b)));
  }
}

TEST_CASE("AutoSolver falls back to SupernodalLU if SupernodalLDLT fails") {
  // A is Hermitian to working precision in norm, but its small entries determine the solution.
  const Matrix A = makeMatrixFromRows({{1, 1e-40}, {-3e-40, kNaN}});
  AutoSolver<Matrix> solver(A);
  CHECK(solver.method() == "SupernodalLDLT");
  const Eigen::Array2d x = solver.solve(Eigen::Vector2d(2, -3e-40));
  CHECK(solver.method() == "SupernodalLU");
  CHECK((x / Eigen::Array2d(1, 1e40) - 1).abs().maxCoeff() < 1e-15);
}

TEST_CASE("AutoSolver::declaration reproduces the method and its settings") {
  ColMajorMatrix A = support::makeStencil7(150, 16, 16);
  const Vector modes = Vector::Ones(A.rows());
  AutoSolver<ColMajorMatrix> autoSolver(A);
  CHECK_DECLARATION(autoSolver.setTolerance(1e-6).setNearNullspace(modes), 0,
                    Eigen::ConjugateGradient<Eigen::SparseMatrix<double>, Eigen::Lower | Eigen::Upper,
                                             Eigen_extras::MultigridPreconditioner<double>>
                        solver;
                    solver.setMaxIterations(76800).setTolerance(1e-06); solver.preconditioner().setNearNullspace(modes);
                    solver.compute(A);)

  A = makeRowSumsZero(support::makeStencil5(500, 2)).triangularView<Eigen::Lower>();
  AutoSolver<ColMajorMatrix, Eigen::Lower> lowerSolver(A);
  CHECK_DECLARATION(lowerSolver, 0, Eigen_extras::SupernodalLDLT<Eigen::SparseMatrix<double>> solver;
                    solver.setSingularityCheck(false).compute(A);)

  A = shiftDiagonal(support::makeStencil7(10, 10, 10), -0.5).triangularView<Eigen::Lower>();
  CHECK_DECLARATION(
      lowerSolver.compute(A).setTolerance(1e-10).setMemoryLimit(250000), 1e-7,
      const Eigen::SparseMatrix<double> whole = A.selfadjointView<Eigen::Lower>();
      Eigen::MINRES<Eigen::SparseMatrix<double>, Eigen::Lower, Eigen::DiagonalPreconditioner<double>> solver;
      solver.setMaxIterations(2000).setTolerance(1e-10); solver.compute(whole);
      solver.preconditioner().compute(Eigen::SparseMatrix<double>(
          (whole.cwiseAbs() * Eigen::VectorX<Eigen::SparseMatrix<double>::RealScalar>::Ones(A.cols()))
              .cast<double>()
              .eval()
              .asDiagonal()));)
}

TEST_CASE("AutoSolver::declaration passes the settings and both triangles to OrderedIncompleteLUT") {
  CHECK(internal::formatDeclaration({internal::Engine::Incomplete, internal::KrylovMethod::Bicgstab},
                                    {"M", "double", Eigen::Lower, {}, 1000, 0, false}) ==
        "const M whole = A.selfadjointView<Eigen::Lower>(); "
        "Eigen::BiCGSTAB<M, Eigen_extras::OrderedIncompleteLUT<double>> solver; solver.setMaxIterations(1000); "
        "solver.preconditioner().setDroptol(0.01).setFillfactor(3); solver.compute(whole);");
}

TEST_SUITE_END();
