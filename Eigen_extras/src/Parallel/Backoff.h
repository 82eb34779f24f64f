// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <chrono>
#include <cstdint>
#include <thread>

#include "../Support/Basics.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Waits by spinning, then yielding, then sleeping, which frees the core for the awaited thread. */
class Backoff {
 public:
  using Clock = std::chrono::steady_clock;

  EIGEN_EXTRAS_SHARED void wait() {
    ++m_rounds;
    if (m_rounds < kSpinRounds) {
#if defined(__GNUC__) && defined(__x86_64__)
      __builtin_ia32_pause();
#elif defined(__GNUC__) && defined(__aarch64__)
      __asm__ volatile("yield");
#endif
      return;
    }
    const Clock::time_point before = Clock::now();
    if (m_rounds < kRoundsBeforeSleep || !kCanSleepBriefly) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(kSleepTime);
    }
    stalled() += Clock::now() - before;
  }

  /** The total time that this thread has spent yielding or sleeping. */
  static Clock::duration& stalled() {
    static thread_local Clock::duration time{};
    return time;
  }

 private:
#ifdef _WIN32
  static constexpr bool kCanSleepBriefly = false;  // A sleep lasts a timer tick, up to 16 ms.
#else
  static constexpr bool kCanSleepBriefly = true;
#endif

  static constexpr int kSpinRounds = 256;
  static constexpr int kRoundsBeforeSleep = 2048;
  static constexpr std::chrono::microseconds kSleepTime{30};

  std::int64_t m_rounds = 0;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
