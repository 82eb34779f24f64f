// SPDX-License-Identifier: MPL-2.0
#include <Eigen_extras/Ordering>

#include "../Fixtures/CholeskyChecks.h"
#include "../Fixtures/TestSystems.h"

using namespace testing;

TEST_SUITE_BEGIN("direct");

TEST_CASE_TEMPLATE("Direct solvers agree with dense factorisations for every scalar type", Scalar, float, Complex,
                   std::complex<float>) {
  checkLuOnRandomMatrices<Scalar>(30);
  checkLdltOnRandomMatrices<Scalar>(12);
  checkFactorsOfRandomMatrices<Scalar>(3);
}

TEST_CASE("SupernodalLDLT rejects a complex symmetric matrix but accepts a Hermitian one with rounding errors") {
  using ComplexLdlt = Eigen_extras::SupernodalLDLT<Eigen::SparseMatrix<Complex>>;
  Eigen::SparseMatrix<Complex> A = support::makeStencil5(5, 5).cast<Complex>();
  A.coeffRef(7, 7) += Complex(0, 1e-16);
  CHECK(ComplexLdlt(A).info() == Eigen::Success);
  A.coeffRef(7, 7) += Complex(0, 1e-6);
  CHECK(ComplexLdlt(A).info() == Eigen::InvalidInput);
  CHECK(contains(ComplexLdlt(A).lastErrorMessage(), "row 7 is not real. Use SupernodalLU"));
}

TEST_CASE("SparseLU with ParallelRCMOrdering is as accurate as Eigen's on matrices that are singular in float") {
  using Sparse = Eigen::SparseMatrix<float>;
  Matrix strip = makeRowSumsZero(support::makeStencil5(10, 10000));
  strip.diagonal().head(10).array() += 1;
  const Matrix grid = support::makeStencil5(60, 60);
  for (const Matrix& A :
       {strip, Matrix(grid * grid), Matrix(shiftDiagonal(makeNeumannLaplacian(60) * makeNeumannLaplacian(60), 1e-6))}) {
    const Sparse floatMatrix = A.cast<float>();
    const Vector expected = makeSineVector(A.rows());
    const Eigen::VectorXf b = floatMatrix * expected.cast<float>();
    const Eigen::SparseLU<Sparse, Eigen_extras::ParallelRCMOrdering<int>> lu(floatMatrix);
    REQUIRE(lu.info() == Eigen::Success);
    const Eigen::VectorXf x = lu.solve(b);
    const Eigen::VectorXf eigenSolution = Eigen::SparseLU<Sparse>(floatMatrix).solve(b);
    CHECK(lu.info() == Eigen::Success);
    CHECK(computeRelativeError(x.cast<double>(), expected) <
          10 * computeRelativeError(eigenSolution.cast<double>(), expected));
  }
}

TEST_SUITE_END();
