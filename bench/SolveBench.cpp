// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/Multigrid>

#include "PeakMemory.h"
#include "PetscPeer.h"
#include "Sections.h"
#include "Solvers.h"
#include "Table.h"
#include "Timing.h"
#include "support/Definite.h"

namespace bench {
namespace {

/// The caller appends the number of aggressive coarsening levels.
const std::string kBoomerAmgOptions =
    "-pc_type hypre -pc_hypre_boomeramg_coarsen_type HMIS -pc_hypre_boomeramg_interp_type ext+i "
    "-pc_hypre_boomeramg_P_max 4 -pc_hypre_boomeramg_agg_nl ";

/// Returns the time of multigrid's factorize relative to compute: first for a scaled matrix, which lets it reuse the
/// coarse levels, then for a shifted one, which does not.
std::pair<double, double> measureFactorizeRatios(const Problem& problem) {
  Eigen_extras::MultigridPreconditioner<double> multigrid;
  multigrid.setNearNullspace(problem.modes);
  const double computeSeconds = measureMinSeconds([&] { multigrid.compute(problem.A); });
  const auto measureAlternating = [&](const Matrix& other) {
    return measureMinSeconds([&] { multigrid.factorize(other).factorize(problem.A); }) / 2 / computeSeconds;
  };
  Matrix shifted = problem.A;
  shifted.diagonal() *= 1.02;
  return {measureAlternating(1.1 * problem.A), measureAlternating(shifted)};
}

/// A row of a table that is printed after the current one.
struct DeferredRow {
  std::string name;
  std::vector<double> values;
  bool isInSummary;
};

void printDeferredTable(const std::string& title, const std::vector<std::string>& columns,
                        const std::vector<DeferredRow>& rows) {
  Table table(title, columns);
  for (const DeferredRow& row : rows) table.addRow(row.name, row.values, row.isInSummary);
}

}  // namespace

void benchCg(const Inputs& inputs) {
  std::vector<DeferredRow> iterations, pluginRows;
  {
    Table table("CG with MulticolorGaussSeidel (seconds)",
                {"Eigen diagonal", "Eigen IC", "PETSc SOR", "PETSc ICC", "ours", "vs Eigen*", "vs PETSc*",
                 "vs omega = 1*", "-O2 speed / ours*"});
    inputs.forEachWorkload([&](const Problem& problem) {
      const RunResult diagonal = timeDiagonalCg(problem);
      const RunResult cholesky = timeIncompleteCholeskyCg(problem);
      const PetscRunner petsc(problem);
      const RunResult sor = petsc.solve("-pc_type sor");
      const RunResult icc = petsc.solve("-pc_type bjacobi -sub_pc_type icc");
      const RunResult plugin = petsc.solve("-pc_type eigen_extras_gs");
      const RunResult unitOmega = timeGaussSeidelCg(problem, 1.0);
      const RunResult ourResult = timeGaussSeidelCg(problem);
      const RunResult portable = verifyResidual(problem, PeerRunner(problem).run("portable"), true);
      const bool isInSummary = isInSolverMeans(problem);
      table.addRow(problem.name,
                   {diagonal.seconds, cholesky.seconds, sor.seconds, icc.seconds, ourResult.seconds,
                    std::fmin(diagonal.seconds, cholesky.seconds) / ourResult.seconds,
                    std::fmin(sor.seconds, icc.seconds) / ourResult.seconds, unitOmega.seconds / ourResult.seconds,
                    ourResult.seconds / portable.seconds},
                   isInSummary);
      iterations.push_back({problem.name,
                            {diagonal.iterations, cholesky.iterations, sor.iterations, icc.iterations,
                             unitOmega.iterations, ourResult.iterations},
                            isInSummary});
      pluginRows.push_back(
          {problem.name, {sor.seconds, plugin.seconds, plugin.iterations, sor.seconds / plugin.seconds}, isInSummary});
    });
  }
  printDeferredTable("Iterations", {"Eigen diagonal", "Eigen IC", "PETSc SOR", "PETSc ICC", "ours, omega = 1", "ours"},
                     iterations);
  printDeferredTable("PETSc's CG with eigen_extras_gs (seconds)", {"SOR", "ours", "iterations", "vs SOR*"}, pluginRows);
}

void benchMultigrid(const Inputs& inputs) {
  std::vector<DeferredRow> smootherRows;
  {
    Table table("CG with MultigridPreconditioner (seconds)",
                {"GAMG", "iterations", "BoomerAMG", "iterations", "ours", "iterations", "vs the better*",
                 "peak memory / matrix*", "factorize / compute, for 1.1 A*", "for an added mass*"});
    inputs.forEachWorkload([&](const Problem& problem) {
      const PetscRunner petsc(problem);
      const RunResult gamg = petsc.solve("-pc_type gamg");
      const RunResult gamgWithPlugin = petsc.solve(
          "-pc_type gamg -mg_levels_ksp_type richardson -mg_levels_ksp_max_it 1 -mg_levels_pc_type eigen_extras_gs");
      const RunResult hypre = petsc.solve(kBoomerAmgOptions + "1");
      const RunResult ourResult = timeMultigridCg(problem);
      Vector x(problem.b);
      const double peakBytes = measurePeakBytes([&] {
        Cg<Eigen_extras::MultigridPreconditioner<double>> cg;
        cg.setTolerance(kTolerance).preconditioner().setNearNullspace(problem.modes);
        x = cg.compute(problem.A).solve(problem.b);
      });
      verifyResidual(problem, {0, 0, x}, true);
      const auto [scaledRatio, shiftedRatio] = measureFactorizeRatios(problem);
      table.addRow(problem.name,
                   {gamg.seconds, gamg.iterations, hypre.seconds, hypre.iterations, ourResult.seconds,
                    ourResult.iterations, std::fmin(gamg.seconds, hypre.seconds) / ourResult.seconds,
                    peakBytes / problem.matrixBytes(), scaledRatio, shiftedRatio},
                   isInSolverMeans(problem));
      smootherRows.push_back(
          {problem.name,
           {gamg.seconds, gamgWithPlugin.seconds, gamgWithPlugin.iterations, gamg.seconds / gamgWithPlugin.seconds},
           isInSolverMeans(problem)});
    });
  }
  printDeferredTable("GAMG with eigen_extras_gs as its smoother (seconds)",
                     {"default", "ours", "iterations", "vs default*"}, smootherRows);

  Table growthTable("Multigrid iterations on a tenth of the unknowns, and on all",
                    {"rows", "iterations", "rows", "iterations", "growth*"});
  const auto addGrowthRow = [&](const std::string& name, const std::string& geometry, const std::string& coarseSize,
                                const std::string& fineSize) {
    if (!inputs.isSelected(name)) return;
    const RunResult coarseResult = timeMultigridCg(makeProblem(name, makePoissonMatrix(geometry, coarseSize)));
    const RunResult fineResult = timeMultigridCg(makeProblem(name, makePoissonMatrix(geometry, fineSize)));
    growthTable.addRow(name, {static_cast<double>(coarseResult.x.size()), coarseResult.iterations,
                              static_cast<double>(fineResult.x.size()), fineResult.iterations,
                              fineResult.iterations / coarseResult.iterations});
  };
  addGrowthRow("tet-poisson", "block", "0.028", "0.0125");
  addGrowthRow("tri-poisson", "plate", "0.0058", "0.0018");
}

void benchMultigridOnFiles(const Inputs& inputs) {
  Table table("MultigridPreconditioner on the files, in CG or, if unsymmetric, BiCGSTAB (seconds)",
              {"BoomerAMG", "iterations", "ours", "iterations", "vs BoomerAMG*"});
  inputs.forEachFile([&](const Problem& problem) {
    const bool isSymmetric = problem.isSymmetric();
    if (problem.isComplex() || (isSymmetric && !support::isDefinite(problem.A))) return;
    const RunResult ourResult = isSymmetric ? timeMultigridCg(problem) : timeMultigridBicgstab(problem);
    RunResult hypre;
    // Through PETSc, BoomerAMG ignores the near null space, and takes minutes on problems that need one.
    for (const char* aggressiveLevels : {"0", "1"}) {
      if (problem.modes.size() > 0) break;
      const RunResult result = PetscRunner(problem).solve(kBoomerAmgOptions + aggressiveLevels + " -ksp_max_it 300" +
                                                          (isSymmetric ? "" : " -ksp_type bcgs -ksp_pc_side right"));
      if (result.seconds == std::fmin(result.seconds, hypre.seconds)) hypre = result;
    }
    table.addRow(problem.name, {hypre.seconds, hypre.iterations, ourResult.seconds, ourResult.iterations,
                                hypre.seconds / ourResult.seconds});
  });
}

void benchCgOnFiles(const Inputs& inputs) {
  Table table(
      "CG on the definite files (ms); in brackets where the diagonal preconditioner needs at most 20 iterations",
      {"Eigen diagonal", "iterations", "Eigen IC", "ours", "iterations", "vs Eigen*", "vs omega = 1*",
       "multigrid vs Eigen*"});
  inputs.forEachFile([&](const Problem& problem) {
    if (!support::isDefinite(problem.A)) return;
    const RunResult diagonal = timeDiagonalCg(problem);
    const RunResult cholesky = timeIncompleteCholeskyCg(problem);
    const double eigenSeconds = std::fmin(diagonal.seconds, cholesky.seconds);
    if (std::isnan(eigenSeconds)) return;
    const RunResult unitOmega = timeGaussSeidelCg(problem, 1.0);
    const RunResult ourResult = timeGaussSeidelCg(problem);
    table.addRow(problem.name,
                 {1e3 * diagonal.seconds, diagonal.iterations, 1e3 * cholesky.seconds, 1e3 * ourResult.seconds,
                  ourResult.iterations, eigenSeconds / ourResult.seconds, unitOmega.seconds / ourResult.seconds,
                  eigenSeconds / timeMultigridCg(problem).seconds},
                 !(diagonal.iterations <= 20));
  });
}

}  // namespace bench
