// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

#include "../../Parallel/Loops.h"
#include "../../Support/LocalIndexMap.h"
#include "SinglePrecision.h"
#include "SweepMatrix.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A copy of a SweepMatrix at half the size: single-precision values, and 16-bit column indices relative to a tile's
 * first row.
 *
 * A tile also reads rows of other tiles, which those indices cannot address. So the solution vector has a *halo* (ghost
 * rows) after each tile, into which those rows are gathered before the tile is swept:
 *
 *     | tile 0 | its halo | tile 1 | its halo | ... | zeros, for the padding |
 */
template <class Scalar>
class SinglePrecisionMatrix {
 public:
  using Single = SingleOf<Scalar>;

  explicit SinglePrecisionMatrix(const SweepMatrix<Scalar>& matrix)
      : m_matrix(matrix), m_layout(matrix.layout), m_halos(m_layout.tiles()) {}

  /** Returns false if a tile with its halo exceeds kMaxLocalRows rows, the halos are too large, or the values exceed
   * the single-precision range. */
  EIGEN_EXTRAS_COLD bool build() {
    for (int tile = 0; tile < m_layout.tiles(); ++tile) {
      if (m_layout.order().tile(tile).count > kMaxLocalRows) return false;
    }
    m_columns = {Buffer<Column>(m_matrix.columns.lower.size()), Buffer<Column>(m_matrix.columns.upper.size())};
    Slots<LocalIndexMap> numbers;
    m_layout.tasks.runInAnyOrder([&](int index, int thread) {
      const Tile tile = m_layout.order().tile(index);
      m_halos[index].lower =
          compressColumns(tile, m_layout.lower, m_matrix.columns.lower, m_columns.lower, numbers[thread]);
      m_halos[index].upper =
          compressColumns(tile, m_layout.upper, m_matrix.columns.upper, m_columns.upper, numbers[thread]);
    });
    return allocateHalos() && convertTriangleToSingle(m_matrix.lower, m_lower) &&
           convertTriangleToSingle(m_matrix.upper, m_upper);
  }

  TrianglesView<Single, std::uint16_t> triangles() const {
    return {m_layout, m_columns, m_lower, m_upper, m_matrix.blockSize};
  }

  /** The size of a vector with halos. */
  Index vectorSize() const { return Index{m_layout.rows} + m_haloOffsets.back() + m_layout.nodeSize; }

  /** Fills the tile's halo for a sweep in `direction`. Returns z, offset so that the tile keeps its row indices. */
  EIGEN_EXTRAS_SHARED Single* gatherHalo(Direction direction, int tile, Single* z) const {
    const Buffer<int>& sources = direction == Direction::Forward ? m_halos[tile].lower : m_halos[tile].upper;
    Single* const halo = z + m_haloOffsets[tile] + m_layout.tileStart[tile + 1];
    const int* const source = sources.data();
    for (Index k = 0, count = sources.size(); k < count; ++k) halo[k] = z[source[k]];
    return z + m_haloOffsets[tile];
  }

 private:
  using Column = std::uint16_t;
  static constexpr Index kMaxLocalRows = 1 << 16;

  /** The source row of each halo entry. */
  struct Halo {
    Buffer<int> lower, upper;
  };

  /** Writes one tile's columns in one triangle, and returns its halo. */
  EIGEN_EXTRAS_SHARED Buffer<int> compressColumns(Tile tile, const TriangleShape& shape,
                                                  const Buffer<int>& globalColumns, Buffer<Column>& columns,
                                                  LocalIndexMap& numbers) const {
    constexpr Index kBatchSize = 1024;
    const auto first = static_cast<int>(tile.first), rows = static_cast<int>(tile.count), size = m_layout.nodeSize;
    numbers.clear();
    for (Index begin = shape.tileStart[tile.index], end = shape.tileStart[tile.index + 1]; begin < end;
         begin += kBatchSize) {
      const int* const in = globalColumns.data() + begin;
      Column* const out = columns.data() + begin;
      const auto count = static_cast<int>(std::min(kBatchSize, end - begin));
      for (int e = 0; e < count; ++e) out[e] = static_cast<Column>(in[e] - first);
      int haloEntries[kBatchSize];
      Index haloEntryCount = 0;
      for (int e = 0; e < count; ++e) {
        haloEntries[haloEntryCount] = e;
        haloEntryCount += static_cast<unsigned>(in[e] - first) >= static_cast<unsigned>(rows);
      }
      for (Index k = 0; k < haloEntryCount; ++k)
        out[haloEntries[k]] = static_cast<Column>(rows + Index{size} * numbers.of(in[haloEntries[k]]));
    }
    Buffer<int> halo;
    halo.reserve(numbers.globals().size() * size);
    for (const int node : numbers.globals()) {
      for (int c = 0; c < size; ++c) halo.push_back(node + c);
    }
    return halo;
  }

  /** Computes the halo offsets, and shifts the halos' source rows accordingly. */
  bool allocateHalos() {
    m_haloOffsets = Buffer<int>(m_layout.tiles() + 1, 0);
    for (int tile = 0; tile < m_layout.tiles(); ++tile) {
      const Index haloSize = std::max(m_halos[tile].lower.size(), m_halos[tile].upper.size());
      const bool fits = m_layout.order().tile(tile).count + haloSize <= kMaxLocalRows;
      // Where most neighbours lie in other tiles, as with point colours, the halos cost more than they save.
      if (!fits || m_haloOffsets[tile] + haloSize > std::min(2 * Index{m_layout.rows}, Index{1 << 30} - m_layout.rows))
        return false;
      m_haloOffsets[tile + 1] = m_haloOffsets[tile] + static_cast<int>(haloSize);
    }
    m_layout.order().forEachTile([this](Tile tile) {
      const Buffer<int>& starts = m_layout.tileStart;
      for (Buffer<int>* halo : {&m_halos[tile.index].lower, &m_halos[tile.index].upper}) {
        for (int& row : *halo)
          row += m_haloOffsets[std::upper_bound(starts.begin(), starts.end(), row) - starts.begin() - 1];
      }
    });
    return true;
  }

  const SweepMatrix<Scalar>& m_matrix;
  const SweepLayout& m_layout;
  SweepColumns<Column> m_columns;
  TriangleValues<Single> m_lower;
  TriangleValues<Single> m_upper;
  Slots<Halo> m_halos;
  Buffer<int> m_haloOffsets;  ///< The total size of the halos before each tile.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
