// SPDX-License-Identifier: MPL-2.0
#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>
#include <unsupported/Eigen/IterativeSolvers>

#include "Sections.h"
#include "Solvers.h"
#include "SweepCheck.h"
#include "Table.h"
#include "Timing.h"

namespace bench {
namespace {

using namespace Eigen_extras;
using GaussSeidel = MulticolorGaussSeidel<double>;
using Multigrid = MultigridPreconditioner<double>;
using Diagonal = Eigen::DiagonalPreconditioner<double>;
using Values = std::vector<double>;

/// Measures times in units of one product of the problem's matrix with a vector.
class RelativeTimer {
 public:
  explicit RelativeTimer(const Problem& problem) {
    Vector y(problem.b);
    m_productSeconds = measureMinSeconds([&] { y.noalias() = problem.A * problem.b; }, 0.1);
  }
  double operator()(const std::function<void()>& work) const { return measureMinSeconds(work, 0.1) / m_productSeconds; }

 private:
  double m_productSeconds;
};

Values measureOrderingFunctions(const Problem& problem) {
  const Matrix& A = problem.A;
  const RelativeTimer timer(problem);
  Eigen::PermutationMatrix<Eigen::Dynamic> P, thorough, sloan;
  Matrix B;
  std::int64_t rcmBandwidth = 0;
  std::int64_t rcmProfile = 0;
  std::int64_t componentCount = 0;
  Values values{timer([&] { P = rcmPermutation(A); }),
                timer([&] {
                  thorough = rcmPermutation(A, {RCMAlgorithm::Auto, RCMEffort::Thorough});
                }),
                timer([&] { SloanOrdering<int>()(A, sloan); }),
                timer([&] { permuteSymmetric(A, P).swap(B); }),
                timer([&] { rcmBandwidth = bandwidth(A, P); }),
                timer([&] { rcmProfile = profile(A, P); }),
                timer([&] { componentCount = components(A); })};
  verify(rcmBandwidth == bandwidth(B) && rcmProfile == profile(B) && componentCount == components(B),
         problem.name + ": the metrics");
  verify(bandwidth(A, thorough) <= rcmBandwidth && profile(A, sloan.inverse()) <= profile(A),
         problem.name + ": the orderings");
  return values;
}

Values measureSmootherFunctions(const Problem& problem) {
  const RelativeTimer timer(problem);
  Values values;
  for (const Coloring coloring :
       {Coloring::Auto, Coloring::Greedy, Coloring::JonesPlassmannLuby, Coloring::Sequential}) {
    GaussSeidel smoother;
    Vector x(problem.b);
    values.push_back(timer([&] { smoother.setColoring(coloring).compute(problem.A); }));
    values.push_back(timer([&] { smoother.smooth(problem.b, x.setZero()); }));
    verify(isSymmetricSweep(problem.A, smoother.permutation().indices(), problem.b, x), problem.name + ": smooth");
  }
  Multigrid multigrid(problem.A);
  Vector y;
  values.push_back(timer([&] { multigrid.factorize(problem.A); }));
  values.push_back(timer([&] { multigrid.multiply(problem.b, y); }));
  verify(y.isApprox(problem.A * problem.b), problem.name + ": multiply");
  return values;
}

template <class Preconditioner>
using Minres = Eigen::MINRES<Matrix, kBothTriangles, Preconditioner>;
template <class Preconditioner>
using Bicgstab = Eigen::BiCGSTAB<Matrix, Preconditioner>;
template <class Preconditioner>
using Gmres = Eigen::GMRES<Matrix, Preconditioner>;

/// Times set-up and solve; or, with \p isWarmStart, only a solve that starts from the solution of a perturbed system.
template <class Solver>
double timeKrylovSolver(const Problem& problem, bool isWarmStart) {
  Solver solver;
  solver.setTolerance(kTolerance);
  Vector guess = Vector::Zero(problem.b.size());
  if (isWarmStart) guess = solver.compute(problem.A).solve(problem.b + 1e-4 * problem.b.reverse());
  RunResult result;
  result.seconds = measureMinSeconds(
      [&] {
        if (!isWarmStart) solver.compute(problem.A);
        result.x = solver.solveWithGuess(problem.b, guess);
      },
      0.1);
  // Eigen's MINRES and GMRES do not stop on the true residual, so they are verified with a looser tolerance.
  const bool isOurSolver = !std::is_same_v<typename Solver::Preconditioner, Diagonal>;
  result.reportedFailure = solver.info() != Eigen::Success;
  return verifyResidual(problem, result, isOurSolver, (isOurSolver ? 1 : 100) * kTolerance).seconds;
}

template <template <class> class Solver, class Preconditioner = GaussSeidel>
double measureSpeedUp(const Problem& problem, bool isWarmStart = false) {
  return timeKrylovSolver<Solver<Diagonal>>(problem, isWarmStart) /
         timeKrylovSolver<Solver<Preconditioner>>(problem, isWarmStart);
}

Values measureKrylovSpeedUps(const Problem& problem) {
  return {measureSpeedUp<Cg>(problem),       measureSpeedUp<Cg>(problem, true), measureSpeedUp<Minres>(problem),
          measureSpeedUp<Bicgstab>(problem), measureSpeedUp<Gmres>(problem),    measureSpeedUp<Cg, Multigrid>(problem)};
}

}  // namespace

void benchFunctions(const Inputs& inputs) {
  const auto printFamilyTable = [&](const std::string& title, const std::vector<std::string>& columns,
                                    Values (*measure)(const Problem&)) {
    Table table(title, columns);
    for (const auto& [family, makeMatrix] : listGraphFamilies()) {
      for (const int rowCount : {100, 5000, 200000}) {
        const std::string name = family + " " + std::to_string(rowCount);
        if (inputs.isSelected(name)) table.addRow(name, measure(makeProblem(name, makeMatrix(rowCount))));
      }
    }
  };
  printFamilyTable("Ordering functions, in units of Eigen's matrix-vector product",
                   {"Fast*", "Thorough*", "Sloan*", "permuteSymmetric*", "bandwidth*", "profile*", "components*"},
                   measureOrderingFunctions);
  printFamilyTable(
      "compute and smooth by colouring, and multigrid functions, in units of Eigen's matrix-vector product",
      {"Auto*", "smooth*", "Greedy*", "smooth*", "JPL*", "smooth*", "Sequential*", "smooth*", "factorize*",
       "multiply*"},
      measureSmootherFunctions);
  printFamilyTable("Gauss-Seidel vs the diagonal preconditioner, in each solver",
                   {"CG*", "CG again, from a guess*", "MINRES*", "BiCGSTAB*", "GMRES*", "CG with multigrid*"},
                   measureKrylovSpeedUps);
}

}  // namespace bench
