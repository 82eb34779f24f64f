// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <exception>

#include "../Support/Buffer.h"
#include "../Support/Errors.h"
#include "ThreadThrottle.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Runs `task`. If it throws, sets `failed`, so that the threads waiting for it abort, and rethrows. */
EIGEN_EXTRAS_SHARED inline void runAndFlagFailure(std::atomic<bool>& failed, FunctionRef<void()> task) {
  if (const std::exception_ptr error = captureException(task)) {
    failed.store(true, std::memory_order_relaxed);
    std::rethrow_exception(error);
  }
}

/** The threads of one OpenMP region. The calling thread runs the algorithm and publishes jobs; a worker joins a job
 * if it arrives while the job is open. Unlike a barrier, this never waits for a descheduled thread. */
class Team {
 public:
  using Job = FunctionRef<void(int thread, int threads)>;

  /** An upper bound on the `thread` that jobs started from here will see, plus one. */
  EIGEN_EXTRAS_SHARED static int limit() {
    if (const Team* team = current()) return std::min(team->m_size, ThreadThrottle::cap());
    return std::min(runsSerially() ? countAvailableCores() : allowedThreads(), ThreadThrottle::cap());
  }

  /** How many threads a job of this size would use. */
  EIGEN_EXTRAS_SHARED static int getThreadCount(std::int64_t work) {
    const std::int64_t share = current() != nullptr ? threadPolicy().minWorkPerThread : threadPolicy().minWorkToFork;
    if (work < 2 * share) return 1;
    if (current() == nullptr && ThreadThrottle::shouldRunSerially(work)) return 1;
    const int threads = static_cast<int>(std::min<std::int64_t>(limit(), work / share));
    return threads > 1 && current() == nullptr ? std::min(threads, countAvailableCores()) : threads;
  }

  /** Runs `body` on the calling thread inside one parallel region, whose workers wait for its jobs. */
  EIGEN_EXTRAS_SHARED static void runInParallelRegion(std::int64_t work, FunctionRef<void()> body) {
    if (current() != nullptr) return body();
    Team team(getThreadCount(work));
    team.openRegion(body);
  }

  /** Calls `job` on the calling thread, as thread 0, and on any of `threads - 1` workers. Thread 0 must be able to
   * finish it alone. `threads` comes from getThreadCount(). The first exception is rethrown here. */
  EIGEN_EXTRAS_SHARED static void offer(int threads, Job job) {
    if (threads <= 1) return job(0, 1);
    if (current() != nullptr) return current()->run(threads, job);
    Team team(threads);
    team.openRegion([&] { team.run(threads, job); });
  }

 private:
  friend class TaskPool;
  template <class>
  friend class Slots;

  // m_state packs the job's serial number, the threads that it is open to (0: closed), and the workers inside it.
  static constexpr std::uint64_t kFieldMask = 0xffff;
  static constexpr int kOpenShift = 16;
  static constexpr int kSerialShift = 32;
  static int getJobThreadCount(std::uint64_t state) { return static_cast<int>(state >> kOpenShift & kFieldMask); }

  static bool runsSerially() { return threadPolicy().observer != nullptr && threadPolicy().observer->runsSerially(); }

  explicit Team(int size = 1) : m_size(size) {}

  static Team*& current() {
    static thread_local Team* team = nullptr;
    return team;
  }

  /** Runs `function` with `team` as this thread's team, and returns what it throws. */
  static std::exception_ptr runWithTeam(Team* team, FunctionRef<void()> function) {
    const Override inTeam(current(), team);
    return captureException(function);
  }

  EIGEN_EXTRAS_SHARED void openRegion(FunctionRef<void()> body) {
    std::exception_ptr error;
#ifdef _OPENMP
    if (m_size > 1 && !runsSerially()) {
      using Clock = ThreadThrottle::Clock;
      const Clock::time_point opened = Clock::now();
      Clock::duration busyTime{};
      makeThreadsForkSafe();
      std::fenv_t callerEnvironment;
      std::fegetenv(&callerEnvironment);
#pragma omp parallel num_threads(m_size)
      if (omp_get_thread_num() == 0) {
        if (omp_get_num_threads() == 1) m_size = 1;  // OpenMP may grant fewer threads than asked for.
        const Clock::time_point started = Clock::now() - Backoff::stalled();
        error = runWithTeam(this, body);
        busyTime = Clock::now() - Backoff::stalled() - started;
        m_shouldExit.store(true, std::memory_order_release);
      } else {
        // With the caller's rounding and flush-to-zero modes, a result does not depend on which thread computes it.
        std::fenv_t ownEnvironment;
        std::fegetenv(&ownEnvironment);
        std::fesetenv(&callerEnvironment);
        runWorkerLoop(omp_get_thread_num());
        std::fesetenv(&ownEnvironment);
      }
      // The serial time would include the workers' share, estimated as half of the calling thread's each.
      ThreadThrottle::recordLostTime(Clock::now() - opened - (m_size + 1) * busyTime / 2);
    } else
#endif
      error = runWithTeam(this, body);
    if (error) std::rethrow_exception(error);
  }

  EIGEN_EXTRAS_SHARED void run(int threads, const Job& job) {
    const std::uint64_t open = static_cast<std::uint64_t>(threads) << kOpenShift;
    TaskObserver* const observer = threadPolicy().observer;
    if (observer != nullptr) observer->startJob(threads);
    m_job = &job;
    m_joinedCount.store(0, std::memory_order_relaxed);
    m_state.fetch_add((std::uint64_t{1} << kSerialShift) + open, std::memory_order_release);
    execute(0, threads);
    m_state.fetch_sub(open, std::memory_order_relaxed);
    for (Backoff backoff; (m_state.load(std::memory_order_acquire) & kFieldMask) != 0;) backoff.wait();
    if (observer != nullptr) observer->finishJob();
    if (m_failed.load(std::memory_order_relaxed)) {
      m_failed.store(false, std::memory_order_relaxed);
      std::rethrow_exception(std::exchange(m_error, nullptr));
    }
  }

  void runWorkerLoop(int thread) {
    std::uint64_t lastSerial = 0;
    for (Backoff backoff; !m_shouldExit.load(std::memory_order_acquire); backoff.wait()) {
      if (tryJoinJob(thread, lastSerial)) backoff = Backoff();
    }
  }

  /** Joins the open job, unless it is the one of `lastSerial`. A `thread` of 0 takes the next free number. */
  EIGEN_EXTRAS_SHARED bool tryJoinJob(int thread, std::uint64_t& lastSerial) {
    std::uint64_t state = m_state.load(std::memory_order_relaxed);
    if (state >> kSerialShift == lastSerial || thread >= getJobThreadCount(state)) return false;
    state = m_state.fetch_add(1, std::memory_order_acquire);
    if (thread < getJobThreadCount(state)) {
      lastSerial = state >> kSerialShift;
      if (thread == 0) thread = m_joinedCount.fetch_add(1, std::memory_order_relaxed) + 1;
      if (thread < getJobThreadCount(state)) execute(thread, getJobThreadCount(state));
    }
    m_state.fetch_sub(1, std::memory_order_release);
    return true;
  }

  EIGEN_EXTRAS_SHARED void execute(int thread, int threads) {
    Team serialTeam(1);  // Loops inside a job stay on their thread.
    std::exception_ptr error = runWithTeam(&serialTeam, [&] { (*m_job)(thread, threads); });
    if (error && !m_failed.exchange(true)) m_error = error;
  }

  alignas(64) std::atomic<std::uint64_t> m_state{0};
  const Job* m_job = nullptr;
  std::atomic<int> m_joinedCount{0};
  std::atomic<bool> m_shouldExit{false};
  alignas(64) int m_size;
  std::atomic<bool> m_failed{false};
  std::exception_ptr m_error;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
