// SPDX-License-Identifier: MPL-2.0
// -Δu = f, with u given on the boundary: conjugate gradients with multicolor Gauss-Seidel.
#include <Eigen/IterativeLinearSolvers>
#include <Eigen_extras/GaussSeidel>
#include <cstdio>
#include <stdexcept>

#include "support/fem/Dirichlet.h"
#include "support/fem/Example.h"
#include "support/fem/PlaneWave.h"
#include "support/fem/Vtu.h"

int main(int argc, char** argv) try {
  const auto input = fem::readCommandLine(argc, argv, {"Poisson's equation", {2, 1, 1}, 0.04, "poisson.vtu"});
  const fem::Mesh& mesh = input.mesh;

  // The source and the boundary values come from a manufactured solution. Replace them with your own.
  const fem::PlaneWave wave(mesh);
  const Eigen::VectorXd exact = fem::interpolate(mesh, wave);
  const Eigen::VectorXd source = wave.eigenvalue() * exact;

  const fem::Matrix K = fem::assembleStiffness(mesh);
  const fem::Matrix M = fem::assembleMass(mesh);
  const fem::Dirichlet boundary(fem::findBoundaryNodes(mesh));
  const fem::Matrix A = boundary.reduce(K);
  const Eigen::VectorXd b = boundary.reduceLoad(K, M * source, exact);

  Eigen::ConjugateGradient<fem::Matrix, Eigen::Lower | Eigen::Upper, Eigen_extras::MulticolorGaussSeidel<double>> cg(A);
  cg.setTolerance(1e-10);
  const Eigen::VectorXd u = boundary.expand(cg.solve(b), exact);
  if (cg.info() != Eigen::Success) throw std::runtime_error("no convergence " + cg.preconditioner().lastErrorMessage());
  std::printf("%td unknowns, %td colours, %td iterations\n", A.rows(), cg.preconditioner().colors(), cg.iterations());

  fem::writeVtu(input.outputPath, mesh, {{"u", u}, {"error", u - exact}});
  std::printf("Wrote %s\n", input.outputPath.c_str());
  fem::checkError("Relative L2 error", fem::computeRelativeError(M, u, exact), 0.05);
} catch (const std::exception& error) {
  std::fprintf(stderr, "poisson: %s\n", error.what());
  return 1;
}
