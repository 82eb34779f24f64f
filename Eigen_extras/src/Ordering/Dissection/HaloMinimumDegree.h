// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Graph/WeightedGraph.h"
#include "../../Sparse/RowStream.h"
#include "../../Support/Bits.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Halo minimum degree on a leaf of the dissection, with the elimination graph stored as a bit matrix. The halo (the
 * adjacent separator vertices) counts in the degrees, so that its neighbours are eliminated last (Pellegrini, Roman and
 * Amestoy, 2000). One instance per thread. */
class HaloMinimumDegree {
 public:
  /** Reorders `vertices`. `localIndex` is workspace with an element per vertex of `graph`, zero on entry and on exit.
   */
  EIGEN_EXTRAS_SHARED void operator()(const Pattern<int>& graph, int* vertices, int count, int* localIndex) {
    buildAdjacencyMatrix(graph, vertices, count, localIndex);
    for (int eliminatedCount = 0; eliminatedCount < count;) {
      int minKey = kEliminated;
      for (const int key : m_keys) minKey = std::min(minKey, key);
      const int pivot = minKey % kMaxVertices;
      const Word* const clique = getRow(pivot);
      const auto eliminateVertex = [&](int v) {
        m_keys[v] = kEliminated;
        m_uneliminated[v / kWordBits] &= ~(Word{1} << v % kWordBits);
        vertices[eliminatedCount++] = m_vertices[v];
      };
      eliminateVertex(pivot);
      for (int word = 0; word * kWordBits < count; ++word) {
        for (Word remainingBits = clique[word] & m_uneliminated[word]; remainingBits != 0;
             remainingBits &= remainingBits - 1) {
          const int v = word * kWordBits + lowestBit(remainingBits);
          if (v >= count) break;
          Word* const row = getRow(v);
          Word outsideClique = 0;
          int degree = 0;
          for (Index w = 0; w < m_wordsPerRow; ++w) {
            outsideClique |= row[w] & ~clique[w] & m_uneliminated[w];
            row[w] = (row[w] | clique[w]) & m_uneliminated[w];
            degree += countBits(row[w]);
          }
          m_keys[v] = makeKey(v, degree);
          if (outsideClique == 0) eliminateVertex(v);  // Mass elimination: v causes no further fill.
        }
      }
    }
  }

  static constexpr int kMaxVertices = 512;

 private:
  static constexpr int kEliminated = std::numeric_limits<int>::max();

  static int makeKey(int vertex, int degree) {
    return std::min(degree, kEliminated / kMaxVertices - 1) * kMaxVertices + vertex;
  }
  Word* getRow(int vertex) { return m_rows.data() + vertex * m_wordsPerRow; }

  void buildAdjacencyMatrix(const Pattern<int>& graph, const int* vertices, int count, int* localIndex) {
    m_vertices.clear();
    m_vertices.append(vertices, count);
    for (int v = 0; v < count; ++v) localIndex[vertices[v]] = v + 1;
    for (int v = 0; v < count; ++v) {
      prefetchRows(graph, vertices, v, count);
      graph.forEachColumn(vertices[v], [&](int neighbor) {
        if (localIndex[neighbor] > 0) return;
        m_vertices.push_back(neighbor);
        localIndex[neighbor] = static_cast<int>(m_vertices.size());
      });
    }
    m_wordsPerRow = ceilDiv(m_vertices.size(), kWordBits);
    m_rows.resize(count * m_wordsPerRow);
    std::fill(m_rows.begin(), m_rows.end(), 0);
    m_uneliminated.resize(m_wordsPerRow);
    std::fill(m_uneliminated.begin(), m_uneliminated.end(), ~Word{0});
    m_keys.resize(count);
    for (int v = 0; v < count; ++v) {
      Word* const row = getRow(v);
      const auto setBit = [row](unsigned bit) { row[bit / kWordBits] |= Word{1} << bit % kWordBits; };
      setBit(static_cast<unsigned>(v));
      graph.forEachColumn(vertices[v], [&](int neighbor) { setBit(static_cast<unsigned>(localIndex[neighbor] - 1)); });
      m_keys[v] = makeKey(
          v, std::accumulate(row, row + m_wordsPerRow, 0, [](int sum, Word word) { return sum + countBits(word); }));
    }
    for (const int vertex : m_vertices) localIndex[vertex] = 0;
  }

  Buffer<int> m_vertices;  ///< The leaf's vertices, then the halo.
  Index m_wordsPerRow = 0;
  Buffer<Word> m_rows;  ///< Each includes its own vertex.
  Buffer<Word> m_uneliminated;
  Buffer<int> m_keys;  ///< Degree, then vertex.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
