// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <mutex>

#include "Counting.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A pool of tasks that may add further tasks and run nested parallel loops. An idle thread joins those loops, so
 * the leaves of a tree run concurrently and its root on all threads. The order is LIFO, which keeps the traversal
 * depth-first and its memory small. */
class TaskPool {
 public:
  /** From any thread, or before run(). */
  EIGEN_EXTRAS_SHARED void add(int task) {
    const std::lock_guard<std::mutex> lock(m_mutex);
    m_ready.push_back(task);
    m_unfinished.fetch_add(1, std::memory_order_relaxed);
    m_anyReady.store(true, std::memory_order_relaxed);
  }

  /** Returns when no task is left. `thread` is below Team::limit(). `work` is the cost of all tasks together. */
  EIGEN_EXTRAS_SHARED void run(std::int64_t work, FunctionRef<void(int task, int thread)> body) {
    const int threads = Team::getThreadCount(work);
    Slots<Team> teams(threads);  // Each thread runs its task's nested loops in its own team.
    Team::offer(threads, [&](int thread, int) {
      teams[thread].m_size = threads;
      Buffer<std::uint64_t> lastSerials(threads, 0);
      for (Backoff backoff; m_unfinished.load(std::memory_order_acquire) > 0 && !m_failed.load(); backoff.wait()) {
        for (int task = 0; !m_failed.load(std::memory_order_relaxed) && tryPop(task); backoff = Backoff()) {
          const Override inTeam(Team::current(), &teams[thread]);
          runAndFlagFailure(m_failed, [&] { runTask(task, thread, [&] { body(task, thread); }); });
          m_unfinished.fetch_sub(1, std::memory_order_release);
        }
        for (int step = 1; step < threads; ++step) {
          const int other = (thread + step) % threads;
          if (teams[other].tryJoinJob(0, lastSerials[other])) backoff = Backoff();
        }
      }
    });
  }

 private:
  bool tryPop(int& task) {
    if (!m_anyReady.load(std::memory_order_relaxed)) return false;
    const std::lock_guard<std::mutex> lock(m_mutex);
    if (m_ready.empty()) return false;
    task = m_ready.back();
    m_ready.resize(m_ready.size() - 1);
    m_anyReady.store(!m_ready.empty(), std::memory_order_relaxed);
    return true;
  }

  std::mutex m_mutex;
  Buffer<int> m_ready;
  alignas(64) std::atomic<bool> m_anyReady{false};
  std::atomic<int> m_unfinished{0};
  std::atomic<bool> m_failed{false};
};

/** Tasks that form a forest, numbered so that children come before their parent. */
class TaskTree {
 public:
  TaskTree() = default;
  /** A root's parent is the number of tasks. */
  explicit TaskTree(Buffer<int> parents)
      : m_parents(std::move(parents)), m_children(groupByKey(m_parents.data(), size(), size() + 1)) {}

  int size() const { return static_cast<int>(m_parents.size()); }
  std::size_t bytes() const { return m_parents.bytes() + m_children.bytes(); }

  /** Runs each task after its children. */
  EIGEN_EXTRAS_SHARED void runBottomUp(std::int64_t work, FunctionRef<void(int task, int thread)> body) const {
    if (size() == 1) return Team::runInParallelRegion(work, [&] { body(0, 0); });
    Buffer<std::atomic<int>> pendingCounts(size());
    TaskPool pool;
    for (int task = size() - 1; task >= 0; --task) {
      pendingCounts[task].store(m_children.size(task), std::memory_order_relaxed);
      if (m_children.size(task) == 0) pool.add(task);
    }
    pool.run(work, [&](int task, int thread) {
      body(task, thread);
      const int parent = m_parents[task];
      if (parent == size()) return;
      linkTasks(task, parent);
      if (pendingCounts[parent].fetch_sub(1, std::memory_order_acq_rel) == 1) pool.add(parent);
    });
  }

  /** Runs each task after its parent. */
  EIGEN_EXTRAS_SHARED void runTopDown(std::int64_t work, FunctionRef<void(int task, int thread)> body) const {
    if (size() == 1) return Team::runInParallelRegion(work, [&] { body(0, 0); });
    TaskPool pool;
    for (const int* root = m_children.begin(size()); root != m_children.end(size()); ++root) pool.add(*root);
    pool.run(work, [&](int task, int thread) {
      body(task, thread);
      for (const int* child = m_children.begin(task); child != m_children.end(task); ++child) {
        linkTasks(task, *child);
        pool.add(*child);
      }
    });
  }

 private:
  Buffer<int> m_parents;
  Groups m_children;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
