// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "Timing.h"

namespace bench {

/// Occupies one core with a spin loop during its lifetime.
class BackgroundLoad {
 public:
  ~BackgroundLoad() {
    m_isDone = true;
    m_thread.join();
  }

 private:
  std::atomic<bool> m_isDone{false};
  std::thread m_thread{[this] {
    while (!m_isDone) {
    }
  }};
};

/// For timing under contention, where the minimum would reflect only an undisturbed run.
inline double measureMeanSeconds(const std::function<void()>& work) {
  work();
  const support::Stopwatch stopwatch;
  int runCount = 0;
  for (; runCount < 3 || stopwatch.seconds() < 0.5; ++runCount) work();
  return stopwatch.seconds() / runCount;
}

}  // namespace bench
