// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/Core>
#include <optional>

namespace Eigen_extras {

/** How a Cuthill-McKee pass runs. All algorithms return the same permutation, and differ in speed only. */
enum class RCMAlgorithm {
  Auto,      ///< The fastest: prefetched batches, with each wide level shared between threads.
  Serial,    ///< The textbook queue.
  Leveled,   ///< Per level: expansion, reduction, prefix sum and placement.
  Bucket,    ///< Per level: fill one bucket per thread, then empty the buckets.
  Unordered  ///< Levels by relaxation with no barrier, then pipelined placement.
};

/** The effort spent on finding a pseudo-peripheral start vertex that minimises the bandwidth. */
enum class RCMEffort {
  Fast,     ///< Two passes: from a vertex of minimum degree, then from that pass's last level.
  Thorough  ///< About two dozen passes, from single vertices and from whole level sets.
};

/** The options of rcmPermutation(). */
struct RCMOptions {
  /** Affects the speed only. */
  RCMAlgorithm algorithm = RCMAlgorithm::Auto;
  /** Applies to each component whose start is not given. */
  RCMEffort effort = RCMEffort::Fast;
  /** The vertex to number first. If set, the result is textbook Cuthill-McKee even where that widens the band. */
  std::optional<Eigen::Index> start = std::nullopt;
  /** Reverse the Cuthill-McKee order, which keeps its bandwidth and never enlarges its profile. */
  bool reverse = true;
};

}  // namespace Eigen_extras
