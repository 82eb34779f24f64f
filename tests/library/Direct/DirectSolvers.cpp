// SPDX-License-Identifier: MPL-2.0
#include "../Fixtures/DirectChecks.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using Ldlt = SupernodalLDLT<ColMajorMatrix>;
using Lu = SupernodalLU<ColMajorMatrix>;

/// A 3D Laplacian bordered by one constraint for every three unknowns. Each constraint couples two unknowns.
ColMajorMatrix makeCubeSaddlePoint(int side) {
  ColMajorMatrix A = support::makeStencil7(side, side, side);
  const auto unknownCount = static_cast<int>(A.rows());
  const auto constraintCount = unknownCount / 3;
  A.conservativeResize(unknownCount + constraintCount, unknownCount + constraintCount);
  support::Edges entries;
  for (int c = 0; c < constraintCount; ++c)
    entries.insert(entries.end(), {{unknownCount + c, 3 * c}, {unknownCount + c, (3 * c + 4) % unknownCount}});
  const ColMajorMatrix B = makePattern(unknownCount + constraintCount, entries);
  return A + B + ColMajorMatrix(B.transpose());
}

}  // namespace

TEST_SUITE_BEGIN("direct");

TEST_CASE("SupernodalLU agrees with a dense factorisation") { checkLuOnRandomMatrices<double>(100); }
TEST_CASE("SupernodalLDLT agrees with a dense factorisation") { checkLdltOnRandomMatrices<double>(30); }

TEST_CASE_TEMPLATE("Direct solvers pivot stably in large fronts and are bitwise reproducible for any thread count",
                   Solver, Ldlt, Lu) {
  for (const ColMajorMatrix& A : {ColMajorMatrix(support::makeStencil27(12, 12, 12)), makeCubeSaddlePoint(12),
                                  ColMajorMatrix(shiftDiagonal(support::makeStencil7(13, 13, 13), -5.99))}) {
    const Eigen::MatrixXd b = makeRandomColumns<double>(A.rows(), 9, 1);
    Eigen::MatrixXd expected;
    for (const int threadCount : {1, 2, 7}) {
      const ForcedThreads forcedThreads(threadCount);
      const Eigen::MatrixXd x = Solver(A).solve(b);
      if (threadCount == 1) expected = x;
      CHECK(computeBackwardError(A, x, b) < 2e-15);
      CHECK((x == expected));
    }
  }
}

TEST_CASE("SupernodalLDLT::inertia counts the eigenvalues below and above a shift") {
  const ColMajorMatrix A = support::makeStencil5(20, 20);
  const Eigen::ArrayXd eigenvalues1d = 2 - 2 * (Eigen::ArrayXd::LinSpaced(20, 1, 20) * EIGEN_PI / 21).cos();
  const Eigen::ArrayXXd eigenvalues = eigenvalues1d.replicate(1, 20) + eigenvalues1d.transpose().replicate(20, 1);
  Ldlt ldlt;
  ldlt.analyzePattern(A);
  for (const double shift : {0.0, 0.31, 3.999, 4.001, 6.1, 9.0}) {
    const Inertia inertia = ldlt.setShift(-shift).factorize(A).inertia();
    CHECK(inertia.negative == (eigenvalues < shift).count());
    CHECK(inertia.positive == (eigenvalues > shift).count());
    CHECK(ldlt.logAbsDeterminant() == doctest::Approx((eigenvalues - shift).abs().log().sum()));
  }
  CHECK(ldlt.setShift(1, 0).compute(makeMatrixFromRows({{kNaN, 2}, {2, 7}})).determinant() == doctest::Approx(-3));
  CHECK(Ldlt(makeCubeSaddlePoint(6)).inertia().negative == 72);
}

TEST_CASE_TEMPLATE("Direct solvers report a singular matrix and return NaN from solve", Solver, Ldlt, Lu) {
  const auto getFailureMessage = [](const Matrix& A) {
    const Solver solver(A);
    CHECK(solver.info() == Eigen::NumericalIssue);
    CHECK(Vector(solver.solve(Vector::Ones(A.rows()))).hasNaN());
    CHECK(solver.determinant() == 0);
    return solver.lastErrorMessage();
  };
  CHECK(contains(
      getFailureMessage(transformEntries(support::makeStencil5(9, 9),
                                         [](int i, int j, double value) { return i == 77 || j == 77 ? 0 : value; })),
      "row 77 "));
  CHECK(contains(getFailureMessage(makeMatrixFromRows({{1, 2}, {2, 4}})), "singular"));
  CHECK(contains(getFailureMessage(makeRowSumsZero(support::makeStencil27(11, 11, 11))), "singular"));
  for (int side = 3; side < 60; side += 5) {
    CAPTURE(side);
    CHECK(contains(getFailureMessage(makeNeumannLaplacian(side)), "singular"));
    const Matrix weighted = transformEntries(
        makeNeumannLaplacian(side), [](int i, int j, double value) { return value * std::exp(3 * std::sin(i + j)); });
    CHECK(contains(getFailureMessage(makeRowSumsZero(weighted)), "singular"));
  }
}

TEST_CASE_TEMPLATE("Direct solvers solve ill-conditioned and badly scaled nonsingular systems", Solver, Ldlt, Lu) {
  const Matrix secondDifference = support::makeGridStencil(2000, 1, 1, 1, 2);
  const Vector scales = (60 * (support::makeRandomVector(900, 1).array() - 0.5)).exp();
  for (const ColMajorMatrix& A :
       {ColMajorMatrix(shiftDiagonal(makeNeumannLaplacian(30), 1e-12)),
        ColMajorMatrix(secondDifference * secondDifference),
        ColMajorMatrix(scales.asDiagonal() * support::makeStencil5(30, 30) * scales.asDiagonal())}) {
    const Vector b = support::makeRandomVector(A.rows(), 2);
    const Solver solver(A);
    CHECK(computeBackwardError(A, Vector(solver.solve(b)), b) < 1e-15);
    CHECK(solver.lastErrorMessage() == "");
  }
}

TEST_CASE("SupernodalLDLT does not accumulate rounding errors in a dense row") {
  constexpr int kRowCount = 100000;
  const ColMajorMatrix A = support::makeLaplacian(
      kRowCount, support::addStarEdges(kRowCount, 0, support::makePathEdges(kRowCount, kRowCount)));
  const Vector b = support::makeRandomVector(kRowCount, 1);
  const Vector x = Ldlt(A).solve(b);
  CHECK(computeBackwardError(A, x, b) < 16 * internal::kEpsilon<double>);
}

TEST_CASE("SupernodalLDLT keeps the tiny entries of the solution for a point source positive") {
  const ColMajorMatrix A = shiftDiagonal(makeNeumannLaplacian(100), 1);
  const Vector x = Ldlt(A).solve(Vector::Unit(A.rows(), 0));
  CHECK(x.minCoeff() > 0);
  CHECK(x.minCoeff() < 1e-50);
}

TEST_CASE_TEMPLATE("Direct solvers refactorise with new values or a new pattern without affecting copies", Solver, Ldlt,
                   Lu) {
  const ColMajorMatrix A = makeCubeSaddlePoint(6);
  Solver solver;
  CHECK_THROWS_AS(solver.factorize(A), std::logic_error);
  solver.analyzePattern(ColMajorMatrix(0 * A));
  CHECK(solver.factorBytes() >= 8 * static_cast<std::size_t>(solver.nnzL()));
  CHECK(solver.nnzL() > A.nonZeros() / 2);
  CHECK_THROWS_AS(solver.solve(Vector::Ones(A.rows())), std::logic_error);
  for (const ColMajorMatrix& nextMatrix : {A, ColMajorMatrix(-3 * A), ColMajorMatrix(support::makeStencil5(7, 9)), A}) {
    const Vector b = support::makeRandomVector(nextMatrix.rows(), 1);
    const Solver copy = solver.factorize(nextMatrix);
    solver.factorize(ColMajorMatrix(nextMatrix * kNaN));
    CHECK(contains(solver.lastErrorMessage(), "row 0 holds NaN"));
    CHECK(computeBackwardError(nextMatrix, Vector(copy.solve(b)), b) < 1e-15);
  }
  CHECK(solver.compute(ColMajorMatrix(2, 3)).info() == Eigen::InvalidInput);
  CHECK(solver.compute(ColMajorMatrix(0, 0)).solve(Vector()).eval().size() == 0);
  CHECK_THROWS_AS(solver.compute(A).solve(Vector::Ones(3)), std::invalid_argument);
}

TEST_CASE("SupernodalLU recomputes the matching when the large entries move") {
  const auto makeWithLargeEntries = [](int offset) {
    return ColMajorMatrix(transformEntries(expandToBlocks(3, support::makeStencil5(6, 6)), [=](int i, int j, double) {
      return i / 3 == j / 3 && (i + offset) % 3 == j % 3 ? 1 : 1e-9 * std::sin(i + 2 * j);
    }));
  };
  Lu lu(makeWithLargeEntries(1));
  for (const int offset : {2, 0, 1})
    checkAgainstDense(lu.factorize(makeWithLargeEntries(offset)), makeWithLargeEntries(offset));
}

TEST_CASE_TEMPLATE("Direct solvers handle sparse and aliased and non-finite right-hand sides", Solver, Ldlt, Lu) {
  const ColMajorMatrix A = makeCubeSaddlePoint(4);
  const Solver solver(A);
  const ColMajorMatrix identity = solver.solve(A);
  CHECK(identity.toDense().isIdentity(1e-12));
  const Vector b = support::makeRandomVector(A.rows(), 1);
  const Vector expected = solver.solve(b);
  Vector v = b;
  v = solver.solve(v);
  CHECK((v == expected));
  v[3] = kNaN;
  v = solver.solve(v);
  CHECK(solver.info() == Eigen::NumericalIssue);
  v = solver.solve(b);
  CHECK(solver.info() == Eigen::Success);
}

TEST_CASE("Direct solvers accept any storage format and ordering functor") {
  using WideIndexMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor, long>;
  WideIndexMatrix A = makeDiagonallyDominant(makeRandomPattern(6, 300), 1);
  const ColMajorMatrix colMajor = A;
  A.reserve(Eigen::VectorXi::Constant(A.rows(), 2));
  checkAgainstDense(SupernodalLU<WideIndexMatrix>(A), colMajor);
  checkAgainstDense(SupernodalLU<WideIndexMatrix, Eigen::AMDOrdering<long>>(A), colMajor);
  checkAgainstDense(
      SupernodalLU<ColMajorMatrix, NestedDissectionOrdering<>>(WideIndexMatrix(A.transpose()).transpose()), colMajor);
  struct Subclass : ColMajorMatrix {
    explicit Subclass(const ColMajorMatrix& matrix) : ColMajorMatrix(matrix) {}
  };
  checkAgainstDense(Lu(Subclass(colMajor)), colMajor);
  const ColMajorMatrix symmetric = colMajor.selfadjointView<Eigen::Upper>();
  checkAgainstDense(SupernodalLDLT<WideIndexMatrix, Eigen::Upper, SloanOrdering<long>>(A), symmetric);
  checkAgainstDense(Ldlt(colMajor.selfadjointView<Eigen::Upper>()), symmetric);
}

TEST_CASE("SparseLU with ParallelRCMOrdering provides the members of Eigen's SparseLU") {
  const ColMajorMatrix A = makeRandomMatrix<double>(3);
  Eigen::SparseLU<ColMajorMatrix, ParallelRCMOrdering<int>> lu;
  lu.isSymmetric(false);
  lu.setPivotThreshold(0.1);
  CHECK_THROWS_AS(lu.setPivotThreshold(2), std::invalid_argument);
  CHECK_THROWS_AS(lu.matrixL(), std::logic_error);
  lu.compute(A);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  Vector y = lu.rowsPermutation() * b;
  lu.matrixL().solveInPlace(y);
  lu.matrixU().solveInPlace(y);
  CHECK((lu.colsPermutation().inverse() * y).isApprox(Vector(lu.solve(b)), 1e-8));
  const double determinant = DenseInverse<double>(A.toDense().cast<Complex>()).determinant.real();
  CHECK(lu.signDeterminant() * lu.absDeterminant() / determinant == doctest::Approx(1));
}

TEST_CASE("SparseLU replaces ParallelRCMOrdering by an ordering with far less fill but SupernodalLU does not") {
  const ColMajorMatrix A = support::makeStencil5(200, 200);
  Eigen::SparseLU<ColMajorMatrix, ParallelRCMOrdering<int>> sparseLu;
  SupernodalLU<ColMajorMatrix, ParallelRCMOrdering<int>> supernodalLu;
  CHECK(3 * sparseLu.analyzePattern(A).nnzL() < supernodalLu.analyzePattern(A).nnzL());
}

TEST_SUITE_END();
