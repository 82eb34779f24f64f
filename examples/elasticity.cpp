// SPDX-License-Identifier: MPL-2.0
// A steel body, clamped at its smallest x, deflects under its own weight: conjugate gradients with multigrid.
#include <Eigen/IterativeLinearSolvers>
#include <Eigen_extras/Multigrid>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "support/fem/Dirichlet.h"
#include "support/fem/Example.h"
#include "support/fem/Vtu.h"

namespace {

// SI units.
constexpr double kYoungsModulus = 210e9;
constexpr double kPoissonRatio = 0.3;
constexpr double kWeightPerVolume = 7850 * 9.81;
constexpr double kMu = kYoungsModulus / (2 * (1 + kPoissonRatio));
constexpr double kLambda = 2 * kMu * kPoissonRatio / (1 - 2 * kPoissonRatio);

// Timoshenko's tip deflection of a cantilever with a rectangular section: bending plus shear.
double computeBeamDeflection(double length, double height) {
  return 1.5 * kWeightPerVolume * std::pow(length, 4) / (kYoungsModulus * height * height) +
         0.6 * kWeightPerVolume * length * length / kMu;
}

}  // namespace

int main(int argc, char** argv) try {
  const auto input = fem::readCommandLine(argc, argv, {"Linear elasticity", {8, 1, 1}, 0.08, "elasticity.vtu"});
  const fem::Mesh& mesh = input.mesh;
  const int dimension = mesh.dimension();
  const int verticalAxis = dimension - 1;

  const fem::Matrix K = fem::assembleElasticity(mesh, kLambda, kMu);
  const Eigen::VectorXd zero = Eigen::VectorXd::Zero(K.rows());
  const auto verticalUnknowns = Eigen::seqN(verticalAxis, mesh.nodes.rows(), dimension);
  Eigen::VectorXd load = zero;
  load(verticalUnknowns) =
      (fem::assembleMass(mesh) * Eigen::VectorXd::Constant(mesh.nodes.rows(), -kWeightPerVolume)).eval();

  const fem::NodeSet isClamped = fem::findLeftmostNodes(mesh);
  if (isClamped.count() < dimension) throw std::runtime_error("too few nodes have the smallest x to hold the body");
  const fem::Dirichlet clamp(isClamped, dimension);
  const fem::Matrix A = clamp.reduce(K);
  const Eigen::VectorXd b = clamp.reduceLoad(K, load, zero);

  // The coarse levels must represent the rigid-body modes, which have zero strain energy.
  Eigen::ConjugateGradient<fem::Matrix, Eigen::Lower | Eigen::Upper, Eigen_extras::MultigridPreconditioner<double>> cg;
  cg.preconditioner().setBlockSize(dimension);
  cg.preconditioner().setNearNullspace(Eigen_extras::rigidBodyModes(clamp.getFreeCoordinates(mesh)));
  cg.setTolerance(1e-8);
  cg.compute(A);
  const Eigen::VectorXd u = clamp.expand(cg.solve(b), zero);
  if (cg.info() != Eigen::Success) throw std::runtime_error("no convergence " + cg.preconditioner().lastErrorMessage());
  std::printf("%td unknowns, %td levels, %td iterations\n", A.rows(), cg.preconditioner().levels(), cg.iterations());

  fem::writeVtu(input.outputPath, mesh, {{"displacement", u}});
  std::printf("Wrote %s\n", input.outputPath.c_str());

  const double deflection = -u(verticalUnknowns).minCoeff();
  std::printf("Largest deflection: %.4e m\n", deflection);
  const Eigen::VectorXd reaction = K * u - load;
  const double reactionForce = isClamped.select(reaction(verticalUnknowns).array(), 0.0).sum();
  fem::checkError("Imbalance between the clamp's force and the weight", std::abs(reactionForce / load.sum() + 1), 1e-5);
  if (input.isBuiltInMesh) {
    const double expected = computeBeamDeflection(fem::computeExtent(mesh).x(), fem::computeExtent(mesh).z());
    std::printf("Beam theory:        %.4e m\n", expected);
    fem::checkError("Difference from beam theory", std::abs(deflection / expected - 1), 0.05);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "elasticity: %s\n", error.what());
  return 1;
}
