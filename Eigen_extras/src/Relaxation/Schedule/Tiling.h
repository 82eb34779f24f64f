// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cmath>

#include "../../Support/Hash.h"
#include "Slab.h"
#include "SweepOrder.h"

// Coloring::Auto: block multicolour ordering. Over-relaxation is most effective when every row has as many neighbours
// before it as after it: the iterations of CG grow with the fourth root of the variance of that fraction. Point
// multicolouring is the worst case, and a planar wavefront is the best. So the mesh is swept in wavefront order within
// tiles: it is partitioned into slabs across the sweep direction and each slab into strips along it, and even slabs
// and strips precede odd ones. Only rows on a tile boundary are unbalanced.

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The target number of concurrent tiles. More tiles cost iterations; this keeps a 3D tile's cross-section constant. A
 * larger `requestedParallelism` is honoured while each tile has enough work for a task. */
inline double computeTargetParallelism(Index rows, std::int64_t work, int requestedParallelism) {
  constexpr int kMinTaskWork = 20000;
  constexpr double kTilesAtOneMillionRows = 35;
  if (work < 2 * kMinTaskWork) return 1;
  const double millions = static_cast<double>(rows) / 1e6;
  return std::max({kTilesAtOneMillionRows * std::pow(millions, millions < 1 ? 2.0 / 3 : 1.0 / 3), 2.0,
                   static_cast<double>(std::min<std::int64_t>(requestedParallelism, work / kMinTaskWork))});
}

/** Detects a lexicographically numbered grid, where most rows have an entry exactly at the lower bandwidth. Returns the
 * largest distance of an entry's offset from 0 or the bandwidth, or -1 for any other graph. */
inline int estimateStencilRadius(const Graph<int>& graph) {
  constexpr int kMaxSamples = 512;
  const int samples = std::min(graph.rows, kMaxSamples);
  int regularRowCount = 0;
  int stencilRadius = 0;
  for (int s = 0; s < samples; ++s) {
    const int v = sampleIndex(s, graph.rows);
    graph.forEachColumn(v, [&](int neighbor) {
      const int distance = std::abs(v - neighbor);
      regularRowCount += v - neighbor == graph.bandwidth;
      stencilRadius = std::max(stencilRadius, std::min(distance, graph.bandwidth - distance));
    });
  }
  return 2 * regularRowCount > samples ? stencilRadius : -1;
}

/** Sorts the vertices by their index averaged over their neighbours, which smooths the irregular wavefronts of a banded
 * numbering. Integer sums keep the result independent of the order of a row's entries. */
inline Buffer<int> computeBalancedOrder(const Graph<int>& graph) {
  constexpr int kMaxKeysPerWavefront = 256;
  const int bucketWidth = 1 + graph.bandwidth / kMaxKeysPerWavefront;  // Fewer keys sort faster.
  Buffer<int> sortKey(graph.rows);
  forRanges(graph.rows, graph.work(), [&](int begin, int end, int) {
    for (int v = begin; v < end; ++v) {
      std::int64_t offsets = 0;
      int degree = 0;
      graph.forEachColumn(v, [&](int neighbor) {
        offsets += neighbor - v;
        degree += neighbor != v;
      });
      sortKey[v] = static_cast<int>((v + static_cast<double>(offsets) / (degree + 1)) / bucketWidth);
    }
  });
  return groupByKey(sortKey.data(), graph.rows, graph.rows / bucketWidth + 1).items;
}

/** The numbers of slabs and of strips per slab. Tiles are numbered by colour class: even slabs' even strips first. */
struct TileGrid {
  int slabs = 1;
  int strips = 1;
  /** In a thin graph each row waits for the one before. A tile that holds several separate slabs can fill slices. */
  int slabsPerTile = 1;

  /** Slabs are at least two wavefronts thick. They come in multiples of 4, so two threads share one boundary. */
  TileGrid(const Graph<int>& graph, double parallelism) {
    // Wavefronts per slab at which its boundaries cost almost no iterations.
    constexpr double kTargetSlabThickness = 96;
    constexpr int kThinGraphBandwidth = 64;
    const double wavefrontCount = static_cast<double>(graph.rows) / std::max(graph.bandwidth, 1);
    const bool isThin = graph.bandwidth < kThinGraphBandwidth && wavefrontCount >= 4 * kTargetSlabThickness;
    if (parallelism <= 1 && !isThin) return;
    const double slabPairs = std::min({parallelism, wavefrontCount / 4,
                                       std::max({std::sqrt(parallelism), wavefrontCount / kTargetSlabThickness, 4.0})});
    slabs = slabPairs < 1.5 ? 2 : 4 * static_cast<int>(std::lround(slabPairs / 2));
    const double tilesPerSlab = 2 * parallelism / slabs;
    if (tilesPerSlab > (parallelism < 8 ? 1.5 : 1.05)) strips = 2 * static_cast<int>(std::ceil(tilesPerSlab - 0.05));
    if (isThin) slabsPerTile = static_cast<int>(std::clamp(wavefrontCount / kTargetSlabThickness / slabs, 1.0, 8.0));
    slabs *= slabsPerTile;
  }

  int getTilesPerClass() const { return slabs / slabsPerTile * strips; }
  int tile(int slab, int strip) const {
    return (slab % 2 * 2 + strip % 2) * getTilesPerClass() + slab / (2 * slabsPerTile) * strips + strip;
  }
};

/** The tile of each position in `order`. If `period` is positive, strips are ranges of the position modulo `period`. */
inline Buffer<int> assignTiles(const Graph<int>& graph, const Buffer<int>& order, TileGrid grid, int period) {
  const bool useBfsLevels = grid.strips > 1 && period == 0;
  const Buffer<int> position = useBfsLevels ? inversePermutation(order) : Buffer<int>();
  Buffer<int> tileAt(graph.rows);
  parallelFor(grid.slabs, graph.work(), [&](int slab, int) {
    const int begin = getChunkStart(graph.rows, grid.slabs, slab);
    const int size = getChunkStart(graph.rows, grid.slabs, slab + 1) - begin;
    const Buffer<int> levelOrder =
        useBfsLevels ? orderAcrossSlab(graph, {order.data(), position.data(), begin, size}, grid.strips)
                     : Buffer<int>();
    const int length = period > 0 ? period : size;
    for (int strip = 0; strip < grid.strips; ++strip) {
      const int tile = grid.tile(slab, strip);
      for (Index line = 0; line < size; line += length) {
        const Index end = std::min<Index>(line + getChunkStart(length, grid.strips, strip + 1), size);
        for (Index k = line + getChunkStart(length, grid.strips, strip); k < end; ++k)
          tileAt[begin + (useBfsLevels ? levelOrder[k] : k)] = tile;
      }
    }
  });
  return tileAt;
}

/** `graph` has a banded numbering. Without over-relaxation, the order need not be `balanced`. */
EIGEN_EXTRAS_SHARED inline SweepOrder computeTiledOrder(const Graph<int>& graph, double parallelism, bool balanced) {
  if (graph.rows == 0) return computeSequentialOrder(graph);
  const int stencilRadius = estimateStencilRadius(graph);
  const bool isGrid = stencilRadius >= 0;
  const Buffer<int> order = isGrid || !balanced ? identityOrder(graph.rows) : computeBalancedOrder(graph);
  // Irregular tiles differ in cost, and a few are adjacent to others of their colour class.
  constexpr double kOverdecomposition = 1.25;
  constexpr double kMinOverdecomposedParallelism = 16;
  const TileGrid grid(
      graph, isGrid || parallelism < kMinOverdecomposedParallelism ? parallelism : kOverdecomposition * parallelism);
  const bool byPeriod = isGrid && grid.strips > 1 && Index{stencilRadius} * grid.strips < graph.bandwidth;
  const Buffer<int> tileAt = assignTiles(graph, order, grid, byPeriod ? graph.bandwidth : 0);

  Groups tiles = groupByKey(tileAt.data(), graph.rows, 4 * grid.getTilesPerClass());
  forEachIndex(graph.rows, [&](int k) { tiles.items[k] = order[tiles.items[k]]; });
  Buffer<int> starts(1, 0);
  Buffer<int> classStart(1, 0);
  for (int tile = 1; tile <= tiles.count(); ++tile) {
    if (tiles.start[tile] > starts.back()) starts.push_back(tiles.start[tile]);
    if (tile % grid.getTilesPerClass() == 0) classStart.push_back(static_cast<int>(starts.size()) - 1);
  }
  return {{std::move(starts), std::move(tiles.items)}, std::move(classStart)};
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
