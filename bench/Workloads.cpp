// SPDX-License-Identifier: MPL-2.0

#include "Workloads.h"

#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>
#include <filesystem>
#include <set>

#include "Peers.h"
#include "support/Graphs.h"
#include "support/fem/Dirichlet.h"
#include "support/matrix_market/Reader.h"

namespace bench {
namespace {

fem::Mesh loadCachedMesh(const std::string& geometry, const std::string& elementSize) {
  const std::string stem = BENCH_CACHE_DIR "/" + geometry + "-" + elementSize;
  if (!std::filesystem::exists(stem + ".msh")) {
    std::fprintf(stderr, "Meshing %s at size %s, once. This can take minutes.\n", geometry.c_str(),
                 elementSize.c_str());
    const std::string geometryPath = BENCH_SOURCE_DIR "/meshes/" + geometry + ".geo";
    if (!runProgram(
            {"gmsh", "-3", geometryPath, "-clmax", elementSize, "-bin", "-v", "1", "-o", stem + "-partial.msh"})) {
      throw std::runtime_error("gmsh could not mesh " + geometryPath);
    }
    std::filesystem::rename(stem + "-partial.msh", stem + ".msh");
  }
  return fem::loadMesh(stem + ".msh");
}

Problem makeElasticityProblem(const std::string& name) {
  const fem::Mesh mesh = loadCachedMesh("block", "0.023");
  const fem::Dirichlet clamp(fem::findLeftmostNodes(mesh), 3);
  Problem problem = makeProblem(name, clamp.reduce(fem::assembleElasticity(mesh, 1.5, 1)));
  problem.modes = Eigen_extras::rigidBodyModes(clamp.getFreeCoordinates(mesh));
  problem.blockSize = 3;
  return problem;
}

}  // namespace

Matrix makeCubeMatrix(int rowCount) {
  const auto side = static_cast<int>(std::lround(std::cbrt(rowCount)));
  return support::makeStencil7(side, side, rowCount / side / side);
}

Matrix makeShuffledCubeMatrix(int rowCount) { return support::permuteRandomly(makeCubeMatrix(rowCount), 1); }

std::vector<std::pair<std::string, Matrix (*)(int)>> listGraphFamilies() {
  using support::makeLaplacian;
  return {{"cube", makeCubeMatrix},
          {"shuffled cube", makeShuffledCubeMatrix},
          {"shuffled path",
           [](int n) { return support::permuteRandomly(makeLaplacian(n, support::makePathEdges(n, n)), 1); }},
          {"power law", [](int n) { return makeLaplacian(n, support::makePowerLawEdges(n, 3, 1)); }},
          {"one dense row",
           [](int n) { return makeLaplacian(n, support::addStarEdges(n, n / 2, support::makePathEdges(n, n))); }},
          {"components of 10",
           [](int n) { return support::permuteRandomly(makeLaplacian(n, support::makePathEdges(n, 10)), 1); }}};
}

Problem makeProblem(const std::string& name, Matrix A) {
  Problem problem{name, {}, support::makeRandomVector(A.rows(), 1)};
  problem.A.swap(A);
  return problem;
}

Matrix makePoissonMatrix(const std::string& geometry, const std::string& elementSize) {
  const fem::Mesh mesh = loadCachedMesh(geometry, elementSize);
  return fem::Dirichlet(fem::findLeftmostNodes(mesh)).reduce(fem::assembleStiffness(mesh));
}

bool Inputs::isSelected(const std::string& name) const {
  const auto isInName = [&](const std::string& filter) { return name.find(filter) != std::string::npos; };
  return filters.empty() || std::any_of(filters.begin(), filters.end(), isInName);
}

void Inputs::forEachWorkload(const std::function<void(const Problem&)>& visit) const {
  const auto visitIfSelected = [&](const std::string& name, const auto& makeMatrix) {
    if (isSelected(name)) visit(makeProblem(name, makeMatrix()));
  };
  visitIfSelected("hpcg", [] { return support::makeStencil27(104, 104, 104); });
  visitIfSelected("hpcg-shuffled", [] { return support::permuteRandomly(support::makeStencil27(104, 104, 104), 1); });
  visitIfSelected("laplace7", [] { return support::makeStencil7(128, 128, 128); });
  visitIfSelected("tet-poisson", [] { return makePoissonMatrix("block", "0.0125"); });
  if (isSelected("tet-elasticity")) visit(makeElasticityProblem("tet-elasticity"));
  visitIfSelected("tri-poisson", [] { return makePoissonMatrix("plate", "0.0018"); });
}

void Inputs::forEachFile(const std::function<void(const Problem&)>& visit) const {
  if (matrixDirectory.empty()) return;
  const std::set<std::filesystem::path> files(std::filesystem::directory_iterator(matrixDirectory), {});
  for (const std::filesystem::path& file : files) {
    const std::string name = file.filename().string();
    const std::string stem = name.substr(0, name.find(".mtx"));
    if (stem == name || !isSelected(stem)) continue;
    const std::string suffix = stem.substr(std::min(stem.rfind('_'), stem.size()));
    if (suffix == "_b" || suffix == "_xyz" || suffix == "_modes") continue;
    const ComplexMatrix A = matrix_market::read<std::complex<double>>(file.string());
    if (A.rows() != A.cols() || A.rows() == 0) continue;
    const auto readCompanionFile = [&](const std::string& companionSuffix) {
      const std::filesystem::path companionPath =
          file.parent_path() / (stem + companionSuffix + name.substr(stem.size()));
      return files.count(companionPath) > 0
                 ? Eigen::MatrixXcd(matrix_market::read<std::complex<double>>(companionPath.string()))
                 : Eigen::MatrixXcd();
    };
    Problem problem = makeProblem(stem, A.real());
    const Eigen::MatrixXcd b = readCompanionFile("_b");
    const Eigen::MatrixXcd nodes = readCompanionFile("_xyz");
    if (b.size() > 0) problem.b = b.col(0).real();
    if (nodes.size() > 0 && A.rows() % nodes.rows() == 0) problem.blockSize = static_cast<int>(A.rows() / nodes.rows());
    problem.modes = readCompanionFile("_modes").real();
    if (problem.blockSize > 1 && problem.modes.size() == 0) problem.modes = Eigen_extras::rigidBodyModes(nodes.real());
    if (!A.coeffs().imag().isZero(0)) {
      problem.complexA = A;
      problem.complexB = b.size() > 0 ? Eigen::VectorXcd(b.col(0)) : Eigen::VectorXcd(problem.b);
    }
    visit(problem);
  }
}

Problem reorderByRcm(const Problem& problem) {
  auto P = Eigen_extras::rcmPermutation(problem.A);
  if (2 * Eigen_extras::bandwidth(problem.A, P) > Eigen_extras::bandwidth(problem.A)) return problem;
  const int blockSize = problem.blockSize;
  const Eigen::PermutationMatrix<Eigen::Dynamic> order = P.inverse();
  int nextIndex = 0;
  for (const int row : order.indices()) {
    if (row % blockSize != 0) continue;
    for (int k = 0; k < blockSize; ++k) P.indices()[row + k] = nextIndex + k;
    nextIndex += blockSize;
  }
  return {problem.name, Eigen_extras::permuteSymmetric(problem.A, P), P * problem.b,
          problem.modes.size() > 0 ? Eigen::MatrixXd(P * problem.modes) : Eigen::MatrixXd(), blockSize};
}

}  // namespace bench
