// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "../Dense/Blocks.h"
#include "../Dense/Vectors.h"
#include "../Parallel/Counting.h"
#include "../Relaxation/Triangular/SweepMatrix.h"
#include "../Scaling/Exponents.h"
#include "../Sparse/CsrView.h"
#include "../Sparse/Permute.h"
#include "../Sparse/RowStream.h"
#include "../Support/LocalIndexMap.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Prolongation by P and restriction by P^H. P is stored in single precision, per fine-level tile, in coordinate (COO)
 * format with 16-bit indices. Each tile has *local* copies of the coarse nodes that it references. So one array serves
 * both operators, and a tile is restricted while its residual is still in cache. */
template <class Scalar>
class GridTransfer {
 public:
  using Real = RealOf<Scalar>;

  GridTransfer() = default;

  /** P is in the two levels' own numberings. If `keepRoundingErrors`, the rounding error of each entry is stored too.
   */
  EIGEN_EXTRAS_COLD GridTransfer(const CsrView<Scalar>& P, const SweepLayout& fine, const SweepLayout& coarse,
                                 bool keepRoundingErrors)
      : m_height(P.height),
        m_width(P.width),
        m_coordinates(P.storageEnd()),
        m_entries(P.storageEnd() * P.area()),
        m_roundingErrors(keepRoundingErrors ? m_entries.size() : 0) {
    const auto size = static_cast<Real>(keepRoundingErrors ? norm(P.values, m_entries.size()) : 0);
    if (isInvertible(size)) m_entryScale = std::ldexp(Real(1), getExponent(size));
    Buffer<int> nodes(P.rows), starts(P.rows + 1);
    forEachIndex(P.rows, [&](int k) { nodes[k] = fine.source[k * m_height] / m_height; });
    computePermutedOffsets(P, nodes.data(), starts.data());
    Slots<TileSegments> tiles(fine.tiles());
    Slots<LocalIndexMap> numbers;
    fine.tasks.runInAnyOrder([&](int tile, int thread) {
      const int first = fine.tileStart[tile] / m_height;
      convertTile(P, nodes.data(), first, fine.tileStart[tile + 1] / m_height, starts[first], numbers[thread],
                  tiles[tile]);
    });
    concatenateTiles(tiles, coarse);
    if (std::all_of(m_roundingErrors.begin(), m_roundingErrors.end(), [](Entry e) { return e == Entry(0); }))
      m_roundingErrors = {};
  }

  /** The number of scalars in the local copies of all tiles. */
  Index scratchSize() const { return m_localToGlobal.size() * m_width; }

  /** Scales the correction that prolongTile() adds. */
  void setCorrectionScale(Real factor) { m_correctionScale = factor; }

  /** One tile's contribution to P^H r. */
  EIGEN_EXTRAS_SHARED void restrictTile(int tile, const Scalar* r, Scalar* scratch) const {
    for (int p = m_firstSegment[tile]; p < m_firstSegment[tile + 1]; ++p) {
      Scalar* const localValues = scratch + Index{m_segments[p].firstLocal} * m_width;
      std::fill(localValues, scratch + Index{m_segments[p + 1].firstLocal} * m_width, Scalar(0));
      multiplySegment<true>(p, r + Index{m_segments[p].firstNode} * m_height, localValues);
    }
  }

  /** Sums the tiles' contributions: b = D^-1 P^H r. */
  EIGEN_EXTRAS_SHARED void reduceRestriction(const Scalar* scratch, const SweepMatrix<Scalar>& coarse,
                                             Scalar* b) const {
    forRanges(m_globalToLocal.count(), 2 * scratchSize(), [&](int begin, int end, int) {
      const Index width = m_width;
      for (int node = begin; node < end; ++node) {
        for (Index c = 0, row = node * width; c < width; ++c, ++row) {
          Scalar sum(0);
          for (const int* local = m_globalToLocal.begin(node); local != m_globalToLocal.end(node); ++local)
            sum += scratch[*local * width + c];
          b[row] = times(coarse.inverseDiagonal[row], m_entryScale * sum);
        }
      }
    });
  }

  /** x += P e, on one tile. */
  EIGEN_EXTRAS_SHARED void prolongTile(int tile, const Scalar* e, Scalar* scratch, Scalar* x) const {
    const Index width = m_width;
    const Real factor = m_correctionScale * m_entryScale;
    for (int p = m_firstSegment[tile]; p < m_firstSegment[tile + 1]; ++p) {
      for (Index c = 0; c < width; ++c) {
        for (Index local = m_segments[p].firstLocal; local < m_segments[p + 1].firstLocal; ++local)
          scratch[local * width + c] = factor * e[m_localToGlobal[local] * width + c];
      }
      multiplySegment<false>(p, scratch + m_segments[p].firstLocal * width,
                             x + Index{m_segments[p].firstNode} * m_height);
    }
  }

  std::size_t bytes() const {
    return m_coordinates.bytes() + m_entries.bytes() + m_roundingErrors.bytes() + m_segments.bytes() +
           m_firstSegment.bytes() + m_localToGlobal.bytes() + m_globalToLocal.bytes();
  }

 private:
  using Entry = SingleOf<Scalar>;
  static constexpr int kMaxLocalIndex = std::numeric_limits<std::uint16_t>::max();

  /** Both indices are relative to the start of their segment. */
  struct Coordinate {
    std::uint16_t node, local;
  };
  /** The part of a tile that 16-bit indices can address, usually all of it. It ends where the next begins. */
  struct Segment {
    int firstEntry, firstNode, firstLocal;
  };
  struct TileSegments {
    Buffer<Segment> segments;
    Buffer<int> columns;  ///< Of each local copy.
  };

  EIGEN_EXTRAS_SHARED void convertTile(const CsrView<Scalar> P, const int* nodes, int begin, int end, int entryIndex,
                                       LocalIndexMap& numbers, TileSegments& tile) {
    const auto beginSegment = [&](int node) {
      tile.columns.append(numbers.globals().data(), numbers.globals().size());
      numbers.clear();
      if (node < end) tile.segments.push_back({entryIndex, node, static_cast<int>(tile.columns.size())});
      return node;
    };
    const Index area = P.area();
    const Real factor = 1 / m_entryScale;
    for (int k = begin, first = beginSegment(begin); k < end; ++k) {
      prefetchRows(P, nodes, k, end);
      prefetchValues(P, P.values, nodes, k, area == 1 ? end : k + 1);
      const Scalar* const values = P.block(P.begin(nodes[k]));
      const Index start = entryIndex * area, count = P.length(nodes[k]) * area;
      for (int e = P.begin(nodes[k]), last = P.end(nodes[k]); e < last; ++e, ++entryIndex) {
        if (k - first > kMaxLocalIndex || numbers.globals().size() > kMaxLocalIndex) first = beginSegment(k);
        m_coordinates[entryIndex] = {static_cast<std::uint16_t>(k - first),
                                     static_cast<std::uint16_t>(numbers.of(P.columns[e]))};
        if (area == 1) m_entries[entryIndex] = Entry(factor * P.values[e]);
      }
      for (Index v = 0; area > 1 && v < count; ++v) m_entries[start + v] = Entry(factor * values[v]);
      for (Index v = 0; !m_roundingErrors.empty() && v < count; ++v)
        m_roundingErrors[start + v] = Entry(factor * values[v] - Scalar(m_entries[start + v]));
    }
    beginSegment(end);
  }

  void concatenateTiles(const Slots<TileSegments>& tiles, const SweepLayout& coarse) {
    for (Index t = 0; t < tiles.size(); ++t) {
      m_firstSegment.push_back(static_cast<int>(m_segments.size()));
      for (const Segment& segment : tiles[t].segments)
        m_segments.push_back(
            {segment.firstEntry, segment.firstNode, segment.firstLocal + static_cast<int>(m_localToGlobal.size())});
      m_localToGlobal.resize(m_localToGlobal.size() + tiles[t].columns.size());
    }
    m_firstSegment.push_back(static_cast<int>(m_segments.size()));
    m_segments.push_back({static_cast<int>(m_coordinates.size()), 0, static_cast<int>(m_localToGlobal.size())});
    parallelFor(tiles.size(), 2 * m_localToGlobal.size(), [&](int t, int) {
      int* globalIndex = m_localToGlobal.data() + m_segments[m_firstSegment[t]].firstLocal;
      for (const int column : tiles[t].columns) *globalIndex++ = coarse.position[column * m_width] / m_width;
    });
    m_globalToLocal = groupByKey(m_localToGlobal.data(), m_localToGlobal.size(), coarse.rows / m_width);
  }

  /** out += P in, or P^H in, on one segment. */
  template <bool Adjoint>
  void multiplySegment(int segment, const Scalar* in, Scalar* out) const {
    const Index first = m_segments[segment].firstEntry, count = m_segments[segment + 1].firstEntry - first;
    for (const Buffer<Entry>* entries : {&m_entries, &m_roundingErrors}) {
      if (entries->empty()) continue;
      withBlockShape(m_height, m_width, [&](auto height, auto width) {
        multiplyAddCoo<Adjoint>(height, width, m_coordinates.data() + first, entries->data() + first * height * width,
                                count, in, out);
      });
    }
  }

  template <bool Adjoint, int Height, int Width>
  static EIGEN_EXTRAS_KERNEL void multiplyAddCoo(Extent<Height> height, Extent<Width> width,
                                                 const Coordinate* coordinates, const Entry* block, Index count,
                                                 const Scalar* __restrict in, Scalar* __restrict out) {
    for (Index k = 0; k < count; ++k, block += height * width) {
      if (Height > 1) prefetch(block, 2048);
      const Index node = Index{coordinates[k].node} * height, local = Index{coordinates[k].local} * width;
      const int outputs = Adjoint ? int{width} : int{height}, inputs = Adjoint ? int{height} : int{width};
      EIGEN_EXTRAS_UNROLL
      for (int i = 0; i < outputs; ++i) {
        Scalar sum = out[(Adjoint ? local : node) + i];
        EIGEN_EXTRAS_UNROLL
        for (int j = 0; j < inputs; ++j) {
          sum += Adjoint ? times(Eigen::numext::conj(Scalar(block[j * width + i])), in[node + j])
                         : times(Scalar(block[i * width + j]), in[local + j]);
        }
        out[(Adjoint ? local : node) + i] = sum;
      }
    }
  }

  int m_height = 1, m_width = 1;  ///< Of a block.
  Real m_entryScale = 1;          ///< P is this power of two times the stored entries.
  Real m_correctionScale = 1;
  Buffer<Coordinate> m_coordinates;
  Buffer<Entry> m_entries;  ///< Row-major blocks.
  Buffer<Entry> m_roundingErrors;
  Buffer<Segment> m_segments;
  Buffer<int> m_firstSegment;   ///< Of each tile.
  Buffer<int> m_localToGlobal;  ///< The stored coarse node of each local copy.
  Groups m_globalToLocal;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
