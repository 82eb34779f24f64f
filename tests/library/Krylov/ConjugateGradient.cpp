// SPDX-License-Identifier: MPL-2.0

#include "../Fixtures/CgContract.h"
#include "support/fem/Dirichlet.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using Contract = CgContract<MulticolorGaussSeidel<double>>;

template <class Configure>
Eigen::Index countConfiguredIterations(const Matrix& A, const Configure& configure) {
  Contract::Cg cg;
  configure(cg.preconditioner());
  const Vector b = support::makeRandomVector(A.rows(), 1);
  CHECK(computeRelativeResidual(A, Vector(cg.compute(A).setTolerance(1e-9).solve(b)), b) <= 1e-9);
  return cg.iterations();
}

}  // namespace

TEST_SUITE_BEGIN("krylov");

TEST_CASE("ConjugateGradient with MulticolorGaussSeidel satisfies the contract of Eigen's solver") {
  Contract().runSubcases();
}

TEST_CASE("ConjugateGradient selects omega for MulticolorGaussSeidel unless setOmega was called") {
  const Matrix A = support::makeStencil5(60, 60);
  CHECK(MulticolorGaussSeidel<double>(A).omega() == 1);
  CHECK(Contract::Cg(A).preconditioner().omega() > 1.5);
  Eigen::Index minIterations = A.rows();
  for (const double omega : {1.0, 1.5, 1.7, 1.8, 1.9})
    minIterations =
        std::min(minIterations, countConfiguredIterations(A, [&](auto& smoother) { smoother.setOmega(omega); }));
  CHECK(countConfiguredIterations(A, [](auto&) {}) <= minIterations * 11 / 10);
  CHECK(countConfiguredIterations(A, [](auto& smoother) { smoother.setOmega(1); }) > minIterations * 3 / 2);
  const Matrix shifted = A + support::makeLaplacian(3600, {}, 1);
  CHECK(countConfiguredIterations(shifted, [](auto&) {}) <
        countConfiguredIterations(shifted, [](auto& smoother) { smoother.setOmega(1); }));
  const Matrix mass = fem::assembleMass(fem::makeBoxMesh({1, 1, 0}, 0.1));
  CHECK(Contract::Cg(mass).preconditioner().omega() == 1);
}

TEST_CASE("ConjugateGradient needs no more iterations with Gauss-Seidel blocks and fewer with additional sweeps") {
  const fem::Mesh mesh = fem::makeBoxMesh({2, 1, 1}, 0.25);
  const Matrix A = fem::Dirichlet(fem::findLeftmostNodes(mesh), 3).reduce(fem::assembleElasticity(mesh, 1.5, 1));
  const Eigen::Index defaultIterations = countConfiguredIterations(A, [](auto&) {});
  CHECK(countConfiguredIterations(A, [](auto& smoother) { smoother.setBlockSize(3); }) <= defaultIterations);
  CHECK(countConfiguredIterations(A, [](auto& smoother) { smoother.setSweeps(3); }) < defaultIterations);
  CHECK(countConfiguredIterations(A, [](auto& smoother) { smoother.setSweeps(3).setBlockSize(3); }) <
        defaultIterations);
}

TEST_CASE("ConjugateGradient solves identity rows in column-major storage") {
  const ColMajorMatrix A = makeMatrixFromRows({{1, kNaN, kNaN}, {-1, 2, -1}, {kNaN, -1, 2}});
  const Vector b = Eigen::Vector3d(5, 1, 1);
  const Eigen::ConjugateGradient<ColMajorMatrix, kBothTriangles, MulticolorGaussSeidel<double>> cg(A);
  CHECK(computeRelativeResidual(A, Vector(cg.solveWithGuess(b, Eigen::Vector3d(5, 0, 0))), b) < 1e-14);
}

TEST_SUITE_END();
