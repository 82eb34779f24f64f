// SPDX-License-Identifier: MPL-2.0

#include "Solvers.h"

#include <Eigen_extras/Multigrid>

#include "Table.h"
#include "TimedCg.h"

namespace bench {

namespace {

void setNearNullspace(const Problem& problem, Eigen_extras::MultigridPreconditioner<double>& multigrid) {
  if (problem.blockSize > 1) multigrid.setBlockSize(problem.blockSize);
  multigrid.setNearNullspace(problem.modes);
}

}  // namespace

RunResult timeMultigridBicgstab(const Problem& problem) {
  RunResult result;
  result.seconds = measureMinSeconds([&] {
    Eigen::BiCGSTAB<Matrix, Eigen_extras::MultigridPreconditioner<double>> solver;
    setNearNullspace(problem, solver.setTolerance(kTolerance).setMaxIterations(500).preconditioner());
    result.x = solver.compute(problem.A).solve(problem.b);
    result.iterations = static_cast<double>(solver.iterations());
    result.reportedFailure = solver.info() != Eigen::Success;
  });
  return verifyResidual(problem, result, true);
}

RunResult verifyResidual(const Problem& problem, RunResult result, bool isOurSolver, double tolerance, double epsilon) {
  if (std::isnan(result.seconds)) return result;
  // CG tests the recursive residual, which drifts from the true one by a multiple of the rounding error of A x.
  const double roundingError = 30 * epsilon * (problem.A.cwiseAbs() * result.x.cwiseAbs()).norm();
  const double residual = (problem.b - problem.A * result.x).norm();
  if (residual <= tolerance * problem.b.norm() + roundingError) return result;
  const std::string message =
      problem.name + ": relative residual 10^" + std::to_string(std::log10(residual / problem.b.norm()));
  verify(!isOurSolver || result.reportedFailure, message);
  std::fprintf(stderr, "%s did not converge on %s\n", isOurSolver ? "Our solver" : "A peer", message.c_str());
  return {};
}

RunResult timeDiagonalCg(const Problem& problem) {
  return verifyResidual(
      problem, timeCg<Eigen::DiagonalPreconditioner<double>>(problem.A, problem.b, kTolerance, kKeepDefaults), false);
}

RunResult timeIncompleteCholeskyCg(const Problem& problem) {
  // Incomplete Cholesky depends strongly on the ordering, so the faster of Eigen's two orderings is reported.
  using NaturalCholesky = Eigen::IncompleteCholesky<double, Eigen::Lower, Eigen::NaturalOrdering<int>>;
  if (problem.A.coeff(0, 0) < 0) return {};
  const RunResult natural =
      verifyResidual(problem, timeCg<NaturalCholesky>(problem.A, problem.b, kTolerance, kKeepDefaults), false);
  const RunResult amd = verifyResidual(
      problem, timeCg<Eigen::IncompleteCholesky<double>>(problem.A, problem.b, kTolerance, kKeepDefaults), false);
  return natural.seconds == std::fmin(natural.seconds, amd.seconds) ? natural : amd;
}

RunResult timeGaussSeidelCg(const Problem& problem, std::optional<double> omega) {
  const auto configure = [&](auto& cg) {
    if (omega) cg.preconditioner().setOmega(*omega);
  };
  return verifyResidual(
      problem, timeCg<Eigen_extras::MulticolorGaussSeidel<double>>(problem.A, problem.b, kTolerance, configure), true);
}

RunResult timeMultigridCg(const Problem& problem) {
  const auto configure = [&](auto& cg) { setNearNullspace(problem, cg.preconditioner()); };
  return verifyResidual(
      problem, timeCg<Eigen_extras::MultigridPreconditioner<double>>(problem.A, problem.b, kTolerance, configure),
      true);
}

}  // namespace bench
