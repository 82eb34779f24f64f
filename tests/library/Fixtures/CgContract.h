// SPDX-License-Identifier: MPL-2.0
#pragma once

// The contract of ConjugateGradient with any preconditioner of this library.

#include <Eigen/IterativeLinearSolvers>
#include <Eigen_extras/GaussSeidel>

#include "Common.h"

namespace testing {

template <class Preconditioner>
struct CgContract {
  using Cg = Eigen::ConjugateGradient<Matrix, kBothTriangles, Preconditioner>;
  using DiagonalCg = Eigen::ConjugateGradient<Matrix, kBothTriangles>;

  const Matrix A = support::permuteRandomly(support::makeStencil7(9, 8, 7), 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);

  /// At the default tolerance and at 1e-10, the solve must be as accurate as with Eigen's DiagonalPreconditioner.
  static void checkAgainstDiagonalCg(const Matrix& matrix, const Vector& rhs, const Vector& guess) {
    for (const double tolerance : {Eigen::NumTraits<double>::epsilon(), 1e-10}) {
      Cg cg(matrix);
      DiagonalCg diagonalCg(matrix);
      const Vector x = cg.setTolerance(tolerance).solveWithGuess(rhs, guess);
      const Vector expected = diagonalCg.setTolerance(tolerance).solveWithGuess(rhs, guess);
      CHECK(cg.info() == Eigen::Success);
      CHECK(cg.residual() == doctest::Approx(computeRelativeResidual(matrix, x, rhs)).scale(1e-13).epsilon(0.1));
      CHECK(computeRelativeResidual(matrix, x, rhs) <=
            std::max({tolerance, 10 * computeRelativeResidual(matrix, expected, rhs), 1e-15}));
    }
  }
  static void checkAgainstDiagonalCg(const Matrix& matrix, const Vector& rhs) {
    checkAgainstDiagonalCg(matrix, rhs, Vector::Zero(rhs.size()));
  }

  void checkIterationsAndError() const {
    checkAgainstDiagonalCg(A, b);
    Cg cg(A);
    for (const int maxIterations : {0, 1, 3}) {
      const Vector x = cg.setMaxIterations(maxIterations).solve(b);
      CHECK(cg.info() == Eigen::NoConvergence);
      CHECK(cg.iterations() == maxIterations);
      CHECK(cg.error() == doctest::Approx(computeRelativeResidual(A, x, b)).scale(0));
    }
    // Eigen's loop with the same preconditioner must produce the same iterates.
    const Vector x = cg.setTolerance(1e-8).setMaxIterations(500).solve(b);
    Vector expected = Vector::Zero(b.size());
    Eigen::Index iterations = 500;
    double error = 1e-8;
    Eigen::internal::conjugate_gradient(A, b, expected, cg.preconditioner(), iterations, error);
    CHECK(cg.iterations() == iterations);
    CHECK(x.isApprox(expected, 1e-11));
  }

  void checkRightHandSides() const {
    Cg cg(A);
    CHECK(Vector(cg.solveWithGuess(Vector::Zero(b.size()), b)).isZero(0));
    CHECK(cg.iterations() == 0);
    CHECK(Vector(cg.solveWithGuess(Vector(A * b), b)) == b);
    CHECK(cg.iterations() == 0);

    const Vector x = cg.solve(b);
    Vector v = b;
    v = cg.solve(v);
    CHECK(v == x);
    const Eigen::MatrixXd twoSolutions = cg.solve(b * Eigen::RowVector2d(1, 2));
    CHECK(twoSolutions == x * Eigen::RowVector2d(1, 2));
    const ColMajorMatrix sparseRhs = b.sparseView();
    const ColMajorMatrix sparseSolution = cg.solve(sparseRhs);
    CHECK(Vector(sparseSolution) == x);

    for (const double scale : {0x1p700, 0x1p-700}) CHECK(Vector(cg.solve(scale * b)) == scale * x);
    CHECK(cg.preconditioner().solve(b.array()).matrix() == Vector(cg.preconditioner().solve(b)));

    v[3] = kNaN;
    v = cg.solve(v);
    CHECK(cg.info() != Eigen::Success);
    v = cg.solveWithGuess(b, Vector::Constant(b.size(), kNaN));
    CHECK(cg.info() != Eigen::Success);
  }

  /// The tolerance determines which product computes the initial residual, and whether the final one is verified.
  void checkInitialGuesses() const {
    const ColMajorMatrix lower = A.triangularView<Eigen::Lower>();
    Eigen::ConjugateGradient<ColMajorMatrix, Eigen::Lower, Preconditioner> cg(lower);
    for (const double magnitude : {1e-3, 1.0, 1e4}) {
      for (const double tolerance : {1e-4, 1e-8, 1e-10}) {
        const Vector guess = magnitude * support::makeRandomVector(b.size(), 2);
        const double relativeResidual =
            computeRelativeResidual(A, Vector(cg.setTolerance(tolerance).solveWithGuess(b, guess)), b);
        CHECK(relativeResidual <= tolerance);
        if (tolerance == 1e-4) CHECK(cg.error() == doctest::Approx(relativeResidual).scale(0).epsilon(1e-3));
      }
    }
  }

  void checkTriangleSelection() const {
    const Vector expected = Cg(A).solve(b);
    Matrix upperNaN = A;
    for (int i = 0; i < A.rows(); ++i) {
      for (Matrix::InnerIterator it(upperNaN, i); it; ++it) it.valueRef() = it.col() > i ? kNaN : it.value();
    }
    const ColMajorMatrix lower = A.triangularView<Eigen::Lower>();
    const ColMajorMatrix upperNaNColMajor = upperNaN;
    for (const ColMajorMatrix* stored : {&lower, &upperNaNColMajor}) {
      CHECK(Vector(Eigen::ConjugateGradient<ColMajorMatrix, Eigen::Lower, Preconditioner>(*stored).solve(b))
                .isApprox(expected, 1e-13));
    }
    // A copy is detached from the solver, so its own UpLo parameter selects the triangle.
    Preconditioner copy =
        Eigen::ConjugateGradient<ColMajorMatrix, Eigen::Lower, Preconditioner>(lower).preconditioner();
    CHECK(copy.compute(upperNaN).info() == Eigen::NumericalIssue);
    const Matrix upper = upperNaN.transpose();
    CHECK(Vector(Eigen::ConjugateGradient<Matrix, Eigen::Upper, Preconditioner>(upper).solve(b))
              .isApprox(expected, 1e-13));
  }

  void checkModifiedValues() const {
    Matrix modified = A;
    Cg cg(modified);
    modified.diagonal().array() += 0.5;
    CHECK(computeRelativeResidual(modified, Vector(cg.solve(b)), b) < 1e-13);
    CHECK(cg.info() == Eigen::Success);
    CHECK(computeRelativeResidual(modified, Vector(cg.factorize(modified).solve(b)), b) < 1e-13);
    cg.preconditioner().compute(A);  // A preconditioner for another matrix must not replace the system matrix.
    CHECK(computeRelativeResidual(modified, Vector(cg.solve(b)), b) < 1e-13);
  }

  void checkConstraints() const {
    const auto isFixed = [](Eigen::Index i) { return i % 7 == 0; };
    const Vector fixedMask = Vector::NullaryExpr(b.size(), [&](Eigen::Index i) { return isFixed(i) ? 1.0 : 0.0; });
    const Vector freeRhs = b - b.cwiseProduct(fixedMask);
    Matrix emptyRows = A;
    Matrix identityRows = A;
    Matrix penalty = A;
    emptyRows.prune([&](Eigen::Index i, Eigen::Index j, double) { return !isFixed(i) && !isFixed(j); });
    checkAgainstDiagonalCg(emptyRows, freeRhs);
    checkAgainstDiagonalCg(emptyRows + 0 * A, freeRhs);
    Matrix refilled = emptyRows + 0 * A;
    const Cg staleCg(refilled);
    refilled.coeffs() = A.coeffs();
    CHECK(computeRelativeResidual(A, Vector(staleCg.solve(b)), b) < 1e-13);
    Cg inconsistentCg(emptyRows);
    CHECK(Vector(inconsistentCg.solve(b)).allFinite());
    CHECK(inconsistentCg.info() == Eigen::NoConvergence);

    identityRows.prune([&](Eigen::Index i, Eigen::Index j, double) { return !isFixed(i) || i == j; });
    for (int i = 0; i < A.rows(); i += 7) identityRows.coeffRef(i, i) = 1;
    checkAgainstDiagonalCg(identityRows, b, b - freeRhs);
    penalty.diagonal() += 1e30 * fixedMask;
    checkAgainstDiagonalCg(penalty, freeRhs);
    checkAgainstDiagonalCg(penalty, freeRhs + 1e30 * fixedMask);
    // With an initial guess, rounding errors in the penalty rows dominate the true residual, but x is accurate.
    const Matrix scaledPenalty = penalty - 0.999 * A;
    const Cg warmStartCg(scaledPenalty);
    CHECK(Vector(warmStartCg.solveWithGuess(1e-3 * freeRhs, b)).isApprox(Vector(Cg(penalty).solve(freeRhs)), 1e-10));
    CHECK(warmStartCg.info() == Eigen::Success);
  }

  void checkNegativeAndSemidefinite() const {
    checkAgainstDiagonalCg(-A, b);
    checkAgainstDiagonalCg(makeMatrixFromRows({{1, -1}, {-1, 1}}), Eigen::Vector2d(1, -1));
    for (Matrix laplacian :
         {support::makeStencil5(40, 30), A, support::makeLaplacian(900, support::makePathEdges(900, 3))}) {
      laplacian.diagonal() -= laplacian * Vector::Ones(laplacian.rows());
      laplacian *= 0.1;  // So that the row sums are not exactly zero.
      const Vector consistentRhs = laplacian * support::makeRandomVector(laplacian.rows(), 2);
      Cg cg(laplacian);
      CHECK(computeRelativeResidual(laplacian, Vector(cg.solve(consistentRhs)), consistentRhs) < 1e-12);
      CHECK(computeRelativeResidual(laplacian, Vector(cg.setTolerance(1e-10).solve(consistentRhs)), consistentRhs) <
            1e-10);
      CHECK(cg.info() == Eigen::Success);
    }
    // The variation of the solution is small relative to its mean.
    Matrix pressure = support::makeStencil5(40, 30);
    pressure.diagonal() -= pressure * Vector::Ones(pressure.rows());
    const Vector source = pressure * support::makeRandomVector(pressure.rows(), 2) / 1000;
    Cg cg(pressure);
    const Vector x = cg.setTolerance(1e-8).solveWithGuess(source, Vector::Constant(source.size(), 1e5));
    CHECK(computeRelativeResidual(pressure, x, source) < 1e-6);
    CHECK(cg.info() == Eigen::Success);
  }

  /// Rounding errors cause stagnation near the default tolerance, and a spurious solution of an inconsistent system.
  static void checkSingularSystems() {
    for (const int side : {20, 50, 80}) {
      Matrix laplacian = support::makeStencil5(side, side);
      for (int i = 0; i < laplacian.rows(); ++i) {
        for (Matrix::InnerIterator it(laplacian, i); it; ++it) it.valueRef() *= 1 + 0.3 * std::sin(i + it.index());
      }
      laplacian.diagonal() -= laplacian * Vector::Ones(laplacian.rows());
      Vector rhs = support::makeRandomVector(laplacian.rows(), 1);
      rhs.array() -= rhs.mean();
      Cg cg(laplacian);
      CHECK(computeRelativeResidual(laplacian, Vector(cg.solve(rhs)), rhs) < 1e-11);
      CHECK(cg.info() == Eigen::Success);
      for (const double rhsOffset : {1e-4, 1.0}) {
        for (const double tolerance : {Eigen::NumTraits<double>::epsilon(), 1e-8}) {
          const Vector x = cg.setTolerance(tolerance).setMaxIterations(150).solve((rhs.array() + rhsOffset).matrix());
          CHECK(cg.info() != Eigen::Success);
        }
      }
    }
  }

  void checkErrorHandling() const {
    const Matrix zeroDiagonal = makeMatrixFromRows({{0, 1}, {1, 2}});
    Cg cg;
    CHECK_THROWS_AS(cg.solve(b), std::logic_error);
    CHECK(cg.compute(zeroDiagonal).info() == Eigen::NumericalIssue);
    CHECK(contains(cg.preconditioner().lastErrorMessage(), "row 0"));
    for (const double value : {0, 1}) {
      CHECK(Vector(cg.solve(Vector::Constant(2, value))).hasNaN());
      CHECK(cg.info() == Eigen::NumericalIssue);
    }
    const Matrix rectangular(2, 3);
    const Matrix empty(0, 0);
    CHECK(cg.compute(rectangular).info() == Eigen::InvalidInput);
    CHECK(Vector(cg.compute(empty).solve(Vector())).size() == 0);
    CHECK_THROWS_AS(cg.compute(A).solve(Vector::Ones(2)), std::invalid_argument);
    CHECK_THROWS_AS(cg.solveWithGuess(b, Vector::Ones(2)), std::invalid_argument);
  }

  void checkCallback() const {
    Cg cg(A);
    const Vector expected = cg.setTolerance(1e-8).solve(b);
    std::vector<double> residuals;
    cg.setCallback([&](Eigen::Index iteration, double value) {
      residuals.push_back(value);
      CHECK(iteration == residuals.size());
    });
    CHECK(Vector(cg.solve(b)) == expected);
    CHECK(residuals.size() == cg.iterations() + 1);
    CHECK(residuals.back() == cg.error());
    cg.setCallback({});
    CHECK(residuals[1] ==
          doctest::Approx(computeRelativeResidual(A, Vector(cg.setMaxIterations(2).solve(b)), b)).scale(0));
    const ForcedThreads forcedThreads(3);
    cg.setCallback([](Eigen::Index, double) { throw std::runtime_error("stop"); });
    CHECK_THROWS_AS(Vector(cg.solve(b)), std::runtime_error);
  }

  static void checkReproducibility() {
    for (const Matrix& matrix :
         {support::permuteRandomly(support::makeStencil7(24, 22, 20), 1), support::makeStencil5(160, 130)}) {
      const Vector rhs = support::makeRandomVector(matrix.rows(), 1);
      const auto solve = [&] { return Vector(Cg(matrix).setMaxIterations(6).solve(rhs)); };
      const Vector expected = solve();
      for (const int threadCount : {1, 3, 8}) {
        const ForcedThreads forcedThreads(threadCount);
        CHECK(solve() == expected);
      }
    }
  }

  void runSubcases() const {
    SUBCASE("iterations() and error() and info() have Eigen's semantics") { checkIterationsAndError(); }
    SUBCASE("zero and aliased and sparse and non-finite right-hand sides are handled") { checkRightHandSides(); }
    SUBCASE("the tolerance is met from initial guesses of any magnitude") { checkInitialGuesses(); }
    SUBCASE("the solver's UpLo selects the triangle that is read") { checkTriangleSelection(); }
    SUBCASE("values modified after compute are used") { checkModifiedValues(); }
    SUBCASE("empty rows and identity rows and penalty rows are solved") { checkConstraints(); }
    SUBCASE("negative definite and pure Neumann systems are solved") { checkNegativeAndSemidefinite(); }
    SUBCASE("a singular system succeeds only if it is consistent") { checkSingularSystems(); }
    SUBCASE("invalid matrices and arguments are reported") { checkErrorHandling(); }
    SUBCASE("the callback receives each iteration's residual") { checkCallback(); }
    SUBCASE("the solution is bitwise identical for any thread count") { checkReproducibility(); }
  }
};

}  // namespace testing
