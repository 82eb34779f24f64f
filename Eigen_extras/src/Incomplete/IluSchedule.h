// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Graph/DeferRows.h"
#include "../Graph/GraphBuilder.h"
#include "../Relaxation/Schedule/SweepLayout.h"
#include "../Relaxation/Schedule/Tiling.h"
#include "../Sparse/Permute.h"
#include "../Symbolic/AnalysisOptions.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The row ordering and the tiles of an incomplete factorisation. Independent tiles are factorised and solved
 * concurrently; fill-in between them is dropped. */
class IluSchedule {
 public:
  /** Orders the graph, without its dense rows. */
  EIGEN_EXTRAS_COLD IluSchedule(const Graph<int>& graph, OrderFunction order) : m_graph(graph), m_dense(graph) {
    m_dense.withSparsePart(graph, [&](const Graph<int>& sparsePart) {
      m_order = order(sparsePart);
      m_ordered = permutePattern<int>(sparsePart, m_order, inversePermutation(m_order));
    });
    m_bandwidth = summarizePattern(m_ordered.view()).bandwidth({});
  }

  int bandwidth() const { return m_bandwidth; }

  /** A layout without slices. For `isWeak` see deferWeakRows(). */
  EIGEN_EXTRAS_COLD SweepLayout computeLayout(const Buffer<bool>& isWeak, int requestedParallelism) const {
    const Graph<int> ordered{m_ordered.view(), nullptr, 0, m_bandwidth};
    const double parallelism = computeTargetParallelism(ordered.rows, ordered.work(), requestedParallelism);
    // Slabs require a banded ordering. Any other is partitioned sequentially, with whatever parallelism results.
    SweepOrder order = parallelism <= 1 ? SweepOrder{groupBy(ordered.rows, 1, [](int) { return 0; }), identityOrder(2)}
                       : m_bandwidth <= ordered.rows / 3 ? computeTiledOrder(ordered, parallelism, false)
                                                         : computeSequentialOrder(ordered);
    order.rename(m_order.data());
    if (std::find(isWeak.begin(), isWeak.end(), true) != isWeak.end()) {
      const Groups deferred = deferWeakRows(m_graph, isWeak, order.tiles.items);
      for (int& start : order.tiles.start) start = deferred.start[2 * start];
    }
    if (!m_dense.empty()) sweepDenseRowsLast(m_dense, order);

    SweepLayout layout;
    layout.rows = m_graph.rows;
    layout.position = inversePermutation(order.tiles.items);
    layout.tasks = buildTaskGraph(order);
    layout.source = std::move(order.tiles.items);
    layout.tileStart = std::move(order.tiles.start);
    layout.tileSlices = layout.tileStart;
    return layout;
  }

 private:
  /** The task graph: each tile depends on the earlier tiles that hold a neighbour of one of its rows. */
  TaskGraph buildTaskGraph(const SweepOrder& order) const {
    const Groups& tiles = order.tiles;
    Buffer<int> tileOf(m_graph.rows);
    Buffer<std::int64_t> costs(tiles.count(), 1);
    parallelFor(tiles.count(), m_graph.rows,
                [&](int t, int) { std::for_each(tiles.begin(t), tiles.end(t), [&](int v) { tileOf[v] = t; }); });
    OwnedPattern predecessors =
        buildPattern(tiles.count(), tiles.count(), m_graph.work(), [&](int t, int, Buffer<int>& out) {
          Buffer<bool> isAdjacent(tiles.count(), false);
          std::int64_t entries = 0;
          for (int k = tiles.start[t]; k < tiles.start[t + 1]; ++k) {
            prefetchRows(m_graph, tiles.items.data(), k, m_graph.rows);
            m_graph.forEachColumn(tiles.items[k], [&](int neighbor) { isAdjacent[tileOf[neighbor]] = true; });
            entries += m_graph.length(tiles.items[k]);
          }
          costs[t] += 3 * entries;
          for (int other = 0; other < t; ++other) {
            if (isAdjacent[other]) out.push_back(other);
          }
        });
    return {Groups{std::move(predecessors.starts), std::move(predecessors.columns)}, costs, order.classStart};
  }

  const Graph<int>& m_graph;
  DenseRows m_dense;
  Buffer<int> m_order;
  OwnedPattern m_ordered;
  int m_bandwidth = 0;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
