// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/Core>

namespace Eigen_extras {

/** The direction of a Gauss-Seidel sweep. */
enum class Sweep {
  Forward,   ///< In the order of `permutation()`.
  Backward,  ///< In the opposite order.
  Symmetric  ///< Forward, then backward.
};

/** The parallelism of a sweep's task graph. */
struct SweepSchedule {
  /** Tasks in a forward sweep. Each waits only for its own predecessors. */
  Eigen::Index tasks = 0;
  /** Synchronisations along the longest dependency chain of a forward sweep, including the final one. */
  Eigen::Index synchronizations = 0;
  /** Total work divided by the critical path: the maximum number of threads that a sweep can use. */
  double parallelism = 1;
};

}  // namespace Eigen_extras
