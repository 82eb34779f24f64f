// SPDX-License-Identifier: MPL-2.0
#include "TaskModel.h"

#include <Eigen_extras/src/Parallel/Team.h>
#include <set>

#include <map>
#include <vector>

#include "Timing.h"

namespace bench {
namespace {

using namespace Eigen_extras::internal;

/// The tasks of one parallel loop, graph or tree.
struct Job {
  struct Task {
    double seconds = 0;  ///< With its nested jobs run in parallel.
    int pendingPredecessorCount = 0;
    double readyTime = 0;
    std::vector<int> successors;
  };

  int threadCount = 1;
  std::map<int, Task> tasks;
  double serialSeconds = 0;  ///< The total time of the tasks on one thread.
  bool isRunningTask = false;
  support::Stopwatch stopwatch;
  double initialOverheadSeconds = 0;

  /// List scheduling: tasks are assigned in order of ready time, each to the thread that becomes idle first.
  double computeMakespan() {
    std::multiset<double> idleTimes;
    for (int thread = 0; thread < threadCount; ++thread) idleTimes.insert(0);
    std::set<std::pair<double, int>> readyTasks;
    for (const auto& [taskIndex, task] : tasks) {
      if (task.pendingPredecessorCount == 0) readyTasks.emplace(0, taskIndex);
    }
    while (!readyTasks.empty()) {
      const Task& task = tasks[readyTasks.extract(readyTasks.begin()).value().second];
      const double endTime = std::max(idleTimes.extract(idleTimes.begin()).value(), task.readyTime) + task.seconds;
      idleTimes.insert(endTime);
      for (const int taskIndex : task.successors) {
        Task& successor = tasks[taskIndex];
        successor.readyTime = std::max(successor.readyTime, endTime);
        --successor.pendingPredecessorCount;
        if (successor.pendingPredecessorCount == 0) readyTasks.emplace(successor.readyTime, taskIndex);
      }
    }
    return std::max(*idleTimes.rbegin(), serialSeconds / threadCount);
  }
};

/// Accumulates the time that parallel execution would save, and the overhead of the simulation.
class ScheduleSimulator final : public TaskObserver {
 public:
  bool runsSerially() const override { return true; }
  void startJob(int threadCount) override {
    m_jobs.emplace_back();
    m_jobs.back().threadCount = threadCount;
    m_jobs.back().initialOverheadSeconds = m_overheadSeconds;
  }

  void runTask(int task, int /*thread*/, FunctionRef<void()> body) override {
    if (m_jobs.empty() || m_jobs.back().isRunningTask) {
      // The task belongs to a loop that runs serially.
      body();
      return;
    }
    m_jobs.back().isRunningTask = true;
    const double initialSavedSeconds = m_savedSeconds;
    const double initialOverheadSeconds = m_overheadSeconds;
    const double elapsed = support::measureSeconds(body);
    const double seconds = elapsed - (m_overheadSeconds - initialOverheadSeconds);
    m_overheadSeconds += support::measureSeconds([&] {
      Job& job = m_jobs.back();
      job.isRunningTask = false;
      job.serialSeconds += seconds;
      job.tasks[task].seconds += seconds - (m_savedSeconds - initialSavedSeconds);
      m_savedSeconds = initialSavedSeconds;
    });
  }

  void link(int predecessor, int successor) override {
    if (m_jobs.empty()) return;
    m_overheadSeconds += support::measureSeconds([&] {
      m_jobs.back().tasks[predecessor].successors.push_back(successor);
      ++m_jobs.back().tasks[successor].pendingPredecessorCount;
    });
  }

  void finishJob() override {
    // Time outside the tasks was spent selecting and waiting for tasks, so it counts as overhead.
    m_overheadSeconds =
        m_jobs.back().initialOverheadSeconds + m_jobs.back().stopwatch.seconds() - m_jobs.back().serialSeconds;
    m_overheadSeconds += support::measureSeconds([&] {
      m_savedSeconds += m_jobs.back().serialSeconds - m_jobs.back().computeMakespan();
      m_jobs.pop_back();
    });
  }

  double computeParallelSeconds(double seconds) const { return seconds - m_overheadSeconds - m_savedSeconds; }

 private:
  std::vector<Job> m_jobs;
  double m_savedSeconds = 0;
  double m_overheadSeconds = 0;
};

}  // namespace

double simulateSpeedUp(int threadCount, const std::function<void()>& work) {
  // Partitioning for many threads adds redundant work, so the serial time is measured in a separate run.
  const double serialSeconds = findMinSeconds([&] {
    const Override cores(threadPolicy().cores, 1);
    return support::measureSeconds(work);
  });
  const double parallelSeconds = findMinSeconds([&] {
    ScheduleSimulator simulator;
    const Override observer(threadPolicy().observer, &simulator);
    const Override cores(threadPolicy().cores, threadCount);
    return simulator.computeParallelSeconds(support::measureSeconds(work));
  });
  return serialSeconds / parallelSeconds;
}

}  // namespace bench
