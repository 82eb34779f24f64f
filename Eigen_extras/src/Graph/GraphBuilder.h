// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/ThreadTables.h"
#include "../Sparse/PatternSummary.h"
#include "../Sparse/Transpose.h"
#include "Graph.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Builds the adjacency graph of A + A^T, and owns its storage. A symmetric pattern is not copied. */
class GraphBuilder {
 public:
  /** Calls `callback(graph)`, with a Graph of either StorageIndex or int. */
  template <class StorageIndex, class Callback>
  auto withGraph(const Pattern<StorageIndex>& pattern, Triangles triangles, const Callback& callback) {
    const PatternSummary summary = summarizePattern(pattern);
    if (summary.symmetric()) return callback(makeGraphView(pattern, pattern, summary, Triangles()));
    const bool hasLower = summary.lowerBandwidth > 0;
    const bool hasUpper = summary.upperBandwidth > 0;
    if ((hasLower && !triangles.before) || (hasUpper && !triangles.after)) {
      const auto isSelected = [triangles](int i, int j) { return triangles.contains(i, j); };
      m_pattern = mergeWithTranspose(pattern, isSelected,
                                     [triangles](int i, int j) { return triangles.contains(i, j) & (i != j); });
    } else {
      m_pattern = mergeWithTranspose(pattern, kEveryEntry, kOffDiagonal, hasLower);
    }
    Pattern<int> edges = m_pattern.view();
    if (hasLower && hasUpper && triangles.whole()) edges.lengths = removeDuplicates(pattern);
    return callback(makeGraphView(edges, pattern, summary, triangles));
  }

  /** The result lives as long as this builder and `pattern`. */
  EIGEN_EXTRAS_SHARED Graph<int> build(const Pattern<int>& pattern, Triangles triangles = {}) {
    return withGraph(pattern, triangles, [](const Graph<int>& graph) { return graph; });
  }

 private:
  /** `edges` has the diagonal entries that `pattern` has. */
  template <class EdgeIndex, class StorageIndex>
  EIGEN_EXTRAS_SHARED Graph<EdgeIndex> makeGraphView(const Pattern<EdgeIndex>& edges,
                                                     const Pattern<StorageIndex>& pattern,
                                                     const PatternSummary& summary, Triangles triangles) {
    Graph<EdgeIndex> graph{edges, nullptr, summary.diagonalEntries > 0 ? 1 : 0, summary.bandwidth(triangles)};
    if (summary.diagonalEntries == 0 || summary.diagonalEntries == pattern.rows) return graph;
    m_selfLoops.resize(pattern.rows);
    forRanges(pattern.rows, pattern.work(), [&](int begin, int end, int) {
      for (int i = begin; i < end; ++i) {
        const StorageIndex* const last = pattern.columns + pattern.end(i);
        m_selfLoops[i] = std::find(pattern.columns + pattern.begin(i), last, i) != last;
      }
    });
    graph.selfLoops = m_selfLoops.data();
    return graph;
  }

  /** Each row lists its original entries and then the transposed ones, so an edge stored in both triangles is
   * duplicated. Returns the row lengths without duplicates. */
  template <class StorageIndex>
  const int* removeDuplicates(const Pattern<StorageIndex>& source) {
    const int rows = m_pattern.rows();
    m_lengths.resize(rows);
    ThreadTables<bool> seenPerThread(rows);
    forRanges(rows, m_pattern.columns.size(), [&](int begin, int end, int thread) {
      bool* const seen = seenPerThread[thread];
      for (int i = begin; i < end; ++i) {
        int* const original = m_pattern.columns.data() + m_pattern.starts[i];
        int* const transposed = original + source.length(i);
        int* const rowEnd = m_pattern.columns.data() + m_pattern.starts[i + 1];
        m_lengths[i] = source.length(i);
        // Many such patterns are symmetric in most rows.
        int* const diagonal = std::mismatch(original, transposed, transposed, rowEnd).first;
        if (diagonal != transposed && std::equal(diagonal + 1, transposed, transposed + (diagonal - original), rowEnd))
          continue;
        for (const int* j = original; j != transposed; ++j) seen[*j] = true;
        int* out = transposed;
        for (const int* j = transposed; j != rowEnd; ++j) {
          const int column = *j;
          *out = column;
          out += !seen[column];
        }
        for (const int* j = original; j != transposed; ++j) seen[*j] = false;
        m_lengths[i] = static_cast<int>(out - original);
      }
    });
    return m_lengths.data();
  }

  OwnedPattern m_pattern;
  Buffer<int> m_lengths;
  Buffer<std::uint8_t> m_selfLoops;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
