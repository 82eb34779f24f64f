// SPDX-License-Identifier: MPL-2.0

// Dense rows affect neither the order of the other rows nor the fill estimates.

#include <Eigen_extras/src/Ordering/MinimumDegree.h>

#include <Eigen_extras/Direct>

#include "../Fixtures/TestSystems.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

template <class Ordering = AutoOrdering<int>>
Eigen::Index countFactorEntries(const Matrix& A) {
  return SupernodalLDLT<Matrix, Eigen::Lower, Ordering>().analyzePattern(A).nnzL();
}

}  // namespace

TEST_SUITE_BEGIN("ordering");

TEST_CASE_TEMPLATE("Orderings add at most one row of fill to the factor for each dense row", Ordering,
                   AutoOrdering<int>, NestedDissectionOrdering<int>, ParallelRCMOrdering<int>, SloanOrdering<int>) {
  const std::pair<Matrix, int> cases[] = {{support::permuteRandomly(makeNeumannLaplacian(100), 1), 1},
                                          {support::makeLaplacian(5000, {}), 15},
                                          {support::permuteRandomly(support::makeStencil5(2000, 2), 1), 55}};
  for (const auto& [A, denseRowCount] : cases) {
    const auto rowCount = static_cast<int>(A.rows());
    const Matrix bordered = addBorder(A, {static_cast<std::size_t>(denseRowCount), {0, rowCount}});
    CHECK(countFactorEntries<Ordering>(support::permuteRandomly(bordered, 2)) <
          countFactorEntries<Ordering>(A) * 5 / 4 + denseRowCount * bordered.rows());
  }
}

TEST_CASE("AutoOrdering orders dense rows last") {
  Permutation P;
  AutoOrdering<int>()(addBorder(makeNeumannLaplacian(60), {{0, 3600}, {1000, 1500}}), P);
  CHECK(P.indices().tail(2) == Eigen::Vector2i(3601, 3600));
}

TEST_CASE("computeMinimumDegreeOrder does not overflow on rows whose index sum exceeds 2^31" *
          doctest::test_suite("slow")) {
  constexpr int kRowCount = 1000000;
  constexpr int kRowLength = 2400;
  const Matrix A = addBorder(support::makeLaplacian(kRowCount, support::makePathEdges(kRowCount, kRowCount)),
                             {{0, kRowLength}, {kRowCount - kRowLength, kRowCount}});
  const ColMajorMatrix colMajor = A;
  internal::Buffer<int> order = internal::computeMinimumDegreeOrder(internal::storedMatrix(colMajor).pattern);
  std::sort(order.begin(), order.end());
  CHECK(order == internal::identityOrder(A.rows()));
}

TEST_CASE("SupernodalLU applies the permutation of COLAMDOrdering in the correct direction") {
  const ColMajorMatrix A = support::permuteRandomly(support::makeStencil5(60, 60), 1);
  CHECK(SupernodalLU<ColMajorMatrix, Eigen::COLAMDOrdering<int>>().analyzePattern(A).nnzL() <
        5 * SupernodalLU<ColMajorMatrix, Eigen::AMDOrdering<int>>().analyzePattern(A).nnzL() / 2);
}

TEST_SUITE_END();
