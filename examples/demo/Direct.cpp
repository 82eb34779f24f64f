// SPDX-License-Identifier: MPL-2.0
#include <Eigen/SparseCholesky>
#include <Eigen_extras/Direct>

#include "Demo.h"

namespace demo {

void compareDirect(const Problem& problem) {
  using Ldlt = Eigen_extras::SupernodalLDLT<fem::Matrix>;
  constexpr double kMaxFlops = 1e10;
  if (Ldlt().analyzePattern(problem.A).flops() > kMaxFlops) {
    std::puts("Eigen's direct solver would take too long on this mesh.");
    return;
  }
  printHeading("Direct solver");
  const double eigenSeconds =
      solveAndReport<Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>>("Eigen::SimplicialLDLT", problem);
  const double ourSeconds = solveAndReport<Ldlt>("Eigen_extras::SupernodalLDLT", problem);
  std::printf("\nSpeed-up, set-up included: %.1fx\n", eigenSeconds / ourSeconds);
}

}  // namespace demo
