// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <optional>

#include "../../Sparse/Nodes.h"
#include "NodeLoader.h"
#include "SliceLoader.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Copies a matrix's entries into the layout of its pattern, one tile at a time. There is one loader per thread. */
template <class Scalar, class Entry>
struct TileLoader {
  LoadTarget<Scalar, Entry> target;
  SliceLoader<Scalar, Entry> slices;
  NodeLoader<Scalar, Entry> nodes;

  void load(int tile) {
    const SweepLayout& layout = target.matrix->layout;
    SliceLocation location{layout.tileStart[tile],
                           layout.tileStart[tile + 1],
                           {layout.lower.tileStart[tile], 0},
                           {layout.upper.tileStart[tile + 1], 0}};
    for (int s = layout.tileSlices[tile], upperSlice = layout.tileSlices[tile + 1] - 1; location.row < location.tileEnd;
         ++s) {
      const int rows = TriangleShape::rowsOf(layout.lower.steps[s]);
      location.lower.entries = rows * Index{TriangleShape::widthOf(layout.lower.steps[s])};
      location.upper.entries = rows * Index{TriangleShape::widthOf(layout.upper.steps[upperSlice])};
      --upperSlice;
      location.upper.start -= location.upper.entries;
      if (layout.nodeSize > 1) {
        withNodeSize(layout.nodeSize, [&](auto size) { nodes.load(target, location, size); });
      } else if (rows > 1) {
        slices.template load<kSliceRows>(target, location);
      } else {
        slices.template load<1>(target, location);
      }
      location.lower.start += location.lower.entries;
      location.row += rows * layout.nodeSize;
    }
    // One pass over the tile, which is still in cache, costs less than a check of each slice.
    const Index area = layout.nodeSize * layout.nodeSize;
    const auto isTileFinite = [&](const TriangleValues<Entry>& values, const TriangleShape& shape) {
      return allFinite(values.entries.data() + shape.tileStart[tile] * area,
                       (shape.tileStart[tile + 1] - shape.tileStart[tile]) * area);
    };
    if (!isTileFinite(target.matrix->lower, layout.lower) || !isTileFinite(target.matrix->upper, layout.upper)) {
      for (int row = layout.tileStart[tile]; row < location.tileEnd; row += layout.nodeSize) target.markInvalid(row);
    }
  }
};

/** Fills `matrix`, whose layout and block size are set, from A. If a row is invalid, returns the first row of a node at
 * or before the first invalid row. */
template <class Scalar, class Entry>
EIGEN_EXTRAS_SHARED std::optional<int> loadValues(const CsrView<Scalar>& A, SweepMatrix<Scalar, Entry>& matrix) {
  const SweepLayout& layout = matrix.layout;
  const Index nodeSize = layout.nodeSize;
  const auto allocate = [&](Buffer<int>& columns, TriangleValues<Entry>& values, const TriangleShape& shape) {
    columns.resize(shape.tileStart.back());
    values.entries.resize(shape.tileStart.back() * nodeSize * nodeSize + 1);
    values.entries.back() = 0;  // For sumBlocks() to read.
    values.intraNodeEntries.resize(matrix.blockSize == 1 ? layout.rows * (nodeSize - 1) / 2 : 0);
  };
  allocate(matrix.columns.lower, matrix.lower, layout.lower);
  allocate(matrix.columns.upper, matrix.upper, layout.upper);
  matrix.diagonal.resize(Index{layout.rows} * matrix.blockSize);
  matrix.inverseDiagonal.resize(matrix.diagonal.size());

  EntryMap& map = matrix.entryMap;
  if (map.stage == EntryMap::Recording &&
      (nodeSize > 1 || std::max(layout.lower.widest(), layout.upper.widest()) > EntryMap::kMaxRowLength))
    map.stage = EntryMap::Unusable;
  if (map.stage == EntryMap::Recording) map.offsets.resize(A.storageEnd());

  Slots<TileLoader<Scalar, Entry>> loaders;
  layout.tasks.runInAnyOrder([&](int tile, int thread) {
    loaders[thread].target.A = A;
    loaders[thread].target.matrix = &matrix;
    loaders[thread].load(tile);
  });

  int firstInvalidRow = LoadTarget<Scalar, Entry>::kNoRow;
  bool anyEmpty = false;
  for (Index t = 0; t < loaders.size(); ++t) {
    firstInvalidRow = std::min(firstInvalidRow, loaders[t].target.firstInvalidRow);
    anyEmpty |= !loaders[t].target.emptyRows.empty();
  }
  // In ascending order, independent of the thread schedule.
  Buffer<bool> isEmpty(anyEmpty ? layout.rows : 0, false);
  for (Index t = 0; t < loaders.size(); ++t) {
    for (const int row : loaders[t].target.emptyRows) isEmpty[row] = true;
  }
  matrix.emptyRows.clear();
  for (int row = 0; row < isEmpty.size(); ++row) {
    if (isEmpty[row]) matrix.emptyRows.push_back(row);
  }
  if (firstInvalidRow != LoadTarget<Scalar, Entry>::kNoRow) return firstInvalidRow;
  if (map.stage == EntryMap::Recording) map.stage = EntryMap::Recorded;
  if (map.stage == EntryMap::Unloaded) map.stage = EntryMap::Recording;
  return std::nullopt;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
