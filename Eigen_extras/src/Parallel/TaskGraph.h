// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Prefetch.h"
#include "Counting.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

enum class Direction { Forward, Backward };

constexpr Direction opposite(Direction direction) {
  return direction == Direction::Forward ? Direction::Backward : Direction::Forward;
}

/** Tasks that each wait for some earlier ones, or, run backward, for those that wait for them. A task starts as soon
 * as its own predecessors are done: there is no barrier, and a thread without a core delays only the task it holds.
 *
 * The same graph is run many times on the same data, so a thread should get the same tasks each time. Tasks come in
 * classes, such as colours, each of which crosses the domain in the same direction. A task's *position* is how far
 * through its class it lies, from 0 to 1, and each thread's *region* is an equal share of the positions:
 *
 *     class 0:  [ 0 ][ 1 ][ 2 ][ 3 ]
 *     class 1:  [ 4 ][ 5 ][ 6 ][ 7 ]
 *                thread 0 | thread 1
 */
class TaskGraph {
 public:
  TaskGraph() = default;

  /** `predecessors` has a group per task. `classStart` holds each class's first task, and then the number of tasks. */
  EIGEN_EXTRAS_COLD TaskGraph(Groups predecessors, const Buffer<std::int64_t>& costs, const Buffer<int>& classStart)
      : m_predecessors(std::move(predecessors)) {
    findSuccessors();
    computeCriticalPath(costs);
    sortByPosition(costs, classStart);
  }

  int size() const { return static_cast<int>(m_byPosition.items.size()); }
  std::int64_t work() const { return m_work; }
  /** Total work divided by the critical path. */
  double parallelism() const {
    return m_work == 0 ? 1 : static_cast<double>(m_work) / static_cast<double>(m_criticalPath);
  }
  /** The most tasks in a chain. */
  int depth() const { return m_depth; }
  std::size_t bytes() const { return m_predecessors.bytes() + m_successors.bytes() + m_byPosition.bytes(); }

  /** Which tasks never run at the same time as `task`: itself, and all that it waits for or that wait for it. */
  EIGEN_EXTRAS_COLD Buffer<bool> findOrderedTasks(int task) const {
    Buffer<bool> ordered(size(), false);
    ordered[task] = true;
    const auto propagate = [&](const Groups& links, int from) {
      for (const int* other = links.begin(from); ordered[from] && other != links.end(from); ++other)
        ordered[*other] = true;
    };
    for (int earlier = task; earlier >= 0; --earlier) propagate(m_predecessors, earlier);
    for (int later = task; later < size(); ++later) propagate(m_successors, later);
    return ordered;
  }

  /** Runs all tasks, ignoring the dependencies. Threads get about the same tasks as in run(). */
  EIGEN_EXTRAS_SHARED void runInAnyOrder(FunctionRef<void(int task, int thread)> body) const {
    parallelFor(size(), m_work, [&](int k, int thread) { body(m_byPosition.items[k], thread); });
  }

  EIGEN_EXTRAS_SHARED void run(Direction direction, FunctionRef<void(int task, int thread)> body) const {
    const int threads = std::min(Team::getThreadCount(m_work), static_cast<int>(parallelism() + 0.6));
    if (threads <= 1 && size() <= 1) return runInAnyOrder(body);
    Execution state(*this, direction, body);
    Team::offer(threads, [&](int thread, int team) { state.work(thread, team); });
  }

 private:
  /** One execution. Each task counts the tasks that it still waits for, and whoever changes 0 to kClaimed runs it. */
  class Execution {
   public:
    Execution(const TaskGraph& graph, Direction direction, FunctionRef<void(int, int)> body)
        : m_graph(graph), m_forward(direction == Direction::Forward), m_body(body), m_pendingCounts(graph.size()) {
      const Groups& before = m_forward ? graph.m_predecessors : graph.m_successors;
      for (int task = 0; task < graph.size(); ++task)
        m_pendingCounts[task].store(before.size(task), std::memory_order_relaxed);
    }

    /** A thread takes the first ready task of its own region; backward, the last, which is still in cache. A task from
     * another region moves its data between caches, so it steals those only after it has waited a while. */
    void work(int thread, int threads) {
      constexpr int kIdleRoundsBeforeStealing = 200;  // About twenty microseconds.
      const int tasks = m_graph.size();
      const int first = m_graph.regionStart(thread, threads);
      const int regionSize = m_graph.regionStart(thread + 1, threads) - first;
      // The k-th task that this thread looks at: its own come first.
      const auto taskAt = [&](int k) {
        return m_graph.m_byPosition.items[(m_forward ? first + k : first + regionSize - 1 - k + tasks) % tasks];
      };
      for (int k = 0; k < regionSize; ++k) prefetch(&m_pendingCounts[taskAt(k)]);

      int searchEnd = regionSize;
      int idleRounds = 0;
      bool regionClaimed = false;
      Backoff backoff;
      for (int firstUnclaimed = 0; firstUnclaimed < tasks && !m_failed.load(std::memory_order_relaxed);) {
        bool ran = false;
        for (int k = firstUnclaimed; k < searchEnd && !ran; ++k) {
          const int state = m_pendingCounts[taskAt(k)].load(std::memory_order_relaxed);
          firstUnclaimed += k == firstUnclaimed && state == kClaimed;
          ran = state == 0 && tryToRun(taskAt(k), thread);
        }
        if (ran) {
          idleRounds = 0;
          backoff = Backoff();
          continue;
        }
        if (firstUnclaimed >= regionSize && !regionClaimed) {
          regionClaimed = true;
          m_regionsClaimed.fetch_add(1, std::memory_order_relaxed);
        }
        if (regionClaimed && m_regionsClaimed.load(std::memory_order_relaxed) == threads) return;
        if (idleRounds < kIdleRoundsBeforeStealing) {
          ++idleRounds;
          if (idleRounds == kIdleRoundsBeforeStealing) searchEnd = tasks;
        }
        backoff.wait();
      }
    }

   private:
    static constexpr int kClaimed = -1;

    bool tryToRun(int task, int thread) {
      int ready = 0;
      if (!m_pendingCounts[task].compare_exchange_strong(ready, kClaimed, std::memory_order_acquire)) return false;
      runAndFlagFailure(m_failed, [&] { runTask(task, thread, [&] { m_body(task, thread); }); });
      const Groups& after = m_forward ? m_graph.m_successors : m_graph.m_predecessors;
      for (const int* next = after.begin(task); next != after.end(task); ++next) {
        linkTasks(task, *next);
        m_pendingCounts[*next].fetch_sub(1, std::memory_order_release);
      }
      return true;
    }

    const TaskGraph& m_graph;
    bool m_forward;
    FunctionRef<void(int, int)> m_body;
    Slots<std::atomic<int>> m_pendingCounts;
    std::atomic<bool> m_failed{false};
    alignas(64) std::atomic<int> m_regionsClaimed{0};
  };

  int regionStart(int thread, int threads) const {
    return m_byPosition.start[getChunkStart(m_byPosition.count(), threads, thread)];
  }

  void findSuccessors() {
    Buffer<int> successor(m_predecessors.items.size());
    for (int task = 0; task < m_predecessors.count(); ++task) {
      std::fill_n(successor.data() + m_predecessors.start[task], m_predecessors.size(task), task);
    }
    m_successors = groupByKey(m_predecessors.items.data(), successor.size(), m_predecessors.count());
    for (int& link : m_successors.items) link = successor[link];
  }

  void computeCriticalPath(const Buffer<std::int64_t>& costs) {
    Buffer<std::int64_t> finish = costs;
    Buffer<int> depth(costs.size(), 1);
    for (int task = 0; task < costs.size(); ++task) {
      for (const int* earlier = m_predecessors.begin(task); earlier != m_predecessors.end(task); ++earlier) {
        EIGEN_EXTRAS_ASSERT(*earlier < task);
        finish[task] = std::max(finish[task], finish[*earlier] + costs[task]);
        depth[task] = std::max(depth[task], depth[*earlier] + 1);
      }
      m_criticalPath = std::max(m_criticalPath, finish[task]);
      m_depth = std::max(m_depth, depth[task]);
      m_work += costs[task];
    }
  }

  void sortByPosition(const Buffer<std::int64_t>& costs, const Buffer<int>& classStart) {
    const auto positionCount = static_cast<int>(4 * costs.size() + 4);
    Buffer<int> position(costs.size());
    for (Index c = 0; c + 1 < classStart.size(); ++c) {
      const double total = std::accumulate(costs.data() + classStart[c], costs.data() + classStart[c + 1], 1.0);
      double before = 0;
      for (int task = classStart[c]; task < classStart[c + 1]; ++task) {
        const auto cost = static_cast<double>(costs[task]);
        position[task] = static_cast<int>(positionCount * (before + cost / 2) / total);
        before += cost;
      }
    }
    m_byPosition = groupByKey(position.data(), position.size(), positionCount);
  }

  Groups m_predecessors;
  Groups m_successors;
  Groups m_byPosition;  ///< The tasks grouped by quantised position.
  std::int64_t m_work = 0;
  std::int64_t m_criticalPath = 0;
  int m_depth = 0;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
