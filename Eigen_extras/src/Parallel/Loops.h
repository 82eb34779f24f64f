// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <array>
#include <memory>
#include <numeric>

#include "Team.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** One T per slot, on separate cache lines. By default there is a slot for each thread. */
template <class T>
class Slots {
 public:
  EIGEN_EXTRAS_SHARED explicit Slots(Index count = Team::limit())
      : m_slots(new Slot[static_cast<std::size_t>(count)]), m_count(count) {}
  T& operator[](Index slot) {
    EIGEN_EXTRAS_ASSERT(slot >= 0 && slot < m_count);
    return m_slots.get()[slot].value;
  }
  const T& operator[](Index slot) const { return const_cast<Slots&>(*this)[slot]; }
  Index size() const { return m_count; }

 private:
  struct alignas(64) Slot {
    T value{};
  };
  std::unique_ptr<Slot[]> m_slots;
  Index m_count;
};

/** Calls `body(item, thread)` for each item in [0, count). `work` is the total cost. Each thread starts on its own
 * partition, which keeps its cache warm between loops, and then steals work from the others. */
EIGEN_EXTRAS_SHARED inline void parallelFor(Index count, std::int64_t work,
                                            FunctionRef<void(int item, int thread)> body) {
  const int threads = static_cast<int>(std::min<Index>(Team::getThreadCount(work), count));
  if (threads <= 1) {
    for (int item = 0; item < count; ++item) body(item, 0);
    return;
  }
  struct alignas(64) WorkQueue {
    std::atomic<int> next;
    int end;
  };
  std::array<WorkQueue, 64> queueStorage;
  const int queueCount = std::min(threads, static_cast<int>(queueStorage.size()));
  WorkQueue* const queues = queueStorage.data();
  for (int s = 0; s < queueCount; ++s) {
    queues[s].next.store(getChunkStart(count, queueCount, s), std::memory_order_relaxed);
    queues[s].end = getChunkStart(count, queueCount, s + 1);
  }
  Team::offer(threads, [queues, queueCount, body](int thread, int) {
    for (int step = 0; step < queueCount; ++step) {
      WorkQueue& queue = queues[(thread + step) % queueCount];
      while (queue.next.load(std::memory_order_relaxed) < queue.end) {
        const int item = queue.next.fetch_add(1, std::memory_order_relaxed);
        if (item < queue.end) runTask(item, thread, [&] { body(item, thread); });
      }
    }
  });
}

/** A loop's partition into ranges. It is independent of the thread count, so reductions are reproducible. */
struct Ranges {
  static constexpr std::int64_t kWorkPerRange = 8192;
  static constexpr std::int64_t kMinCount = 4;
  static constexpr std::int64_t kMaxCount = 512;

  Ranges(Index items, std::int64_t totalWork)
      : size(items),
        work(totalWork),
        count(static_cast<int>(
            std::min<std::int64_t>(items, std::clamp<std::int64_t>(work / kWorkPerRange, kMinCount, kMaxCount)))) {}
  int start(int range) const { return getChunkStart(size, count, range); }

  Index size;
  std::int64_t work;
  int count;
};

/** Calls `body(begin, end, thread)` on ranges that cover [0, size). */
EIGEN_EXTRAS_SHARED inline void forRanges(Index size, std::int64_t work,
                                          FunctionRef<void(int begin, int end, int thread)> body) {
  const Ranges ranges(size, work);
  parallelFor(ranges.count, work, [&](int r, int thread) { body(ranges.start(r), ranges.start(r + 1), thread); });
}

/** forRanges() for loops so cheap that even partitioning them is a measurable cost. */
EIGEN_EXTRAS_SHARED inline void forCheapRanges(Index size, FunctionRef<void(int begin, int end, int thread)> body) {
  if (size < threadPolicy().minWorkPerThread) {
    body(0, static_cast<int>(size), 0);
  } else {
    forRanges(size, size / 2, body);
  }
}

/** Calls `body(i)` for each i in [0, size); each call is cheap. */
template <class Body>
void forEachIndex(Index size, const Body& body) {
  forCheapRanges(size, [&](int begin, int end, int) {
    const Body local = body;  // Stores cannot alias a local's captures.
    for (int i = begin; i < end; ++i) local(i);
  });
}

/** Folds `body(begin, end)` over ranges that cover [0, size), in range order. */
template <class T, class Reduce = std::plus<>>
EIGEN_EXTRAS_SHARED T reduceRanges(Index size, std::int64_t work, T initial,
                                   FunctionRef<std::decay_t<T>(int begin, int end)> body, const Reduce& reduce = {}) {
  const Ranges ranges(size, work);
  Buffer<T> results(ranges.count);
  parallelFor(ranges.count, work, [&](int r, int) { results[r] = body(ranges.start(r), ranges.start(r + 1)); });
  return std::accumulate(results.begin(), results.end(), initial, reduce);
}

inline constexpr auto kMinOp = [](auto a, auto b) { return std::min(a, b); };
inline constexpr auto kMaxOp = [](auto a, auto b) { return std::max(a, b); };

template <class T>
EIGEN_EXTRAS_SHARED void copyInParallel(const T* from, Index size, T* to) {
  forCheapRanges(size, [=](int begin, int end, int) { std::copy(from + begin, from + end, to + begin); });
}

template <class T>
EIGEN_EXTRAS_SHARED Buffer<T> filledBuffer(Index size, T value) {
  Buffer<T> buffer(size);
  forRanges(size, size, [&](int begin, int end, int) { std::fill(buffer.data() + begin, buffer.data() + end, value); });
  return buffer;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
