// SPDX-License-Identifier: MPL-2.0

// In every Krylov solver, `Success` implies that x is accurate.

#include <Eigen/IterativeLinearSolvers>
#include <Eigen_extras/Ordering>

#include "../Fixtures/IterativeSolvers.h"
#include "../Fixtures/TestSystems.h"

using namespace testing;

namespace {

/// The weights are non-uniform, so the row sums are zero only up to rounding.
Matrix makeWeightedNeumann(int side, double phase) {
  return makeRowSumsZero(transformEntries(makeNeumannLaplacian(side), [=](int i, int j, double value) {
    return value * (1 + 0.3 * std::sin(i + j + phase));
  }));
}

Vector makeZeroMeanRhs(Eigen::Index size) {
  const Vector rhs = support::makeRandomVector(size, 1);
  return rhs.array() - rhs.mean();
}

void checkReportedResidual(const Matrix& A, const Vector& b) {
  for (const auto& solver : makeAllSolvers()) {
    CAPTURE(solver.name);
    const auto result = solver.solve(A, b);
    if (result.success) CHECK(computeRelativeResidual(A, result.x, b) <= 1.01e-8);
    if (result.x.allFinite())
      CHECK(result.residual == doctest::Approx(computeRelativeResidual(A, result.x, b)).scale(0).epsilon(0.1));
  }
}

}  // namespace

TEST_SUITE_BEGIN("convergence");

TEST_CASE("Krylov solvers fail on an inconsistent system from any initial guess and after its values change" *
          doctest::test_suite("slow")) {
  for (const auto& solver : makeAllSolvers()) {
    CAPTURE(solver.name);
    for (Matrix A : {makeNeumannLaplacian(32), makeWeightedNeumann(16, 0),
                     Matrix(0.1 * makeRowSumsZero(support::makeStencil7(6, 6, 6)))}) {
      const Vector b = support::makeRandomVector(A.rows(), 1);
      const Vector zero = Vector::Zero(A.rows());
      solver.compute(A);
      Vector x = zero;
      for (int step = 0; step < 3; ++step) {
        const auto result = solver.solveWithGuess(b, x, 1e-8);
        CHECK(!result.success);
        x = result.x;
      }
      for (const double offset : {1.0, 1e17}) CHECK(!solver.solveWithGuess(b, zero.array() + offset, 1e-8).success);
      A.coeffs() *= 2;
      CHECK(!solver.solveWithGuess(b, zero, 1e-8).success);
    }
  }
}

TEST_CASE("Krylov solvers fail on a singular system with a slightly inconsistent right-hand side") {
  for (const auto& solver : makeAllSolvers()) {
    CAPTURE(solver.name);
    for (int phase = 0; phase < 6; ++phase) {
      const Matrix A = phase == 0 ? makeNeumannLaplacian(12) : makeWeightedNeumann(12, phase);
      for (const double rhsOffset : {1e-3, 1e-5, 1e-7}) {
        CAPTURE(rhsOffset);
        for (const double tolerance : {0.0, 1e-8})
          CHECK(!solver.solve(A, makeZeroMeanRhs(A.rows()).array() + rhsOffset, tolerance).success);
      }
    }
  }
}

TEST_CASE("Krylov solvers fail on a singular block beside penalty rows") {
  const auto isPenaltyRow = [](Eigen::Index i) { return i < 10; };
  Matrix A = makeRowSumsZero(transformEntries(
      makeNeumannLaplacian(10), [](int i, int j, double value) { return (i < 50) == (j < 50) ? value : 0; }));
  const Vector penalty = Vector::NullaryExpr(100, [&](Eigen::Index i) { return isPenaltyRow(i) ? 1e30 : 0; });
  A.diagonal() += penalty;
  Vector b = support::makeRandomVector(100, 1);
  b.tail(50) *= 1e-4;
  for (const auto& solver : makeAllSolvers()) {
    CAPTURE(solver.name);
    CHECK(!solver.solve(A, b).success);
    CHECK(!solver.solve(A, b + penalty).success);
  }
}

TEST_CASE_TEMPLATE("Krylov solvers converge in the unconstrained rows of a system with penalty rows", Scalar,
                   DOUBLE_AND(float)) {
  constexpr bool kIsDouble = std::is_same_v<Scalar, double>;
  constexpr int kSide = kIsDouble ? 100 : 30;
  const Vector expected =
      Vector::NullaryExpr(kSide * kSide, [](Eigen::Index i) { return static_cast<double>(i % kSide) / (kSide - 1); });
  const Vector boundaryMask = (expected.array() == 0 || expected.array() == 1).cast<double>();
  for (const auto& solver : makeAllSolvers<Scalar>()) {
    CAPTURE(solver.name);
    for (const double penalty : {1e8, 1e30}) {
      CAPTURE(penalty);
      Matrix A = makeNeumannLaplacian(kSide);
      A.diagonal() += penalty * boundaryMask;
      const Eigen::SparseMatrix<Scalar, Eigen::RowMajor> stored = A.cast<Scalar>();
      const Vector b = penalty * boundaryMask.cwiseProduct(expected);
      for (const double tolerance : {1e-5, kIsDouble ? 1e-10 : 1e-6, 0.0}) {
        CAPTURE(tolerance);
        const auto result = solver.solve(stored, b.cast<Scalar>(), tolerance);
        CHECK(result.success);
        CHECK((result.x.template cast<double>() - expected).norm() <=
              std::max(300 * tolerance, kIsDouble ? 1e-9 : 1e-4) * expected.norm());
        CHECK(result.iterations < (contains(solver.name, "multigrid") ? 40
                                   : contains(solver.name, "GMRES")   ? 500
                                                                      : 200));
      }
    }
  }
}

#ifdef HAS_ALL_SCALARS
TEST_CASE("Krylov solvers in float report Success on a high-contrast inclusion only if x is accurate") {
  for (const double weight : {1e2, 1e4, 1e5, 1e6}) {
    const auto isInInclusion = [](int i) { return std::abs(i % 30 - 15) < 6 && std::abs(i / 30 - 15) < 6; };
    Matrix A = makeRowSumsZero(transformEntries(makeNeumannLaplacian(30), [&](int i, int j, double value) {
      return isInInclusion(i) && isInInclusion(j) ? weight * value : value;
    }));
    A.diagonal().head(30).array() += 1;
    const Eigen::SparseMatrix<float, Eigen::RowMajor> stored = A.cast<float>();
    const Eigen::VectorXf b = support::makeRandomVector(900, 1).cast<float>();
    const Vector expected = Eigen::ConjugateGradient<Matrix, kBothTriangles>(A).solve(b.cast<double>());
    for (const auto& solver : makeAllSolvers<float>()) {
      CAPTURE(solver.name);
      solver.compute(stored);
      const auto result =
          solver.solveWithGuess(b, Eigen::VectorXf::Constant(900, static_cast<float>(expected.mean() / 100)), 1e-4);
      if (result.success) CHECK((result.x.cast<double>() - expected).norm() < 1e-3 * expected.norm());
      if (weight == 1e2 && contains(solver.name, "CG with")) CHECK(result.success);
    }
  }
}
#endif

TEST_CASE("Krylov solvers report the true residual of convective and indefinite and nearly singular systems" *
          doctest::test_suite("slow")) {
  const Matrix grid = support::makeStencil5(24, 24);
  const Matrix identity = support::makeLaplacian(576, {}, 1);
  const Vector b = support::makeRandomVector(576, 1);
  for (const double velocity : {1.5, 2.0, 3.0}) {
    checkReportedResidual(
        transformEntries(support::makeStencil5(40, 40),
                         [=](int i, int j, double value) { return value + velocity * ((j > i) - (j < i)); }),
        support::makeRandomVector(1600, 1));
  }
  checkReportedResidual(grid - 3 * identity, b);
  checkReportedResidual(
      transformEntries(grid, [](int i, int j, double value) { return i == 77 || j == 77 ? 0 : value; }), b);
  checkReportedResidual(makeNeumannLaplacian(24) + 1e-6 * identity, b);

  // On this matrix the recursive residual of BiCGSTAB deviates from the true residual.
  const Matrix A = transformEntries(support::makeStencil5(100, 100),
                                    [](int i, int j, double value) { return value + 1.5 * ((j > i) - (j < i)); });
  Eigen::BiCGSTAB<Matrix, Eigen_extras::MulticolorGaussSeidel<double>> solver(A);
  const Vector x = solver.setTolerance(1e-8).setMaxIterations(1000).solve(Vector::Ones(10000));
  CHECK((solver.info() != Eigen::Success || computeRelativeResidual(A, x, Vector(Vector::Ones(10000))) <= 1e-8));
}

TEST_CASE("Krylov solvers succeed at the default tolerance on consistent singular systems whose values change") {
  for (const auto& solver : makeAllSolvers()) {
    CAPTURE(solver.name);
    for (Matrix A :
         {makeNeumannLaplacian(12), makeWeightedNeumann(12, 0), makeNeumannLaplacian(40), makeWeightedNeumann(50, 1)}) {
      const Vector b = makeZeroMeanRhs(A.rows());
      solver.compute(A);
      for (int solveIndex = 0; solveIndex < 2; ++solveIndex) {
        CAPTURE(solveIndex);
        const auto result = solver.solveWithGuess(b, Vector::Zero(b.size()), 0);
        CHECK(result.success);
        CHECK(computeRelativeResidual(A, result.x, b) < 1e-10);  // A null-space component of x adds rounding errors.
        A.coeffs() *= 2;
      }
    }
  }
}

TEST_CASE("ConjugateGradient succeeds if rounding errors alone keep the residual above the tolerance") {
  // The beam equation, whose discrete solution is a quartic polynomial.
  constexpr int kNodeCount = 600;
  const Matrix secondDifference = support::makeGridStencil(kNodeCount, 1, 1, 1, 2);
  const Matrix A = secondDifference * secondDifference;
  const Vector b = Vector::Ones(kNodeCount);
  const Vector coordinates = Vector::LinSpaced(kNodeCount, 1, kNodeCount);
  const double length = kNodeCount + 1;
  const Vector expected = (coordinates.array().pow(4) - 2 * length * coordinates.array().cube() -
                           coordinates.array().square() + (std::pow(length, 3) + length) * coordinates.array()) /
                          24;
  Eigen::ConjugateGradient<Matrix, kBothTriangles, Eigen_extras::MultigridPreconditioner<double>> cg(A);
  const Vector x = cg.setTolerance(1e-8).solve(b);
  CHECK(cg.info() == Eigen::Success);
  CHECK(cg.residual() > 1e-7);
  CHECK(x.isApprox(expected, 1e-6));
}

TEST_CASE("Krylov solvers succeed despite the rounding errors of a dense row" * doctest::test_suite("slow")) {
  std::vector<AnySolver<double>> solvers = makeAllSolvers();
  solvers.push_back(makeAnySolver<Eigen::BiCGSTAB<Matrix, Eigen_extras::OrderedIncompleteLUT<double>>>("ILU", false));
  for (const int rowCount : {10000, 25000, 40000}) {
    const Matrix star =
        support::makeLaplacian(rowCount, support::addStarEdges(rowCount, rowCount == 25000 ? 0 : rowCount - 1), 1e-3);
    for (const Vector& expected : {makeSineVector(rowCount), Vector(makeSineVector(rowCount).array() + 1.1)}) {
      for (const auto& solver : solvers) {
        CAPTURE(solver.name);
        const auto result = solver.solve(star, star * expected, 0);
        CHECK(result.success);
        CHECK(computeRelativeError(result.x, expected) < 1e-9);
      }
    }
  }
}

TEST_SUITE_END();
