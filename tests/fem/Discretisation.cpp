// SPDX-License-Identifier: MPL-2.0
// Checks the problem generators against their definitions, using only Eigen's own solvers.
#include <doctest/doctest.h>

#include <Eigen/IterativeLinearSolvers>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "support/Stencils.h"
#include "support/fem/Dirichlet.h"
#include "support/fem/PlaneWave.h"
#include "support/fem/Vtu.h"

namespace {

using doctest::Approx;
using Eigen::VectorXd;

// [0, 2] × [0, 1.5] in 2D, and [0, 2] × [0, 1.5] × [0, 1] in 3D. Both have measure 3.
fem::Mesh makeBoxMesh(int dimension, double elementSize) {
  return fem::makeBoxMesh({2, 1.5, dimension - 2.0}, elementSize);
}

double computePoissonError(const fem::Mesh& mesh) {
  const fem::PlaneWave wave(mesh);
  const VectorXd exact = fem::interpolate(mesh, wave);
  const fem::Matrix K = fem::assembleStiffness(mesh);
  const fem::Matrix M = fem::assembleMass(mesh);
  const fem::Dirichlet boundary(fem::findBoundaryNodes(mesh));
  const fem::Matrix A = boundary.reduce(K);
  Eigen::ConjugateGradient<fem::Matrix, Eigen::Lower | Eigen::Upper> cg(A);
  cg.setTolerance(1e-10);
  const VectorXd b = boundary.reduceLoad(K, wave.eigenvalue() * (M * exact), exact);
  return fem::computeRelativeError(M, boundary.expand(cg.solve(b), exact), exact);
}

void checkStencil(const support::RowMatrix& A, int nx, int ny, int nz, bool withDiagonals, double diagonal) {
  REQUIRE(A.rows() == nx * ny * nz);
  const auto getGridPoint = [&](int row) { return Eigen::Array3i(row % nx, row / nx % ny, row / (nx * ny)); };
  Eigen::Index nonZeroCount = 0;
  for (int i = 0; i < A.rows(); ++i) {
    for (int j = 0; j < A.cols(); ++j) {
      const Eigen::Array3i distance = (getGridPoint(i) - getGridPoint(j)).abs();
      const bool isAdjacent = (withDiagonals ? distance.maxCoeff() : distance.sum()) <= 1;
      nonZeroCount += isAdjacent;
      REQUIRE(A.coeff(i, j) == (i == j ? diagonal : -static_cast<double>(isAdjacent)));
    }
  }
  CHECK(A.nonZeros() == nonZeroCount);
}

}  // namespace

TEST_CASE("Stencil generators couple exactly the adjacent grid points") {
  checkStencil(support::makeStencil27(4, 3, 5), 4, 3, 5, true, 26);
  checkStencil(support::makeStencil7(1, 4, 3), 1, 4, 3, false, 6);
  checkStencil(support::makeStencil5(5, 4), 5, 4, 1, false, 4);
  CHECK_THROWS_AS(support::makeStencil5(0, 4), std::invalid_argument);
  CHECK_THROWS_AS(support::makeStencil27(2000, 2000, 2000), std::invalid_argument);
}

TEST_CASE("support::permuteRandomly applies the same permutation to rows and columns") {
  support::RowMatrix A = support::makeStencil7(3, 4, 5);
  A.coeffs() = support::makeRandomVector(A.nonZeros(), 1);
  CHECK((A.coeffs() >= 0 && A.coeffs() < 1).all());
  const support::RowMatrix B = support::permuteRandomly(A, 7);
  const std::vector<int> order = support::makeRandomPermutation(A.rows(), 7);
  CHECK(order != support::makeRandomPermutation(A.rows(), 8));
  REQUIRE(B.nonZeros() == A.nonZeros());
  for (int i = 0; i < A.rows(); ++i) {
    for (int j = 0; j < A.cols(); ++j) REQUIRE(B.coeff(order.data()[i], order.data()[j]) == A.coeff(i, j));
  }
}

TEST_CASE("fem::makeBoxMesh generates a conforming irregular mesh that fills the box") {
  for (const int dimension : {2, 3}) {
    CAPTURE(dimension);
    const fem::Mesh mesh = makeBoxMesh(dimension, 0.1);
    const fem::Matrix M = fem::assembleMass(mesh);
    CHECK(M.sum() == Approx(3).epsilon(1e-12));  // An inverted cell would add its volume twice.

    const fem::NodeSet boundary = fem::findBoundaryNodes(mesh);
    const fem::NodeSet left = fem::findLeftmostNodes(mesh);
    const fem::Point sides = fem::computeExtent(mesh);
    Eigen::Index minRowLength = M.rows();
    Eigen::Index maxRowLength = 0;
    Eigen::Index bandwidth = 0;
    for (Eigen::Index node = 0; node < M.rows(); ++node) {
      const fem::Point p = mesh.point(node);
      REQUIRE(boundary[node] == (p.cwiseMin(sides - p).head(dimension).minCoeff() < 1e-12));
      REQUIRE(left[node] == (p.x() == 0));
      if (boundary[node]) continue;
      minRowLength = std::min(minRowLength, M.row(node).nonZeros());
      maxRowLength = std::max(maxRowLength, M.row(node).nonZeros());
      bandwidth = std::max(bandwidth, node - fem::Matrix::InnerIterator(M, node).index());
    }
    CHECK(maxRowLength >= minRowLength + 4);
    CHECK(bandwidth > M.rows() * 3 / 4);
  }
}

TEST_CASE(
    "fem::assembleMass and fem::assembleStiffness and fem::assembleConvection integrate linear functions exactly") {
  for (const int dimension : {2, 3}) {
    CAPTURE(dimension);
    const fem::Mesh mesh = makeBoxMesh(dimension, 0.3);
    const VectorXd x = mesh.nodes.col(0);
    const VectorXd y = mesh.nodes.col(1);
    const VectorXd u = 2 * x - 3 * y;
    CHECK(x.dot(fem::assembleMass(mesh) * x) == Approx(4));
    CHECK(u.dot(fem::assembleStiffness(mesh) * u) == Approx(13 * 3));
    CHECK(u.dot(fem::assembleStiffness(mesh, [](const fem::Point& p) { return p.y(); }) * u) == Approx(13 * 2.25));
    const fem::Matrix C = fem::assembleConvection(mesh, [](const fem::Point&) { return fem::Point(5, 1, 0); });
    CHECK(y.dot(C * u) == Approx(7 * 2.25));
  }
}

TEST_CASE("fem::assembleElasticity gives the exact energy of a uniform strain and zero for a rotation") {
  const double lambda = 1.5;
  const double mu = 0.7;
  for (const int dimension : {2, 3}) {
    CAPTURE(dimension);
    const fem::Mesh mesh = makeBoxMesh(dimension, 0.3);
    const fem::Matrix K = fem::assembleElasticity(mesh, lambda, mu);
    const auto computeDisplacement = [&](const Eigen::MatrixXd& gradient) -> VectorXd {
      return gradient.lazyProduct(mesh.nodes.transpose()).eval().reshaped();
    };
    const Eigen::MatrixXd G = support::makeRandomVector(dimension * dimension, 3).reshaped(dimension, dimension);
    const Eigen::MatrixXd strain = (G + G.transpose()) / 2;
    const VectorXd u = computeDisplacement(G);
    CHECK(u.dot(K * u) == Approx(3 * (lambda * std::pow(strain.trace(), 2) + 2 * mu * strain.squaredNorm())));
    CHECK((K * computeDisplacement(G - strain)).norm() < 1e-12);
  }
}

TEST_CASE("fem::Dirichlet preserves the equations of the free unknowns") {
  const fem::Mesh mesh = makeBoxMesh(3, 0.4);
  const fem::Matrix K = fem::assembleElasticity(mesh, 1, 1);
  const fem::NodeSet fixed = fem::findLeftmostNodes(mesh);
  const fem::Dirichlet clamp(fixed, 3);
  CHECK(clamp.getFreeCoordinates(mesh).rows() == fixed.size() - fixed.count());
  CHECK(clamp.getFreeCoordinates(mesh).col(0).minCoeff() > 0);
  CHECK(clamp.freeUnknowns()[5] == 3 * clamp.freeNodes()[1] + 2);

  const VectorXd u = support::makeRandomVector(K.rows(), 4);
  const VectorXd x = u(clamp.freeUnknowns());
  CHECK((clamp.reduce(K) * x - clamp.reduceLoad(K, K * u, u)).norm() < 1e-12);
  CHECK_THROWS_AS(clamp.reduce(fem::assembleMass(mesh)), std::invalid_argument);
}

TEST_CASE("fem::assembleStiffness and fem::assembleMass give second-order convergence on the Poisson equation") {
  for (const int dimension : {2, 3}) {
    CAPTURE(dimension);
    const double elementSize = dimension == 2 ? 0.05 : 0.1;
    const double order = std::log2(computePoissonError(makeBoxMesh(dimension, elementSize)) /
                                   computePoissonError(makeBoxMesh(dimension, elementSize / 2)));
    CHECK(std::abs(order - 2) < 0.2);
  }
}

TEST_CASE("Mesh generation and assembly and fem::writeVtu reject invalid input") {
  for (const double elementSize : {0.0, 1e-9, std::numeric_limits<double>::quiet_NaN()}) {
    CHECK_THROWS_AS(makeBoxMesh(3, elementSize), std::invalid_argument);
  }
  fem::Mesh mesh = makeBoxMesh(2, 0.5);
  CHECK_THROWS_AS(fem::Dirichlet(fem::NodeSet::Constant(4, true)), std::invalid_argument);
  CHECK_THROWS_AS(fem::writeVtu("no/such/directory.vtu", mesh, {}), std::runtime_error);
  CHECK_THROWS_AS(fem::writeVtu("unused.vtu", mesh, {{"u", VectorXd::Zero(1)}}), std::invalid_argument);
  CHECK_THROWS_AS(fem::writeVtu("unused.vtu", mesh, {{"<u>", mesh.nodes.col(0)}}), std::invalid_argument);
  mesh.cells(2, 1) = mesh.cells(2, 0);
  CHECK_THROWS_WITH(fem::assembleStiffness(mesh), "cell 2 has no volume");
}
