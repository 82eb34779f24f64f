// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <cstdint>

#include "../../Graph/Graph.h"
#include "../../Parallel/Loops.h"
#include "../../Sparse/RowStream.h"
#include "../../Support/Hash.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

struct Child {
  int vertex;
  int parent;  ///< Its position in the order.
};

/** The serial step of Cuthill-McKee on a run of parents, in prefetched batches. */
template <class StorageIndex>
class FrontierExpansion {
 public:
  explicit FrontierExpansion(const Graph<StorageIndex>& graph)
      : m_graph(graph), m_isDuplicateRow(findDuplicateRows(graph)) {}

  /** Calls `emit(count, child)` with the unvisited neighbours of each batch of parents, in their final order. Sorting
   * once per batch hides the latency of prefetching the children's row pointers, which give their degrees. */
  template <class Visited, class Emit>
  EIGEN_ALWAYS_INLINE void operator()(Buffer<std::uint64_t>& keys, Visited visited, const int* order, int begin,
                                      int end, const Emit& emit) const {
    const Graph<StorageIndex> graph = m_graph;
    const bool* const isDuplicateRow = m_isDuplicateRow.empty() ? nullptr : m_isDuplicateRow.data();
    constexpr int kMaxCachedEntries = 100000;
    const bool outOfCache = graph.work() > kMaxCachedEntries;
    const auto prefetchParentRow = [&](int k) {
      if (isDuplicateRow == nullptr || !isDuplicateRow[order[k]]) prefetchRow(graph, order[k]);
    };
    constexpr int kPrefetchDistance = 16;
    for (int k = begin; outOfCache && k < std::min(begin + kPrefetchDistance, end); ++k) prefetchParentRow(k);

    for (int first = begin; first < end; first += kBatchSize) {
      int count = 0;
      for (int parent = first, last = std::min(first + kBatchSize, end); parent < last; ++parent) {
        if (outOfCache && parent + kPrefetchDistance < end) {
          prefetchParentRow(parent + kPrefetchDistance);
          prefetch(graph.starts + order[std::min(parent + 2 * kPrefetchDistance, end - 1)]);
        }
        const int vertex = order[parent];
        if (isDuplicateRow != nullptr && isDuplicateRow[vertex] && parent > begin && order[parent - 1] == vertex - 1)
          continue;
        const StorageIndex* column = graph.columns + graph.begin(vertex);
        const StorageIndex* const rowEnd = graph.columns + graph.end(vertex);
        if (count + (rowEnd - column) >= keys.size()) keys.resize(2 * (count + (rowEnd - column) + 64));
        std::uint64_t* const childKeys = keys.data() + 1;
        const std::uint64_t parentBits = static_cast<std::uint64_t>(parent - first) << kDegreeKeyBits;
        const auto visit = [&](StorageIndex entry) {
          const auto neighbor = static_cast<int>(entry);
          if (EIGEN_PREDICT_TRUE(visited.contains(neighbor))) return;
          visited.set(neighbor);
          prefetch(graph.starts + neighbor);
          childKeys[count++] = parentBits | static_cast<std::uint32_t>(neighbor);
        };
        for (; rowEnd - column >= 4; column += 4) {
          visit(column[0]);
          visit(column[1]);
          visit(column[2]);
          visit(column[3]);
        }
        for (; column != rowEnd; ++column) visit(*column);
      }
      if (count == 0) continue;
      std::uint64_t* const childKeys = keys.data() + 1;
      for (int k = 0; k < count; ++k) childKeys[k] |= graph.getDegreeKey(getVertexFromKey(childKeys[k]));
      sortSiblings(childKeys, count);
      emit(count, [=](int k) {
        return Child{getVertexFromKey(childKeys[k]), first + static_cast<int>(childKeys[k] >> kDegreeKeyBits)};
      });
    }
  }

 private:
  static constexpr int kBatchSize = 1 << (64 - kDegreeKeyBits);

  /** Flags each row that equals the one before, as the rows of a mesh node do; empty if a sample finds few. */
  static Buffer<bool> findDuplicateRows(const Graph<StorageIndex>& graph) {
    const auto isDuplicateRow = [&](int v) {
      const StorageIndex* const row = graph.columns + graph.begin(v);
      return v > 0 && graph.length(v) == graph.length(v - 1) &&
             std::equal(row, row + graph.length(v), graph.columns + graph.begin(v - 1));
    };
    constexpr int kSampleCount = 32;
    constexpr int kMinMeanRowLength = 16;
    int duplicateCount = 0;
    for (int s = 0; s < kSampleCount && graph.work() > kMinMeanRowLength * Index{graph.rows}; ++s)
      duplicateCount += isDuplicateRow(sampleIndex(s, graph.rows));
    Buffer<bool> flags(duplicateCount > kSampleCount / 3 ? graph.rows : 0);
    if (flags.empty()) return flags;
    forRanges(graph.rows, graph.work() / 4, [&](int begin, int end, int) {
      for (int v = begin; v < end; ++v) flags[v] = isDuplicateRow(v);
    });
    return flags;
  }

  /** Insertion sort: only siblings are out of order, and most parents have few children. `keys[-1]` must be writable,
   * for a sentinel. */
  static EIGEN_ALWAYS_INLINE void sortSiblings(std::uint64_t* keys, int count) {
    constexpr int kMaxInsertionDistance = 48;
    keys[-1] = 0;
    for (int k = 1; k < count; ++k) {
      const std::uint64_t key = keys[k];
      if (keys[k - 1] <= key) continue;
      int index = k;
      do {
        keys[index] = keys[index - 1];
        --index;
      } while (keys[index - 1] > key);
      keys[index] = key;
      if (k - index > kMaxInsertionDistance) return std::sort(keys, keys + count);
    }
  }

  const Graph<StorageIndex>& m_graph;
  Buffer<bool> m_isDuplicateRow;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
