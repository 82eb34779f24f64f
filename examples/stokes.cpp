// SPDX-License-Identifier: MPL-2.0
// Stokes flow, -Δu + ∇p = 0 and ∇ · u = 0, with linear elements for both. The matrix is symmetric and indefinite, and
// AutoSolver selects a method for it.

#include <Eigen_extras/AutoSolver>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include "support/fem/Assembly.h"
#include "support/fem/Dirichlet.h"
#include "support/fem/Example.h"
#include "support/fem/Vtu.h"

namespace {

// The unknowns of each node are its velocity components, followed by its pressure.
fem::Matrix assembleStokes(const fem::Mesh& mesh, const fem::Matrix& M) {
  const int dimension = mesh.dimension();
  const int unknownsPerNode = dimension + 1;
  const int pressure = dimension;
  const fem::Matrix K = fem::assembleStiffness(mesh);
  std::vector<Eigen::Triplet<double>> entries;
  for (int axis = 0; axis < dimension; ++axis) {
    const fem::Matrix derivative =
        fem::assembleConvection(mesh, [axis](const fem::Point&) { return fem::Point::Unit(axis); });
    fem::addBlock(entries, K, unknownsPerNode, axis, axis);
    fem::addBlock(entries, -derivative, unknownsPerNode, pressure, axis);
    fem::addBlock(entries, -derivative.transpose(), unknownsPerNode, axis, pressure);
  }
  // Equal-order elements for u and p need pressure stabilisation (Brezzi and Pitkäranta, 1984).
  const double spacing = std::pow(M.sum() / static_cast<double>(mesh.nodes.rows()), 1.0 / dimension);
  fem::addBlock(entries, -0.05 * spacing * spacing * K, unknownsPerNode, pressure, pressure);

  fem::Matrix A(K.rows() * unknownsPerNode, K.rows() * unknownsPerNode);
  A.setFromTriplets(entries.begin(), entries.end());
  return A;
}

}  // namespace

int main(int argc, char** argv) try {
  const auto input = fem::readCommandLine(argc, argv, {"Stokes flow", {2, 1, 0}, 0.01, "stokes.vtu"});
  const fem::Mesh& mesh = input.mesh;
  const Eigen::Index nodeCount = mesh.nodes.rows();
  const int dimension = mesh.dimension();

  // The boundary velocities come from the exact solution u = (y², x², 0), p = 2 (x + y). Replace them with your own.
  const Eigen::MatrixXd points = mesh.nodes.rowwise() - mesh.nodes.colwise().mean();
  Eigen::MatrixXd exact = Eigen::MatrixXd::Zero(dimension + 1, nodeCount);  // A column for each node.
  exact.row(0) = points.col(1).array().square();
  exact.row(1) = points.col(0).array().square();
  exact.row(dimension) = 2 * (points.col(0) + points.col(1));

  // The velocity is fixed on the boundary. The pressure is unique only up to a constant, so it is fixed at one node.
  Eigen::ArrayXX<bool> isFixed = fem::findBoundaryNodes(mesh).transpose().replicate(dimension + 1, 1);
  isFixed.row(dimension).setConstant(false);
  isFixed(dimension, nodeCount - 1) = true;
  const fem::Dirichlet boundary(isFixed.reshaped());

  const fem::Matrix M = fem::assembleMass(mesh);
  const fem::Matrix fullMatrix = assembleStokes(mesh, M);
  const fem::Matrix A = boundary.reduce(fullMatrix);
  const Eigen::VectorXd b = boundary.reduceLoad(fullMatrix, Eigen::VectorXd::Zero(fullMatrix.rows()), exact.reshaped());

  Eigen_extras::AutoSolver<fem::Matrix> solver(A);
  const Eigen::VectorXd x = solver.setTolerance(1e-10).solve(b);
  if (solver.info() != Eigen::Success) throw std::runtime_error(solver.lastErrorMessage());
  std::printf("%td unknowns, solved by %s to a residual of %.1e\n", A.rows(), solver.method().c_str(),
              solver.residual());

  const Eigen::MatrixXd solution = boundary.expand(x, exact.reshaped()).reshaped(dimension + 1, nodeCount);
  const Eigen::VectorXd pressure = solution.row(dimension).array() - solution.row(dimension).mean();
  fem::writeVtu(input.outputPath, mesh, {{"velocity", solution.topRows(dimension).reshaped()}, {"pressure", pressure}});
  std::printf("Wrote %s\n", input.outputPath.c_str());

  fem::checkError("Relative L2 error of the velocity along y",
                  fem::computeRelativeError(M, solution.row(1), exact.row(1)), 0.01);
  fem::checkError("Relative L2 error of the pressure", fem::computeRelativeError(M, pressure, exact.row(dimension)),
                  0.05);
} catch (const std::exception& error) {
  std::fprintf(stderr, "stokes: %s\n", error.what());
  return 1;
}
