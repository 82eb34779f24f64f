// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/src/Parallel/TaskGraph.h>
#include <Eigen_extras/src/Parallel/TaskPool.h>
#include <Eigen_extras/src/Parallel/ThreadTables.h>

#include <Eigen_extras/Ordering>
#include <thread>

#include "../Fixtures/IterativeSolvers.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

/// Each task depends on up to three random earlier tasks.
internal::Groups makeRandomPredecessors(int taskCount, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  internal::Groups predecessors{internal::Buffer<int>(1, 0), {}};
  for (int task = 0; task < taskCount; ++task) {
    for (auto k = random() % 4; k > 0 && task > 0; --k)
      predecessors.items.push_back(static_cast<int>(random() % static_cast<unsigned>(task)));
    predecessors.start.push_back(static_cast<int>(predecessors.items.size()));
  }
  return predecessors;
}

internal::TaskGraph makeTaskGraph(const internal::Groups& predecessors) {
  internal::Buffer<int> classOffsets(2, 0);
  classOffsets[1] = predecessors.count();
  return {predecessors, internal::Buffer<std::int64_t>(predecessors.count(), 1000), classOffsets};
}

/// Records the start and end of each task on a logical clock that all threads share.
struct Timeline {
  explicit Timeline(int taskCount) : start(taskCount, -1), end(taskCount, -1) {}
  void operator()(int task) {
    start[task] = clock.fetch_add(1);
    std::this_thread::yield();
    end[task] = clock.fetch_add(1);
  }
  std::atomic<int> clock{0};
  internal::Buffer<int> start;
  internal::Buffer<int> end;
};

}  // namespace

TEST_SUITE_BEGIN("threads");

TEST_CASE("TaskGraph runs each task once and after its predecessors") {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    const ForcedThreads forcedThreads(1 + static_cast<int>(seed % 6));
    const internal::Groups predecessors = makeRandomPredecessors(200, seed);
    for (const internal::Direction direction : {internal::Direction::Forward, internal::Direction::Backward}) {
      Timeline timeline(200);
      makeTaskGraph(predecessors).run(direction, [&](int task, int) { timeline(task); });
      CHECK(timeline.clock == 400);
      for (int task = 0; task < 200; ++task) {
        for (const int* predecessor = predecessors.begin(task); predecessor != predecessors.end(task); ++predecessor) {
          CHECK((direction == internal::Direction::Forward ? timeline.end[*predecessor] < timeline.start[task]
                                                           : timeline.end[task] < timeline.start[*predecessor]));
        }
      }
    }
  }
}

TEST_CASE("TaskGraph computes its critical path and rethrows the exception of a task as TaskTree does") {
  // Tasks 1 to 4 depend on task 0, and task 5 depends on task 4.
  internal::Groups predecessors{internal::Buffer<int>(2, 0), internal::Buffer<int>(5, 0)};
  for (int task = 1; task <= 5; ++task) predecessors.start.push_back(task);
  predecessors.items[4] = 4;
  CHECK(makeTaskGraph(predecessors).depth() == 3);
  CHECK(makeTaskGraph(predecessors).parallelism() == 2);

  const ForcedThreads forcedThreads(4);
  const auto throwInTask = [](int task, int) {
    if (task == 7) throw std::runtime_error("stop");
  };
  CHECK_THROWS_AS(makeTaskGraph(makeRandomPredecessors(200, 1)).run(internal::Direction::Forward, throwInTask),
                  std::runtime_error);
  CHECK_THROWS_AS(internal::TaskTree(internal::Buffer<int>(20, 20)).runBottomUp(100000, throwInTask),
                  std::runtime_error);
}

TEST_CASE("TaskTree runs bottom-up and top-down with nested parallel loops") {
  constexpr int kTaskCount = 63;
  internal::Buffer<int> parents(kTaskCount);
  for (int task = 0; task < kTaskCount; ++task) parents[task] = 32 + task / 2;
  const internal::TaskTree tree(parents);
  for (const int threadCount : {1, 2, 7}) {
    const ForcedThreads forcedThreads(threadCount);
    Timeline bottomUp(kTaskCount);
    Timeline topDown(kTaskCount);
    std::atomic<int> itemCount{0};
    tree.runBottomUp(100000, [&](int task, int) {
      bottomUp(task);
      internal::parallelFor(10, 100000, [&](int, int thread) { itemCount += thread < threadCount; });
    });
    tree.runTopDown(100000, [&](int task, int) { topDown(task); });
    CHECK(itemCount == 10 * kTaskCount);
    for (int task = 0; task + 1 < kTaskCount; ++task) {
      CHECK(bottomUp.end[task] < bottomUp.start[parents[task]]);
      CHECK(topDown.end[parents[task]] < topDown.start[task]);
    }
  }
}

TEST_CASE("ThreadTables gives each thread of a large team a separate zero-initialised table") {
  const ForcedThreads forcedThreads(8);
  internal::ThreadTables<int> tables(100000);
  for (int thread = 0; thread < internal::Team::limit(); ++thread) {
    CHECK(std::count(tables[thread], tables[thread] + 100000, 0) == 100000);
    tables[thread][99999] = 1;
    CHECK(tables[thread][99999] == 1);
  }
}

TEST_CASE("MulticolorGaussSeidel::schedule has the documented parallelism" * doctest::test_suite("slow")) {
  CHECK(MulticolorGaussSeidel<double>(support::makeStencil5(100, 100)).schedule().parallelism > 1.7);
  const SweepSchedule schedule =
      MulticolorGaussSeidel<double>().analyzePattern(support::makeStencil7(100, 100, 100)).schedule();
  CHECK(schedule.parallelism > 32);
  CHECK(schedule.synchronizations <= 4);
}

#ifdef _OPENMP
TEST_CASE("rcmPermutation and Krylov solvers and TaskGraph run tasks on worker threads") {
  /// Delays the calling thread until a worker thread has run a task, so that the test passes on a loaded machine.
  struct WorkerObserver : internal::TaskObserver {
    std::atomic<bool> hasWorkerRun{false};
    void runTask(int, int thread, internal::FunctionRef<void()> body) override {
      if (thread > 0) hasWorkerRun = true;
      if (!hasWorkerRun) std::this_thread::sleep_for(std::chrono::milliseconds(5));
      body();
    }
  };
  // The default work thresholds, with two threads regardless of the core count.
  const ForcedThreads forcedThreads(2);
  const auto usesWorkerThreads = [](const std::function<void()>& operation) {
    WorkerObserver observer;
    const internal::ThreadPolicy defaultPolicy;
    const internal::Override policyOverride(
        internal::threadPolicy(),
        internal::ThreadPolicy{2, defaultPolicy.minWorkToFork, defaultPolicy.minWorkPerThread, 0, &observer});
    operation();
    return observer.hasWorkerRun.load();
  };
  const Matrix A = support::permuteRandomly(support::makeStencil7(30, 30, 30), 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  CHECK(usesWorkerThreads([&] { rcmPermutation(A); }));
  CHECK(!usesWorkerThreads([&] { rcmPermutation(support::makeStencil5(10, 10)); }));
  for (const auto& solver : makeAllSolvers()) {
    CAPTURE(solver.name);
    CHECK(usesWorkerThreads([&] { solver.compute(A); }));
    CHECK(usesWorkerThreads([&] { solver.solveWithGuess(b, 0 * b, 0.1); }));
  }

  // The sweeps run in a TaskGraph, so check it separately from the surrounding loops.
  std::atomic<int> workerTaskCount{0};
  makeTaskGraph(makeRandomPredecessors(200, 1)).run(internal::Direction::Forward, [&](int, int thread) {
    workerTaskCount += thread > 0;
    if (workerTaskCount == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  });
  CHECK(workerTaskCount > 0);
}

TEST_CASE("Team::getThreadCount respects Eigen's thread limit and returns 1 for small workloads") {
  using internal::Team;
  CHECK(Team::getThreadCount(1000) == 1);
  const ForcedThreads forcedThreads(8);
  CHECK(Team::getThreadCount(1000000) == 8);
  Eigen::setNbThreads(2);
  CHECK(Team::getThreadCount(1000000) == 2);
}

TEST_CASE("rcmPermutation and MultigridPreconditioner work inside a parallel region and change no OpenMP setting") {
  const Matrix A = support::permuteRandomly(support::makeStencil5(120, 120), 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  const auto orderAndSolve = [&] {
    return Vector(rcmPermutation(A) * Vector(MultigridPreconditioner<double>(A).solve(b)));
  };
  const int maxThreadCount = omp_get_max_threads();
  const int maxActiveLevels = omp_get_max_active_levels();
  const Vector expected = orderAndSolve();
  std::atomic<int> mismatchCount{0};
#pragma omp parallel num_threads(3)
  mismatchCount += orderAndSolve() != expected;
  CHECK(mismatchCount == 0);
  CHECK(omp_get_max_threads() == maxThreadCount);
  CHECK(omp_get_max_active_levels() == maxActiveLevels);
}

TEST_CASE("ConjugateGradient runs its callback on the calling thread inside a parallel region") {
  const Matrix A = support::makeStencil5(120, 120);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  const int maxActiveLevels = omp_get_max_active_levels();
  for (const int allowedLevels : {1, 2}) {
    omp_set_max_active_levels(allowedLevels);
    std::atomic<int> mismatchCount{0};
    std::atomic<int> callCount{0};
#pragma omp parallel num_threads(2)
    {
      Eigen::ConjugateGradient<Matrix, kBothTriangles, MulticolorGaussSeidel<double>> cg(A);
      cg.setMaxIterations(2).setCallback([&, callerThread = omp_get_thread_num()](Eigen::Index, double) {
        mismatchCount += omp_get_thread_num() != callerThread;
        ++callCount;
      });
      const Vector x = cg.solve(b);
    }
    CHECK(mismatchCount == 0);
    CHECK(callCount == 4);
  }
  omp_set_max_active_levels(maxActiveLevels);
}
#endif

TEST_SUITE_END();
