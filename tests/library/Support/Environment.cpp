// SPDX-License-Identifier: MPL-2.0

// Process state (rounding mode, fork, affinity) and system resource limits.

#include <Eigen_extras/Direct>
#include <cfenv>
#include <filesystem>
#include <fstream>

#include "../Fixtures/Common.h"

#ifdef __linux__
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

using namespace Eigen_extras;
using namespace testing;

namespace {

Vector solvePoisson3d() {
  const Matrix A = support::makeStencil7(16, 16, 16);
  return SupernodalLDLT<Matrix>(A).solve(support::makeRandomVector(A.rows(), 1));
}

}  // namespace

TEST_SUITE_BEGIN("environment");

TEST_CASE("SupernodalLDLT uses the caller's rounding mode on all threads") {
  const auto solveOnThreads = [](int threadCount, int roundingMode) {
    const ForcedThreads forcedThreads(threadCount);
    std::fesetround(roundingMode);
    Vector x = solvePoisson3d();
    std::fesetround(FE_TONEAREST);
    return x;
  };
  const Vector nearest = solveOnThreads(4, FE_TONEAREST);
  const Vector upward = solveOnThreads(1, FE_UPWARD);
  CHECK(upward != nearest);
  CHECK(solveOnThreads(4, FE_UPWARD) == upward);
  CHECK(solveOnThreads(4, FE_TONEAREST) == nearest);
}

#ifdef __linux__
TEST_CASE("SupernodalLDLT in a forked child does not wait for the parent's threads") {
  const ForcedThreads forcedThreads(3);
  const Vector expected = solvePoisson3d();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(solvePoisson3d() == expected ? 0 : 1);
  }
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child);
  CHECK(status == 0);
  CHECK(solvePoisson3d() == expected);
}

TEST_CASE("countAvailableCores does not cache the affinity of a pinned thread") {
  const int coreCount = internal::countAvailableCores();
  cpu_set_t originalAffinity;
  REQUIRE(sched_getaffinity(0, sizeof originalAffinity, &originalAffinity) == 0);
  cpu_set_t pinnedAffinity;
  CPU_ZERO(&pinnedAffinity);
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &pinnedAffinity);
  REQUIRE(sched_setaffinity(0, sizeof pinnedAffinity, &pinnedAffinity) == 0);
#ifndef __clang__  // LLVM's OpenMP runtime keeps its initial affinity.
  CHECK(internal::countAvailableCores() == 1);
#endif
  REQUIRE(sched_setaffinity(0, sizeof originalAffinity, &originalAffinity) == 0);
  CHECK(internal::countAvailableCores() == coreCount);
}

TEST_CASE("SupernodalLDLT throws bad_alloc with the required and available bytes if the factors exceed memory") {
  // In natural order, this arrow matrix has a dense factor of 1 TB.
  constexpr int kRowCount = 500000;
  const Matrix A = support::makeLaplacian(kRowCount, support::addStarEdges(kRowCount, 0));
  SupernodalLDLT<Matrix, Eigen::Lower, Eigen::NaturalOrdering<int>> ldlt;
  const std::string bytes = std::to_string(ldlt.analyzePattern(A).factorBytes());
  try {
    ldlt.factorize(A);
    FAIL("factorize did not throw std::bad_alloc");
  } catch (const std::bad_alloc& error) {
    CHECK(contains(error.what(), "the factors need " + bytes + " bytes, but only "));
  }
}

TEST_CASE("readCpuQuota and readAvailableMemory return the minimum over the control group and its ancestors") {
  const std::filesystem::path root = std::filesystem::temp_directory_path() / ("limits" + std::to_string(getpid()));
  const auto writeFile = [&](const std::string& path, const std::string& text) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  };
  CHECK(internal::readCpuQuota(root) == internal::kUnlimited);
  CHECK(internal::readAvailableMemory(root) == internal::kUnlimited);
  writeFile("proc/self/cgroup", "0::/pod/job\n");
  writeFile("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:   4000 kB\nSwapFree: 0 kB\n");
  writeFile("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  writeFile("sys/fs/cgroup/pod/job/memory.max", "max\n");
  CHECK(internal::readCpuQuota(root) == internal::kUnlimited);
  CHECK(internal::readAvailableMemory(root) == 4096000);
  writeFile("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  writeFile("sys/fs/cgroup/memory.max", "1000000\n");
  CHECK(internal::readCpuQuota(root) == 3);
  CHECK(internal::readAvailableMemory(root) == 1000000);
  writeFile("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  writeFile("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  CHECK(internal::readCpuQuota(root) == 1);
  std::filesystem::remove_all(root);
}
#endif

TEST_SUITE_END();
