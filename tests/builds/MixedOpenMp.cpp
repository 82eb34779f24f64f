// SPDX-License-Identifier: MPL-2.0
// Compiled with and without OpenMP, and linked into one program. The OpenMP object must still use several threads.

#include <Eigen_extras/src/Parallel/Loops.h>

namespace {

/// Starts a team in the same way as the library's algorithms.
int countTeamThreads() {
  int teamSize = 0;
  using Eigen_extras::internal::Team;
  Team::offer(Team::getThreadCount(100000000), [&](int thread, int threadCount) {
    if (thread == 0) teamSize = threadCount;
  });
  return teamSize;
}

}  // namespace

int countThreadsWithoutOpenMp();

#ifdef _OPENMP
int main() {
  return countTeamThreads() == std::min(omp_get_num_procs(), 2) && countThreadsWithoutOpenMp() == 1 ? 0 : 1;
}
#else
int countThreadsWithoutOpenMp() { return countTeamThreads() * Eigen::nbThreads(); }
#endif
