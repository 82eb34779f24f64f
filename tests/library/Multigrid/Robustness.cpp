// SPDX-License-Identifier: MPL-2.0
// Multigrid on problems that differ strongly from the Poisson equation.

#include <Eigen/LU>
#include <Eigen_extras/Multigrid>
#include <sstream>

#include "../Fixtures/Common.h"
#include "support/fem/Dirichlet.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

using Multigrid = MultigridPreconditioner<double>;
using Cg = Eigen::ConjugateGradient<Matrix, kBothTriangles, Multigrid>;

/// `solver` must have been computed for A.
template <class Solver, class Sparse>
Eigen::Index solveAndCountIterations(Solver& solver, const Sparse& A, double tolerance = 1e-8) {
  using Dense = Eigen::Matrix<typename Sparse::Scalar, Eigen::Dynamic, 1>;
  const Dense b = support::makeRandomVector(A.rows(), 1);
  const Dense x = solver.setTolerance(tolerance).solve(b);
  CHECK(solver.info() == Eigen::Success);
  CHECK(computeRelativeResidual(A, x, b) <= 10 * tolerance);
  return solver.iterations();
}

Eigen::Index countIterationsWithModes(const Matrix& A, const Eigen::MatrixXd& modes = {}, double tolerance = 1e-8) {
  Cg cg;
  cg.preconditioner().setNearNullspace(modes);
  return solveAndCountIterations(cg.compute(A), A, tolerance);
}

/// Diffusion on a square grid with inclusions, whose coefficient is `contrast` times that of the background.
Matrix makeHighContrastLaplacian(int side, double contrast) {
  const auto getCoefficient = [=](int cell) {
    const int x = cell % side;
    const int y = cell / side;
    return std::sin(0.37 * x + std::sin(0.2 * y)) * std::cos(0.29 * y) > 0.2 ? 1 : 1 / contrast;
  };
  Matrix A = makeRowSumsZero(transformEntries(makeNeumannLaplacian(side), [&](int i, int j, double value) {
    return 2 * value / (1 / getCoefficient(i) + 1 / getCoefficient(j));
  }));
  A.diagonal().head(side).array() += 1;
  return A;
}

/// The matting Laplacian (Levin, Lischinski and Weiss, 2008) of a square image, with its first row of pixels fixed.
/// `modes` receives a constant and the three colour channels. As in a photograph, only the luminance has high
/// frequencies.
Matrix makeMattingLaplacian(int side, Eigen::MatrixXd& modes) {
  const int pixelCount = side * side;
  modes.setOnes(pixelCount, 4);
  for (int channel = 1; channel < 4; ++channel) {
    Vector smoothNoise = support::makeRandomVector(pixelCount, static_cast<std::uint64_t>(channel));
    for (int blurStep = 0; blurStep < 16; ++blurStep) {
      const int overlap = pixelCount - (blurStep % 2 == 0 ? 1 : side);
      smoothNoise.head(overlap) = (smoothNoise.head(overlap) + smoothNoise.tail(overlap)).eval() / 2;
    }
    modes.col(channel) = 0.2 * support::makeRandomVector(pixelCount, 4) + 0.1 * smoothNoise;
  }
  std::vector<Eigen::Triplet<double>> entries;
  for (int corner = 0; corner < pixelCount - 2 * side; ++corner) {
    if (corner % side >= side - 2) continue;
    const auto getPixelIndex = [=](int k) { return corner + k / 3 * side + k % 3; };
    Eigen::Matrix<double, 9, 3> colors;
    for (int k = 0; k < 9; ++k) colors.row(k) = modes.row(getPixelIndex(k)).tail<3>();
    colors.rowwise() -= colors.colwise().mean().eval();
    const Eigen::Matrix3d scatter = colors.transpose() * colors + 1e-7 * Eigen::Matrix3d::Identity();
    const Eigen::Matrix<double, 9, 9> projection = colors * scatter.inverse() * colors.transpose();
    for (int k = 0; k < 81; ++k)
      entries.emplace_back(getPixelIndex(k / 9), getPixelIndex(k % 9),
                           (k % 10 == 0) - 1.0 / 9 - projection(k / 9, k % 9));
  }
  for (int i = 0; i < side; ++i) entries.emplace_back(i, i, 100);
  Matrix A(pixelCount, pixelCount);
  A.setFromTriplets(entries.begin(), entries.end());
  return A;
}

}  // namespace

TEST_SUITE_BEGIN("multigrid");

TEST_CASE("MultigridPreconditioner converges faster on a thin plate with rigid-body modes about any centre") {
  fem::Mesh mesh = fem::makeBoxMesh({1, 1, 0.4}, 0.1);
  mesh.nodes.col(2) *= 0.1;
  const fem::Dirichlet clamp(fem::findLeftmostNodes(mesh), 3);
  const Matrix A = clamp.reduce(fem::assembleElasticity(mesh, 1.5, 1));
  const Eigen::MatrixXd modes = rigidBodyModes(clamp.getFreeCoordinates(mesh));
  const Eigen::Index centeredIterations = countIterationsWithModes(A, modes, 1e-6);
  CHECK(centeredIterations < countIterationsWithModes(A, {}, 1e-6));
  Eigen::MatrixXd translatedModes = modes;
  translatedModes.rightCols(3) +=
      5e6 * modes.leftCols(3) * (Eigen::Matrix3d() << -1, 0, 1, 1, -1, 0, 0, 1, -1).finished();
  CHECK(countIterationsWithModes(A, translatedModes, 1e-6) <= centeredIterations + 2);
}

TEST_CASE("MultigridPreconditioner converges faster on a biharmonic problem with linear modes") {
  const Matrix laplacian = support::makeStencil5(70, 70);
  const Matrix A = laplacian * laplacian;
  Eigen::MatrixXd modes(4900, 3);
  for (int i = 0; i < 4900; ++i) modes.row(i) << 1, i % 70, std::floor(i / 70.0);
  CHECK(3 * countIterationsWithModes(A, modes) < 2 * countIterationsWithModes(A));
}

TEST_CASE("MultigridPreconditioner needs at most 1.5 times the iterations for image matting with 4 times the pixels") {
  const auto countMattingIterations = [](int side) {
    Eigen::MatrixXd modes;
    const Matrix A = makeMattingLaplacian(side, modes);
    return countIterationsWithModes(A, modes, 1e-6);
  };
  const Eigen::Index smallImageIterations = countMattingIterations(50);
  const Eigen::Index largeImageIterations = countMattingIterations(100);
  CHECK(2 * largeImageIterations <= 3 * smallImageIterations);
  CHECK(largeImageIterations <= 26);
}

TEST_CASE("MultigridPreconditioner needs at most 4 times the memory of the matrix on random graphs") {
  constexpr int kComponentSize = 6000;
  constexpr int kVertexCount = 5 * kComponentSize;
  std::mt19937_64 random(1);
  support::Edges disjoint;
  support::Edges band;
  for (int k = 0; k < 4 * kVertexCount; ++k) {
    const int v = k / 4;
    disjoint.emplace_back(v, v / kComponentSize * kComponentSize + static_cast<int>(random() % kComponentSize));
    band.emplace_back(v, std::min(v + static_cast<int>(random() % (kVertexCount / 10)), kVertexCount - 1));
  }
  support::Edges chained = disjoint;
  for (int component = 1; component < 5; ++component)
    chained.emplace_back(component * kComponentSize - 1, component * kComponentSize);
  for (const support::Edges& edges : {disjoint, chained, band}) {
    const Matrix A = support::makeLaplacian(kVertexCount, edges);
    Cg cg(A);
    CHECK(solveAndCountIterations(cg, A) < 30);
    CHECK(cg.preconditioner().bytes() <= 4 * 12 * static_cast<std::size_t>(A.nonZeros()));
  }
}

TEST_CASE("MultigridPreconditioner::factorize recomputes the aggregates when jumps appear or the anisotropy rotates") {
  const auto makeAnisotropicLaplacian = [](double anisotropy) {
    Matrix A = makeRowSumsZero(transformEntries(makeNeumannLaplacian(100), [=](int i, int j, double value) {
      return std::abs(i - j) == 1 ? anisotropy * value : value / anisotropy;
    }));
    return Matrix(A + support::makeLaplacian(10000, {}, 1e-3));
  };
  for (const auto& [oldMatrix, newMatrix] :
       {std::pair(makeHighContrastLaplacian(100, 1), makeHighContrastLaplacian(100, 1e6)),
        std::pair(makeAnisotropicLaplacian(30), makeAnisotropicLaplacian(1.0 / 30))}) {
    Cg cg(oldMatrix);
    const Eigen::Index expectedIterations = countIterationsWithModes(newMatrix, {}, 1e-5);
    CHECK(expectedIterations <= 35);
    CHECK(solveAndCountIterations(cg.factorize(newMatrix), newMatrix, 1e-5) == expectedIterations);
  }
}

TEST_CASE("MultigridPreconditioner needs at most twice the iterations on a normalised Laplacian") {
  const Matrix L = makeRowSumsZero(transformEntries(support::makeStencil27(90, 90, 1),
                                                    [](int i, int j, double value) {
                                                      return std::sin(1.0 * i * j) > -0.3 ? value : 1e-3 * value;
                                                    })) +
                   support::makeLaplacian(8100, {}, 1e-5);
  const Vector scales = Vector(L.diagonal()).cwiseSqrt().cwiseInverse();
  CHECK(countIterationsWithModes(scales.asDiagonal() * L * scales.asDiagonal()) <= 2 * countIterationsWithModes(L));
}

TEST_CASE("MultigridPreconditioner converges on upwind and central convection over a range of Peclet numbers") {
  for (const double velocity : {0.1, 1.0, 3.0, 1000.0}) {
    CAPTURE(velocity);
    const Matrix grid = support::makeStencil5(80, 80);
    const Matrix upwind = transformEntries(grid, [=](int i, int j, double value) {
      return value + velocity * (j == i ? 2 : j < i ? -1 : 0);
    });
    Eigen::BiCGSTAB<Matrix, Multigrid> bicgstab(upwind);
    CHECK(solveAndCountIterations(bicgstab, upwind) <= 25);
    if (velocity > 3) continue;  // Central differences then have no diagonal dominance for a smoother to use.
    const Matrix central = addConvection(grid, velocity);
    Eigen::GMRES<Matrix, Multigrid> gmres(central);
    CHECK(solveAndCountIterations(gmres, central) <= 100);
  }
}

TEST_CASE("MultigridPreconditioner::hierarchy reflects the cycle and coarsening settings") {
  const Matrix A = support::makeStencil5(100, 100);
  Cg cg;
  Multigrid& multigrid = cg.preconditioner();
  CHECK(multigrid.hierarchy().levels.empty());
  multigrid.setCycle(Cycle::V).setSweeps(1);
  const Eigen::Index vCycleIterations = solveAndCountIterations(cg.compute(A), A);
  const MultigridReport report = multigrid.hierarchy();
  CHECK(report.levels.front().nonZeros == A.nonZeros());
  CHECK(report.levels.back().rows <= 200);
  CHECK(report.levels.back().visits == 1);
  CHECK(report.operatorComplexity() > report.gridComplexity());
  std::ostringstream text;
  text << report;
  CHECK((contains(text.str(), "level 0: 10000 rows") && contains(text.str(), "small enough")));

  multigrid.setCycle(Cycle::W).setSweeps(3).setCoarsestSize(20);
  CHECK(solveAndCountIterations(cg.compute(A), A) < vCycleIterations - 2);
  CHECK(multigrid.hierarchy().levels[2].visits == 4);
  CHECK(multigrid.levels() > static_cast<Eigen::Index>(report.levels.size()));
  const Eigen::MatrixXd V = support::makeRandomVector(3 * A.rows(), 1).reshaped(A.rows(), 3);
  const Eigen::MatrixXd gram = V.transpose() * multigrid.solve(V);
  CHECK(gram.isApprox(gram.transpose(), 1e-10));

  const Matrix anisotropic = transformEntries(A, [](int i, int j, double value) {
    return i == j ? 3 : std::abs(i - j) == 1 ? value : value / 2;
  });
  const auto countCoarseRows = [&](double threshold) {
    return multigrid.setStrengthThreshold(threshold).compute(anisotropic).hierarchy().levels[1].rows;
  };
  CHECK(countCoarseRows(0.7) > 3 * countCoarseRows(0.3) / 2);
  CHECK_THROWS_AS(multigrid.setStrengthThreshold(1), std::invalid_argument);
  CHECK(contains(Multigrid(support::makeLaplacian(500, {})).hierarchy().ending, "dominates"));
}

TEST_SUITE_END();
