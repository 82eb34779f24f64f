// SPDX-License-Identifier: MPL-2.0
#include <Eigen_extras/Direct>
#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>

#include "Sections.h"
#include "Solvers.h"
#include "Table.h"
#include "TaskModel.h"

namespace bench {
namespace {

using namespace Eigen_extras;

class SpeedUpBoundTable {
 public:
  void addRow(const Problem& problem, const std::string& phase, const std::function<void()>& work) {
    m_table.addRow(problem.name + ", " + phase, {simulateSpeedUp(16, work), simulateSpeedUp(64, work)});
  }

  template <class Solver>
  void addSolverRows(const Problem& problem, const std::string& name, Solver& solver) {
    Vector x = problem.b;
    addRow(problem, name + " set-up", [&] { solver.compute(problem.A); });
    addRow(problem, name + " solve", [&] { x = solver.solve(problem.b); });
    verifyResidual(problem, {0, 0, x}, true);
  }

 private:
  Table m_table{"Upper bounds on the speed-up, simulated from each task's time on one thread",
                {"16 threads", "64 threads"}};
};

void addIterativeRows(SpeedUpBoundTable& table, const Problem& problem) {
  table.addRow(problem, "RCM", [&] { rcmPermutation(problem.A); });
  for (const int parallelism : {1, 64}) {
    const std::string suffix = parallelism > 1 ? " for 64" : "";
    Cg<MulticolorGaussSeidel<double>> gaussSeidel;
    gaussSeidel.setTolerance(kTolerance).preconditioner().setParallelism(parallelism);
    table.addSolverRows(problem, "Gauss-Seidel" + suffix, gaussSeidel);
    Cg<MultigridPreconditioner<double>> multigrid;
    multigrid.setTolerance(kTolerance).preconditioner().setParallelism(parallelism);
    table.addSolverRows(problem, "multigrid" + suffix, multigrid);
  }
}

}  // namespace

void benchCores(const Inputs& inputs) {
  SpeedUpBoundTable table;
  if (inputs.isSelected("ordered cube")) addIterativeRows(table, makeProblem("ordered cube", makeCubeMatrix(1000000)));
  if (inputs.isSelected("shuffled cube"))
    addIterativeRows(table, makeProblem("shuffled cube", makeShuffledCubeMatrix(1000000)));
  if (!inputs.isSelected("small cube")) return;
  const Problem problem = makeProblem("small cube", makeCubeMatrix(100000));
  Eigen::BiCGSTAB<Matrix, OrderedIncompleteLUT<double>> iluSolver;
  table.addSolverRows(problem, "incomplete LU", iluSolver.setTolerance(kTolerance));
  SupernodalLDLT<Matrix> ldlt;
  Vector x = problem.b;
  table.addRow(problem, "LDLT analysis", [&] { ldlt.analyzePattern(problem.A); });
  table.addRow(problem, "LDLT factorize", [&] { ldlt.factorize(problem.A); });
  table.addRow(problem, "LDLT solve", [&] { x = ldlt.solve(problem.b); });
  verifyResidual(problem, {0, 0, x}, true);
}

}  // namespace bench
