// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <functional>
#include <vector>

#include "Problem.h"

namespace bench {

/// Returns the run time of a function, in seconds.
using Timer = std::function<double(const std::function<void()>&)>;

/// Indices into Costs. Those before kSmootherBytes are times in seconds, and are named by kCostNames.
enum CostIndex {
  kOrderingSeconds,
  kSmootherComputeSeconds,
  kSweepSeconds,
  kCgSeconds,
  kMultigridComputeSeconds,
  kVCycleSeconds,
  kProductSeconds,
  kSmootherBytes,
  kCostCount
};
using Costs = Eigen::Array<double, kCostCount, 1>;
inline const std::vector<std::string> kCostNames{"ordering",          "compute", "sweep",          "20 CG steps",
                                                 "multigrid compute", "V-cycle", "Eigen's product"};

Costs measureCosts(const Problem& problem, const Timer& timer);

}  // namespace bench
