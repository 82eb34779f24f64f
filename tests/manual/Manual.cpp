// SPDX-License-Identifier: MPL-2.0
// Runs the C++ blocks of README.md and docs/. Each block can use or shadow Matrix, A, b and x.
#include <doctest/doctest.h>

#include <Eigen/SparseCore>

#include "support/Stencils.h"

namespace {

struct Snippet {
  using Matrix = Eigen::SparseMatrix<double>;

  Matrix A = support::permuteRandomly(support::makeStencil7(6, 6, 6), 1);
  Eigen::VectorXd b = support::makeRandomVector(A.rows(), 2);
  Eigen::VectorXd x = Eigen::VectorXd::Zero(A.rows());
};

// A block that sets x must solve A x = b.
template <class Matrix, class Rhs, class Solution>
void checkSolution(const Matrix& A, const Rhs& b, const Solution& x) {
  REQUIRE(x.size() == b.size());
  CHECK((b - A * x).norm() <= 1e-5 * b.norm());
}

}  // namespace

#include "Snippets.inc"
