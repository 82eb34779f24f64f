// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "../Support/Config.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** The multigrid cycle type: the number of coarse-grid corrections per visit to a level. */
enum class Cycle {
  Auto,  ///< W-cycle where the coarser levels are cheap; V-cycle on user-supplied levels.
  V,     ///< One.
  W      ///< Two.
};

/** The levels of a MultigridPreconditioner. It can be printed with `<<`. */
struct MultigridReport {
  struct Level {
    Eigen::Index rows = 0;
    Eigen::Index nonZeros = 0;
    int sweeps = 0;  ///< Pre-smoothing sweeps, and equally many post-smoothing sweeps.
    int visits = 0;  ///< Per application of the preconditioner.
  };

  std::vector<Level> levels;  ///< The finest first.
  std::string ending;         ///< Why coarsening stopped.

  /** The nonzeros of all levels divided by those of the finest. */
  double operatorComplexity() const { return computeComplexity(&Level::nonZeros); }
  /** The rows of all levels divided by those of the finest. */
  double gridComplexity() const { return computeComplexity(&Level::rows); }

  friend std::ostream& operator<<(std::ostream& out, const MultigridReport& report) {
    int levelIndex = 0;
    for (const Level& level : report.levels) {
      out << "level " << levelIndex++ << ": " << level.rows << " rows, " << level.nonZeros << " nonzeros, sweeps "
          << level.sweeps << ", visits " << level.visits << '\n';
    }
    return out << "operator complexity " << report.operatorComplexity() << ", grid complexity "
               << report.gridComplexity() << "\ncoarsening ended because " << report.ending << '\n';
  }

 private:
  double computeComplexity(Eigen::Index Level::*count) const {
    double sum = 0;
    for (const Level& level : levels) sum += static_cast<double>(level.*count);
    return sum > 0 ? sum / static_cast<double>(levels.front().*count) : 1;
  }
};

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras
