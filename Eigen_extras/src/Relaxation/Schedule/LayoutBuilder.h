// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Slicing.h"
#include "SweepOrder.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Builds the SweepLayout of a sweep order: each tile's slices, and the task graph of the tiles. */
class LayoutBuilder {
 public:
  LayoutBuilder(const Graph<int>& graph, const SweepOrder& order, int nodeSize)
      : m_tiles(order.tiles),
        m_classStart(order.classStart),
        m_nodeSize(nodeSize),
        m_plans(m_tiles.count()),
        m_storedOrder(graph.rows) {
    const Groups& tiles = m_tiles;
    const Buffer<int> sweepPosition = inversePermutation(tiles.items);
    Slots<TileDependencyGraph> scratch;
    parallelFor(tiles.count(), 4 * graph.work(), [&](int tile, int thread) {
      scratch[thread].build(graph, tiles.items.data(), sweepPosition.data(), tiles.start[tile], tiles.start[tile + 1]);
      planTile(tile, scratch[thread]);
    });
  }

  /** `originalIndices`, if not null, maps the graph's vertices to their indices in the result. */
  SweepLayout build(const int* originalIndices = nullptr) {
    SweepLayout layout;
    layout.nodeSize = m_nodeSize;
    layout.rows = static_cast<int>(m_storedOrder.size()) * m_nodeSize;
    layout.source.resize(layout.rows);
    forEachIndex(m_storedOrder.size(), [&](int k) {
      const int node = originalIndices != nullptr ? originalIndices[m_storedOrder[k]] : m_storedOrder[k];
      for (int c = 0; c < m_nodeSize; ++c) layout.source[k * m_nodeSize + c] = node * m_nodeSize + c;
    });
    layout.position = inversePermutation(layout.source);
    layout.tileStart = m_tiles.start;
    for (int& start : layout.tileStart) start *= m_nodeSize;
    buildTriangleShapes(layout);
    layout.tasks = buildTaskGraph(layout);
    return layout;
  }

 private:
  struct TilePlan {
    Buffer<Slice> slices;
    Buffer<int> predecessors;
    Index lowerEntries = 0;
    Index upperEntries = 0;
  };

  void planTile(int tile, TileDependencyGraph& dependencies) {
    TilePlan& plan = m_plans[tile];
    const int begin = m_tiles.start[tile];
    const int size = m_tiles.start[tile + 1] - begin;
    Buffer<int> queue(size + 1);
    if (m_nodeSize == 1) {
      sliceTile(dependencies, queue.data(), plan.slices);
    } else {
      std::iota(queue.begin(), queue.end(), 0);
      for (int v = 0; v < size; ++v) plan.slices.push_back(dependencies.makeSingleRowSlice(v));
    }
    for (int k = 0; k < size; ++k) m_storedOrder[begin + k] = m_tiles.items[begin + queue[k]];
    for (const Slice& slice : plan.slices) {
      plan.lowerEntries += Index{slice.rows} * slice.lowerWidth;
      plan.upperEntries += Index{slice.rows} * slice.upperWidth;
    }

    Buffer<bool> isPredecessor(tile, false);
    for (const int sweepPosition : dependencies.externalPredecessors) {
      int other = m_tileLookup[sweepPosition / kLookupStride];
      while (m_tiles.start[other + 1] <= sweepPosition) ++other;
      if (!std::exchange(isPredecessor[other], true)) plan.predecessors.push_back(other);
    }
  }

  Buffer<int> buildTileLookup() const {
    Buffer<int> lookup(ceilDiv(m_tiles.items.size(), kLookupStride));
    for (int k = 0, tile = 0; k < lookup.size(); ++k) {
      while (m_tiles.start[tile + 1] <= k * kLookupStride) ++tile;
      lookup[k] = tile;
    }
    return lookup;
  }

  void buildTriangleShapes(SweepLayout& layout) {
    layout.tileSlices = Buffer<int>(m_tiles.count() + 1, 0);
    layout.upper.tileStart = Buffer<Index>(m_tiles.count() + 1, 0);
    layout.lower.tileStart = layout.upper.tileStart;
    for (int t = 0; t < m_tiles.count(); ++t) {
      layout.tileSlices[t + 1] = layout.tileSlices[t] + static_cast<int>(m_plans[t].slices.size());
      layout.lower.tileStart[t + 1] = layout.lower.tileStart[t] + m_plans[t].lowerEntries;
      layout.upper.tileStart[t + 1] = layout.upper.tileStart[t] + m_plans[t].upperEntries;
    }
    layout.lower.steps.resize(layout.tileSlices.back());
    layout.upper.steps.resize(layout.tileSlices.back());
    parallelFor(m_tiles.count(), layout.tileSlices.back(), [&](int t, int) {
      int forward = layout.tileSlices[t];
      int backward = layout.tileSlices[t + 1];
      for (const Slice& slice : m_plans[t].slices) {
        layout.lower.steps[forward++] = TriangleShape::step(slice.rows, slice.lowerWidth);
        layout.upper.steps[--backward] = TriangleShape::step(slice.rows, slice.upperWidth);
      }
    });
  }

  EIGEN_EXTRAS_COLD TaskGraph buildTaskGraph(const SweepLayout& layout) {
    const int tiles = m_tiles.count();
    Buffer<std::int64_t> costs(tiles);
    for (int t = 0; t < tiles; ++t) {
      costs[t] = (m_plans[t].lowerEntries + m_plans[t].upperEntries) * m_nodeSize * m_nodeSize +
                 2 * Index{layout.tileStart[t + 1] - layout.tileStart[t]};
    }
    Groups predecessors{Buffer<int>(1, 0), {}};
    for (int t = 0; t < tiles; ++t) {
      predecessors.items.append(m_plans[t].predecessors.data(), m_plans[t].predecessors.size());
      predecessors.start.push_back(checkedCount(predecessors.items.size(), "dependencies between tiles"));
    }
    return {std::move(predecessors), costs, m_classStart};
  }

  static constexpr int kLookupStride = 64;

  const Groups& m_tiles;
  const Buffer<int>& m_classStart;
  int m_nodeSize;
  Slots<TilePlan> m_plans;
  Buffer<int> m_storedOrder;
  Buffer<int> m_tileLookup = buildTileLookup();  ///< The tile of every kLookupStride-th position.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
