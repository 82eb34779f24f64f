// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "PeakMemory.h"
#include "Problem.h"
#include "Timing.h"

namespace bench {

/// Times analysis, factorisation and one solve together, with a new solver each run; then the last two separately.
/// \p Solver has Eigen's interface.
template <class Solver, class MatrixType>
RunResult timeDirect(const MatrixType& A, const Vector& b) {
  RunResult result;
  result.x = b;
  PhaseMeasurements& phases = result.phases;
  const auto runOnce = [&](bool repeatsPhases) {
    const support::Stopwatch stopwatch;
    Solver solver;
    solver.analyzePattern(A);
    const double factorizeSeconds = support::measureSeconds([&] { solver.factorize(A); });
    result.reportedFailure = solver.info() != Eigen::Success;
    if (!result.reportedFailure) result.x = solver.solve(b);
    result.seconds = std::fmin(result.seconds, stopwatch.seconds());
    phases.factorizeSeconds = std::fmin(phases.factorizeSeconds, factorizeSeconds);
    if (!repeatsPhases || result.reportedFailure) return;
    for (const support::Stopwatch elapsed; elapsed.seconds() < 0.05;) {
      phases.factorizeSeconds =
          std::min(phases.factorizeSeconds, support::measureSeconds([&] { solver.factorize(A); }));
    }
    phases.solveSeconds = measureMinSeconds([&] { result.x = solver.solve(b); }, 0.05);
  };
  phases.peakBytes = measurePeakBytes([&] { runOnce(false); });
  if (result.seconds > 3) return result;
  for (const support::Stopwatch elapsed; elapsed.seconds() + 2 * result.seconds < 0.1;) runOnce(false);
  runOnce(true);
  return result;
}

}  // namespace bench
