// SPDX-License-Identifier: MPL-2.0
// ∂u/∂t = Δu, by Crank-Nicolson steps of increasing size. The matrix changes at every step but its pattern does not,
// so analyzePattern runs once and only factorize is repeated.
#include <Eigen/IterativeLinearSolvers>
#include <Eigen_extras/GaussSeidel>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "support/fem/Dirichlet.h"
#include "support/fem/Example.h"
#include "support/fem/PlaneWave.h"
#include "support/fem/Vtu.h"

int main(int argc, char** argv) try {
  const auto input = fem::readCommandLine(argc, argv, {"Transient heat conduction", {2, 1, 1}, 0.05, "heat.vtu"});
  const fem::Mesh& mesh = input.mesh;

  // The initial and boundary temperatures come from an exact solution, a decaying wave. Replace them with your own.
  const fem::PlaneWave wave(mesh);
  const Eigen::VectorXd initial = fem::interpolate(mesh, wave);

  const fem::Matrix K = fem::assembleStiffness(mesh);
  const fem::Matrix M = fem::assembleMass(mesh);
  const fem::Dirichlet boundary(fem::findBoundaryNodes(mesh));
  fem::Matrix A = boundary.reduce(M);

  Eigen::ConjugateGradient<fem::Matrix, Eigen::Lower | Eigen::Upper, Eigen_extras::MulticolorGaussSeidel<double>> cg;
  cg.setTolerance(1e-10);
  cg.analyzePattern(A);

  Eigen::VectorXd u = initial;
  Eigen::VectorXd exact = initial;
  double time = 0;
  double dt = 0.02 / wave.eigenvalue();
  for (int step = 1; step <= 12; ++step) {
    time += dt;
    exact = std::exp(-wave.eigenvalue() * time) * initial;
    const fem::Matrix implicitOperator = M + dt / 2 * K;
    const Eigen::VectorXd b = boundary.reduceLoad(implicitOperator, M * u - dt / 2 * (K * u), exact);
    A = boundary.reduce(implicitOperator);
    cg.factorize(A);
    const Eigen::VectorXd initialGuess = u(boundary.freeUnknowns());
    u = boundary.expand(cg.solveWithGuess(b, initialGuess), exact);
    if (cg.info() != Eigen::Success) {
      throw std::runtime_error("no convergence " + cg.preconditioner().lastErrorMessage());
    }
    std::printf("step %2d: t = %.3e, %3td iterations, highest temperature %.4f\n", step, time, cg.iterations(),
                u.maxCoeff());
    dt *= 1.25;
  }

  fem::writeVtu(input.outputPath, mesh, {{"temperature", u}, {"error", u - exact}});
  std::printf("Wrote %s\n", input.outputPath.c_str());
  fem::checkError("Relative L2 error", fem::computeRelativeError(M, u, exact), 0.05);
} catch (const std::exception& error) {
  std::fprintf(stderr, "heat: %s\n", error.what());
  return 1;
}
