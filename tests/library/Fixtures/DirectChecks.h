// SPDX-License-Identifier: MPL-2.0
#pragma once

// Checks of the direct solvers against dense factorisations, for any scalar type.

#include <Eigen_extras/Direct>

#include "Common.h"
#include "DenseInverse.h"

namespace testing {

template <class Scalar>
using DenseMatrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

/// max |b - A x| / max (|A| |x| + |b|).
template <class Sparse, class Dense>
double computeBackwardError(const Sparse& A, const Dense& x, const Dense& b) {
  const Dense product = A * x;
  return static_cast<double>((b - product).cwiseAbs().maxCoeff() /
                             (A.cwiseAbs() * x.cwiseAbs() + b.cwiseAbs()).maxCoeff());
}

template <class Scalar>
DenseMatrix<Scalar> makeRandomColumns(Eigen::Index rows, Eigen::Index columnCount, std::uint64_t seed) {
  return support::makeRandomVector(rows * columnCount, seed).reshaped(rows, columnCount).template cast<Scalar>();
}

/// Checks the solutions for 1, 2 and 11 columns, and the determinant, against a dense elimination.
template <class Solver, class Sparse>
void checkAgainstDense(const Solver& solver, const Sparse& A) {
  using Scalar = typename Sparse::Scalar;
  constexpr double kEpsilon = Eigen_extras::internal::kEpsilon<Scalar>;
  const DenseInverse<double> dense(A.template cast<Complex>().toDense());
  const Eigen::MatrixXcd& inverse = dense.inverse;
  const double conditionNumber = inverse.norm() * static_cast<double>(A.norm());
  if (!(conditionNumber * kEpsilon < 1e-2)) return;
  REQUIRE(solver.lastErrorMessage() == "");
  for (const int columnCount : {1, 2, 11}) {
    const DenseMatrix<Scalar> b = makeRandomColumns<Scalar>(A.rows(), columnCount, 1);
    const DenseMatrix<Scalar> x = solver.solve(b);
    CHECK(solver.info() == Eigen::Success);
    CHECK(computeBackwardError(A, x, b) < 16 * kEpsilon);
    CHECK(x.template cast<Complex>().isApprox(inverse.lazyProduct(b.template cast<Complex>()),
                                              4 * conditionNumber * kEpsilon));
  }
  const double tolerance = 100 * conditionNumber * kEpsilon;
  CHECK(static_cast<double>(solver.logAbsDeterminant()) == doctest::Approx(dense.logAbsDeterminant).epsilon(tolerance));
  if (std::abs(dense.logAbsDeterminant) < 60)
    CHECK(std::abs(Complex(solver.determinant()) / dense.determinant - 1.0) < 10 * tolerance);
}

/// `seed` % 4 selects the diagonal: dominant (0), weak with zeros (1) or weak (2 and 3).
template <class Scalar>
Eigen::SparseMatrix<Scalar> makeRandomMatrix(std::uint64_t seed) {
  Eigen::SparseMatrix<Scalar> A = makeDiagonallyDominant<Scalar>(makeRandomPattern(seed, 90), seed);
  for (int i = 0; i < A.rows() && seed % 4 != 0; ++i) {
    const bool isZero = seed % 4 == 1 && i % 2 == 0 && A.col(i).nonZeros() > 3;
    A.coeffRef(i, i) *= isZero ? 0.0F : (i % 3 == 0 ? -0.002F : 0.05F);
  }
  return A;
}

template <class Scalar>
void checkLuOnRandomMatrices(std::uint64_t seedCount) {
  using Sparse = Eigen::SparseMatrix<Scalar>;
  for (std::uint64_t seed = 0; seed < seedCount; ++seed) {
    CAPTURE(seed);
    Sparse A = makeRandomMatrix<Scalar>(seed);
    if (seed % 7 == 0) A = makeRandomPermutation(A.rows(), seed) * A;
    Eigen_extras::SupernodalLU<Sparse> lu;
    if (seed % 5 == 0) lu.setPivotThreshold(1);
    checkAgainstDense(lu.compute(A), A);
    if (lu.info() != Eigen::Success) continue;

    constexpr double kTolerance = 16 * Eigen_extras::internal::kEpsilon<Scalar>;
    const DenseMatrix<Scalar> b = makeRandomColumns<Scalar>(A.rows(), seed % 2 == 0 ? 1 : 5, 2);
    CHECK(computeBackwardError(Sparse(A.transpose()), lu.transpose().solve(b), b) < kTolerance);
    CHECK(computeBackwardError(Sparse(A.adjoint()), lu.adjoint().solve(b), b) < kTolerance);
    const Sparse L = lu.matrixL().toSparse();
    const Sparse U = lu.matrixU().toSparse();
    const Sparse product = L * U;
    const DenseMatrix<Scalar> permuted = lu.rowsPermutation() * A.toDense() * lu.colsPermutation().transpose();
    CHECK((product.toDense() - permuted).norm() <
          kTolerance * Eigen::SparseMatrix<typename Sparse::RealScalar>(L.cwiseAbs() * U.cwiseAbs()).norm());
    CHECK((L.toDense().isLowerTriangular(0) && U.toDense().isUpperTriangular(0) && L.toDense().diagonal().isOnes(0)));
  }
}

template <class Scalar>
void checkLdltOnRandomMatrices(std::uint64_t seedCount) {
  using Sparse = Eigen::SparseMatrix<Scalar>;
  for (std::uint64_t seed = 0; seed < seedCount; ++seed) {
    CAPTURE(seed);
    const Sparse unsymmetric = makeRandomMatrix<Scalar>(seed);
    const Sparse A = unsymmetric + Sparse(unsymmetric.adjoint());
    checkAgainstDense(Eigen_extras::SupernodalLDLT<Sparse>(Sparse(A.template triangularView<Eigen::Lower>())), A);
    checkAgainstDense(Eigen_extras::SupernodalLDLT<Sparse, Eigen::Upper, Eigen::NaturalOrdering<int>>(A), A);

    // [0 B; B^H 0] needs 2 x 2 pivots throughout, and half of its eigenvalues are negative.
    const Eigen::Index n = A.rows();
    DenseMatrix<Scalar> antidiagonal = DenseMatrix<Scalar>::Zero(2 * n, 2 * n);
    antidiagonal.bottomLeftCorner(n, n) = makeDiagonallyDominant<Scalar>(makeRandomPattern(seed, 90), seed).toDense();
    const Sparse lower = antidiagonal.sparseView();
    const Sparse full = lower + Sparse(lower.adjoint());
    const Eigen_extras::SupernodalLDLT<Sparse> ldlt(lower);
    checkAgainstDense(ldlt, full);
    CHECK(ldlt.inertia().negative == n);
  }
}

}  // namespace testing
