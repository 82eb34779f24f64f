// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/GaussSeidel>

#include "../Fixtures/Oracles.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using Smoother = MulticolorGaussSeidel<double>;
constexpr Coloring kColorings[] = {Coloring::Auto, Coloring::Greedy, Coloring::JonesPlassmannLuby,
                                   Coloring::Sequential};

Smoother makeSmoother(const Matrix& A, Coloring coloring) { return Smoother().setColoring(coloring).compute(A); }

Vector sweepFromZero(const Smoother& smoother, Sweep sweep, int sweepCount = 1) {
  Vector x = Vector::Zero(smoother.rows());
  smoother.smooth(Vector::Ones(x.size()), x, sweep, sweepCount);
  return x;
}

/// A with its first \p denseRowCount rows weakly coupled to all others.
Matrix addDenseRows(const Matrix& A, int denseRowCount) {
  const auto rowCount = static_cast<int>(A.rows());
  support::Edges edges;
  for (int denseRow = 0; denseRow < denseRowCount; ++denseRow) edges = support::addStarEdges(rowCount, denseRow, edges);
  return A + 1e-7 * support::makeLaplacian(rowCount, edges, 0);
}

void checkAgainstSor(const Matrix& A, Coloring coloring, int blockSize, int columnCount) {
  const double omega = 1.3;
  Smoother smoother;
  smoother.setColoring(coloring).setBlockSize(blockSize).setOmega(omega).compute(A);
  REQUIRE(smoother.info() == Eigen::Success);
  const Permutation P = smoother.permutation();
  REQUIRE(isPermutation(P, A.rows()));
  const Eigen::MatrixXd B = support::makeRandomVector(A.rows() * columnCount, 1).reshaped(A.rows(), columnCount);
  const Eigen::MatrixXd guess = B.reverse();
  const auto computeExpected = [&](Eigen::MatrixXd x, Sweep sweep, int sweepCount) {
    for (int k = 0; k < sweepCount; ++k) {
      if (sweep != Sweep::Backward) applyReferenceSorSweep(A, P, B, x, omega, true, blockSize);
      if (sweep != Sweep::Forward) applyReferenceSorSweep(A, P, B, x, omega, false, blockSize);
    }
    return x;
  };
  for (const Sweep sweep : {Sweep::Forward, Sweep::Backward, Sweep::Symmetric}) {
    Eigen::MatrixXd x = guess;
    smoother.smooth(B, x, sweep, 2);
    CHECK(x.isApprox(computeExpected(guess, sweep, 2), 1e-12));
  }
  for (const int sweepCount : {1, 2})
    CHECK(smoother.setSweeps(sweepCount)
              .solve(B)
              .isApprox(computeExpected(0 * guess, Sweep::Symmetric, sweepCount), 1e-12));
}

}  // namespace

TEST_SUITE_BEGIN("gauss-seidel");

TEST_CASE("MulticolorGaussSeidel equals serial SOR in the order of its permutation for every colouring" *
          doctest::test_suite("slow")) {
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    CAPTURE(seed);
    const ForcedThreads forcedThreads(1 + static_cast<int>(seed % 3));
    const int nodeSize = std::array{1, 1, 1, 2, 3, 6, 4, 1}[seed % 8];
    Matrix A = makeDiagonallyDominant(expandToBlocks(nodeSize, makeRandomPattern(seed, 200 / nodeSize)), seed);
    if (seed % 2 == 0) reverseInnerIndices(A);
    for (const Coloring coloring : kColorings) {
      checkAgainstSor(A, coloring, 1, 1 + static_cast<int>(seed % 11));
      if (A.rows() % 2 == 0) checkAgainstSor(A, coloring, nodeSize == 1 ? 2 : nodeSize, seed % 4 == 0 ? 8 : 1);
    }
  }
}

TEST_CASE(
    "MulticolorGaussSeidel with a tiled schedule equals serial SOR and is bitwise reproducible for any thread count") {
  const Matrix patterns[] = {support::makeStencil27(16, 15, 14),
                             support::permuteRandomly(support::makeStencil7(24, 20, 18), 1),
                             expandToBlocks(3, support::makeStencil5(70, 50)),
                             support::makeLaplacian(8000, support::makePowerLawEdges(8000, 3, 1)),
                             support::makeLaplacian(30000, support::makePathEdges(30000, 30000)),
                             support::permuteRandomly(addDenseRows(support::makeStencil5(90, 80), 3), 1)};
  for (const Matrix& pattern : patterns) {
    const Matrix A = makeDiagonallyDominant(pattern, 1);
    for (const Coloring coloring : kColorings) {
      const Smoother reference = makeSmoother(A, coloring);
      const Vector x = sweepFromZero(reference, Sweep::Symmetric);
      Vector expected = Vector::Zero(A.rows());
      for (const bool isForward : {true, false})
        applyReferenceSorSweep(A, reference.permutation(), Vector(Vector::Ones(A.rows())), expected, 1, isForward);
      CHECK(x.isApprox(expected, 1e-12));
      CHECK(reference.schedule().tasks > 1);
      for (const int threadCount : {1, 3, 64}) {
        const ForcedThreads forcedThreads(threadCount);
        const Smoother recomputed = makeSmoother(A, coloring);
        CHECK(recomputed.permutation().indices() == reference.permutation().indices());
        CHECK(sweepFromZero(recomputed, Sweep::Symmetric) == x);
      }
    }
  }
}

TEST_CASE("MulticolorGaussSeidel::permutation is independent of the order of the stored entries") {
  Matrix A = support::permuteRandomly(support::makeStencil27(22, 20, 18), 1);
  for (const Coloring coloring : kColorings) {
    const Permutation P = makeSmoother(A, coloring).permutation();
    reverseInnerIndices(A);
    CHECK(makeSmoother(A, coloring).permutation().indices() == P.indices());
  }
}

TEST_CASE("MulticolorGaussSeidel colours are independent sets and Coloring::Greedy is first-fit") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const Matrix A = makeDiagonallyDominant(makeRandomPattern(seed, 200), seed);
    const auto neighbors = buildAdjacencySets(A);
    Eigen::VectorXi firstFit = Eigen::VectorXi::Constant(A.rows(), -1);
    for (int v = 0; v < A.rows(); ++v) {
      const std::set<int>& adjacent = neighbors.data()[v];
      do {
        ++firstFit[v];
      } while (std::any_of(adjacent.begin(), adjacent.end(), [&](int w) { return firstFit[w] == firstFit[v]; }));
    }
    const Smoother greedy = makeSmoother(A, Coloring::Greedy);
    CHECK(greedy.colors() == firstFit.maxCoeff() + 1);
    const Eigen::VectorXi colorsInSweepOrder = greedy.permutation() * firstFit;
    CHECK(std::is_sorted(colorsInSweepOrder.begin(), colorsInSweepOrder.end()));

    // No chain of dependent rows can be longer than the number of colours.
    const Smoother jpl = makeSmoother(A, Coloring::JonesPlassmannLuby);
    const Permutation order = jpl.permutation().inverse();
    Eigen::VectorXi chainLengths = Eigen::VectorXi::Zero(A.rows());
    for (const int v : order.indices()) {
      for (const int w : neighbors.data()[v]) chainLengths[v] = std::max(chainLengths[v], chainLengths[w]);
      ++chainLengths[v];
    }
    CHECK(chainLengths.maxCoeff() == jpl.colors());
  }
  for (const int n : {65, 257}) {
    const Matrix dense = (Eigen::MatrixXd::Ones(n, n) + n * Eigen::MatrixXd::Identity(n, n)).sparseView();
    for (const Coloring coloring : {Coloring::Greedy, Coloring::JonesPlassmannLuby})
      CHECK(makeSmoother(dense, coloring).colors() == n);
  }
}

TEST_CASE("MulticolorGaussSeidel reproduces the published values on the HPCG stencil") {
  const Matrix A = support::makeStencil27(8, 8, 8);
  const Smoother sequential = makeSmoother(A, Coloring::Sequential);
  const Smoother greedy = makeSmoother(A, Coloring::Greedy);
  CHECK(greedy.colors() == 8);
  CHECK(std::abs(sweepFromZero(sequential, Sweep::Symmetric, 5)[0] - 0.07511054) < 1e-8);
  CHECK(std::abs(sweepFromZero(greedy, Sweep::Symmetric, 5)[0] - 0.07273684) < 1e-8);
  for (const auto& [sweepCount, distance] :
       {std::pair{5, 0.5304713021583516}, {10, 0.15672233780717715}, {20, 0.00733167473733031}}) {
    CHECK(std::abs((sweepFromZero(sequential, Sweep::Symmetric, sweepCount) -
                    sweepFromZero(greedy, Sweep::Symmetric, sweepCount))
                       .norm() -
                   distance) < 1e-12);
  }
}

TEST_CASE("MulticolorGaussSeidel computes the exact sweeps of 2 x 2 systems") {
  using Vector2 = Eigen::Vector2d;
  Smoother smoother = makeSmoother(makeMatrixFromRows({{2, -1}, {-1, 2}}), Coloring::Sequential);
  CHECK(sweepFromZero(smoother, Sweep::Forward) == Vector2(0.5, 0.75));
  CHECK(sweepFromZero(smoother, Sweep::Symmetric) == Vector2(0.875, 0.75));
  CHECK(sweepFromZero(smoother, Sweep::Symmetric, 2) == Vector2(0.96875, 0.9375));
  CHECK(sweepFromZero(smoother, Sweep::Symmetric, 0) == Vector2(0, 0));
  CHECK(sweepFromZero(smoother.setOmega(1.5), Sweep::Forward) == Vector2(0.75, 1.3125));

  const ColMajorMatrix upper = makeMatrixFromRows({{2, 1}, {kNaN, 2}});
  CHECK(sweepFromZero(smoother.setOmega(1).compute(upper), Sweep::Symmetric) == Vector2(0.25, 0.5));
  for (const Coloring coloring : {Coloring::Greedy, Coloring::JonesPlassmannLuby})
    CHECK(smoother.setColoring(coloring).compute(upper).colors() == 2);

  const Eigen::Matrix2d inverse = Smoother(makeMatrixFromRows({{1, -1}, {-1, 4}})).solve(Eigen::Matrix2d::Identity());
  CHECK(inverse.isApprox(inverse.transpose()));
  CHECK((inverse(0, 0) > 0 && inverse.determinant() > 0));
}

TEST_CASE("MulticolorGaussSeidel accepts aliased and strided dense expressions") {
  const Smoother smoother(support::makeStencil5(5, 4));
  const Vector b = support::makeRandomVector(20, 1);
  const Vector expected = smoother.solve(b);
  Vector v = Vector::Constant(20, kNaN);
  v = smoother.solve(b);
  CHECK(v == expected);
  v = b;
  v = smoother.solve(v);
  CHECK(v == expected);
  v = smoother.solve(2 * b);
  CHECK(v == 2 * expected);
  Eigen::Matrix<double, Eigen::Dynamic, 3, Eigen::RowMajor> strided = Eigen::MatrixXd::Zero(20, 3);
  strided.col(0) = b;
  strided.col(1) = smoother.solve(strided.col(0));
  smoother.smooth(strided.col(0), strided.col(2));
  CHECK(strided.col(1) == expected);
  CHECK(strided.col(2).isApprox(expected));
}

TEST_CASE("MulticolorGaussSeidel reads the product of a permutation and a matrix in the correct storage order") {
  const Matrix A = makeDiagonallyDominant(makeRandomPattern(3, 60), 1);
  const Permutation P = makeRandomPermutation(A.rows(), 2);
  const ColMajorMatrix permuted = P.transpose() * A;
  const Vector b = support::makeRandomVector(A.rows(), 1);
  CHECK(Smoother().setSweeps(50).compute(P * permuted).solve(b).isApprox(Smoother().setSweeps(50).compute(A).solve(b)));
  const Matrix permutedRowMajor = permuted;
  CHECK(Smoother().compute(P * permutedRowMajor).solve(b).isApprox(Smoother(A).solve(b)));
}

TEST_CASE("MulticolorGaussSeidel orders dense rows last and keeps its iteration count") {
  const Matrix grid = support::makeStencil5(120, 120);
  const Matrix A = addDenseRows(grid, 2);
  CHECK(Smoother(A).permutation().indices().head(2).minCoeff() == A.rows() - 2);
  const auto countSmootherIterations = [](const Matrix& matrix) {
    Eigen::ConjugateGradient<Matrix, kBothTriangles, Smoother> cg(matrix);
    const Vector x = cg.setTolerance(1e-8).solve(support::makeRandomVector(matrix.rows(), 1));
    CHECK(cg.info() == Eigen::Success);
    return cg.iterations();
  };
  CHECK(countSmootherIterations(A) <= countSmootherIterations(grid) * 5 / 4);
}

TEST_CASE("MulticolorGaussSeidel needs memory proportional to the nonzeros with dense rows or wide bands") {
  support::Edges band;
  for (int i = 0; i < 1200; ++i) {
    for (int k = 1; k <= 500; ++k) band.emplace_back(i, (i + k) % 1200);
  }
  for (const Matrix& A :
       {support::makeLaplacian(30000, support::addStarEdges(30000, 9000, support::makePathEdges(30000, 30000))),
        support::makeLaplacian(1200, band)}) {
    for (const Coloring coloring : kColorings) {
      CHECK(makeSmoother(A, coloring).bytes() < static_cast<std::size_t>(14 * A.nonZeros() + 40 * A.rows()));
    }
  }
}

TEST_CASE("MulticolorGaussSeidel reports the cause of an invalid matrix and returns NaN from solve") {
  Matrix withNaN = makeMatrixFromRows({{2, 1}, {1, 2}});
  Matrix withInfinity = withNaN;
  withNaN.coeffRef(1, 0) = kNaN;
  withInfinity.coeffRef(1, 1) = std::numeric_limits<double>::infinity();
  Matrix withNaNInBlock = makeDiagonallyDominant(expandToBlocks(3, support::makeStencil5(2, 2)), 1);
  withNaNInBlock.coeffRef(4, 10) = kNaN;
  const std::pair<Matrix, const char*> cases[] = {{makeMatrixFromRows({{0, 1}, {1, 2}}), "row 0 has a zero"},
                                                  {makeMatrixFromRows({{kNaN, 1}, {1, 2}}), "row 0 has a zero"},
                                                  {withNaN, "row 1 holds NaN"},
                                                  {withInfinity, "row 1 holds NaN"},
                                                  {withNaNInBlock, "row 4 holds NaN"}};
  for (const auto& [A, cause] : cases) {
    for (const Coloring coloring : kColorings) {
      const Smoother smoother = makeSmoother(A, coloring);
      CHECK(smoother.info() == Eigen::NumericalIssue);
      CHECK(contains(smoother.lastErrorMessage(), cause));
      CHECK(smoother.solve(Vector::Ones(A.rows())).array().isNaN().all());
    }
  }
  CHECK(contains(Smoother(Matrix(2, 3)).lastErrorMessage(), "2 x 3"));
  CHECK(Smoother().setBlockSize(2).compute(support::makeStencil5(3, 1)).info() == Eigen::InvalidInput);
  CHECK(contains(Smoother().setBlockSize(2).compute(makeMatrixFromRows({{1, 1}, {1, 1}})).lastErrorMessage(),
                 "singular"));
  CHECK(Smoother()
            .setBlockSize(2)
            .compute(makeMatrixFromRows({{0, 1}, {1, 2}}))
            .solve(Vector::Ones(2))
            .isApprox(Eigen::Vector2d(-1, 1)));
  CHECK(Smoother().setBlockSize(2).compute(makeMatrixFromRows({{2e-34, 1e-17}, {1e-17, 2}})).info() == Eigen::Success);
  CHECK(Smoother(Matrix(0, 0)).solve(Vector()).eval().size() == 0);
}

TEST_CASE("MulticolorGaussSeidel::smooth leaves the unknown of an empty row unchanged") {
  Vector x = Vector::Constant(2, 7);
  Smoother(makeMatrixFromRows({{2, kNaN}, {kNaN, kNaN}})).smooth(Eigen::Vector2d(2, 0), x);
  CHECK(x == Eigen::Vector2d(1, 7));
}

TEST_CASE("MulticolorGaussSeidel::factorize accepts new values and reanalyses a new pattern") {
  const Matrix first = support::makeLaplacian(3, {{0, 1}});
  const Matrix second = support::makeLaplacian(3, {{0, 2}});
  Smoother smoother;
  smoother.setColoring(Coloring::Greedy).analyzePattern(first);
  for (const Matrix& A : {first, Matrix(3 * first), second, support::makeStencil5(4, 4)}) {
    CHECK(sweepFromZero(smoother.factorize(A), Sweep::Symmetric) ==
          sweepFromZero(makeSmoother(A, Coloring::Greedy), Sweep::Symmetric));
  }
  CHECK(smoother.factorize(makeMatrixFromRows({{0, 1}, {1, 2}})).info() == Eigen::NumericalIssue);
  CHECK(smoother.factorize(makeMatrixFromRows({{2, 1}, {1, 2}})).lastErrorMessage().empty());
}

TEST_CASE("MulticolorGaussSeidel throws on invalid arguments and invalid call order") {
  const Matrix A = support::makeStencil5(2, 2);
  Vector x = Vector::Zero(4);
  Smoother smoother;
  CHECK_THROWS_AS(smoother.solve(x), std::logic_error);
  CHECK_THROWS_AS(smoother.factorize(A), std::logic_error);
  CHECK_THROWS_AS(smoother.analyzePattern(A).smooth(x, x), std::logic_error);
  smoother.factorize(A);
  for (const double omega : {0.0, 2.0, kNaN}) CHECK_THROWS_AS(smoother.setOmega(omega), std::invalid_argument);
  CHECK_THROWS_AS(smoother.setSweeps(0), std::invalid_argument);
  CHECK_THROWS_AS(smoother.setBlockSize(0), std::invalid_argument);
  CHECK_THROWS_AS(smoother.solve(Vector(3)), std::invalid_argument);
  CHECK_THROWS_AS(smoother.smooth(x, x.head(3)), std::invalid_argument);
  CHECK_THROWS_AS(smoother.smooth(x, x, Sweep::Forward, -1), std::invalid_argument);
}

TEST_SUITE_END();
