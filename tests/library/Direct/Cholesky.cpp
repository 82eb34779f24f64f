// SPDX-License-Identifier: MPL-2.0

#include <Eigen/SparseCholesky>
#include <sstream>

#include "../Fixtures/CholeskyChecks.h"
#include "../Fixtures/TestSystems.h"
#include "support/Stencils.h"

namespace {

using namespace testing;
using namespace Eigen_extras;

using OurSimplicialLlt = Eigen::SimplicialLLT<ColMajorMatrix, Eigen::Lower, AutoOrdering<int>>;
using OurSimplicialLdlt = Eigen::SimplicialLDLT<ColMajorMatrix, Eigen::Lower, AutoOrdering<int>>;

/// Compares the arrays of L with those that `Stock` computes for the same permutation.
template <class Stock, class Solver>
void checkFactorEqualsStock(const Solver& solver, const ColMajorMatrix& A) {
  ColMajorMatrix permuted;
  permuted = A.twistedBy(solver.permutationP());
  const Stock stock(permuted);
  const ColMajorMatrix& expected = stock.matrixL().nestedExpression();
  const ColMajorMatrix& L = solver.matrixL().nestedExpression();
  REQUIRE(L.nonZeros() == expected.nonZeros());
  CHECK(std::equal(L.outerIndexPtr(), L.outerIndexPtr() + L.cols() + 1, expected.outerIndexPtr()));
  CHECK(std::equal(L.innerIndexPtr(), L.innerIndexPtr() + L.nonZeros(), expected.innerIndexPtr()));
  CHECK(L.coeffs().isApprox(expected.coeffs(), 1e-12));
}

}  // namespace

TEST_SUITE_BEGIN("direct");

TEST_CASE("SupernodalLLT and SupernodalLDLT give factors and inverse entries that satisfy their definitions") {
  const ForcedThreads threads(3);
  checkFactorsOfRandomMatrices<double>(9);
}

TEST_CASE("SimplicialLLT and SimplicialLDLT with our ordering have the factor arrays of Eigen's solvers") {
  ColMajorMatrix A = support::permuteRandomly(support::makeStencil5(23, 17), 1);
  const Eigen::Index neighbor = A.innerIndexPtr()[1];
  A.coeffRef(neighbor, 0) = 0;  // A stored zero is an entry.
  A.coeffRef(0, neighbor) = 0;
  using Natural = Eigen::NaturalOrdering<int>;

  OurSimplicialLlt llt;
  llt.analyzePattern(A);
  const Permutation& P = llt.permutationP();
  const Eigen::VectorXi analyzedIndices = P.indices();
  llt.factorize(A);
  CHECK(P.indices() == analyzedIndices);
  checkFactorEqualsStock<Eigen::SimplicialLLT<ColMajorMatrix, Eigen::Lower, Natural>>(llt, A);
  CHECK(llt.matrixL().nestedExpression().nonZeros() == llt.nnzL());

  Eigen::SimplicialLDLT<ColMajorMatrix, Eigen::Upper, ParallelRCMOrdering<int>> ldlt(A);
  checkFactorEqualsStock<Eigen::SimplicialLDLT<ColMajorMatrix, Eigen::Lower, Natural>>(ldlt, A);
  CHECK(ldlt.vectorD().array().log().sum() == doctest::Approx(llt.logAbsDeterminant()));

  // The uses of a TriangularView.
  const OurSimplicialLlt::MatrixL L = llt.matrixL();
  const ColMajorMatrix copy = L;
  const Vector v = makeSineVector(A.rows());
  CHECK(Vector(L * v).isApprox(copy * v));
  CHECK(Vector(llt.matrixU() * v).isApprox(copy.transpose() * v));
  CHECK(ColMajorMatrix(L * llt.matrixU()).isApprox(copy * copy.transpose()));
  ColMajorMatrix sparseColumns = A.leftCols(3);
  L.solveInPlace(sparseColumns);
  CHECK((copy * sparseColumns).isApprox(A.leftCols(3)));
  Eigen::MatrixXd columns = v.replicate(1, 2);
  L.solveInPlace(columns.col(1));
  CHECK((copy * columns.col(1)).isApprox(v));
  std::ostringstream memory;
  llt.dumpMemory(memory);
  CHECK(contains(memory.str(), "TOTAL"));

  llt.setShift(1, 2).factorize(A);
  CHECK(L.nestedExpression().coeff(0, 0) == doctest::Approx(3));
}

TEST_CASE("SupernodalLLT fails on an indefinite or negative definite matrix and names the row") {
  Matrix A = support::makeStencil5(20, 20);
  CHECK(SupernodalLLT<Matrix>(Matrix(-A)).info() == Eigen::NumericalIssue);
  CHECK(OurSimplicialLlt(shiftDiagonal(A, -0.05)).info() == Eigen::NumericalIssue);
  CHECK(OurSimplicialLlt(shiftDiagonal(A, -0.04)).info() == Eigen::Success);  // The least eigenvalue is 0.0447.
  A.coeffRef(137, 137) = -4;
  SupernodalLLT<Matrix> llt(A);
  CHECK(llt.info() == Eigen::NumericalIssue);
  CHECK(llt.lastErrorMessage() == "the matrix is not positive definite: the pivot of row 137 is not positive");
  CHECK(Vector(llt.solve(Vector::Ones(400))).array().isNaN().all());
  CHECK_THROWS_AS(llt.matrixL(), std::logic_error);
  CHECK(llt.factorize(shiftDiagonal(A, 8)).info() == Eigen::Success);

  // Programs query Eigen's classes without checking info().
  const OurSimplicialLlt simplicial(A);
  CHECK(std::isnan(simplicial.determinant()));
  CHECK(simplicial.matrixL().solve(Vector::Ones(400)).array().isNaN().all());
  CHECK(std::isnan(simplicial.matrixL().nestedExpression().coeff(0, 0)));
}

TEST_CASE("SimplicialLLT and SimplicialLDLT with our ordering succeed on singular matrices wherever Eigen's do") {
  int stockSuccessCount = 0;
  for (int side = 2; side < 24; ++side) {
    CAPTURE(side);
    const ColMajorMatrix A = makeNeumannLaplacian(side);
    const bool isLltFactorized = Eigen::SimplicialLLT<ColMajorMatrix>(A).info() == Eigen::Success;
    stockSuccessCount += isLltFactorized;
    if (isLltFactorized) CHECK(OurSimplicialLlt(A).info() == Eigen::Success);
    CHECK(SupernodalLLT<ColMajorMatrix>(A).info() == Eigen::NumericalIssue);
    if (Eigen::SimplicialLDLT<ColMajorMatrix>(A).info() != Eigen::Success) continue;
    const OurSimplicialLdlt ldlt(A);
    REQUIRE(ldlt.info() == Eigen::Success);
    const Vector b = A * makeSineVector(A.rows());
    CHECK(computeRelativeResidual(A, Vector(ldlt.solve(b)), b) < 1e-12);
    CHECK(ldlt.info() == Eigen::Success);
    CHECK(Vector(ldlt.solve(Vector::Ones(A.rows()))).allFinite());
    CHECK(ldlt.info() == Eigen::NumericalIssue);
  }
  CHECK(stockSuccessCount > 3);
  const Matrix ones = makeMatrixFromRows({{1, 1}, {1, 1}});
  CHECK(OurSimplicialLlt(ones).info() == Eigen::NumericalIssue);
  CHECK(OurSimplicialLdlt(ones).info() == Eigen::NumericalIssue);
}

TEST_CASE("SimplicialLDLT with our ordering solves indefinite systems without pivoting") {
  // Constraints without a diagonal entry, each on two unknowns.
  const Matrix saddle = addBorder(support::makeStencil5(15, 15), {{0, 2}, {40, 42}, {100, 102}, {223, 225}});
  // The tiny pivots make the factors inaccurate.
  const Matrix quasiDefinite = makeIncidenceSystem(8, 1e-7);
  for (const Matrix& A : {saddle, quasiDefinite}) {
    OurSimplicialLdlt ldlt;
    const Eigen::VectorXi analyzedIndices = ldlt.analyzePattern(A).permutationP().indices();
    REQUIRE(ldlt.factorize(A).info() == Eigen::Success);
    CHECK(ldlt.permutationP().indices() == analyzedIndices);
    CHECK((ldlt.vectorD().array() < 0).count() == SupernodalLDLT<Matrix>(A).inertia().negative);
    const Vector expected = makeSineVector(A.rows());
    CHECK(computeRelativeError(ldlt.solve(A * expected), expected) < 1e-7);
    CHECK(ldlt.info() == Eigen::Success);
  }

  // A pivot cancels in one of the two orders of this path, and Eigen's solver decides.
  for (const Matrix& A : {makeMatrixFromRows({{1, 1, kNaN}, {1, 1, 1}, {kNaN, 1, 2}}),
                          makeMatrixFromRows({{2, 1, kNaN}, {1, 1, 1}, {kNaN, 1, 1}})}) {
    if (Eigen::SimplicialLDLT<ColMajorMatrix>(A).info() == Eigen::Success)
      CHECK(OurSimplicialLdlt(A).determinant() == doctest::Approx(-1));
  }

  const Matrix antidiagonal = makeMatrixFromRows({{kNaN, 1}, {1, kNaN}});
  CHECK(OurSimplicialLdlt(antidiagonal).info() == Eigen::NumericalIssue);
  SupernodalLDLT<Matrix> ldlt(antidiagonal);
  CHECK_THROWS_AS(ldlt.vectorD(), std::logic_error);
  CHECK(ldlt.matrixD().isApprox(ColMajorMatrix(antidiagonal)));
  CHECK(contains(ldlt.setPivoting(Pivoting::None).factorize(antidiagonal).lastErrorMessage(), "needs pivoting"));
}

TEST_CASE("setPermutation gives the factors in the caller's order") {
  const ColMajorMatrix A = support::makeStencil5(12, 9);
  const Permutation P = makeRandomPermutation(A.rows(), 5);
  OurSimplicialLlt llt;
  llt.setPermutation(P).compute(A);
  CHECK(llt.permutationP().indices() == P.indices());
  checkFactorEqualsStock<Eigen::SimplicialLLT<ColMajorMatrix, Eigen::Lower, Eigen::NaturalOrdering<int>>>(llt, A);
  SupernodalLU<ColMajorMatrix> lu;
  checkAgainstDense(lu.setPermutation(P).compute(A), A);
  CHECK(lu.nnzL() == llt.nnzL());

  const Eigen::Index randomOrderEntries = llt.nnzL();
  CHECK(llt.compute(A).nnzL() == randomOrderEntries);
  CHECK(llt.setPermutation(Permutation()).compute(A).nnzL() < randomOrderEntries);
  CHECK_THROWS_AS(llt.setPermutation(makeRandomPermutation(5, 1)).compute(A), std::invalid_argument);
  CHECK_THROWS_AS(llt.setPermutation(Permutation(Eigen::VectorXi::Zero(3))), std::invalid_argument);
}

TEST_CASE("setMaxRefinementSteps with zero keeps no copy of the values and does not refine") {
  const Matrix A = makeIncidenceSystem(12, 1e-5);
  const Vector b = A * makeSineVector(A.rows());
  SupernodalLDLT<Matrix> refined;
  refined.setPivoting(Pivoting::None);
  SupernodalLDLT<Matrix> unrefined = refined;
  const double refinedError = computeComponentwiseError(A, refined.compute(A).solve(b), b);
  const double unrefinedError = computeComponentwiseError(A, unrefined.setMaxRefinementSteps(0).compute(A).solve(b), b);
  CHECK(refinedError < 1e-15);
  CHECK((unrefinedError > 1e-13 && unrefinedError < 1e-3));
  CHECK(unrefined.bytes() + sizeof(double) * static_cast<std::size_t>(A.nonZeros()) <= refined.bytes());
  CHECK_THROWS_AS(unrefined.setMaxRefinementSteps(-1), std::invalid_argument);
}

TEST_CASE("SupernodalLLT solves sparse right-hand sides and inverts with the same bits on any thread count") {
  const ColMajorMatrix A = support::makeStencil7(9, 9, 9);
  ColMajorMatrix b(A.rows(), 10);
  for (int c = 1; c < b.cols(); ++c) b.insert(c * 71, c) = c;
  const auto computeResults = [&](int threadCount) {
    const ForcedThreads threads(threadCount);
    const SupernodalLLT<ColMajorMatrix> llt(A);
    const ColMajorMatrix x = llt.solve(b);
    CHECK((A * x - b).norm() < 1e-12);
    CHECK(x.col(0).nonZeros() == 0);
    return std::pair(x.toDense(), Vector(llt.computeSelectedInverse().coeffs()));
  };
  CHECK(computeResults(1) == computeResults(5));
}

TEST_CASE("Eigen's direct solvers run their own code on our ordering for long double") {
  using Wide = Eigen::SparseMatrix<long double>;
  const Wide A = ColMajorMatrix(support::permuteRandomly(support::makeStencil5(12, 12), 1)).cast<long double>();
  const Eigen::VectorX<long double> b = Eigen::VectorX<long double>::Ones(A.rows());
  const Eigen::SimplicialLDLT<Wide, Eigen::Lower, ParallelRCMOrdering<int>> ldlt(A);
  CHECK((A * ldlt.solve(b) - b).norm() < 1e3L * std::numeric_limits<long double>::epsilon());
  CHECK(ldlt.matrixL().nestedExpression().nonZeros() <= 12 * A.rows());
  const Eigen::SparseLU<Wide, ParallelRCMOrdering<int>> lu(A);
  CHECK((A * lu.solve(b) - b).norm() < 1e3L * std::numeric_limits<long double>::epsilon());
  CHECK(lu.nnzL() <= 14 * A.rows());
}

TEST_SUITE_END();
