// SPDX-License-Identifier: MPL-2.0

// Source compatibility with programs written for Eigen's solvers.

#include <Eigen_extras/AutoSolver>
#include <Eigen_extras/Direct>
#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>
#include <unsupported/Eigen/KroneckerProduct>

#include "../Fixtures/Common.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using RcmSparseLu = Eigen::SparseLU<ColMajorMatrix, ParallelRCMOrdering<int>>;

template <class Solver>
void checkThroughSolverBase(const Eigen::SparseSolverBase<Solver>& solver, const ColMajorMatrix& A) {
  const Vector b = support::makeRandomVector(A.rows(), 1);
  CHECK(computeRelativeResidual(A, Vector(solver.solve(b)), b) < 1e-12);
  const ColMajorMatrix identity = solver.solve(A);
  CHECK(identity.toDense().isIdentity(1e-12));
  const Eigen::SparseVector<double> sparseRhs = A.col(3);
  const Eigen::SparseVector<double> sparseSolution = solver.solve(sparseRhs);
  CHECK(Vector(sparseSolution).isApprox(Vector::Unit(A.rows(), 3)));
}

}  // namespace

TEST_SUITE_BEGIN("adapters");

TEST_CASE_TEMPLATE(
    "Direct solvers and AutoSolver derive from SparseSolverBase and accept types convertible to their matrix type",
    Solver, SupernodalLDLT<ColMajorMatrix>, SupernodalLU<ColMajorMatrix>, RcmSparseLu, AutoSolver<ColMajorMatrix>) {
  const ColMajorMatrix A = support::makeStencil5(3, 2);
  Solver solver(std::cref(A));
  checkThroughSolverBase(solver, A);
  solver.compute(Eigen::kroneckerProduct(A, A));
  checkThroughSolverBase(solver, Eigen::kroneckerProduct(A, A));
}

TEST_CASE("Preconditioners derive from SparseSolverBase") {
  const ColMajorMatrix diagonal = support::makeLaplacian(5, {}, 3);
  checkThroughSolverBase(MulticolorGaussSeidel<double>(diagonal), diagonal);
  checkThroughSolverBase(MultigridPreconditioner<double>(diagonal), diagonal);
  checkThroughSolverBase(OrderedIncompleteLUT<double>(diagonal), diagonal);
}

TEST_CASE("SparseLU with ParallelRCMOrdering has Eigen's transposed solves and typedefs and storage orders") {
  const RcmSparseLu::NCMatrix A = makeDiagonallyDominant(makeRandomPattern(4, 60), 1);
  const RcmSparseLu::NCMatrix transpose = A.transpose();
  const RcmSparseLu lu(A);
  checkThroughSolverBase(lu.transpose(), transpose);
  const RcmSparseLu::ScalarVector b = support::makeRandomVector(A.rows(), 1);
  Vector x;
  Eigen::PlainObjectBase<Vector>& destination = x;
  destination = lu.transpose().solve(b);
  CHECK(computeRelativeResidual(transpose, x, b) < 1e-14);

  Vector y = lu.colsPermutation() * b;
  lu.matrixU().solveTransposedInPlace<false>(y);
  lu.matrixL().solveTransposedInPlace<true>(y);
  CHECK((lu.rowsPermutation().transpose() * y).isApprox(x));
  static_assert(!std::decay_t<decltype(lu.matrixL().toSparse())>::IsRowMajor);
  static_assert(std::decay_t<decltype(lu.matrixU().toSparse())>::IsRowMajor);
}

TEST_CASE("OrderedIncompleteLUT exports the factors and permutations that solve applies") {
  const Vector scales = (5 * support::makeRandomVector(8000, 1).array()).exp();
  const Matrix A = makeRandomPermutation(8000, 1) *
                   Matrix(scales.asDiagonal() * addConvection(support::makeStencil7(20, 20, 20), 0.3));
  const Vector b = support::makeRandomVector(A.rows(), 1);
  for (const double dropTolerance : {0.01, 0.0}) {
    const OrderedIncompleteLUT<double> ilu(A, dropTolerance, 100);
    CHECK(ilu.isComplete() == (dropTolerance == 0));
    const Matrix L = ilu.matrixL();
    const Matrix U = ilu.matrixU();
    CHECK(Vector(L.diagonal()).isOnes(0));
    Vector y = ilu.rowsPermutation() * b;
    L.triangularView<Eigen::Lower>().solveInPlace(y);
    U.triangularView<Eigen::Upper>().solveInPlace(y);
    CHECK((ilu.colsPermutation().transpose() * y).isApprox(Vector(ilu.solve(b)), 1e-10));
  }
  CHECK_THROWS_AS(OrderedIncompleteLUT<double>().matrixL(), std::logic_error);
}

TEST_SUITE_END();
