// SPDX-License-Identifier: MPL-2.0

// Our CG, built with plain -O2 and no -march.

#include <Eigen_extras/GaussSeidel>

#include "TimedCg.h"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the benchmark reports a failed peer
  if (argc < 3) return 2;
  const bench::Problem problem = bench::readProblem(argv[1]);
  bench::writeResult(argv[2], bench::timeCg<Eigen_extras::MulticolorGaussSeidel<double>>(
                                  problem.A, problem.b, bench::kTolerance, bench::kKeepDefaults));
}
