// SPDX-License-Identifier: MPL-2.0

// Matrix Market files from the directory in the environment variable EIGEN_EXTRAS_MATRICES.

#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>
#include <cstdlib>
#include <filesystem>

#include "../Fixtures/DirectChecks.h"
#include "../Fixtures/Oracles.h"
#include "support/Definite.h"
#include "support/matrix_market/Reader.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

const char* const kMatrixDirectory = std::getenv("EIGEN_EXTRAS_MATRICES");

void forEachSquareMatrix(void (*check)(const Matrix&)) {
  for (const auto& file : std::filesystem::directory_iterator(kMatrixDirectory)) {
    const std::string path = file.path().string();
    if (!contains(file.path().filename().string(), ".mtx")) continue;
    CAPTURE(path);
    const Matrix A = matrix_market::read<Complex>(path).real();
    if (A.rows() == A.cols()) check(A);
  }
}

template <class Preconditioner>
double computeCgResidual(const Matrix& A, const Vector& b, bool mustSucceed) {
  Eigen::ConjugateGradient<Matrix, kBothTriangles, Preconditioner> cg(A);
  const Vector x = cg.setTolerance(1e-8).setMaxIterations(10 * A.rows()).solve(b);
  CHECK((cg.info() == Eigen::Success || !mustSucceed));
  return computeRelativeResidual(A, x, b);
}

}  // namespace

TEST_CASE("rcmPermutation does not increase the bandwidth and ConjugateGradient is accurate on the matrix files" *
          doctest::test_suite("files") * doctest::skip(kMatrixDirectory == nullptr)) {
  forEachSquareMatrix([](const Matrix& A) {
    CHECK(bandwidth(A, rcmPermutation(A)) <= bandwidth(A));
    if (!support::isDefinite(A)) return;
    const Vector b = A * support::makeRandomVector(A.rows(), 1);
    const double referenceResidual =
        std::max(1e-8, computeCgResidual<Eigen::DiagonalPreconditioner<double>>(A, b, false));
    CHECK(computeCgResidual<MulticolorGaussSeidel<double>>(A, b, true) <= 1.01 * referenceResidual);
    CHECK(computeCgResidual<MultigridPreconditioner<double>>(A, b, true) <= 1.01 * referenceResidual);
  });
}

TEST_CASE("Direct solvers are backward stable or report singularity on the matrix files" *
          doctest::test_suite("files") * doctest::skip(kMatrixDirectory == nullptr)) {
  forEachSquareMatrix([](const Matrix& A) {
    const Vector b = A * support::makeRandomVector(A.rows(), 1);
    const auto checkFactorization = [&](const auto& solver) {
      if (solver.info() == Eigen::Success) CHECK(computeBackwardError(A, Vector(solver.solve(b)), b) < 1e-14);
      // A pattern matrix or the real part of a complex matrix may be singular. No other failure is allowed.
      CHECK((solver.info() == Eigen::Success ||
             (!support::isDefinite(A) && contains(solver.lastErrorMessage(), "singular"))));
    };
    checkFactorization(SupernodalLU<Matrix>(A));
    if (Matrix(A.transpose()).isApprox(A, 0)) checkFactorization(SupernodalLDLT<Matrix>(A));
  });
}
