// SPDX-License-Identifier: MPL-2.0
// Invalid calls, each of which must cause exactly one compiler error that states the fix. ERROR_CASE selects the call.

#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>
#include <iostream>  // Eigen 3.4's IDRS needs it.
#include <unsupported/Eigen/IterativeSolvers>

using namespace Eigen_extras;
using Matrix = Eigen::SparseMatrix<double>;

template <class MatrixType, class Preconditioner, class Rhs>
void solveWithCg(const MatrixType& A, const Rhs& b) {
  const Eigen::ConjugateGradient<MatrixType, Eigen::Lower, Preconditioner> cg(A);
  const Rhs x = cg.solve(b);
}

void compileInvalidCall([[maybe_unused]] const Matrix& A, [[maybe_unused]] const Eigen::VectorXd& b) {
#if ERROR_CASE == 1
  solveWithCg<Matrix, MulticolorGaussSeidel<Matrix>>(A, b);
#elif ERROR_CASE == 2
  solveWithCg<Eigen::SparseMatrix<long double>, MultigridPreconditioner<long double>>(
      {}, Eigen::Matrix<long double, -1, 1>());
#elif ERROR_CASE == 3
  solveWithCg<Eigen::MatrixXd, MulticolorGaussSeidel<double>>(A, b);
#elif ERROR_CASE == 4
  solveWithCg<Matrix, MulticolorGaussSeidel<double>>(A, Eigen::VectorXcd(b));
#elif ERROR_CASE == 5
  solveWithCg<Matrix, MultigridPreconditioner<float>>(A, b);
#elif ERROR_CASE == 6
  const Eigen::VectorXcd x = MulticolorGaussSeidel<double>(A).solve(Eigen::VectorXcd(b));
#elif ERROR_CASE == 7
  rcmPermutation(Eigen::MatrixXd(A));
#elif ERROR_CASE == 8
  Eigen::DGMRES<Matrix, MulticolorGaussSeidel<double>> solver;
  solveWithProgress(solver, A, b, [](Eigen::Index, double) {});
#endif
}
