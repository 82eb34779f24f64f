// SPDX-License-Identifier: MPL-2.0
#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>

#include "../Fixtures/Common.h"

using namespace Eigen_extras;
using namespace testing;

namespace {
struct MatrixFreeOperator;
}  // namespace

// Eigen requires these traits of a matrix-free operator.
template <>
struct Eigen::internal::traits<MatrixFreeOperator> : traits<ColMajorMatrix> {};

namespace {

struct MatrixFreeOperator : Eigen::EigenBase<MatrixFreeOperator> {
  using Scalar = double;
  using RealScalar = double;
  using StorageIndex = int;
  enum { ColsAtCompileTime = Eigen::Dynamic, MaxColsAtCompileTime = Eigen::Dynamic, IsRowMajor = false };

  explicit MatrixFreeOperator(const Matrix& matrix) : wrappedMatrix(&matrix) {}
  Eigen::Index rows() const { return wrappedMatrix->rows(); }
  Eigen::Index cols() const { return wrappedMatrix->cols(); }
  template <class Rhs>
  Vector operator*(const Eigen::MatrixBase<Rhs>& x) const {
    return *wrappedMatrix * x;
  }

  const Matrix* wrappedMatrix;
};

using MultigridCg = Eigen::ConjugateGradient<MatrixFreeOperator, kBothTriangles, MultigridPreconditioner<double>>;
using GaussSeidelGmres = Eigen::GMRES<MatrixFreeOperator, MulticolorGaussSeidel<double>>;
using IluBicgstab = Eigen::BiCGSTAB<MatrixFreeOperator, OrderedIncompleteLUT<double>>;

}  // namespace

TEST_CASE_TEMPLATE("Krylov solvers solve a matrix-free system with the preconditioner of an assembled matrix" *
                       doctest::test_suite("krylov"),
                   Solver, MultigridCg, GaussSeidelGmres, IluBicgstab) {
  const Matrix A = support::makeStencil27(12, 12, 12);
  const Matrix approximation = support::makeStencil7(12, 12, 12);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  const MatrixFreeOperator matrixFree(A);
  Solver solver(matrixFree);
  CHECK_THROWS_AS(solver.solve(b), std::logic_error);
  solver.preconditioner().compute(approximation);
  for (const double tolerance : {1e-8, 1e-16}) {
    const Vector x = solver.compute(matrixFree).setTolerance(tolerance).solve(b);
    CHECK(solver.info() == Eigen::Success);
    CHECK(computeRelativeResidual(A, x, b) <= std::max(tolerance, 1e-13));
    CHECK(solver.iterations() < 90);
  }

  const Matrix singular = makeRowSumsZero(A);
  const MatrixFreeOperator singularOperator(singular);
  const Vector x = solver.compute(singularOperator).setTolerance(1e-8).setMaxIterations(300).solve(b);
  CHECK(solver.info() != Eigen::Success);
}
