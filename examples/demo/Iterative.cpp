// SPDX-License-Identifier: MPL-2.0
#include <Eigen_extras/GaussSeidel>
#include <Eigen_extras/Ordering>
#include <algorithm>

#include "Demo.h"

namespace demo {

template <class Preconditioner>
using Cg = Eigen::ConjugateGradient<fem::Matrix, Eigen::Lower | Eigen::Upper, Preconditioner>;

void compareIterative(const Problem& problem) {
  Eigen::PermutationMatrix<Eigen::Dynamic> P;
  const double orderingSeconds = support::measureSeconds([&] { P = Eigen_extras::rcmPermutation(problem.A); });
  std::printf("Bandwidth: %td before RCM, %td after (ordered in %.3f s)\n\n", Eigen_extras::bandwidth(problem.A),
              Eigen_extras::bandwidth(problem.A, P), orderingSeconds);

  printHeading("Preconditioner of ConjugateGradient");
  const double diagonalSeconds =
      solveAndReport<Cg<Eigen::DiagonalPreconditioner<double>>>("Eigen::DiagonalPreconditioner", problem);
  const double choleskySeconds =
      solveAndReport<Cg<Eigen::IncompleteCholesky<double>>>("Eigen::IncompleteCholesky", problem);
  const double ourSeconds =
      solveAndReport<Cg<Eigen_extras::MulticolorGaussSeidel<double>>>("Eigen_extras::MulticolorGaussSeidel", problem);
  std::printf("\nSpeed-up over the faster of Eigen's two, set-up included: %.1fx\n\n",
              std::min(diagonalSeconds, choleskySeconds) / ourSeconds);
}

}  // namespace demo
