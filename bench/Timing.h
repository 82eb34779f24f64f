// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <limits>

#include "support/Stopwatch.h"

namespace bench {

/// Returns the minimum of the times that \p run returns. Repeats it for about \p budgetSeconds, and at least twice
/// unless one run exceeds five seconds, because the first run includes page faults.
template <class Run>
double findMinSeconds(const Run& run, double budgetSeconds = 0.4) {
  const support::Stopwatch stopwatch;
  double minSeconds = std::numeric_limits<double>::infinity();
  for (int runCount = 0; runCount < 200; ++runCount) {
    const double limitSeconds = runCount < 2 ? std::max(budgetSeconds, 5.0) : budgetSeconds;
    if (stopwatch.seconds() >= limitSeconds) break;
    minSeconds = std::min(minSeconds, run());
  }
  return minSeconds;
}

template <class Work>
double measureMinSeconds(const Work& work, double budgetSeconds = 0.4) {
  return findMinSeconds([&] { return support::measureSeconds(work); }, budgetSeconds);
}

}  // namespace bench
