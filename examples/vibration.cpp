// SPDX-License-Identifier: MPL-2.0
// The lowest vibration modes of a steel body that is clamped at its smallest x: K u = ω² M u, by Spectra's
// shift-and-invert Lanczos method on SupernodalLDLT.

#include <Spectra/MatOp/SparseSymMatProd.h>
#include <Spectra/SymGEigsShiftSolver.h>

#include <Eigen_extras/Direct>
#include <cstdio>
#include <stdexcept>
#include <vector>

#include "support/fem/Assembly.h"
#include "support/fem/Dirichlet.h"
#include "support/fem/Example.h"
#include "support/fem/Vtu.h"

namespace {

// SI units.
constexpr double kYoungsModulus = 210e9;
constexpr double kPoissonRatio = 0.3;
constexpr double kDensity = 7850;
constexpr double kMu = kYoungsModulus / (2 * (1 + kPoissonRatio));
constexpr double kLambda = 2 * kMu * kPoissonRatio / (1 - 2 * kPoissonRatio);
constexpr double kTwoPi = 6.283185307179586;
constexpr int kModeCount = 6;

// y = (K - shift M)⁻¹ x, with the member names that Spectra requires.
// NOLINTBEGIN(readability-identifier-naming)
class ShiftInvert {
 public:
  using Scalar = double;

  ShiftInvert(const fem::Matrix& K, const fem::Matrix& M) : m_K(K), m_M(M) { m_ldlt.analyzePattern(K + M); }

  Eigen::Index rows() const { return m_K.rows(); }
  Eigen::Index cols() const { return m_K.cols(); }

  void set_shift(double shift) {
    if (m_ldlt.factorize(m_K - shift * m_M).info() != Eigen::Success)
      throw std::runtime_error(m_ldlt.lastErrorMessage());
  }

  void perform_op(const double* x, double* y) const {
    Eigen::VectorXd::Map(y, rows()) = m_ldlt.solve(Eigen::VectorXd::Map(x, rows()));
  }

  Eigen::Index countEigenvaluesBelowShift() const { return m_ldlt.inertia().negative; }

 private:
  const fem::Matrix& m_K;
  const fem::Matrix& m_M;
  Eigen_extras::SupernodalLDLT<fem::Matrix> m_ldlt;
};
// NOLINTEND(readability-identifier-naming)

fem::Matrix assembleVectorMass(const fem::Mesh& mesh) {
  const fem::Matrix scalarMass = kDensity * fem::assembleMass(mesh);
  std::vector<Eigen::Triplet<double>> entries;
  for (int axis = 0; axis < mesh.dimension(); ++axis) fem::addBlock(entries, scalarMass, mesh.dimension(), axis, axis);
  fem::Matrix M(scalarMass.rows() * mesh.dimension(), scalarMass.rows() * mesh.dimension());
  M.setFromTriplets(entries.begin(), entries.end());
  return M;
}

// The Euler-Bernoulli fundamental frequency of a cantilever with a rectangular section.
double computeBeamFrequency(double length, double height) {
  return 3.516 / kTwoPi * height / (length * length) * std::sqrt(kYoungsModulus / (12 * kDensity));
}

}  // namespace

int main(int argc, char** argv) try {
  const auto input = fem::readCommandLine(argc, argv, {"Vibration modes", {8, 1.2, 1}, 0.1, "vibration.vtu"});
  const fem::Mesh& mesh = input.mesh;
  const fem::NodeSet isClamped = fem::findLeftmostNodes(mesh);
  if (isClamped.count() < mesh.dimension())
    throw std::runtime_error("too few nodes have the smallest x to hold the body");
  const fem::Dirichlet clamp(isClamped, mesh.dimension());
  const fem::Matrix K = clamp.reduce(fem::assembleElasticity(mesh, kLambda, kMu));
  const fem::Matrix M = clamp.reduce(assembleVectorMass(mesh));

  using Product = Spectra::SparseSymMatProd<double, Eigen::Lower, Eigen::RowMajor>;
  ShiftInvert shiftInvert(K, M);
  Product massProduct(M);
  Spectra::SymGEigsShiftSolver<ShiftInvert, Product, Spectra::GEigsMode::ShiftInvert> lanczos(
      shiftInvert, massProduct, kModeCount, 3 * kModeCount, 0.0);
  lanczos.init();
  lanczos.compute(Spectra::SortRule::LargestMagn, 1000, 1e-10, Spectra::SortRule::SmallestAlge);
  if (lanczos.info() != Spectra::CompInfo::Successful) throw std::runtime_error("the eigenvalues did not converge");
  const Eigen::VectorXd eigenvalues = lanczos.eigenvalues();
  const Eigen::MatrixXd modes = lanczos.eigenvectors();

  std::vector<fem::NodalField> fields;
  for (int k = 0; k < kModeCount; ++k) {
    std::printf("Mode %d: %.4g Hz\n", k + 1, std::sqrt(eigenvalues[k]) / kTwoPi);
    fields.push_back(
        {"mode" + std::to_string(k + 1), clamp.expand(modes.col(k), Eigen::VectorXd::Zero(mesh.nodes.size()))});
  }
  fem::writeVtu(input.outputPath, mesh, fields);
  std::printf("Wrote %s\n", input.outputPath.c_str());

  const Eigen::MatrixXd forces = K * modes;
  fem::checkError("Residual of the modes", (forces - M * modes * eigenvalues.asDiagonal()).norm() / forces.norm(),
                  1e-4);
  // By Sylvester's law of inertia, the negative pivots count the eigenvalues below the shift, detecting missed modes.
  const double shift = 0.999 * eigenvalues[kModeCount - 1];
  shiftInvert.set_shift(shift);
  if (shiftInvert.countEigenvaluesBelowShift() != (eigenvalues.array() < shift).count())
    throw std::runtime_error("a mode was missed");
  if (input.isBuiltInMesh) {
    const double expected = computeBeamFrequency(fem::computeExtent(mesh).x(), fem::computeExtent(mesh).z());
    std::printf("Beam theory: %.4g Hz\n", expected);
    fem::checkError("Difference from beam theory", std::abs(std::sqrt(eigenvalues[0]) / kTwoPi / expected - 1), 0.05);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "vibration: %s\n", error.what());
  return 1;
}
