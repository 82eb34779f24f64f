// SPDX-License-Identifier: MPL-2.0

// The internal matrix representations behind the public classes.

#include <Eigen_extras/src/Relaxation/Schedule/Analysis.h>
#include <Eigen_extras/src/Relaxation/Triangular/Loading.h>
#include <Eigen_extras/src/Relaxation/Triangular/SsorSolve.h>
#include <Eigen_extras/src/Sparse/CopyRows.h>

#include <Eigen_extras/GaussSeidel>
#include <Eigen_extras/Ordering>
#include <unordered_map>

#include "../Fixtures/Common.h"

using namespace Eigen_extras;
using namespace testing;

TEST_SUITE_BEGIN("adapters");

TEST_CASE("applySsor applies a matrix stored in float to vectors in double") {
  for (const int nodeSize : {1, 3}) {
    const Matrix A = makeDiagonallyDominant(expandToBlocks(nodeSize, support::makeStencil5(20, 20)), 1);
    const Vector b = support::makeRandomVector(A.rows(), 1);
    const Vector expected = MulticolorGaussSeidel<double>(A).solve(b);
    const internal::CsrRows<double> rows = internal::readRows(internal::storedMatrix(A));
    internal::SweepMatrix<double, float> matrix;
    matrix.layout = internal::analyzeSweeps(rows.view, Coloring::Auto, 1, 1);
    CHECK(!internal::loadValues(rows.view, matrix));
    Vector stored = Vector::Zero(A.rows() + nodeSize);
    Vector x(A.rows());
    internal::applySsor<1, double>(matrix, matrix.layout.order(), 1, {b.data()}, stored.data());
    matrix.layout.order().exportRows<1, double>(stored.data(), {x.data()});
    CHECK(x.isApprox(expected, 1e-7));
    CHECK(x != expected);
  }
}

TEST_CASE("CallerMatrix::computeTrueResidual is independent of the storage format and the thread count") {
  using Sparse = Eigen::SparseMatrix<Complex, Eigen::RowMajor>;
  for (const Matrix& pattern :
       {support::makeStencil5(150, 150), support::permuteRandomly(support::makeStencil27(20, 20, 20), 1)}) {
    const Sparse rowMajor = makeDiagonallyDominant<Complex>(pattern, 1);
    const Sparse hermitian = rowMajor + Sparse(rowMajor.adjoint());
    const Eigen::SparseMatrix<Complex, Eigen::ColMajor, std::int64_t> colMajor = rowMajor;
    const Eigen::SparseMatrix<Complex, Eigen::ColMajor, std::int64_t> hermitianColMajor = hermitian;
    const Eigen::VectorXcd b = support::makeRandomVector(rowMajor.rows(), 1);
    const Eigen::VectorXcd x = rowMajor * b;
    const auto checkStorage = [&](const auto& stored, const Sparse& full) {
      Eigen::VectorXcd r(b.size());
      Eigen::VectorXcd magnitudes(b.size());
      Eigen::VectorXcd serialResidual(b.size());
      for (const bool isPrecise : {false, true}) {
        for (const int threadCount : {1, 4}) {
          const ForcedThreads forcedThreads(threadCount);
          internal::callerMatrix(stored)->computeTrueResidual(
              b.data(), x.data(), threadCount == 1 ? serialResidual.data() : r.data(), magnitudes.data(), isPrecise);
        }
        CHECK(r == serialResidual);
        CHECK(r.isApprox(b - full * x));
        CHECK((magnitudes.real().array() >= 0.999 * (full * x).array().abs()).all());
      }
    };
    checkStorage(internal::storedMatrix(rowMajor), rowMajor);
    checkStorage(internal::storedMatrix(colMajor), rowMajor);
    for (const int upLo : {Eigen::Lower, Eigen::Upper}) {
      checkStorage(internal::storedMatrix(hermitian, upLo), hermitian);
      checkStorage(internal::storedMatrix(hermitianColMajor, upLo), hermitian);
    }
  }
}

TEST_CASE("summarizePattern detects an unsymmetric pattern despite a collision of its first hash") {
  constexpr int kRowCount = 1500;
  std::unordered_map<std::uint32_t, std::pair<int, int>> entryByHash;
  int collisionCount = 0;
  for (int j = 1; j < kRowCount && collisionCount < 3; ++j) {
    for (int i = 0; i < j; ++i) {
      const auto [existing, isNew] =
          entryByHash.emplace(internal::summarizeEntries(&i, &j, 1).firstHash, std::pair(i, j));
      if (isNew) continue;
      ++collisionCount;
      const Matrix A = makePattern(kRowCount, {{i, j}, {existing->second.second, existing->second.first}});
      CHECK(!internal::summarizePattern(internal::storedMatrix(A).pattern).symmetric());
      Permutation P;
      SloanOrdering<>()(A, P);
      CHECK(profile(A, P.inverse()) <= 3);
    }
  }
  CHECK(collisionCount > 0);
}

TEST_SUITE_END();
