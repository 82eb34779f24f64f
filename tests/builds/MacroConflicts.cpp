// SPDX-License-Identifier: MPL-2.0
// Includes every module after the macros of <windows.h>, Qt and X11, and is also built without exceptions. With any
// command-line argument, it passes a right-hand side of the wrong size.

#include <complex>
#include <cstdio>
#ifdef _WIN32
#include <windows.h>
#endif

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseLU>

// MinGW omits min and max, but Microsoft's <windows.h> defines them.
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#ifndef _WIN32
#define near
#define far
#define small char
#endif

#define emit
#define signals public
#define slots
#define None 0L
#define Status int

#include <Eigen_extras/AutoSolver>
#include <Eigen_extras/Direct>
#include <Eigen_extras/GaussSeidel>
#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>

static_assert(max(1, 2) == 2, "the caller's macros must be restored");
static_assert(None == 0);

int main(int argc, char**) {  // NOLINT(bugprone-exception-escape): it is built without exceptions
  using Matrix = Eigen::SparseMatrix<double>;
  Matrix A(3, 3);
  A.setIdentity();
  const Eigen::VectorXd b = Eigen::VectorXd::Ones(argc > 1 ? 2 : 3);
  const Eigen::ConjugateGradient<Matrix, Eigen::Lower, Eigen_extras::MultigridPreconditioner<double>> cg(A);
  const Eigen::VectorXd x = cg.solve(b);
  const Eigen::VectorXd y = Eigen_extras::AutoSolver<Matrix>(A).solve(b);
  return x.isApprox(b) && y.isApprox(b) && Eigen_extras::rcmPermutation(A).size() == 3 ? 0 : 1;
}
