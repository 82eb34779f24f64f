// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <vector>

#include "IncompleteFactors.h"
#include "WorkingRow.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** ILUT (Saad, 1994), a row at a time within each tile. It chooses the factors' pattern along with their values. */
template <class Scalar>
class ThresholdFactorization {
 public:
  ThresholdFactorization(const OrderedSystem<Scalar>& system, const DropRule& rule, IncompleteFactors<Scalar>& factors)
      : m_system(system),
        m_rule(rule),
        m_factors(factors),
        m_layout(factors.layout),
        m_tiles(m_layout.tiles()),
        m_rows(m_layout.rows),
        m_tileOf(m_layout.rows) {}

  EIGEN_EXTRAS_SHARED void run() {
    m_factors.inverseDiagonal.resize(m_layout.rows);
    m_layout.order().forEachTile(
        [this](Tile tile) { std::fill_n(m_tileOf.data() + tile.first, tile.count, tile.index); });
    m_layout.tasks.run(Direction::Forward, [this](int tile, int thread) { factorizeTile(tile, m_scratch[thread]); });
    packFactors();
  }

 private:
  using Real = RealOf<Scalar>;
  using Stored = SingleOf<Scalar>;

  struct Entry {
    int column;
    Stored value;
  };
  /** A finished row: L's entries, and then U's. */
  struct Row {
    const Entry* entries;
    int lower;
    int upper;
  };
  /** Rows never move, since other threads read them. */
  struct TileRows {
    std::vector<Buffer<Entry>> blocks;
    Index freeEntries = 0, lower = 0, upper = 0;
  };
  struct Scratch {
    WorkingRow<Scalar> row;
    Buffer<Entry> lower, upper;
  };

  EIGEN_EXTRAS_SHARED void factorizeTile(int tile, Scratch& scratch) {
    // Entries in a tile that may run at the same time as this one are dropped.
    const Buffer<bool> isOrderedWithTile = m_layout.tasks.findOrderedTasks(tile);
    const Pattern<int> A = m_system.matrix.pattern.view();
    const double meanLength = static_cast<double>(A.storageEnd()) / A.rows;
    const auto tolerance = static_cast<Real>(m_rule.tolerance);
    WorkingRow<Scalar>& row = scratch.row;
    row.prepare(A.rows);
    scratch.lower.resize(A.rows);
    scratch.upper.resize(A.rows);
    for (int i = m_layout.tileStart[tile]; i < m_layout.tileStart[tile + 1]; ++i) {
      Real offDiagonalSum = 0;
      m_system.forScaledRow(i, [&](int j, Scalar value) {
        row.add(j, value);
        row.extendRange(j);
        offDiagonalSum += j == i ? 0 : magnitude(value);
      });
      Scalar diagonal(0);
      Entry* lower = scratch.lower.data();
      Entry* upper = scratch.upper.data();
      row.gatherAndClear([&](int j, Scalar value) {
        if (j == i) diagonal = value;
        if (j == i || !(magnitude(value) > tolerance) || !isOrderedWithTile[m_tileOf[j]]) return;
        if (j > i) {
          *upper++ = {j, Stored(value)};
        } else {
          *lower++ = {j, Stored(value)};
          const Row pivotRow = m_rows[j];
          if (pivotRow.upper > 0) row.extendRange(pivotRow.entries[pivotRow.lower + pivotRow.upper - 1].column);
          for (const Entry *e = pivotRow.entries + pivotRow.lower, *end = e + pivotRow.upper; e != end; ++e)
            row.add(e->column, -times(value, Scalar(e->value)));
        }
      });

      // ILUT's p: each triangle keeps fillFactor / 2 times the mean of this row's length and the average length.
      const auto maxEntries =
          static_cast<Index>(std::min<double>(m_rule.fillFactor * (A.length(i) + meanLength) / 4, A.rows));
      const int lowerCount = keepLargest(scratch.lower.data(), lower, maxEntries);
      const int upperCount = keepLargest(scratch.upper.data(), upper, maxEntries);
      const Scalar inverse = reciprocal(m_rule.computePivot(diagonal, offDiagonalSum));
      m_factors.inverseDiagonal[i] = inverse;
      const auto divideByPivot = [inverse](Entry entry) {
        return Entry{entry.column, Stored(times(inverse, Scalar(entry.value)))};
      };
      Entry* const out = allocate(m_tiles[tile], lowerCount, upperCount);
      std::transform(scratch.upper.data(), scratch.upper.data() + upperCount,
                     std::transform(scratch.lower.data(), scratch.lower.data() + lowerCount, out, divideByPivot),
                     divideByPivot);
      m_rows[i] = {out, lowerCount, upperCount};
    }
  }

  /** Keeps the `maxEntries` largest entries, sorted by column, and returns their count. */
  EIGEN_EXTRAS_SHARED static int keepLargest(Entry* first, Entry* last, Index maxEntries) {
    if (last - first <= maxEntries) return static_cast<int>(last - first);
    const auto getMagnitude = [](const Entry& entry) {
      return isFinite(entry.value) ? magnitude(entry.value) : std::numeric_limits<float>::max();
    };
    std::nth_element(first, first + maxEntries, last,
                     [&](const Entry& a, const Entry& b) { return getMagnitude(a) > getMagnitude(b); });
    std::sort(first, first + maxEntries, [](const Entry& a, const Entry& b) { return a.column < b.column; });
    return static_cast<int>(maxEntries);
  }

  static Entry* allocate(TileRows& tile, int lower, int upper) {
    constexpr Index kMinBlockEntries = 4096;
    const Index count = Index{lower} + upper;
    if (count > tile.freeEntries || tile.blocks.empty()) {
      tile.freeEntries =
          tile.blocks.emplace_back(std::max({count, (tile.lower + tile.upper) / 2, kMinBlockEntries})).size();
    }
    tile.lower += lower;
    tile.upper += upper;
    return tile.blocks.back().end() - std::exchange(tile.freeEntries, tile.freeEntries - count);
  }

  /** Copies the rows into the storage of the triangular solves. */
  void packFactors() {
    for (TriangleShape* shape : {&m_layout.lower, &m_layout.upper}) {
      shape->steps.resize(m_layout.rows);
      shape->tileStart = Buffer<Index>(1, 0);
      for (int t = 0; t < m_layout.tiles(); ++t)
        shape->tileStart.push_back(shape->tileStart.back() +
                                   (shape == &m_layout.lower ? m_tiles[t].lower : m_tiles[t].upper));
    }
    m_factors.columns = {Buffer<int>(m_layout.lower.tileStart.back()), Buffer<int>(m_layout.upper.tileStart.back())};
    m_factors.lower.entries = Buffer<Stored>(m_factors.columns.lower.size());
    m_factors.upper.entries = Buffer<Stored>(m_factors.columns.upper.size());
    m_layout.order().forEachTile([this](Tile tile) {
      const auto copy = [](const Entry* entries, int count, int* columns, Stored* values) {
        for (int e = 0; e < count; ++e) {
          columns[e] = entries[e].column;
          values[e] = entries[e].value;
        }
      };
      Index lower = m_layout.lower.tileStart[tile.index];
      Index upper = m_layout.upper.tileStart[tile.index + 1];
      for (Index k = 0; k < tile.count; ++k) {
        const Row row = m_rows[tile.first + k];
        upper -= row.upper;
        copy(row.entries, row.lower, m_factors.columns.lower.data() + lower, m_factors.lower.entries.data() + lower);
        copy(row.entries + row.lower, row.upper, m_factors.columns.upper.data() + upper,
             m_factors.upper.entries.data() + upper);
        lower += row.lower;
        m_layout.lower.steps[tile.first + k] = TriangleShape::step(1, row.lower);
        m_layout.upper.steps[tile.first + tile.count - 1 - k] = TriangleShape::step(1, row.upper);
      }
    });
  }

  const OrderedSystem<Scalar>& m_system;
  DropRule m_rule;
  IncompleteFactors<Scalar>& m_factors;
  SweepLayout& m_layout;
  Slots<TileRows> m_tiles;
  Buffer<Row> m_rows;
  Buffer<int> m_tileOf;
  Slots<Scratch> m_scratch;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
