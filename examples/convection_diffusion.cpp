// SPDX-License-Identifier: MPL-2.0
// -ε Δu + v · ∇u = f. The matrix is unsymmetric, and is solved both iteratively and directly.
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseLU>
#include <Eigen_extras/Ordering>
#include <cstdio>
#include <stdexcept>

#include "support/fem/Dirichlet.h"
#include "support/fem/Example.h"
#include "support/fem/PlaneWave.h"
#include "support/fem/Vtu.h"

int main(int argc, char** argv) try {
  const auto input =
      fem::readCommandLine(argc, argv, {"Convection-diffusion", {8, 1, 0}, 0.025, "convection_diffusion.vtu"});
  const fem::Mesh& mesh = input.mesh;

  // A flow along x, with a Péclet number of 200 over the length of the mesh.
  const auto velocity = [](const fem::Point&) { return fem::Point(1, 0, 0); };
  const double diffusivity = fem::computeExtent(mesh).x() / 200;

  // The source and the boundary values come from a manufactured solution. Replace them with your own.
  const fem::PlaneWave wave(mesh);
  const Eigen::VectorXd exact = fem::interpolate(mesh, wave);
  const Eigen::VectorXd source = fem::interpolate(mesh, [&](const fem::Point& p) {
    return diffusivity * wave.eigenvalue() * wave(p) + velocity(p).dot(wave.gradient(p));
  });

  using Matrix = Eigen::SparseMatrix<double>;  // SparseLU needs column-major storage.
  const fem::Matrix K = diffusivity * fem::assembleStiffness(mesh) + fem::assembleConvection(mesh, velocity);
  const fem::Matrix M = fem::assembleMass(mesh);
  const fem::Dirichlet boundary(fem::findBoundaryNodes(mesh));
  const Matrix A = boundary.reduce(K);
  const Eigen::VectorXd b = boundary.reduceLoad(K, M * source, exact);

  Eigen::BiCGSTAB<Matrix, Eigen_extras::OrderedIncompleteLUT<double>> bicgstab(A);
  bicgstab.setTolerance(1e-12);
  const Eigen::VectorXd iterativeSolution = bicgstab.solve(b);
  if (bicgstab.info() != Eigen::Success) throw std::runtime_error("BiCGSTAB did not converge");
  std::printf("BiCGSTAB with OrderedIncompleteLUT: %td unknowns, %td iterations\n", A.rows(), bicgstab.iterations());

  const Eigen::SparseLU<Matrix, Eigen_extras::ParallelRCMOrdering<int>> lu(A);
  if (lu.info() != Eigen::Success) throw std::runtime_error(lu.lastErrorMessage());
  const Eigen::VectorXd directSolution = lu.solve(b);
  std::printf("SparseLU with ParallelRCMOrdering: %td entries in the factors\n", lu.nnzL() + lu.nnzU());

  const Eigen::VectorXd u = boundary.expand(iterativeSolution, exact);
  fem::writeVtu(input.outputPath, mesh, {{"u", u}, {"error", u - exact}});
  std::printf("Wrote %s\n", input.outputPath.c_str());
  fem::checkError("Difference between the two solvers",
                  (iterativeSolution - directSolution).norm() / directSolution.norm(), 1e-6);
  fem::checkError("Relative L2 error", fem::computeRelativeError(M, u, exact), 0.05);
} catch (const std::exception& error) {
  std::fprintf(stderr, "convection_diffusion: %s\n", error.what());
  return 1;
}
