// SPDX-License-Identifier: MPL-2.0
#include "Costs.h"

#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>

#include "SweepCheck.h"
#include "Table.h"

namespace bench {

Costs measureCosts(const Problem& problem, const Timer& timer) {
  const Matrix& A = problem.A;
  const Vector& b = problem.b;
  const auto reducesEnergy = [&](const Vector& x) { return x.dot(A * x) < 2 * x.dot(b); };
  Vector x(b);
  Costs costs;

  Eigen::PermutationMatrix<Eigen::Dynamic> P;
  costs[kOrderingSeconds] = timer([&] { P = Eigen_extras::rcmPermutation(A); });
  verify(Eigen_extras::bandwidth(A, P) <= Eigen_extras::bandwidth(A), problem.name + ": the band grew");
  {
    Eigen_extras::MulticolorGaussSeidel<double> smoother;
    costs[kSmootherComputeSeconds] = timer([&] { smoother.compute(A); });
    costs[kSweepSeconds] = timer([&] { x = smoother.solve(b); });
    costs[kSmootherBytes] = static_cast<double>(smoother.bytes());
    verify(isSymmetricSweep(A, smoother.permutation().indices(), b, x), problem.name + ": the sweep");
  }
  {
    Cg<Eigen_extras::MulticolorGaussSeidel<double>> cg(A);
    costs[kCgSeconds] = timer([&] { x = cg.setMaxIterations(20).solve(b); });
    verify(reducesEnergy(x), problem.name + ": CG does not lower the energy");
  }
  Eigen_extras::MultigridPreconditioner<double> multigrid;
  costs[kMultigridComputeSeconds] = timer([&] { multigrid.compute(A); });
  costs[kVCycleSeconds] = timer([&] { x = multigrid.solve(b); });
  verify(reducesEnergy(x), problem.name + ": the V-cycle does not lower the energy");
  costs[kProductSeconds] = timer([&] { x.noalias() = A * b; });
  return costs;
}

}  // namespace bench
