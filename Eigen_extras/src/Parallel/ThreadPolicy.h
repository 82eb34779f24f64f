// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>

#include "../Support/SystemLimits.h"

#ifdef _OPENMP
#include <omp.h>
#endif
#ifdef __unix__
#include <pthread.h>
#endif

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Sees every task of every job. Tests use it to see who works, and a benchmark to model more cores than it has. */
class TaskObserver {
 public:
  virtual ~TaskObserver() = default;
  /** If true, jobs are partitioned for a full team, but the calling thread executes all of them. */
  virtual bool runsSerially() const { return false; }
  virtual void startJob(int /*threads*/) {}
  /** Must call `body`. */
  virtual void runTask(int task, int thread, FunctionRef<void()> body) = 0;
  /** Says that `later`, of the current job, waits for `earlier`, which has run or is running. */
  virtual void link(int /*earlier*/, int /*later*/) {}
  virtual void finishJob() {}
};

/** Thresholds for parallel execution. Work is counted in matrix entries visited, at about a nanosecond each. Results
 * never depend on these values; tests change them to run many threads on small inputs. */
struct ThreadPolicy {
  /** Overrides countAvailableCores(), if positive. */
  int cores = 0;
  /** The minimum work per thread for opening an OpenMP region. */
  std::int64_t minWorkToFork = 60000;
  /** The minimum work per thread for a job inside an open region. */
  std::int64_t minWorkPerThread = 3000;
  /** The work above which a region is opened even on an oversubscribed machine. */
  std::int64_t minWorkIfOversubscribed = 20000000;
  TaskObserver* observer = nullptr;
};

inline ThreadPolicy& threadPolicy() {
  static ThreadPolicy policy;
  return policy;
}

inline void runTask(int task, int thread, FunctionRef<void()> body) {
  TaskObserver* const observer = threadPolicy().observer;
  if (observer != nullptr) {
    observer->runTask(task, thread, body);
  } else {
    body();
  }
}

inline void linkTasks(int earlier, int later) {
  if (TaskObserver* const observer = threadPolicy().observer) observer->link(earlier, later);
}

/** The threads that the caller allows: `Eigen::nbThreads()`, where that is a setting. It is a constant 1 in Eigen 5
 * with a BLAS, and wherever the linker has taken it from a file built without OpenMP. Then OpenMP's limit counts. */
EIGEN_EXTRAS_SHARED inline int allowedThreads() {
#if defined(_OPENMP) && !defined(EIGEN_DONT_PARALLELIZE)
#if _OPENMP >= 200805
  if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
#else  // Microsoft's compiler has OpenMP 2.0.
  if (omp_in_parallel() != 0 && omp_get_nested() == 0) return 1;
#endif
  const int setting = Eigen::nbThreads();
  if (setting > 1 || omp_get_max_threads() == 1) return std::max(setting, 1);
  static const bool isSetting = [] {
    Eigen::setNbThreads(2);
    const bool changed = Eigen::nbThreads() == 2;
    Eigen::setNbThreads(1);
    return changed;
  }();
  return isSetting ? 1 : omp_get_max_threads();
#else
  return 1;
#endif
}

/** Waiting threads spin, so a team is no larger than this. The calling thread's affinity can change at any time. */
EIGEN_EXTRAS_SHARED inline int countAvailableCores() {
  if (threadPolicy().cores > 0) return threadPolicy().cores;
#ifdef _OPENMP
  static const double quota = readCpuQuota();
  return static_cast<int>(std::min<double>(omp_get_num_procs(), quota));
#else
  return 1;
#endif
}

/** After `fork`, GCC's runtime would wait in the child for threads that exist only in the parent. So they are released
 * before each `fork`, and both processes start new ones. LLVM's runtime needs no help. */
inline void makeThreadsForkSafe() {
#if defined(_OPENMP) && defined(__unix__) && !defined(__clang__) && __GNUC__ >= 9
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif
}

inline bool insideParallelRegion() {
#ifdef _OPENMP
  return omp_in_parallel() != 0;
#else
  return false;
#endif
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
