// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <cmath>

#include "../Support/Buffer.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The least residual ratio (residual over target) after each step of a Krylov loop, and its extrapolation. */
class ConvergenceHistory {
 public:
  void append(double residualRatio) {
    m_minRatios.push_back(m_minRatios.empty() ? residualRatio : std::min(m_minRatios.back(), residualRatio));
  }

  Index getStepCount() const { return m_minRatios.size(); }
  /** The factor by which the residual has fallen since the first step. */
  double getReduction() const { return m_minRatios.empty() ? 1 : m_minRatios[0] / m_minRatios.back(); }

  /** Extrapolates the convergence rate, weighted towards the later half of the iterations. */
  double estimateRemainingSteps(double maxRemainingSteps) const {
    constexpr Index kStagnationWindow = 200;   // Iterations.
    constexpr double kMinLogReduction = 0.01;  // Over the later half; less counts as stagnation.
    constexpr double kRecentWeight = 1.6;
    constexpr double kOverallWeight = 0.2;
    const Index half = getStepCount() / 2;
    const double recentLogReduction =
        half == 0 ? 0 : std::log(m_minRatios[getStepCount() - 1 - half] / m_minRatios.back());
    const double convergenceRate = (kRecentWeight * recentLogReduction + kOverallWeight * std::log(getReduction())) /
                                   static_cast<double>(std::max<Index>(getStepCount(), 1));
    const bool isStagnating =
        !(convergenceRate > 0) || (half > kStagnationWindow && recentLogReduction < kMinLogReduction);
    return isStagnating ? maxRemainingSteps
                        : std::min(std::log(m_minRatios.back()) / convergenceRate, maxRemainingSteps);
  }

 private:
  Buffer<double> m_minRatios;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
