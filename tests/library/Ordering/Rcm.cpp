// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/Ordering>

#include "../Fixtures/Oracles.h"
#include "support/BoostOrderings.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

constexpr RCMAlgorithm kAlgorithms[] = {RCMAlgorithm::Auto, RCMAlgorithm::Serial, RCMAlgorithm::Leveled,
                                        RCMAlgorithm::Bucket, RCMAlgorithm::Unordered};

Eigen::Index computeRcmBandwidth(const Matrix& A) { return bandwidth(A, rcmPermutation(A)); }

}  // namespace

TEST_SUITE_BEGIN("ordering");

TEST_CASE("rcmPermutation matches the reference Cuthill-McKee order for every algorithm and thread count") {
  std::vector<Matrix> matrices{support::permuteRandomly(support::makeStencil27(9, 8, 7), 1),
                               expandToBlocks(4, support::permuteRandomly(support::makeStencil7(6, 5, 5), 2)),
                               support::makeLaplacian(900, support::makePowerLawEdges(900, 2, 3))};
  for (std::uint64_t seed = 0; seed < 12; ++seed) matrices.push_back(makeRandomPattern(seed, 500));
  for (const int firstComponentSize : {12, 400}) {  // Many small components, with or without a large one.
    auto edges = support::makePowerLawEdges(firstComponentSize, 2, 4);
    int firstVertex = firstComponentSize;
    int size = 2;
    while (firstVertex + size <= 900) {
      for (const auto& [i, j] : support::makePowerLawEdges(size, 1 + size % 3, 5))
        edges.emplace_back(firstVertex + i, firstVertex + j);
      firstVertex += size;
      size = 2 + firstVertex % 37;
    }
    matrices.push_back(support::permuteRandomly(support::makeLaplacian(900, edges), 6));
  }
  for (const Matrix& A : matrices) {
    const int startVertex = static_cast<int>(A.rows()) / 3;
    const std::vector<int> expected = computeReferenceCuthillMcKee(A, startVertex);
    const Permutation serialPermutation = rcmPermutation(A, {RCMAlgorithm::Serial});
    for (const int threadCount : {1, 2, 3, 8, 64}) {
      const ForcedThreads forcedThreads(threadCount);
      for (const RCMAlgorithm algorithm : kAlgorithms) {
        CAPTURE(threadCount);
        CAPTURE(algorithm);
        const Permutation P = rcmPermutation(A, {algorithm, RCMEffort::Fast, startVertex, false});
        REQUIRE(isPermutation(P, A.rows()));
        const Permutation order = P.inverse();
        CHECK(std::equal(expected.begin(), expected.end(), order.indices().begin()));
        CHECK(rcmPermutation(A, {algorithm}).indices() == serialPermutation.indices());
      }
    }
  }
}

TEST_CASE("rcmPermutation with reversal maps index k to n - 1 - k") {
  const Matrix A = makeRandomPattern(4, 200);
  const Eigen::VectorXi sum = rcmPermutation(A, {RCMAlgorithm::Auto, RCMEffort::Fast, 0, true}).indices() +
                              rcmPermutation(A, {RCMAlgorithm::Auto, RCMEffort::Fast, 0, false}).indices();
  CHECK((sum.array() == static_cast<int>(A.rows()) - 1).all());
}

TEST_CASE("rcmPermutation never increases the bandwidth and Thorough is no worse than Fast") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    const Matrix A = makeRandomPattern(seed, 150);
    const Permutation fast = rcmPermutation(A);
    const Permutation thorough = rcmPermutation(A, {RCMAlgorithm::Auto, RCMEffort::Thorough});
    REQUIRE(isPermutation(thorough, A.rows()));
    CHECK(computeBandwidthAndProfile(A, fast) == std::pair(bandwidth(A, fast), profile(A, fast)));
    CHECK(bandwidth(A, fast) <= bandwidth(A));
    CHECK(bandwidth(A, thorough) <= bandwidth(A, fast));
    CHECK(components(A) == support::BoostGraph(A).countComponents());
    const ForcedThreads forcedThreads(3);
    CHECK(rcmPermutation(A, {kAlgorithms[seed % 5], RCMEffort::Thorough}).indices() == thorough.indices());
  }
}

TEST_CASE("rcmPermutation and SloanOrdering are within 5% of Boost's bandwidth and profile on meshes") {
  for (const Matrix& grid :
       {support::makeStencil5(40, 25), support::makeStencil7(12, 9, 7), support::makeStencil27(20, 6, 6)}) {
    const Matrix A = support::permuteRandomly(grid, 1);
    support::BoostGraph boost(A);
    CHECK(computeRcmBandwidth(A) <= bandwidth(A, boost.computeRcmPermutation()) * 21 / 20);
    Permutation order;
    SloanOrdering<>()(A, order);
    CHECK(profile(A, order.inverse()) <= profile(A, boost.computeSloanPermutation()) * 21 / 20);
  }
  // The level sets are the planes of this grid only if the search starts from an entire face.
  CHECK(bandwidth(support::permuteRandomly(support::makeStencil27(20, 6, 6), 1),
                  rcmPermutation(support::permuteRandomly(support::makeStencil27(20, 6, 6), 1),
                                 {RCMAlgorithm::Auto, RCMEffort::Thorough})) <= 50);
}

TEST_CASE("SloanOrdering never increases the profile and is independent of the thread count") {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Matrix A = makeRandomPattern(seed, 200);
    Permutation order;
    Permutation parallelOrder;
    SloanOrdering<>()(A, order);
    REQUIRE(isPermutation(order, A.rows()));
    CHECK(profile(A, order.inverse()) <= profile(A));
    const ForcedThreads forcedThreads(3);
    reverseInnerIndices(A);
    SloanOrdering<>()(A, parallelOrder);
    CHECK(parallelOrder.indices() == order.indices());
  }
}

TEST_CASE("Ordering functions accept matrices without off-diagonal entries") {
  for (const Matrix& A : {Matrix(0, 0), Matrix(1, 1), Matrix(3, 3), makePattern(3, {{0, 0}, {1, 1}, {2, 2}})}) {
    for (const RCMAlgorithm algorithm : kAlgorithms)
      CHECK(isPermutation(rcmPermutation(A, {algorithm, RCMEffort::Thorough}), A.rows()));
    Permutation order(7);
    SloanOrdering<>()(A, order);
    CHECK(isPermutation(order, A.rows()));
    CHECK(bandwidth(A) == 0);
    CHECK(profile(A) == 0);
    CHECK(permuteSymmetric(A, rcmPermutation(A)).nonZeros() == A.nonZeros());
  }
}

TEST_CASE("rcmPermutation finds the optimal bandwidth of small graphs regardless of the diagonal") {
  CHECK(computeRcmBandwidth(support::makeLaplacian(6, {{2, 0}, {0, 4}, {3, 1}, {1, 5}})) == 1);
  CHECK(computeRcmBandwidth(makePattern(3, {{0, 2}, {2, 0}})) == 1);
  const Matrix arrow = makePattern(3, {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {2, 1}});
  CHECK(rcmPermutation(arrow).indices()[1] == 1);
  CHECK(rcmPermutation(Matrix(arrow.transpose())).indices()[1] == 1);

  support::Edges path{{1, 2}, {2, 1}, {2, 0}, {0, 2}, {0, 3}, {3, 0}};
  const Permutation P = rcmPermutation(makePattern(4, path));
  CHECK(bandwidth(makePattern(4, path), P) == 1);
  CHECK(bandwidth(makePattern(4, path), P.inverse()) == 2);
  for (int v = 0; v < 4; ++v) {
    path.emplace_back(v, v);
    CHECK(rcmPermutation(makePattern(4, path)).indices() == P.indices());
  }
}

TEST_CASE("rcmPermutation sorts the children of each vertex separately and breaks ties by index") {
  for (const Matrix& A : {support::makeLaplacian(6, {{0, 1}, {0, 2}, {1, 3}, {2, 4}, {3, 5}}),
                          support::makeLaplacian(41, support::addStarEdges(41, 0))}) {
    for (const RCMAlgorithm algorithm : kAlgorithms) {
      const Permutation P = rcmPermutation(A, {algorithm, RCMEffort::Fast, 0, false});
      CHECK(std::is_sorted(P.indices().begin(), P.indices().end()));
    }
  }
}

TEST_CASE("rcmPermutation orders a long path and a star and many components in subquadratic time" *
          doctest::test_suite("slow")) {
  // A quadratic algorithm would exceed the test's timeout. The benchmark measures the complexity.
  const int n = 100000;
  for (const RCMAlgorithm algorithm : kAlgorithms) {
    for (const int length : {n, 2}) {
      const Matrix A = support::permuteRandomly(support::makeLaplacian(n, support::makePathEdges(n, length)), 1);
      CHECK(bandwidth(A, rcmPermutation(A, {algorithm})) == 1);
    }
    Matrix star = support::makeLaplacian(n, support::addStarEdges(n, 0));
    reverseInnerIndices(star);
    CHECK(bandwidth(star, rcmPermutation(star, {algorithm})) == n - 2);
  }
}

TEST_CASE("Ordering functions throw invalid_argument with the cause") {
  const Matrix A = support::makeStencil5(2, 2);
  CHECK_THROWS_WITH_AS(rcmPermutation(Matrix(3, 5)), doctest::Contains("3 x 5"), std::invalid_argument);
  for (const int startVertex : {-1, 4})
    CHECK_THROWS_AS(rcmPermutation(A, {RCMAlgorithm::Auto, RCMEffort::Fast, startVertex}), std::invalid_argument);
  CHECK_THROWS_AS(permuteSymmetric(A, Permutation(Eigen::VectorXi::LinSpaced(3, 0, 2))), std::invalid_argument);
  CHECK_THROWS_WITH_AS(profile(A, Permutation(Eigen::VectorXi::Ones(4))), doctest::Contains("repeated"),
                       std::invalid_argument);
}

TEST_SUITE_END();
