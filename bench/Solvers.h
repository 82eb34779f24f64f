// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <optional>

#include "Problem.h"

namespace bench {

// These use a row-major matrix with both triangles, for which Eigen's product is parallel. Times include set-up, and
// every result has passed through verifyResidual().
RunResult timeDiagonalCg(const Problem& problem);
RunResult timeIncompleteCholeskyCg(const Problem& problem);
RunResult timeGaussSeidelCg(const Problem& problem, std::optional<double> omega = {});
RunResult timeMultigridCg(const Problem& problem);
RunResult timeMultigridBicgstab(const Problem& problem);

/// Returns an empty result if the residual exceeds \p tolerance by more than the rounding error. If \p isOurSolver and
/// the solver reported success, this also records a verification failure.
RunResult verifyResidual(const Problem& problem, RunResult result, bool isOurSolver, double tolerance = kTolerance,
                         double epsilon = 0x1p-52);

/// Runs \p work with Eigen limited to \p threadCount threads.
template <class Work>
auto runWithThreads(int threadCount, const Work& work) {
  const int savedThreadCount = Eigen::nbThreads();
  Eigen::setNbThreads(threadCount);
  auto result = work();
  Eigen::setNbThreads(savedThreadCount);
  return result;
}

}  // namespace bench
