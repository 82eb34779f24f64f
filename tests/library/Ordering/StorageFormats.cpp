// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/Ordering>

#include "../Fixtures/Common.h"

using namespace Eigen_extras;
using namespace testing;

TEST_SUITE_BEGIN("ordering");

TEST_CASE("rcmPermutation and permuteSymmetric are independent of the storage format") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const ForcedThreads forcedThreads(1 + static_cast<int>(seed % 4));
    const Matrix A = makeDiagonallyDominant(
        seed == 1 ? support::makeLaplacian(150, support::addStarEdges(150, 70)) : makeRandomPattern(seed, 200), seed);
    const Permutation P = rcmPermutation(A);
    const auto checkStorage = [&](const auto& stored, const Eigen::MatrixXd& full) {
      const auto Q = rcmPermutation(stored);
      CHECK(Q.indices().template cast<int>() == rcmPermutation(Matrix(full.sparseView())).indices());
      CHECK(bandwidth(stored) == bandwidth(Matrix(full.sparseView())));
      const auto B = permuteSymmetric(stored, P);
      CHECK(Eigen::MatrixXd(B) == Eigen::MatrixXd(P * full * P.transpose()));
      CHECK(B.isCompressed());
      for (int i = 0; i < B.rows(); ++i)
        REQUIRE(std::is_sorted(B.innerIndexPtr() + B.outerIndexPtr()[i], B.innerIndexPtr() + B.outerIndexPtr()[i + 1]));
    };
    const Eigen::MatrixXd dense = A;
    checkStorage(A, dense);
    checkStorage(ColMajorMatrix(A), dense);
    checkStorage(A + A, 2 * dense);
    checkStorage(Eigen::Ref<const Matrix>(A), dense);
    checkStorage(Eigen::SparseMatrix<double, Eigen::RowMajor, short>(A), dense);
    checkStorage(Eigen::SparseMatrix<double, Eigen::ColMajor, std::int64_t>(A), dense);
    checkStorage(A.selfadjointView<Eigen::Lower>(), dense.selfadjointView<Eigen::Lower>());
    const ColMajorMatrix upper = A.triangularView<Eigen::Upper>();
    checkStorage(upper.selfadjointView<Eigen::Upper>(), dense.selfadjointView<Eigen::Upper>());
    Matrix modified = A;
    reverseInnerIndices(modified);
    checkStorage(Eigen::Map<const Matrix>(A.rows(), A.cols(), A.nonZeros(), modified.outerIndexPtr(),
                                          modified.innerIndexPtr(), modified.valuePtr()),
                 dense);
    modified = A;
    modified.reserve(Eigen::VectorXi::Constant(A.rows(), 2));
    checkStorage(modified, dense);
    modified.makeCompressed();
    modified.coeffs() = 0;  // Stored zeros are part of the pattern.
    CHECK(rcmPermutation(modified).indices() == P.indices());
  }
}

TEST_CASE("permuteSymmetric conjugates the mirrored triangle of a complex self-adjoint view") {
  using Sparse = Eigen::SparseMatrix<Complex>;
  const Sparse lower = makeMatrixFromRows<Complex>({{2, kNaN}, {{0, -1}, 3}});
  const Sparse B =
      permuteSymmetric(lower.selfadjointView<Eigen::Lower>(), Permutation(Eigen::VectorXi::LinSpaced(2, 1, 0)));
  CHECK(B.coeff(0, 1) == Complex(0, -1));
  CHECK(B.coeff(1, 0) == Complex(0, 1));
}

TEST_CASE("Ordering functions throw length_error if a count overflows the index type") {
  const Eigen::SparseMatrix<double, Eigen::ColMajor, short> lower =
      Eigen::MatrixXd(Eigen::MatrixXd::Ones(200, 200).triangularView<Eigen::Lower>()).sparseView();
  const auto P = rcmPermutation(lower.selfadjointView<Eigen::Lower>());
  CHECK(profile(lower, P) == 199 * 100);
  CHECK_THROWS_WITH_AS(permuteSymmetric(lower.selfadjointView<Eigen::Lower>(), P), doctest::Contains("40000"),
                       std::length_error);
  ParallelRCMOrdering<short>::PermutationType order;
  CHECK_THROWS_AS(ParallelRCMOrdering<short>()(Matrix(40000, 40000), order), std::length_error);
  const Eigen::SparseMatrix<double, Eigen::ColMajor, std::int64_t> tall(std::int64_t{1} << 32, 1);
  CHECK_THROWS_AS(bandwidth(tall), std::length_error);
}

TEST_CASE("permuteSymmetric reads the product of a permutation and a matrix in the correct storage order") {
  const Matrix rowMajor = makeDiagonallyDominant(makeRandomPattern(3, 60), 1);
  const ColMajorMatrix colMajor = rowMajor;
  const Permutation P = makeRandomPermutation(rowMajor.rows(), 2);
  const Permutation Q = makeRandomPermutation(rowMajor.rows(), 3);
  const Eigen::MatrixXd dense = rowMajor;
  CHECK(Eigen::MatrixXd(permuteSymmetric(P * colMajor, Q)) == Q * (P * dense) * Q.transpose());
  CHECK(Eigen::MatrixXd(permuteSymmetric(rowMajor * P, Q)) == Q * (dense * P) * Q.transpose());
}

TEST_SUITE_END();
