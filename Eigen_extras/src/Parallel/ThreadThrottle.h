// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <atomic>
#include <chrono>
#include <optional>

#include "Backoff.h"
#include "ThreadPolicy.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Limits the thread count from measured times, which never changes a result. It detects two things that a work
 * estimate cannot: whether other processes occupy the cores, and whether the cores share a cache. */
class ThreadThrottle {
 public:
  using Clock = Backoff::Clock;
  static constexpr int kNoThreadLimit = 0xffff;

  /** A limit on the threads that this thread asks for. */
  static int& cap() {
    static thread_local int threads = kNoThreadLimit;
    return threads;
  }

  /** OpenMP enters and leaves a region only when all its threads have been scheduled, which takes milliseconds on an
   * oversubscribed machine. Running serially for kPenaltyFactor times the lost time bounds the loss to a tenth of
   * the total. */
  static void recordLostTime(Clock::duration lost) {
    if (lost.count() <= 0) return;
    getPenaltyEnd().store(std::max(getPenaltyEnd().load(), Clock::now()) +
                          kPenaltyFactor * std::min<Clock::duration>(lost, kMaxLostTime));
  }

  /** Whether a job of size `work` should currently run without opening a parallel region. */
  static bool shouldRunSerially(std::int64_t work) {
    return work < threadPolicy().minWorkIfOversubscribed && getPenaltyEnd().load() - Clock::now() > kPenaltyTolerance;
  }

  /** Spans a loop of similar steps. If they are short, it times a few on one thread, and stays serial if that is
   * faster. */
  class Trial {
   public:
    void finishStep() {
      ++m_stepCount;
      if (m_stepCount < kWarmUpSteps || m_stepCount > kWarmUpSteps + 2 * kTimedSteps) return;
      const Clock::time_point now = Clock::now();
      const Clock::duration step = now - std::exchange(m_stepStart, now);
      Clock::duration& best = m_stepCount <= kWarmUpSteps + kTimedSteps ? m_parallelTime : m_serialTime;
      if (m_stepCount > kWarmUpSteps) best = std::min(best, step);
      if (m_stepCount == kWarmUpSteps + kTimedSteps && m_parallelTime < kMaxTrialStepTime)
        m_serialOverride.emplace(cap(), 1);
      if (m_stepCount == kWarmUpSteps + 2 * kTimedSteps && m_parallelTime <= m_serialTime) m_serialOverride.reset();
    }

   private:
    static constexpr int kWarmUpSteps = 12;
    static constexpr int kTimedSteps = 3;
    static constexpr std::chrono::microseconds kMaxTrialStepTime{100};

    std::optional<Override<int>> m_serialOverride;
    Index m_stepCount = 0;
    Clock::time_point m_stepStart;
    Clock::duration m_parallelTime = Clock::duration::max();
    Clock::duration m_serialTime = Clock::duration::max();
  };

 private:
  /** The penalty that is tolerated, so that a single delay on an idle machine has no effect. */
  static constexpr std::chrono::milliseconds kPenaltyTolerance{60};
  static constexpr std::chrono::milliseconds kMaxLostTime = kPenaltyTolerance / 5;
  static constexpr int kPenaltyFactor = 10;

  static std::atomic<Clock::time_point>& getPenaltyEnd() {
    static std::atomic<Clock::time_point> time{Clock::time_point()};
    return time;
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
