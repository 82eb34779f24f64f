// SPDX-License-Identifier: MPL-2.0
// Times the direct solvers, incomplete LU and AutoSolver for each storage order, triangle, index and scalar type.

#include <Eigen_extras/AutoSolver>
#include <Eigen_extras/Direct>
#include <Eigen_extras/Ordering>

#include "BackgroundLoad.h"
#include "Costs.h"
#include "Sections.h"
#include "Solvers.h"
#include "Table.h"

namespace bench {
namespace {

using namespace Eigen_extras;
using ColMajorMatrix = Eigen::SparseMatrix<double>;
using SolverSeconds = Eigen::Array4d;

const std::vector<std::string> kSolverNames{"SupernodalLDLT*", "SupernodalLU*", "incomplete LU*", "AutoSolver*"};

double measureWithShortBudget(const std::function<void()>& work) { return measureMinSeconds(work, 0.1); }

bool hasSmallFactors(const std::string& family) {
  return family.find("cube") == std::string::npos && family != "power law";
}

/// Returns the time to solution of each of kSolverNames, in seconds.
template <int UpLo = kBothTriangles, class MatrixType>
SolverSeconds timeSolvers(const Problem& problem, const MatrixType& A, int rhsCount = 1, double tolerance = kTolerance,
                          const Timer& timer = measureWithShortBudget, bool includesDirect = true) {
  using Scalar = typename MatrixType::Scalar;
  using PlainMatrix = Eigen::SparseMatrix<Scalar, MatrixType::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor,
                                          typename MatrixType::StorageIndex>;
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  const auto solverTolerance = static_cast<typename PlainMatrix::RealScalar>(tolerance);
  const Dense B = problem.b.cast<Scalar>().replicate(1, rhsCount);
  Dense X;
  const auto timeAndVerifySolve = [&](const std::function<void()>& solve) {
    const double seconds = timer(solve);
    return verifyResidual(problem, {seconds, 0, X.col(rhsCount - 1).real().template cast<double>()}, true, tolerance,
                          Eigen::NumTraits<Scalar>::epsilon())
        .seconds;
  };
  SolverSeconds seconds = SolverSeconds::Constant(kMissing);
  if (includesDirect) seconds[0] = timeAndVerifySolve([&] { X = SupernodalLDLT<PlainMatrix, UpLo>(A).solve(B); });
  if constexpr (UpLo == kBothTriangles) {
    if (includesDirect) seconds[1] = timeAndVerifySolve([&] { X = SupernodalLU<PlainMatrix>(A).solve(B); });
    seconds[2] = timeAndVerifySolve([&] {
      X = Eigen::BiCGSTAB<PlainMatrix, OrderedIncompleteLUT<Scalar>>(A).setTolerance(solverTolerance).solve(B);
    });
  }
  seconds[3] = timeAndVerifySolve([&] { X = AutoSolver<PlainMatrix, UpLo>(A).setTolerance(solverTolerance).solve(B); });
  return seconds;
}

void compareInterfaces(const Problem& problem) {
  Table table("Time relative to row-major with both triangles: " + problem.name, kSolverNames);
  const Matrix& A = problem.A;
  SolverSeconds baseline = timeSolvers(problem, A);
  const auto addRow = [&](const char* name, const SolverSeconds& seconds) {
    const SolverSeconds ratios = seconds / baseline;
    table.addRow(name, {ratios.begin(), ratios.end()}, false);
  };
  addRow("column-major", timeSolvers(problem, ColMajorMatrix(A)));
  addRow("column-major, Lower", timeSolvers<Eigen::Lower>(problem, ColMajorMatrix(A.triangularView<Eigen::Lower>())));
  addRow("row-major, Upper", timeSolvers<Eigen::Upper>(problem, Matrix(A.triangularView<Eigen::Upper>())));
  addRow("Map", timeSolvers(problem, Eigen::Map<const Matrix>(A.rows(), A.cols(), A.nonZeros(), A.outerIndexPtr(),
                                                              A.innerIndexPtr(), A.valuePtr())));
  addRow("64-bit indices", timeSolvers(problem, Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t>(A)));
  addRow("complex", timeSolvers(problem, ComplexMatrix(A.cast<std::complex<double>>())));
  addRow("16 columns", timeSolvers(problem, A, 16));
  baseline = timeSolvers(problem, A, 1, 1e-4);
  addRow("float, both to 1e-4",
         timeSolvers(problem, Eigen::SparseMatrix<float, Eigen::RowMajor>(A.cast<float>()), 1, 1e-4));
  const BackgroundLoad backgroundLoad;
  baseline = runWithThreads(1, [&] { return timeSolvers(problem, A, 1, kTolerance, measureMeanSeconds); });
  addRow("a busy core, against one thread", timeSolvers(problem, A, 1, kTolerance, measureMeanSeconds));
}

}  // namespace

void benchInterfaces(const Inputs& inputs) {
  if (inputs.isSelected("shuffled cube"))
    compareInterfaces(makeProblem("shuffled cube", makeShuffledCubeMatrix(30000)));
  if (inputs.isSelected("square-grid")) compareInterfaces(makeProblem("square-grid", support::makeStencil5(250, 200)));

  Table table("Speed-up over Eigen's CG with the diagonal preconditioner, by graph family", kSolverNames);
  for (const auto& [family, makeMatrix] : listGraphFamilies()) {
    for (const int rowCount : {100, 5000, 200000}) {
      const std::string name = family + " " + std::to_string(rowCount);
      if (!inputs.isSelected(name)) continue;
      const Problem problem = makeProblem(name, makeMatrix(rowCount));
      const bool includesDirect = rowCount < 10000 || hasSmallFactors(family);
      const SolverSeconds ratios =
          timeDiagonalCg(problem).seconds /
          timeSolvers(problem, problem.A, 1, kTolerance, measureWithShortBudget, includesDirect);
      table.addRow(name, {ratios.begin(), ratios.end()});
    }
  }
}

void benchLargest(const Inputs& inputs) {
  std::vector<std::string> columns;
  for (const std::string& solver : kSolverNames)
    columns.insert(columns.end(), {solver.substr(0, solver.size() - 1), "growth*"});
  Table table("Seconds at the largest sizes, which need 13 GB, and the growth from a tenth of the rows", columns);
  const auto addRow = [&](const std::string& family, Matrix (*makeMatrix)(int), int rowCount, bool includesDirect) {
    const std::string name = family + " " + std::to_string(rowCount);
    if (!inputs.isSelected(name)) return;
    const auto timeAtSize = [&](int size) {
      const Problem problem = makeProblem(name, makeMatrix(size));
      return timeSolvers(problem, problem.A, 1, kTolerance, measureWithShortBudget, includesDirect);
    };
    const SolverSeconds smallSeconds = timeAtSize(rowCount / 10);
    const SolverSeconds largeSeconds = timeAtSize(rowCount);
    std::vector<double> values;
    for (int k = 0; k < largeSeconds.size(); ++k) {
      values.push_back(largeSeconds[k]);
      values.push_back(largeSeconds[k] / smallSeconds[k]);
    }
    table.addRow(name, values);
  };
  for (const auto& [family, makeMatrix] : listGraphFamilies())
    addRow(family, makeMatrix, 10000000, hasSmallFactors(family));
  addRow("cube", makeCubeMatrix, 1000000, true);
  const auto makeSquareMatrix = [](int rowCount) {
    const auto side = static_cast<int>(std::lround(std::sqrt(rowCount)));
    return support::makeStencil5(side, side);
  };
  addRow("square", makeSquareMatrix, 10000000, true);
}

}  // namespace bench
