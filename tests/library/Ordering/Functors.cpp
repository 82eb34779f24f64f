// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/Ordering>

// Included after Eigen_extras/Ordering, to check that its forward declarations of these solvers suffice.
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <Eigen/SparseQR>

#include "../Fixtures/Common.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

template <class Ordering>
Eigen::Index countCholeskyNonZeros(const ColMajorMatrix& A) {
  const Eigen::SimplicialLLT<ColMajorMatrix, Eigen::Lower, Ordering> llt(A);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  CHECK(computeRelativeResidual(A, Vector(llt.solve(b)), b) < 1e-9);
  return llt.matrixL().nestedExpression().nonZeros();
}

}  // namespace

TEST_SUITE_BEGIN("ordering");

// An inverted permutation gives the same solution with several times the fill, so these tests inspect the factors.

TEST_CASE("Ordering functors give Eigen's direct solvers the permutation in the direction that each expects") {
  const ColMajorMatrix A = support::permuteRandomly(support::makeStencil5(30, 30), 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  const Eigen::Index envelopeSize = profile(A, rcmPermutation(A)) + A.rows();
  CHECK(countCholeskyNonZeros<ParallelRCMOrdering<>>(A) <= envelopeSize);
  CHECK(countCholeskyNonZeros<SloanOrdering<>>(A) <= envelopeSize);
  CHECK(countCholeskyNonZeros<InverseOrdering<ParallelRCMOrdering<>>>(A) > 2 * envelopeSize);
  CHECK(Eigen::SimplicialLDLT<ColMajorMatrix, Eigen::Upper, ParallelRCMOrdering<>>(A)
            .matrixL()
            .nestedExpression()
            .nonZeros() <= envelopeSize);

  const auto checkLu = [&](const auto& lu) {
    CHECK(computeRelativeResidual(A, Vector(lu.solve(b)), b) < 1e-10);
    CHECK(lu.nnzL() + lu.nnzU() <= envelopeSize * 5 / 2);
  };
  checkLu(Eigen::SparseLU<ColMajorMatrix, ParallelRCMOrdering<>>(A));
  checkLu(Eigen::SparseLU<ColMajorMatrix, SloanOrdering<>>(A));
}

TEST_CASE("SparseQR with ParallelRCMOrdering orders the columns for any shape and row order") {
  const ColMajorMatrix square = support::permuteRandomly(support::makeStencil5(30, 4), 1);
  const ColMajorMatrix rowPermuted = makeRandomPermutation(120, 2) * square;
  for (const ColMajorMatrix& A : {square, rowPermuted, ColMajorMatrix(square.leftCols(110))}) {
    const Eigen::SparseQR<ColMajorMatrix, ParallelRCMOrdering<>> qr(A);
    const Vector x = support::makeRandomVector(A.cols(), 1);
    CHECK(Vector(qr.solve(Vector(A * x))).isApprox(x));
    CHECK((qr.matrixR().coeffs().abs() > 1e-12).count() <= 12 * A.cols());
  }
  Permutation order;
  ParallelRCMOrdering<>()(Matrix(square.leftCols(110)), order);
  CHECK(order.size() == 110);
}

TEST_CASE("IncompleteCholesky with ParallelRCMOrdering has a banded factor") {
  const ColMajorMatrix A = support::permuteRandomly(support::makeStencil5(30, 30), 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  const ColMajorMatrix lower = A.triangularView<Eigen::Lower>();
  Eigen::ConjugateGradient<ColMajorMatrix, Eigen::Lower,
                           Eigen::IncompleteCholesky<double, Eigen::Lower, ParallelRCMOrdering<>>>
      cg(lower);
  CHECK(computeRelativeResidual(A, Vector(cg.solve(b)), b) < 1e-10);
  CHECK(bandwidth(cg.preconditioner().matrixL()) <= 31);
}

TEST_CASE("ParallelRCMOrdering keeps the input order only if neither its bandwidth nor its profile is larger") {
  const int n = 400;
  const ColMajorMatrix star = support::makeLaplacian(n, support::addStarEdges(n, n / 2));
  CHECK(bandwidth(star, rcmPermutation(star)) == n / 2);
  CHECK(countCholeskyNonZeros<ParallelRCMOrdering<>>(star) <= 2 * n);
  CHECK(countCholeskyNonZeros<ParallelRCMOrdering<int, RCMAlgorithm::Auto, RCMEffort::Thorough>>(star) <= 2 * n);

  Permutation order;
  ParallelRCMOrdering<>()(support::makeStencil27(7, 7, 7), order);
  CHECK(std::is_sorted(order.indices().begin(), order.indices().end()));
}

TEST_CASE("NestedDissectionOrdering returns a valid permutation of any graph for any thread count") {
  std::vector<Matrix> graphs{
      support::permuteRandomly(support::makeStencil7(20, 19, 18), 1),
      expandToBlocks(3, support::makeStencil5(30, 30)),
      support::makeLaplacian(3000, support::addStarEdges(3000, 7, support::makePathEdges(3000, 50))),
      support::makeLaplacian(3000, support::makePowerLawEdges(3000, 3, 1)),
      expandToBlocks(150, support::makeStencil5(1, 1)),
      support::makeLaplacian(2000, {})};
  for (std::uint64_t seed = 0; seed < 20; ++seed) graphs.push_back(makeRandomPattern(seed, 1500));
  for (const Matrix& A : graphs) {
    Permutation expected;
    Permutation order;
    Permutation autoOrder;
    NestedDissectionOrdering<>()(A, expected);
    const ForcedThreads forcedThreads(5);
    NestedDissectionOrdering<>()(A, order);
    AutoOrdering<>()(A, autoOrder);
    CHECK((order.indices() == expected.indices()));
    for (Permutation* P : {&order, &autoOrder}) {
      std::sort(P->indices().begin(), P->indices().end());
      CHECK((P->indices() == Eigen::VectorXi::LinSpaced(A.rows(), 0, static_cast<int>(A.rows()) - 1)));
    }
  }
}

TEST_CASE("AutoOrdering selects a low-fill ordering for each class of graph") {
  const ColMajorMatrix cube = support::permuteRandomly(support::makeStencil7(17, 17, 17), 1);
  const ColMajorMatrix network = support::makeLaplacian(2000, support::makePowerLawEdges(2000, 2, 1));
  const ColMajorMatrix beam = support::permuteRandomly(support::makeStencil27(200, 3, 3), 1);
  const auto countAmdNonZeros = countCholeskyNonZeros<Eigen::AMDOrdering<int>>;
  const auto countAutoNonZeros = countCholeskyNonZeros<AutoOrdering<>>;
  CHECK(10 * countCholeskyNonZeros<NestedDissectionOrdering<>>(cube) < 9 * countAmdNonZeros(cube));
  CHECK(10 * countAutoNonZeros(cube) < 9 * countAmdNonZeros(cube));
  CHECK(10 * countAutoNonZeros(network) < 11 * countAmdNonZeros(network));
  CHECK(10 * countAutoNonZeros(beam) < 11 * countCholeskyNonZeros<ParallelRCMOrdering<>>(beam));
  CHECK(SupernodalLU<ColMajorMatrix, Eigen::AMDOrdering<int>>().analyzePattern(cube).nnzL() == countAmdNonZeros(cube));
}

TEST_SUITE_END();
