// SPDX-License-Identifier: MPL-2.0
#pragma once

// Checks of the Cholesky factors and the selected inverse against their definitions, for any scalar type.

#include "DirectChecks.h"

namespace testing {

template <class Scalar>
Eigen::SparseMatrix<Scalar> makeHermitianPart(const Eigen::SparseMatrix<Scalar>& A) {
  return A + Eigen::SparseMatrix<Scalar>(A.adjoint());
}

/// A positive definite matrix in uneven units. Every third has fronts of more than a hundred rows.
template <class Scalar>
Eigen::SparseMatrix<Scalar> makeRandomDefiniteMatrix(std::uint64_t seed) {
  const Matrix random = makeRandomPattern(seed, 70);
  const Matrix pattern =
      seed % 3 == 2 ? expandToBlocks(11, support::makeStencil5(4, 5)) : Matrix(random + Matrix(random.transpose()));
  const Eigen::SparseMatrix<Scalar> A = makeHermitianPart<Scalar>(makeDiagonallyDominant<Scalar>(pattern, seed));
  const DenseMatrix<Scalar> scales = makeRandomColumns<Scalar>(A.rows(), 1, seed).array() * 3.0F + 1.0F;
  return scales.col(0).asDiagonal() * A * scales.col(0).asDiagonal();
}

/// Checks P A P^T = L D L^H, each half solve, and the inverse. `D` is the identity for L L^H.
template <class Solver, class Scalar>
void checkFactors(const Solver& solver, const Eigen::SparseMatrix<Scalar>& A, const Eigen::SparseMatrix<Scalar>& D) {
  using Dense = DenseMatrix<Scalar>;
  using Sparse = Eigen::SparseMatrix<Scalar>;
  constexpr double kTolerance = 100 * Eigen_extras::internal::kEpsilon<Scalar>;
  const Sparse L = solver.matrixL();
  const Sparse U = solver.matrixU();
  REQUIRE(Dense(solver.matrixL()).isLowerTriangular(0));
  CHECK(U.toDense() == Sparse(L.adjoint()).toDense());
  const Dense permuted = solver.permutationP() * A.toDense() * solver.permutationPinv();
  const Sparse LD = L * D;
  CHECK((Sparse(LD * U).toDense() - permuted).norm() <= kTolerance * static_cast<double>(L.norm() * LD.norm()));

  const auto checkHalfSolve = [&](const auto& factor, const Sparse& expectedFactor, int columnCount) {
    Dense b = makeRandomColumns<Scalar>(A.rows(), columnCount, 3);
    if constexpr (Eigen::NumTraits<Scalar>::IsComplex) b.row(0) *= Scalar(1, 2);
    const Dense x = factor.solve(b);
    CHECK(computeBackwardError(expectedFactor, x, b) < kTolerance);
  };
  checkHalfSolve(solver.matrixL(), L, 1);
  checkHalfSolve(solver.matrixU(), U, 1);
  checkHalfSolve(solver.matrixL().transpose(), L.transpose(), 11);
  checkHalfSolve(solver.matrixL().conjugate(), L.conjugate(), 11);

  const Eigen::MatrixXcd inverse = DenseInverse<double>(A.template cast<Complex>().toDense()).inverse;
  const double maxError = kTolerance * inverse.squaredNorm() * static_cast<double>(A.norm());
  CHECK((solver.computeInverseDiagonal().template cast<Complex>() - inverse.diagonal()).norm() <= maxError);
  const Eigen::SparseMatrix<Scalar> selected = solver.computeSelectedInverse();
  REQUIRE(selected.nonZeros() == A.nonZeros());
  CHECK(std::equal(A.innerIndexPtr(), A.innerIndexPtr() + A.nonZeros(), selected.innerIndexPtr()));
  double error = 0;
  for (int j = 0; j < A.cols(); ++j) {
    for (typename Eigen::SparseMatrix<Scalar>::InnerIterator it(selected, j); it; ++it)
      error += std::norm(Complex(it.value()) - inverse(it.row(), j));
  }
  CHECK(std::sqrt(error) <= maxError);
}

template <class Scalar>
void checkFactorsOfRandomMatrices(std::uint64_t seedCount) {
  using Sparse = Eigen::SparseMatrix<Scalar>;
  for (std::uint64_t seed = 0; seed < seedCount; ++seed) {
    CAPTURE(seed);
    const Sparse definite = makeRandomDefiniteMatrix<Scalar>(seed);
    Eigen_extras::SupernodalLLT<Sparse> llt;
    if (seed % 2 == 0) llt.setPermutation(makeRandomPermutation(definite.rows(), seed));
    checkAgainstDense(llt.compute(definite), definite);
    Sparse identity(definite.rows(), definite.rows());
    identity.setIdentity();
    checkFactors(llt, definite, identity);

    Sparse indefinite = definite;
    for (int i = 0; i < definite.rows(); ++i)
      indefinite.coeffRef(i, i) *= definite.col(i).nonZeros() == 1 || i % 4 == 0 ? -1.0F : 1e-4F;
    const Eigen_extras::SupernodalLDLT<Sparse> ldlt(indefinite);
    if (ldlt.info() == Eigen::Success) checkFactors(ldlt, indefinite, ldlt.matrixD());
    CHECK((ldlt.info() == Eigen::Success || Eigen_extras::internal::kIsSingle<Scalar>));
  }
}

}  // namespace testing
