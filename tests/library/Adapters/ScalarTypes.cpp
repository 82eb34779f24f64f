// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/AutoSolver>
#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>

#include "../Fixtures/DirectChecks.h"
#include "../Fixtures/Oracles.h"

using namespace Eigen_extras;
using namespace testing;

TEST_SUITE_BEGIN("adapters");

// std::complex<float> covers every branch that std::complex<double> takes.
TEST_CASE_TEMPLATE("MulticolorGaussSeidel and MultigridPreconditioner work in real and complex single precision",
                   Scalar, float, std::complex<float>) {
  using Sparse = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const ForcedThreads forcedThreads(1 + static_cast<int>(seed % 3));
    const Sparse A =
        makeDiagonallyDominant<Scalar>(expandToBlocks(seed % 2 == 0 ? 1 : 3, makeRandomPattern(seed, 200)), seed);
    const Dense b = A * Dense::Ones(A.rows());
    MulticolorGaussSeidel<Scalar> smoother;
    smoother.setColoring(static_cast<Coloring>(seed / 2)).setOmega(0.75F).compute(Eigen::SparseMatrix<Scalar>(A));
    Dense x = b;
    Dense expected = b;
    smoother.smooth(b, x);
    for (const bool isForward : {true, false})
      applyReferenceSorSweep(A, smoother.permutation(), b, expected, 0.75, isForward);
    CHECK(x.isApprox(expected, 1e-5F));
  }

  // A Laplacian scaled by random phases, which are then its near-nullspace vector.
  Sparse A = support::makeStencil7(12, 10, 8).cast<Scalar>();
  Dense phases = Dense::Ones(A.rows());
  if constexpr (Eigen::NumTraits<Scalar>::IsComplex)
    phases = (Scalar(0, 6) * support::makeRandomVector(A.rows(), 1).template cast<Scalar>()).array().exp();
  A = Sparse(phases.asDiagonal() * A * phases.conjugate().asDiagonal());
  const Sparse upper = A.template triangularView<Eigen::Upper>();
  Eigen::ConjugateGradient<Sparse, Eigen::Upper, MulticolorGaussSeidel<Scalar>> cg(upper);
  CHECK(computeRelativeResidual(A, Dense(cg.setTolerance(1e-5F).solve(phases)), phases) < 2e-5);
  Eigen::ConjugateGradient<Sparse, Eigen::Upper, MultigridPreconditioner<Scalar>> multigrid;
  multigrid.setTolerance(1e-5F).preconditioner().setNearNullspace(phases);
  CHECK(computeRelativeResidual(A, Dense(multigrid.compute(upper).solve(phases)), phases) < 2e-5);
  CHECK(multigrid.iterations() < 10);
}

TEST_CASE_TEMPLATE("ConjugateGradient refines the solution of an ill-conditioned system in float", Preconditioner,
                   MulticolorGaussSeidel<float>, MultigridPreconditioner<float>) {
  // A rod that is fixed at one end and loaded at the other.
  constexpr int kNodeCount = 2000;
  Matrix rod = 3 * support::makeLaplacian(kNodeCount, support::makePathEdges(kNodeCount, kNodeCount), 0);
  rod.coeffRef(0, 0) += 3;
  const Eigen::SparseMatrix<float, Eigen::RowMajor> A = rod.cast<float>();
  const Eigen::SparseMatrix<float, Eigen::RowMajor> upper = A.triangularView<Eigen::Upper>();
  const Eigen::ConjugateGradient<std::decay_t<decltype(A)>, Eigen::Upper, Preconditioner> cg(upper);
  const Eigen::VectorXf x = cg.solve(3 * Eigen::VectorXf::Unit(kNodeCount, kNodeCount - 1));
  CHECK(cg.info() == Eigen::Success);
  CHECK(x.isApprox(Eigen::VectorXf::LinSpaced(kNodeCount, 1, kNodeCount), 1e-3F));
}

TEST_CASE("MulticolorGaussSeidel reads a Hermitian matrix in either storage order and from either triangle") {
  using Scalar = std::complex<float>;
  const Eigen::SparseMatrix<Scalar, Eigen::RowMajor> rowMajor = makeMatrixFromRows<Scalar>({{2, {0, 1}}, {{0, -1}, 2}});
  const Eigen::SparseMatrix<Scalar> colMajor = rowMajor;
  const auto checkStorage = [](const auto& A) {
    const Eigen::VectorXcf x = MulticolorGaussSeidel<Scalar>()
                                   .setColoring(Coloring::Sequential)
                                   .compute(A)
                                   .solve(Eigen::VectorXcf::Unit(2, 0));
    CHECK(x == Eigen::Vector2cf(0.625F, Scalar(0, 0.25F)));
  };
  checkStorage(rowMajor);
  checkStorage(colMajor);
  checkStorage(rowMajor.selfadjointView<Eigen::Lower>());
  checkStorage(rowMajor.selfadjointView<Eigen::Upper>());
  checkStorage(colMajor.selfadjointView<Eigen::Lower>());
  checkStorage(colMajor.selfadjointView<Eigen::Upper>());
}

TEST_CASE("MulticolorGaussSeidel accepts other index types and uncompressed storage") {
  const Eigen::MatrixXf dense = Eigen::MatrixXf::Ones(200, 200) + 200 * Eigen::MatrixXf::Identity(200, 200);
  const Eigen::VectorXf b = Eigen::VectorXf::LinSpaced(200, 0, 1);
  Eigen::SparseMatrix<float, Eigen::RowMajor> full = dense.sparseView();
  const Eigen::VectorXf expected = MulticolorGaussSeidel<float>(full).solve(b);

  // The full matrix has more entries than `short` can represent.
  const Eigen::SparseMatrix<float, Eigen::ColMajor, short> lower =
      Eigen::MatrixXf(dense.triangularView<Eigen::Lower>()).sparseView();
  CHECK(MulticolorGaussSeidel<float, Eigen::Lower>(lower).solve(b).isApprox(expected));
  CHECK(MulticolorGaussSeidel<float>(Eigen::SparseMatrix<float, Eigen::RowMajor, std::int64_t>(full))
            .solve(b)
            .isApprox(expected));
  full.reserve(Eigen::VectorXi::Constant(200, 2));
  CHECK(MulticolorGaussSeidel<float>(full).solve(b).isApprox(expected));

  const MulticolorGaussSeidel<float> tooLarge(
      Eigen::SparseMatrix<float, Eigen::ColMajor, std::int64_t>(std::int64_t{1} << 32, 1));
  CHECK(tooLarge.info() == Eigen::InvalidInput);
}

TEST_CASE("MultigridPreconditioner accepts a complex symmetric matrix") {
  Eigen::SparseMatrix<Complex> A = support::makeStencil7(20, 20, 20).cast<Complex>();
  A.diagonal().head(3000).array() += Complex(0, 0.5);
  const Eigen::VectorXcd b = support::makeRandomVector(A.rows(), 1);
  Eigen::BiCGSTAB<Eigen::SparseMatrix<Complex>, MultigridPreconditioner<Complex>> solver(A);
  CHECK(computeRelativeResidual(A, Eigen::VectorXcd(solver.setTolerance(1e-8).solve(b)), b) <= 1e-8);
  CHECK(solver.iterations() <= 15);
}

TEST_CASE_TEMPLATE("OrderedIncompleteLUT with a tiny drop tolerance solves the system for every scalar type", Scalar,
                   float, Complex, std::complex<float>) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const auto A = makeDiagonallyDominant<Scalar>(makeRandomPattern(seed, 200), seed);
    const DenseMatrix<Scalar> b = makeRandomColumns<Scalar>(A.rows(), 2, 1);
    Eigen_extras::OrderedIncompleteLUT<Scalar> ilu(A, 2e-7F, 200);
    CHECK(computeBackwardError(A, DenseMatrix<Scalar>(ilu.solve(b)), b) < 1e-5);
    CHECK(computeBackwardError(A, DenseMatrix<Scalar>(ilu.factorize(A).solve(b)), b) < 1e-5);
  }
}

TEST_CASE_TEMPLATE("AutoSolver solves general and Hermitian systems for every scalar type", Scalar, float,
                   std::complex<float>, Complex) {
  using Sparse = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  const Sparse general = makeDiagonallyDominant<Scalar>(support::makeStencil5(30, 30), 1);
  const Sparse hermitian = general + Sparse(general.adjoint());
  const Dense b = support::makeRandomVector(900, 1).cast<Scalar>();
  for (const int solveCount : {1, 1000}) {
    for (const Sparse* A : {&general, &hermitian}) {
      Eigen_extras::AutoSolver<Sparse> solver(*A);
      CHECK(computeRelativeResidual(*A, Dense(solver.setExpectedSolves(solveCount).solve(b)), b) <
            20 * Eigen::NumTraits<Scalar>::epsilon());
      CHECK(solver.info() == Eigen::Success);
      CHECK((contains(solver.method(), "CG ") || contains(solver.method(), "LDLT")) == (A == &hermitian));
    }
  }
}

TEST_SUITE_END();
