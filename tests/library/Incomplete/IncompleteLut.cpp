// SPDX-License-Identifier: MPL-2.0
#include <Eigen_extras/Ordering>

#include "../Fixtures/DirectChecks.h"
#include "../Fixtures/TestSystems.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using Ilu = OrderedIncompleteLUT<double>;

template <class Solver>
Eigen::Index countIluIterations(Solver& solver, const Matrix& A) {
  const Vector b = support::makeRandomVector(A.rows(), 1);
  const Vector x = solver.setTolerance(1e-8).setMaxIterations(500).solve(b);
  CHECK(solver.info() == Eigen::Success);
  CHECK(computeRelativeResidual(A, x, b) <= 1.01e-8);
  return solver.iterations();
}

/// Sets `dropTolerance` and `fillFactor` explicitly, so that the factors stay incomplete.
template <class Solver = Eigen::BiCGSTAB<Matrix, Ilu>>
Eigen::Index countIterationsWithDropping(const Matrix& A, double dropTolerance = 0.01, int fillFactor = 3) {
  Solver solver;
  solver.preconditioner().setDroptol(dropTolerance).setFillfactor(fillFactor);
  CHECK(!solver.compute(A).preconditioner().isComplete());
  CHECK(solver.preconditioner().nonZeros() <= fillFactor * A.nonZeros() + A.rows());
  return countIluIterations(solver, A);
}

}  // namespace

TEST_SUITE_BEGIN("incomplete");

TEST_CASE("OrderedIncompleteLUT solves the system if the drop tolerance is zero or tiny") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    CAPTURE(seed);
    const ColMajorMatrix A = makeDiagonallyDominant(makeRandomPattern(seed, 200), seed);
    const Vector b = support::makeRandomVector(A.rows(), 1);
    CHECK(computeRelativeResidual(A, Vector(OrderedIncompleteLUT<double, Eigen::AMDOrdering<int>>(A, 0, 200).solve(b)),
                                  b) < 1e-12);
    const Ilu nearlyComplete(A, 2e-7, 200);
    CHECK(!nearlyComplete.isComplete());
    CHECK(computeRelativeResidual(A, Vector(nearlyComplete.solve(b)), b) < 1e-5);
  }
}

TEST_CASE("OrderedIncompleteLUT has fill that depends on the ordering and is bounded by the fill factor") {
  const Matrix A = support::permuteRandomly(addConvection(support::makeStencil5(40, 40), 0.3), 1);
  CHECK(countIterationsWithDropping(A, 1e-4, 20) < countIterationsWithDropping(A, 0.02, 20) / 2);
  CHECK(countIterationsWithDropping(A, 1e-4, 6) < countIterationsWithDropping(A, 1e-4, 1) / 2);
  const Matrix path = support::permuteRandomly(support::makeGridStencil(500, 1, 1, 1, 2), 1);
  CHECK(Ilu(path, 1e-6).nonZeros() == path.nonZeros());
  CHECK(OrderedIncompleteLUT<double, Eigen::NaturalOrdering<int>>(path, 1e-6).nonZeros() > path.nonZeros() + 300);
}

TEST_CASE("OrderedIncompleteLUT converges with scaled or permuted or dense rows and with constraints") {
  const Matrix A = addConvection(support::makeStencil7(14, 14, 14), 0.4);
  const auto n = static_cast<int>(A.rows());
  const Eigen::Index baselineIterations = countIterationsWithDropping(A);
  const Vector scales = (8 * support::makeRandomVector(n, 3).array()).exp();
  const Permutation P = makeRandomPermutation(n, 2);
  CHECK(countIterationsWithDropping(Matrix(P * Matrix(A * scales.asDiagonal()))) <= 2 * baselineIterations);
  CHECK(countIterationsWithDropping<Eigen::GMRES<Matrix, Ilu>>(scales.asDiagonal() * A) <= 4 * baselineIterations);
  CHECK(countIterationsWithDropping(A + 0.01 * support::makeLaplacian(n, support::addStarEdges(n, 5))) <=
        2 * baselineIterations);
  const Matrix constrained = transformEntries(support::makeStencil7(14, 14, 14), [](int i, int j, double value) {
    const bool isConstraintRow = i % 5 == 0;
    const bool isConstraintColumn = j % 5 == 0;
    return isConstraintRow && isConstraintColumn ? 0 : isConstraintRow || isConstraintColumn ? std::cos(i * j) : value;
  });
  CHECK(countIterationsWithDropping(constrained, 0.003, 6) < 100);
}

TEST_CASE("OrderedIncompleteLUT shifts the diagonal until the factors are stable") {
  const Matrix A = addConvection(support::makeStencil7(16, 16, 16), 12);
  const Vector ones = Vector::Ones(A.rows());
  for (const double dropTolerance : {0.3, 0.1, 0.01})
    CHECK(computeRelativeResidual(A, Vector(Ilu(A, dropTolerance, 1).solve(ones)), ones) < 1e4);
  Eigen::BiCGSTAB<Matrix, Ilu> solver(A);
  countIluIterations(solver, A);
}

TEST_CASE(
    "OrderedIncompleteLUT by default solves systems with weak or zero diagonals and consistent singular systems") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const Matrix A = makeRandomMatrix<double>(seed);
    Eigen::GMRES<Matrix, Ilu> solver(A);
    if (SupernodalLU<Matrix>(A).info() == Eigen::Success) countIluIterations(solver, A);
  }
  const Matrix A = makeNeumannLaplacian(20);
  const Vector b = A * support::makeRandomVector(400, 1);
  Eigen::BiCGSTAB<Matrix, Ilu> solver(A);
  CHECK(computeRelativeResidual(A, Vector(solver.setTolerance(1e-8).solve(b)), b) < 1.01e-8);
}

TEST_CASE("OrderedIncompleteLUT is bitwise reproducible for any thread count") {
  const Matrix A = support::permuteRandomly(addConvection(support::makeStencil7(30, 30, 30), 0.5), 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  Vector expected;
  for (const int threadCount : {1, 5}) {
    const ForcedThreads forcedThreads(threadCount);
    Eigen::BiCGSTAB<Matrix, Ilu> solver(A);
    CHECK(countIluIterations(solver.factorize(A), A) < 25);
    CHECK(!solver.preconditioner().isComplete());
    if (threadCount == 1) expected = solver.solve(b);
    CHECK((Vector(solver.solve(b)) == expected));
  }
}

TEST_CASE("OrderedIncompleteLUT::factorize reuses the pattern of the factors only while it remains effective") {
  const auto makeAnisotropicLaplacian = [](double anisotropy) {
    const Matrix couplings = transformEntries(support::makeStencil5(50, 50), [=](int i, int j, double value) {
      return value * (std::abs(i - j) == 1 ? anisotropy : 1 / anisotropy);
    });
    return Matrix(makeRowSumsZero(couplings) + support::makeLaplacian(2500, {}, 0.1));
  };
  Eigen::BiCGSTAB<Matrix, Ilu> solver;
  solver.preconditioner().setDroptol(0.01).setFillfactor(3);
  const Matrix initial = makeAnisotropicLaplacian(20);
  const Matrix similar = makeAnisotropicLaplacian(16);
  const Matrix rotated = makeAnisotropicLaplacian(0.05);
  const Eigen::Index nonZeroCount = solver.compute(initial).preconditioner().nonZeros();
  const Eigen::Index iterations = countIluIterations(solver, initial);
  CHECK(solver.factorize(similar).preconditioner().nonZeros() == nonZeroCount);
  CHECK(countIluIterations(solver, similar) <= iterations + 3);
  CHECK(countIluIterations(solver.factorize(rotated), rotated) <= iterations + 3);
}

TEST_CASE("OrderedIncompleteLUT solves Markov chain and KKT and singular and tree systems" *
          doctest::test_suite("slow")) {
  const auto countIterations = [](const Matrix& A, const Vector& b, Eigen::Index maxIterations) {
    Eigen::BiCGSTAB<Matrix, Ilu> solver(A);
    CHECK(computeRelativeResidual(A, Vector(solver.setMaxIterations(maxIterations).solve(b)), b) < 1e-12);
    CHECK(solver.info() == Eigen::Success);
    return solver.iterations();
  };
  const auto countIterationsForSine = [&](const Matrix& A, Eigen::Index maxIterations = 1000) {
    return countIterations(A, A * makeSineVector(A.rows()), maxIterations);
  };
  countIterations(replaceRowByOnes(makeTandemQueues(300), 0), Vector::Unit(90000, 0), 1000);
  countIterationsForSine(makeIncidenceSystem(3, 1e-9));
  countIterationsForSine(makeMatrixFromRows({{1, 1, 1}, {1, kNaN, kNaN}, {2, kNaN, kNaN}}));
  countIterationsForSine(makeMatrixFromRows({{1, kNaN}, {2, kNaN}}));
  countIterationsForSine(support::makeStencil7(16, 16, 16), 8);

  support::Edges tree;
  std::mt19937_64 random(1);
  for (int v = 1; v < 100000; ++v) tree.emplace_back(v, random() % static_cast<unsigned>(v));
  CHECK(countIterationsForSine(support::makeLaplacian(100000, tree, 1e-3)) <= 4);
}

TEST_CASE("OrderedIncompleteLUT switches reproducibly to complete factors when a solve stagnates") {
  // An ill-conditioned stiffness matrix whose positive row sums suggest good conditioning.
  const Matrix laplacian = shiftDiagonal(makeRowSumsZero(support::makeStencil7(60, 8, 8)), 1e-3).cwiseAbs();
  const Matrix A = laplacian * laplacian;
  const Vector b = A * makeSineVector(A.rows());
  Eigen::BiCGSTAB<Matrix, Ilu> solver;
  solver.preconditioner().setDroptol(0.02).setFillfactor(20);
  REQUIRE(!solver.compute(A).preconditioner().isComplete());
  const std::size_t bytes = solver.preconditioner().bytes();
  Eigen::Index callCount = 0;
  solver.setCallback([&](Eigen::Index iteration, double) {
    ++callCount;
    CHECK(iteration == callCount);
  });
  const Vector x = solver.solve(b);
  CHECK(solver.info() == Eigen::Success);
  CHECK(computeRelativeResidual(A, x, b) < 1e-14);
  CHECK(solver.iterations() == callCount);
  CHECK(solver.iterations() < 100);
  CHECK(solver.preconditioner().bytes() > 2 * bytes);
  CHECK(Vector(solver.setCallback(nullptr).solve(b)) == x);
}

TEST_CASE("OrderedIncompleteLUT keeps about the same fill and iteration count under row scaling" *
          doctest::test_suite("slow")) {
  const Matrix A = support::makeStencil7(32, 32, 32);
  Vector stepScales = Vector::Ones(A.rows());
  stepScales.head(A.rows() / 2).setConstant(1e-14);
  Eigen::BiCGSTAB<Matrix, Ilu> solver(A);
  const Eigen::Index nonZeroCount = solver.preconditioner().nonZeros();
  const Vector b = A * makeSineVector(A.rows());
  CHECK(computeRelativeError(solver.setTolerance(1e-10).solve(b), makeSineVector(A.rows())) < 1e-6);
  const Eigen::Index iterations = solver.iterations();
  for (const Vector& scales : {stepScales, makeRandomScales(A.rows(), 40, 1)}) {
    const Matrix scaled = scales.asDiagonal() * A;
    CHECK(solver.compute(scaled).preconditioner().nonZeros() < nonZeroCount * 5 / 4);
    CHECK(computeRelativeError(solver.solve(scales.cwiseProduct(b)), makeSineVector(A.rows())) < 1e-6);
    CHECK(solver.iterations() < iterations * 3 / 2);
  }
}

TEST_CASE("OrderedIncompleteLUT reports invalid input and invalid calls") {
  const Matrix A = support::makeStencil5(9, 9);
  const Vector b = Vector::Ones(81);
  Ilu ilu;
  CHECK_THROWS_AS(ilu.solve(b), std::logic_error);
  CHECK_THROWS_AS(ilu.factorize(A), std::logic_error);
  CHECK_THROWS_AS(ilu.compute(ColMajorMatrix(2, 3)), std::invalid_argument);
  CHECK_THROWS_AS(ilu.setDroptol(-1), std::invalid_argument);
  CHECK_THROWS_AS(ilu.compute(A).solve(b.head(3)), std::invalid_argument);
  CHECK(Ilu(A.selfadjointView<Eigen::Lower>()).solve(b).isApprox(Vector(ilu.solve(b))));
  CHECK(ilu.compute(Matrix(A * kNaN)).info() == Eigen::NumericalIssue);
  CHECK(contains(
      ilu.compute(transformEntries(A, [](int i, int, double value) { return i == 77 ? 0 : value; })).lastErrorMessage(),
      "row 77 is zero"));
  CHECK(Vector(ilu.solve(b)).hasNaN());
  CHECK(ilu.compute(Matrix(0, 0)).info() == Eigen::Success);
}

TEST_SUITE_END();
