// SPDX-License-Identifier: MPL-2.0

#include <Eigen/Cholesky>
#include <Eigen_extras/Multigrid>

#include "../Fixtures/CgContract.h"
#include "../Fixtures/Oracles.h"
#include "support/fem/Dirichlet.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using Multigrid = MultigridPreconditioner<double>;
using Cg = CgContract<Multigrid>::Cg;

Eigen::Index countIterations(Cg& cg, const Matrix& A) {
  const Vector b = A * support::makeRandomVector(A.rows(), 1) + Vector(A.diagonal()).cwiseSign();
  CHECK(computeRelativeResidual(A, Vector(cg.compute(A).setTolerance(1e-8).solve(b)), b) <= 1e-8);
  return cg.iterations();
}

Eigen::Index countIterations(const Matrix& A) {
  Cg cg;
  return countIterations(cg, A);
}

Matrix makePoissonMatrix(const fem::Point& sides, double elementSize, const fem::ScalarFunction& coefficient = {}) {
  const fem::Mesh mesh = fem::makeBoxMesh(sides, elementSize);
  return fem::Dirichlet(fem::findLeftmostNodes(mesh)).reduce(fem::assembleStiffness(mesh, coefficient));
}

}  // namespace

TEST_SUITE_BEGIN("multigrid");

TEST_CASE("ConjugateGradient with MultigridPreconditioner satisfies the contract of Eigen's solver") {
  CgContract<Multigrid>().runSubcases();
}

TEST_CASE("MultigridPreconditioner applies a symmetric positive definite cycle") {
  const Matrix A = makePoissonMatrix({1, 1, 0}, 0.03);
  const Eigen::MatrixXd V = support::makeRandomVector(4 * A.rows(), 1).reshaped(A.rows(), 4).array() - 0.5;
  for (const Sweep sweep : {Sweep::Forward, Sweep::Symmetric}) {
    Multigrid multigrid;
    CHECK(multigrid.setSweep(sweep).compute(A).levels() > 2);
    const Eigen::MatrixXd MV = multigrid.solve(V);
    const Eigen::MatrixXd gram = V.transpose() * MV;
    CHECK(gram.isApprox(gram.transpose(), 1e-10));
    CHECK(gram.diagonal().minCoeff() > 0);
    Eigen::MatrixXd product;
    multigrid.multiply(V, product);
    CHECK(product.isApprox(A * V));
  }
}

TEST_CASE("MultigridPreconditioner has a nearly mesh-independent iteration count") {
  CHECK(countIterations(makePoissonMatrix({1, 1, 0}, 0.008)) <=
        countIterations(makePoissonMatrix({1, 1, 0}, 0.026)) * 3 / 2);
  CHECK(countIterations(makePoissonMatrix({1, 1, 1}, 0.05)) <= 22);
}

TEST_CASE("MultigridPreconditioner converges with anisotropy or scaled unknowns or coefficient jumps") {
  Matrix anisotropic = support::makeStencil5(90, 90);
  for (int i = 0; i < anisotropic.rows(); ++i) {
    for (Matrix::InnerIterator it(anisotropic, i); it; ++it)
      it.valueRef() = it.col() == i ? 2.002 : std::abs(it.col() - i) == 1 ? -0.001 : -1;
  }
  CHECK(countIterations(anisotropic) <= 20);
  const Vector scales = (2.3 * support::makeRandomVector(8100, 1)).array().exp();
  CHECK(countIterations(scales.asDiagonal() * support::makeStencil5(90, 90) * scales.asDiagonal()) <= 20);
  const auto checkerboard = [](const fem::Point& p) {
    return static_cast<int>(4 * p.x()) % 2 == static_cast<int>(4 * p.y()) % 2 ? 1e6 : 1;
  };
  CHECK(countIterations(makePoissonMatrix({1, 1, 0}, 0.015, checkerboard)) <= 30);
}

TEST_CASE("MultigridPreconditioner uses one level for tiny or dominant matrices and converges on irregular graphs") {
  for (const Matrix& A :
       {support::makeLaplacian(5000, {}), support::makeLaplacian(5000, support::makePathEdges(5000, 5000), 1000),
        support::makeStencil5(3, 3)}) {
    Cg cg;
    CHECK(countIterations(cg, A) <= 2);
    CHECK(cg.preconditioner().levels() == 1);
  }
  CHECK(countIterations(support::makeLaplacian(3000, support::makePowerLawEdges(3000, 3, 1))) <= 25);
  CHECK(countIterations(
            support::makeLaplacian(3000, support::addStarEdges(3000, 9, support::makePathEdges(3000, 3000)))) <= 25);
}

TEST_CASE("MultigridPreconditioner converges faster on elasticity with rigid-body modes") {
  for (const int dimension : {2, 3}) {
    const fem::Mesh mesh = dimension == 2 ? fem::makeBoxMesh({8, 1, 0}, 0.07) : fem::makeBoxMesh({6, 1, 1}, 0.22);
    const Matrix K = fem::assembleElasticity(mesh, 1.5, 1);
    CHECK((K * rigidBodyModes(mesh.nodes)).norm() < 1e-12 * K.norm());
    CHECK(rigidBodyModes(mesh.nodes).fullPivLu().rank() == 3 * (dimension - 1));

    const fem::Dirichlet clamp(fem::findLeftmostNodes(mesh), dimension);
    const Matrix A = clamp.reduce(K);
    const Eigen::MatrixXd modes = rigidBodyModes(clamp.getFreeCoordinates(mesh));
    Cg cg;
    cg.preconditioner().setBlockSize(dimension).setNearNullspace(modes);
    const Eigen::Index iterationsWithModes = countIterations(cg, A);
    CHECK(iterationsWithModes <= 35);
    CHECK(countIterations(A) > iterationsWithModes);
    CHECK(countIterations(
              cg, A.pruned(1e-3, 1).eval() + 0.1 * support::makeLaplacian(static_cast<int>(A.rows()), {}, 1)) <= 35);

    // Roller supports eliminate single unknowns of a node. The remaining unknowns are in random order.
    std::vector<int> keptUnknowns = support::makeRandomPermutation(A.rows(), 1);
    keptUnknowns.resize(keptUnknowns.size() - 20);
    const auto size = static_cast<int>(keptUnknowns.size());
    Matrix selection(size, A.rows());
    for (int k = 0; k < size; ++k) selection.insert(k, keptUnknowns.data()[k]) = 1;
    cg.preconditioner()
        .setNodes(5 * (Eigen::VectorXi::Map(keptUnknowns.data(), size) / dimension))
        .setNearNullspace(selection * modes);
    CHECK(countIterations(cg, selection * A * Matrix(selection.transpose())) <= iterationsWithModes + 5);
  }
}

TEST_CASE("MultigridPreconditioner::setLevels reproduces the reference two-grid cycle") {
  const Matrix A = support::makeStencil5(31, 1);
  Eigen::MatrixXd interpolation = Eigen::MatrixXd::Zero(31, 15);
  for (Eigen::Index j = 0; j < 15; ++j) interpolation.col(j).segment(2 * j, 3) << 0.5, 1, 0.5;
  const std::vector<ColMajorMatrix> prolongations{interpolation.sparseView()};
  const Eigen::MatrixXd galerkin = interpolation.transpose() * A * interpolation;
  const Vector b = support::makeRandomVector(31, 1);
  const Permutation P = MulticolorGaussSeidel<double>(A).permutation();
  const auto applyTwoGridCycle = [&](const auto& solveCoarse) {
    Vector x = Vector::Zero(31);
    applyReferenceSorSweep(A, P, b, x, 1, true);
    x += interpolation * solveCoarse(Vector(interpolation.transpose() * (b - A * x)));
    applyReferenceSorSweep(A, P, b, x, 1, false);
    return x;
  };
  Multigrid multigrid;
  CHECK(multigrid.setLevels(prolongations).compute(A).solve(b).isApprox(applyTwoGridCycle([&](const Vector& r) {
    return Vector(galerkin.fullPivLu().solve(r));
  })));
  const ColMajorMatrix otherMatrix = (2 * galerkin).sparseView();
  multigrid.setLevels(prolongations, {otherMatrix}).setCoarsestSweeps(2).compute(A);
  CHECK(multigrid.solve(b).isApprox(applyTwoGridCycle(
      [&](const Vector& r) { return Vector(MulticolorGaussSeidel<double>(otherMatrix).setSweeps(2).solve(r)); })));
  CHECK(multigrid.levels() == 2);
}

TEST_CASE("MultigridPreconditioner coarsens further if the last level from setLevels is large") {
  constexpr int kSide = 300;
  const Matrix A = support::makeStencil5(kSide, kSide);
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(kSide * kSide);
  for (int row = 0; row < A.rows(); ++row)
    entries.emplace_back(row, row / kSide / 2 * (kSide / 2) + row % kSide / 2, 1);
  std::vector<Matrix> prolongations{Matrix(A.rows(), A.rows() / 4)};
  prolongations[0].setFromTriplets(entries.begin(), entries.end());
  Eigen::ConjugateGradient<Matrix, kBothTriangles, Multigrid> cg;
  cg.setTolerance(1e-8).preconditioner().setLevels(prolongations);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  for (const bool isRefactorization : {false, true}) {
    CHECK(computeRelativeResidual(A, Vector((isRefactorization ? cg.factorize(A) : cg.compute(A)).solve(b)), b) <
          1.01e-8);
    CHECK(cg.iterations() < 35);
    CHECK(cg.preconditioner().hierarchy().levels[1].rows == A.rows() / 4);
    CHECK(cg.preconditioner().hierarchy().levels.back().rows <= 200);
  }
}

TEST_CASE("MultigridPreconditioner accepts a prolongation with more than 65535 entries in a row") {
  constexpr int kCoarseRowCount = 70000;
  const Matrix A = support::makeStencil5(3, 1);
  const Matrix identity = support::makeLaplacian(kCoarseRowCount, {}, 1);
  const Matrix P =
      Eigen::MatrixXd(support::makeRandomVector(3 * kCoarseRowCount, 1).reshaped(3, kCoarseRowCount)).sparseView();
  const Matrix choleskyFactor = Eigen::MatrixXd(Eigen::MatrixXd(P * P.transpose()).llt().matrixL()).sparseView();
  const auto applyCycle = [&](const Matrix& prolongation, const Matrix& coarse) {
    return Vector(Multigrid().setLevels<Matrix>({prolongation}, {coarse}).compute(A).solve(Eigen::Vector3d(1, 2, 3)));
  };
  CHECK(applyCycle(P, identity).isApprox(applyCycle(choleskyFactor, support::makeLaplacian(3, {}, 1)), 1e-11));
}

TEST_CASE("MultigridPreconditioner reproduces the reference cycle with injection and symmetric sweeps") {
  const Matrix A = makeDiagonallyDominant(support::makeStencil5(12, 10), 1);
  Matrix injection(120, 20);
  for (int j = 0; j < 20; ++j) injection.insert(6 * j, j) = 1 + 0.1 * j;
  const Matrix coarse = makeDiagonallyDominant(support::makeStencil5(5, 4), 2);
  const MulticolorGaussSeidel<double> smoother(A);
  const Vector b = support::makeRandomVector(120, 1);
  Vector x = smoother.solve(b);
  x += injection * MulticolorGaussSeidel<double>(coarse).solve(injection.transpose() * (b - A * x)).eval();
  smoother.smooth(b, x);
  Multigrid multigrid;
  multigrid.setLevels(std::vector{injection}, {coarse}).setSweep(Sweep::Symmetric).setCoarsestSweeps(1);
  CHECK(multigrid.compute(A).solve(b).isApprox(x));
}

TEST_CASE("MultigridPreconditioner::factorize reuses the aggregates and handles new values and a new pattern") {
  const Matrix A = makePoissonMatrix({1, 1, 0}, 0.03);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  Multigrid multigrid;
  const Vector x = multigrid.analyzePattern(A).factorize(A).solve(b);
  CHECK(multigrid.factorize(Matrix(4 * A)).solve(b).isApprox(x / 4));
  CHECK(multigrid.factorize(Matrix(-A)).solve(b).isApprox(-x));
  Matrix dominant = A;
  dominant.diagonal() *= 1000;
  CHECK(multigrid.factorize(dominant).levels() > Multigrid(dominant).levels());
  CHECK(Vector(Multigrid(dominant).factorize(A).solve(b)) == x);
  const Matrix otherMatrix = support::makeStencil5(30, 30);
  CHECK(Vector(multigrid.factorize(otherMatrix).solve(b.head(900))) ==
        Vector(Multigrid(otherMatrix).solve(b.head(900))));
}

TEST_CASE("MultigridPreconditioner::factorize reuses the coarse operators only while they approximate the matrix") {
  const Matrix A = support::makeStencil5(90, 90);
  const Matrix mass = support::makeLaplacian(8100, {}, 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  const auto computeRefactorizationError = [&](const Matrix& nextMatrix) {
    const Vector expected = Multigrid(nextMatrix).solve(b);
    return (Multigrid(A).factorize(nextMatrix).solve(b) - expected).norm() / expected.norm();
  };
  CHECK(computeRefactorizationError(4 * A) == 0);
  CHECK(computeRefactorizationError(3 * A + 1e-4 * mass) > 1e-4);  // The coarse operators are reused.
  CHECK(computeRefactorizationError(3 * A + 1e-4 * mass) < 0.05);
  // The coarse operators are rebuilt: the shift is 0.25% of the diagonal, but dominates the smooth modes, which the old
  // operators would overcorrect by a factor of 5. The aggregates are reused, so the result differs from that of
  // compute.
  CHECK(computeRefactorizationError(A + 0.01 * mass) < 0.02);
}

TEST_CASE("MultigridPreconditioner names the setting that does not match the matrix") {
  Matrix A = support::permuteRandomly(support::makeStencil5(30, 30), 1);
  const auto getFailureMessage = [&](Multigrid& multigrid) {
    CHECK(multigrid.compute(A).info() != Eigen::Success);
    return multigrid.lastErrorMessage();
  };
  CHECK(contains(getFailureMessage(Multigrid().setBlockSize(7)), "block size 7"));
  CHECK(contains(getFailureMessage(Multigrid().setNearNullspace(Vector::Ones(5))), "near-nullspace has 5 rows"));
  CHECK(contains(getFailureMessage(Multigrid().setNodes(Eigen::VectorXi::Zero(5))), "nodes has 5 rows"));
  CHECK(contains(getFailureMessage(Multigrid().setLevels(std::vector{Matrix(5, 2)})), "prolongation 0"));
  CHECK(contains(getFailureMessage(Multigrid().setLevels(std::vector{Matrix(900, 2)}, {Matrix(3, 3)})),
                 "coarse operator 0"));
  CHECK(contains(getFailureMessage(Multigrid().setNodes(Eigen::VectorXi::LinSpaced(900, 0, 899).cwiseMax(99))),
                 "100 unknowns"));
  A.coeffRef(123, 123) = kNaN;
  CHECK(contains(getFailureMessage(Multigrid().setBlockSize(2)), "row 123"));
  CHECK_THROWS_AS(rigidBodyModes(Eigen::MatrixXd::Zero(3, 4)), std::invalid_argument);
  CHECK_THROWS_AS(Multigrid().setNearNullspace(Vector::Constant(3, kNaN)), std::invalid_argument);
}

TEST_SUITE_END();
