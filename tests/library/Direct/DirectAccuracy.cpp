// SPDX-License-Identifier: MPL-2.0

// Scaling, pivoting and singular matrices in the direct solvers.

#include <Eigen/SparseLU>
#include <thread>

#include "../Fixtures/DirectChecks.h"
#include "../Fixtures/TestSystems.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using DefaultLdlt = SupernodalLDLT<ColMajorMatrix>;
using DefaultLu = SupernodalLU<ColMajorMatrix>;

template <class Solver>
double solveAndComputeError(const Matrix& A, const Vector& expected) {
  const Solver solver(A);
  const Vector x = solver.solve(Vector(A * expected));
  CHECK(solver.lastErrorMessage() == "");
  return computeRelativeError(x, expected);
}

}  // namespace

TEST_SUITE_BEGIN("direct");

TEST_CASE_TEMPLATE("Direct solvers solve quasi-definite systems with tiny diagonals", Solver, DefaultLdlt, DefaultLu) {
  const auto makeKkt = [](double primalDiagonal, double dualDiagonal, double p, double q) {
    return makeMatrixFromRows({{primalDiagonal, kNaN, p}, {kNaN, primalDiagonal, q}, {p, q, dualDiagonal}});
  };
  CHECK(solveAndComputeError<Solver>(makeKkt(1e-10, -1e-6, 0.3, 0.7), Eigen::Vector3d(1, 2, 3)) < 3e-7);
  CHECK(solveAndComputeError<Solver>(makeKkt(1e-9, -1e-8, 1, 1), makeSineVector(3)) < 1e-7);
  CHECK(solveAndComputeError<Solver>(makeIncidenceSystem(12, 1e-8), makeSineVector(408)) < 2e-8);
  // The smallest singular value is delta, so rounding b alone causes an error of up to about epsilon / delta.
  CHECK(solveAndComputeError<Solver>(makeIncidenceSystem(3, 1e-9), makeSineVector(21)) <
        Eigen::NumTraits<double>::epsilon() / 1e-9);

  const Solver solver(
      makeMatrixFromRows({{1e-8, kNaN, 1, 1}, {kNaN, 1e8, kNaN, 1}, {1, kNaN, kNaN, kNaN}, {1, 1, kNaN, kNaN}}));
  const Eigen::Array4d x = solver.solve(Eigen::Vector4d(1, 2, 3, 5));
  CHECK((x / Eigen::Array4d(3, 2, 2e8 - 1 - 3e-8, -2e8 + 2) - 1).abs().maxCoeff() < 1e-15);
}

TEST_CASE("SupernodalLDLT computes the inertia of KKT matrices with entries near underflow") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    // Each constraint has one entry of order 1, in a distinct column, so the matrix has full rank.
    constexpr int kUnknownCount = 30;
    constexpr int kConstraintCount = 12;
    std::mt19937_64 random(seed);
    Triplets entries;
    for (int i = 0; i < kUnknownCount; ++i)
      entries.emplace_back(i, i, std::pow(10, 12 * support::drawUniform(random) - 6));
    for (int c = 0; c < kConstraintCount; ++c) {
      addSymmetricEntry(entries, kUnknownCount + c, c, 1);
      if (c % 2 == 0) entries.emplace_back(kUnknownCount + c, kUnknownCount + c, -1e-8);
      for (int k = 0; k < 6; ++k) {
        addSymmetricEntry(entries, kUnknownCount + c,
                          static_cast<int>(random() % static_cast<unsigned>(kUnknownCount + c)),
                          std::pow(10, -150 - 170 * support::drawUniform(random)));
      }
    }
    const Matrix A = assembleMatrix(kUnknownCount + kConstraintCount, entries);
    CHECK(DefaultLdlt(A).inertia().negative == kConstraintCount);
    CHECK(solveAndComputeError<DefaultLdlt>(A, makeSineVector(A.rows())) < 1e-9);
  }
}

TEST_CASE_TEMPLATE("Direct solvers refactorise reproducibly when iterative refinement stagnates", Solver, DefaultLdlt,
                   DefaultLu) {
  // Scaling the first pivot to 1 is stable in the scaled norm, and cancels all digits of x[0].
  const Matrix A = makeMatrixFromRows({{1e-60, 0.3, kNaN}, {0.3, kNaN, 1e-70}, {kNaN, 1e-70, 1}});
  const Vector expected = makeSineVector(3);
  const Vector b = A * expected;
  const Solver solver(A);
  Vector concurrentSolution;
  std::thread thread([&] { concurrentSolution = solver.solve(b); });
  const Vector x = solver.solve(b);
  thread.join();
  CHECK(computeRelativeError(x, expected) < 1e-15);
  CHECK(x == concurrentSolution);
  CHECK(x == Vector(Solver(solver).solve(b)));
}

TEST_CASE("Direct solvers keep their accuracy and approximate memory use under row and column scaling") {
  const auto checkInvariance = [](auto solver, const Matrix& A, const Vector& rowScales, const Vector& columnScales) {
    const Vector expected = makeSineVector(A.rows());
    const Vector b = A * expected;
    const double error = computeRelativeError(solver.compute(A).solve(b), expected);
    const std::size_t bytes = solver.bytes();
    solver.compute(Matrix(rowScales.asDiagonal() * A * columnScales.asDiagonal()));
    const Vector x = solver.solve(rowScales.cwiseProduct(b));
    CHECK(solver.lastErrorMessage() == "");
    CHECK(computeRelativeError(columnScales.cwiseProduct(x), expected) < 100 * error);
    // Scaling may delay some pivots. A second factorisation is allowed only if the unscaled matrix is ill-conditioned.
    if (error < 1e-10) CHECK(solver.bytes() < bytes + solver.factorBytes());
  };
  for (const Matrix& A :
       {support::makeStencil7(12, 12, 12), makeIncidenceSystem(20, 1e-3), makeIncidenceSystem(8, 1e-9)}) {
    const Vector ones = Vector::Ones(A.rows());
    Vector stepScales = ones;
    stepScales.head(A.rows() / 2).setConstant(1e-14);
    for (const Vector& scales : {stepScales, makeRandomScales(A.rows(), 40, 1), makeRandomScales(A.rows(), 200, 2)}) {
      CAPTURE(A.rows());
      CAPTURE(scales.minCoeff());
      checkInvariance(DefaultLdlt(), A, scales, scales);
      checkInvariance(DefaultLu(), A, scales, ones);
      checkInvariance(DefaultLu(), A, ones, scales);
      checkInvariance(DefaultLu(), A, scales, scales.reverse());
    }
  }
}

TEST_CASE("Direct solvers detect singular matrices without a small pivot under any scaling") {
  for (const int stateCount : {20, 60, 200}) {
    const Matrix A = makeBirthDeathChain(stateCount, 0.7);
    const Vector b = (A * makeSineVector(stateCount)).array() + 0.01;
    const Vector scales = makeRandomScales(stateCount, 50, 1);
    CHECK(contains(DefaultLu(A).lastErrorMessage(), "singular"));
    CHECK(contains(DefaultLu(Matrix(scales.asDiagonal() * A)).lastErrorMessage(), "singular"));
    const Eigen::SparseLU<ColMajorMatrix, AutoOrdering<int>> unchecked(A);
    CHECK(Vector(unchecked.solve(b)).size() == stateCount);
    CHECK(unchecked.info() == Eigen::NumericalIssue);

    const Matrix graded =
        makeRowSumsZero(transformEntries(support::makeGridStencil(stateCount, 1, 1, 1, 2),
                                         [](int i, int j, double value) { return value * std::pow(0.6, i + j); }));
    CHECK(contains(DefaultLdlt(graded).lastErrorMessage(), "singular"));
  }
}

TEST_CASE_TEMPLATE("Direct solvers with setSingularityCheck(false) succeed only on consistent systems", Solver,
                   DefaultLdlt, DefaultLu) {
  for (const Matrix& A : {makeNeumannLaplacian(40), makeNeumannLaplacian(2),
                          makeRowSumsZero(support::makeStencil5(64, 1)), makeMatrixFromRows({{1, 2}, {2, 4}})}) {
    Solver solver;
    REQUIRE(solver.setSingularityCheck(false).compute(A).info() == Eigen::Success);
    const Vector b = A * makeSineVector(A.rows());
    CHECK(computeRelativeResidual(A, Vector(solver.solve(b)), b) < 1e-12);
    CHECK(solver.info() == Eigen::Success);
    const Vector nullVector = Vector(solver.solve(Vector(b.array() + 1))).normalized();
    CHECK((A * nullVector).norm() < 1e-13);
    CHECK(solver.info() == Eigen::NumericalIssue);
    CHECK(contains(solver.lastErrorMessage(), "singular"));
    CHECK(solver.rcond() < 1e-15);
    CHECK(solver.setSingularityCheck(true).factorize(A).info() == Eigen::NumericalIssue);
    CHECK(solver.rcond() == 0);
  }
}

TEST_CASE("SparseLU with ParallelRCMOrdering accepts singular Laplacians as Eigen's does but not rank-one matrices" *
          doctest::test_suite("slow")) {
  using RcmLu = Eigen::SparseLU<ColMajorMatrix, ParallelRCMOrdering<int>>;
  int factorizedCount = 0;
  for (int size = 2; size <= 40; ++size) {
    for (const ColMajorMatrix& A : {ColMajorMatrix(makeNeumannLaplacian(size)),
                                    ColMajorMatrix(makeRowSumsZero(support::makeStencil5(size, 1)))}) {
      if (Eigen::SparseLU<ColMajorMatrix>(A).info() != Eigen::Success) continue;
      CHECK(RcmLu(A).info() == Eigen::Success);
      ++factorizedCount;
    }
  }
  CHECK(factorizedCount > 30);
  CHECK(RcmLu(makeMatrixFromRows({{1, 2}, {2, 4}})).info() == Eigen::NumericalIssue);
  CHECK(RcmLu(makeMatrixFromRows({{1, 0}, {2, 0}})).info() == Eigen::NumericalIssue);
}

TEST_CASE("SparseLU with ParallelRCMOrdering completes a Rayleigh quotient iteration") {
  const Matrix A = support::makeStencil5(15, 11);
  Vector v = Vector::Ones(A.rows()).normalized();
  Eigen::SparseLU<ColMajorMatrix, ParallelRCMOrdering<int>> lu;
  for (int step = 0; step < 8; ++step) {
    REQUIRE(lu.compute(shiftDiagonal(A, -v.dot(A * v))).info() == Eigen::Success);
    v = Vector(lu.solve(v)).normalized();
  }
  CHECK((A * v - v.dot(A * v) * v).norm() < 1e-13);
}

TEST_CASE("Direct solvers estimate the reciprocal 1-norm condition number in rcond") {
  const auto checkEstimate = [](const auto& solver, const ColMajorMatrix& A) {
    const Eigen::MatrixXd dense = A;
    const Eigen::MatrixXd inverse = DenseInverse<double>(dense.cast<Complex>()).inverse.real();
    const double expected =
        1 / (dense.cwiseAbs().colwise().sum().maxCoeff() * inverse.cwiseAbs().colwise().sum().maxCoeff());
    CHECK(solver.rcond() > 0.99 * expected);
    CHECK(solver.rcond() < 5 * expected);
  };
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const ColMajorMatrix A =
        makeRandomScales(64, 5, seed).asDiagonal() * makeDiagonallyDominant(support::makeStencil5(8, 8), seed);
    const ColMajorMatrix symmetric = A + ColMajorMatrix(A.transpose());
    checkEstimate(DefaultLu(A), A);
    checkEstimate(DefaultLdlt(symmetric), symmetric);
  }
  CHECK_THROWS_AS(DefaultLu().rcond(), std::logic_error);
}

TEST_SUITE_END();
