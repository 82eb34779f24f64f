// SPDX-License-Identifier: MPL-2.0
#include "Methods.h"

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <Eigen_extras/AutoSolver>
#include <Eigen_extras/Direct>
#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>
#include <cmath>

#include "Properties.h"

namespace mtx {
namespace {

using namespace Eigen_extras;

template <class Scalar>
class SolverRunner {
 public:
  using ResultCallback = std::function<void(SolveResult<Scalar>)>;

  SolverRunner(const LinearSystem<Scalar>& system, const SolverLimits& limits, Progress& progress,
               const ResultCallback& onResult)
      : m_system(system), m_limits(limits), m_progress(progress), m_onResult(onResult) {}

  /// \p addsPrefix distinguishes the result's name from that of the same method run directly.
  void runAutoSolver(bool addsPrefix) {
    runSolver("AutoSolver", "", [&](SolveResult<Scalar>& result) {
      AutoSolver<RowMajorMatrix> solver;
      if (m_limits.memoryBytes > 0) solver.setMemoryLimit(m_limits.memoryBytes);
      setNearNullspace(solver);
      if (configureSolver(solver).compute(m_system.A).info() != Eigen::Success) return solver.lastErrorMessage();
      result.x = solver.solve(m_system.b);
      result.iterations = solver.iterations();
      result.name = (addsPrefix ? "AutoSolver: " : "") + solver.method();
      result.declaration = solver.declaration();
      return solver.lastErrorMessage();
    });
  }

  void runHermitianSolvers() {
    runEigenIterative<Cg<Eigen::DiagonalPreconditioner<Scalar>>>("CG", "DiagonalPreconditioner");
    // Eigen 3.4's IncompleteCholesky reads out of bounds if a diagonal entry is absent.
    if (countZeroDiagonals(m_system.A) == 0)
      runEigenIterative<Cg<Eigen::IncompleteCholesky<Scalar>>>("CG", "IncompleteCholesky");
    runIterative<Cg<MulticolorGaussSeidel<Scalar>>>("CG", "MulticolorGaussSeidel");
    runIterative<Cg<MultigridPreconditioner<Scalar>>>("CG", "MultigridPreconditioner");
    runDirect<SupernodalLDLT<RowMajorMatrix>, Eigen::SimplicialLDLT<ColMajorMatrix>>("SupernodalLDLT",
                                                                                     "SimplicialLDLT");
  }

  void runGeneralSolvers() {
    runEigenIterative<Eigen::BiCGSTAB<RowMajorMatrix, Eigen::DiagonalPreconditioner<Scalar>>>("BiCGSTAB",
                                                                                              "DiagonalPreconditioner");
    runEigenIterative<Eigen::BiCGSTAB<RowMajorMatrix, Eigen::IncompleteLUT<Scalar>>>("BiCGSTAB", "IncompleteLUT");
    runIterative<Eigen::BiCGSTAB<RowMajorMatrix, MulticolorGaussSeidel<Scalar>>>("BiCGSTAB", "MulticolorGaussSeidel");
    runIterative<Eigen::BiCGSTAB<RowMajorMatrix, MultigridPreconditioner<Scalar>>>("BiCGSTAB",
                                                                                   "MultigridPreconditioner");
    runIterative<Eigen::BiCGSTAB<RowMajorMatrix, OrderedIncompleteLUT<Scalar>>>("BiCGSTAB", "OrderedIncompleteLUT");
    runDirect<SupernodalLU<RowMajorMatrix>, Eigen::SparseLU<ColMajorMatrix>>("SupernodalLU", "SparseLU");
  }

 private:
  using RowMajorMatrix = SparseMatrix<Scalar>;
  using ColMajorMatrix = Eigen::SparseMatrix<Scalar>;
  template <class Preconditioner>
  using Cg = Eigen::ConjugateGradient<RowMajorMatrix, Eigen::Lower | Eigen::Upper, Preconditioner>;

  static std::string getScalarName() { return Eigen::NumTraits<Scalar>::IsComplex ? "std::complex<double>" : "double"; }
  static std::string getMatrixTypeName() { return "Eigen::SparseMatrix<" + getScalarName() + ", Eigen::RowMajor>"; }

  static std::string formatDeclaration(const std::string& krylovMethod, const std::string& preconditioner) {
    return (krylovMethod == "CG" ? "Eigen::ConjugateGradient<" + getMatrixTypeName() + ", Eigen::Lower | Eigen::Upper, "
                                 : "Eigen::BiCGSTAB<" + getMatrixTypeName() + ", ") +
           preconditioner + "<" + getScalarName() + ">> solver(A);";
  }

  /// \p solve returns an error message, or an empty string on success.
  void runSolver(const std::string& name, const std::string& declaration,
                 const std::function<std::string(SolveResult<Scalar>&)>& solve) {
    SolveResult<Scalar> result;
    result.name = name;
    result.declaration = declaration;
    m_progress.beginStage(name);
    const Stopwatch stopwatch;
    try {
      result.errorMessage = solve(result);
    } catch (const std::bad_alloc&) {  // Another method may need less memory.
      result.errorMessage = "out of memory";
    } catch (const std::length_error& error) {
      result.errorMessage = error.what();
    }
    result.seconds = stopwatch.seconds();
    if (result.x.size() > 0) result.residual = computeResidual(result.x);
    m_onResult(std::move(result));
  }

  double computeResidual(const Dense<Scalar>& x) const {
    double maxResidual = 0;
    for (Eigen::Index c = 0; c < x.cols(); ++c) {
      const double residualNorm = (m_system.b.col(c) - m_system.A * x.col(c)).norm();
      const double relativeResidual = residualNorm == 0 ? 0 : residualNorm / m_system.b.col(c).norm();
      maxResidual = x.col(c).allFinite() && !std::isnan(relativeResidual) ? std::max(maxResidual, relativeResidual)
                                                                          : std::numeric_limits<double>::infinity();
    }
    return maxResidual;
  }

  template <class Solver>
  Solver& configureSolver(Solver& solver) const {
    solver.setCallback([this](Eigen::Index iteration, double residual) { m_progress.update(iteration, residual); });
    return solver.setTolerance(m_limits.tolerance).setMaxIterations(m_limits.maxIterations);
  }

  template <class Solver>
  void setNearNullspace(Solver& solver) const {
    if (m_system.blockSize > 0) solver.setBlockSize(m_system.blockSize);
    solver.setNearNullspace(m_system.modes);
  }

  template <class Solver>
  void runIterative(const std::string& krylovMethod, const std::string& name) {
    runSolver(krylovMethod + " + " + name, formatDeclaration(krylovMethod, "Eigen_extras::" + name),
              [&](SolveResult<Scalar>& result) -> std::string {
                Solver solver;
                if constexpr (std::is_same_v<typename Solver::Preconditioner, MultigridPreconditioner<Scalar>>)
                  setNearNullspace(solver.preconditioner());
                if (configureSolver(solver).compute(m_system.A).info() != Eigen::Success)
                  return solver.preconditioner().lastErrorMessage();
                result.x = solver.solve(m_system.b);
                result.iterations = solver.iterations();
                return solver.info() == Eigen::Success ? "" : "no convergence";
              });
  }

  /// Eigen's solvers test the recursive residual, which drifts from the true residual. Restarting from x corrects that.
  template <class Solver>
  void runEigenIterative(const std::string& krylovMethod, const std::string& name) {
    runSolver(krylovMethod + " + " + name, formatDeclaration(krylovMethod, "Eigen::" + name),
              [&](SolveResult<Scalar>& result) -> std::string {
                constexpr int kMaxRestarts = 3;
                Solver solver(m_system.A);
                if (solver.info() != Eigen::Success) return "the factorisation failed";
                result.x.setZero(m_system.b.rows(), m_system.b.cols());
                for (int restartCount = 0;; ++restartCount) {
                  const double residual = computeResidual(result.x);
                  if (residual <= m_limits.tolerance) return {};
                  if (!std::isfinite(residual)) return "broke down";
                  if (result.iterations >= m_limits.maxIterations) return "reached the iteration limit";
                  if (restartCount > kMaxRestarts) return "stalled";
                  solver.setTolerance(std::ldexp(m_limits.tolerance, -restartCount))
                      .setMaxIterations(m_limits.maxIterations - result.iterations);
                  const Dense<Scalar> guess = result.x;
                  result.x = solver.solveWithGuess(m_system.b, guess);
                  result.iterations += solver.iterations();
                }
              });
  }

  /// The flop count from our symbolic analysis also decides whether Eigen's solver is run.
  template <class OurSolver, class EigenSolverType>
  void runDirect(const std::string& name, const std::string& eigenName) {
    constexpr std::size_t kDefaultMemoryBytes = std::size_t{4} << 30U;
    constexpr double kMaxEigenFlops = 2e10;
    double flops = 0;
    double ourResidual = 0;
    runSolver(name, "Eigen_extras::" + name + "<" + getMatrixTypeName() + "> solver(A);",
              [&](SolveResult<Scalar>& result) -> std::string {
                OurSolver solver;
                flops = solver.analyzePattern(m_system.A).flops();
                if (solver.factorBytes() > (m_limits.memoryBytes > 0 ? m_limits.memoryBytes : kDefaultMemoryBytes))
                  return "not tried: the factors are over the memory limit";
                result.x = solver.factorize(m_system.A).solve(m_system.b);
                if (solver.info() == Eigen::Success) ourResidual = computeResidual(result.x);
                return solver.lastErrorMessage();
              });
    runSolver(
        eigenName,
        "Eigen::" + eigenName + "<Eigen::SparseMatrix<" + getScalarName() + ">> solver(A);  // A must be column-major",
        [&](SolveResult<Scalar>& result) -> std::string {
          if (flops > kMaxEigenFlops) return "not tried: it would take minutes";
          // Eigen 3.4's SparseLU does not terminate on a nearly empty matrix.
          if (m_system.A.nonZeros() < m_system.A.rows()) return "the matrix is singular";
          const EigenSolverType solver{ColMajorMatrix(m_system.A)};
          if (solver.info() != Eigen::Success) return "it met a zero pivot";
          result.x = solver.solve(m_system.b);
          return computeResidual(result.x) <= std::max(m_limits.tolerance, std::min(10 * ourResidual, 1e-3))
                     ? ""
                     : "its residual is too large";
        });
  }

  const LinearSystem<Scalar>& m_system;
  SolverLimits m_limits;
  Progress& m_progress;
  const ResultCallback& m_onResult;
};

}  // namespace

template <class Scalar>
void runSolvers(const LinearSystem<Scalar>& system, const SolverLimits& limits, bool compare, Progress& progress,
                const std::function<void(SolveResult<Scalar>)>& onResult) {
  SolverRunner<Scalar> runner(system, limits, progress, onResult);
  runner.runAutoSolver(compare);
  if (!compare) return;
  if (isHermitian(system.A)) {
    runner.runHermitianSolvers();
  } else {
    runner.runGeneralSolvers();
  }
}

template void runSolvers(const LinearSystem<double>&, const SolverLimits&, bool, Progress&,
                         const std::function<void(SolveResult<double>)>&);
template void runSolvers(const LinearSystem<Complex>&, const SolverLimits&, bool, Progress&,
                         const std::function<void(SolveResult<Complex>)>&);

Eigen::Index countGreedyColors(const SparseMatrix<double>& A) {
  MulticolorGaussSeidel<double> smoother;
  smoother.setColoring(Eigen_extras::Coloring::Greedy).compute(A);
  return smoother.colors();
}

}  // namespace mtx
