// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Support/Prefetch.h"
#include "PanelProduct.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Triangular solves with the first `pivots` columns of a panel. A vector has `Width` values in each row, and is filled
 * up with zeros to whole strips. The diagonal is given by its inverse, or is 1 if that is null. */
template <class Scalar, int Width>
class PanelSolve {
  static_assert(Width == 1 || Width == kStripRows);

 public:
  PanelSolve(const Panel<const Scalar>& panel, int pivots, const Scalar* inverseDiagonal)
      : m_panel(panel), m_pivots(pivots), m_inverseDiagonal(inverseDiagonal) {}

  /** Forward substitution: solves for the first `pivots` rows of f, and updates the others. */
  EIGEN_EXTRAS_SHARED void forward(Scalar* f) const {
    for (int chunk = 0; chunk * kChunkColumns < m_pivots; ++chunk) {
      const Interval columns = Interval{0, m_pivots}.getChunk(chunk, kChunkColumns);
      for (int s = columns.strips().begin; s < columns.strips().end; ++s) {
        if (s * kStripRows > columns.begin) subtractColumns({s, s + 1}, {columns.begin, s * kStripRows}, f, f);
        forwardInBlock(s, f);
      }
      subtractColumnsInParallel({columns.strips().end, m_panel.strips()}, columns, f, f);
    }
  }

  /** Back substitution with the transpose, for the first `pivots` rows of f, given the others. */
  EIGEN_EXTRAS_SHARED void backward(Scalar* f) const {
    subtractTransposedInParallel({countStrips(m_pivots), m_panel.strips()}, {0, m_pivots}, f);
    for (int chunk = Interval{0, m_pivots}.countChunks(kChunkColumns) - 1; chunk >= 0; --chunk) {
      const Interval columns = Interval{0, m_pivots}.getChunk(chunk, kChunkColumns);
      for (int s = columns.strips().end - 1; s >= columns.strips().begin; --s) {
        backwardInBlock(s, f);
        if (s * kStripRows > columns.begin) subtractTransposed({s, s + 1}, {columns.begin, s * kStripRows}, f);
      }
      if (chunk > 0) subtractTransposedInParallel(columns.strips(), {0, columns.begin}, f);
    }
  }

  /** y -= panel(strips, columns) x(columns). */
  void subtractColumnsInParallel(Interval strips, Interval columns, const Scalar* x, Scalar* y) const {
    forEachChunk(strips, kChunkColumns / kStripRows, estimateWork(strips, columns),
                 [&](Interval subrange) { subtractColumns(subrange, columns, x, y); });
  }

 private:
  /** Columns that are solved on one thread, between two parallel steps. */
  static constexpr int kChunkColumns = 128;
  static constexpr std::uintptr_t kPrefetchBytes = 1024;
  using Lanes = StripColumn<Scalar>;

  static std::int64_t estimateWork(Interval strips, Interval columns) {
    return Index{strips.size()} * columns.size() * (Width + 1);
  }

  void subtractTransposedInParallel(Interval strips, Interval columns, Scalar* f) const {
    forEachChunk(columns, kChunkColumns, estimateWork(strips, columns),
                 [&](Interval subrange) { subtractTransposed(strips, subrange, f); });
  }

  EIGEN_EXTRAS_KERNEL void subtractColumns(Interval strips, Interval columns, const Scalar* x, Scalar* y) const {
    for (int s = strips.begin; s < strips.end; ++s) {
      const Scalar* entries = m_panel.at(s, columns.begin);
      Scalar* const out = y + Index{s} * kStripRows * Width;
      if constexpr (Width > 1) {
        subtractStripProduct(x + Index{columns.begin} * Width, entries, columns.size(), out, Width, {0, kStripRows});
      } else {
        Lanes sum = Lanes::Zero();
        for (int k = columns.begin; k < columns.end; ++k, entries += kStripRows) {
          prefetch(entries, kPrefetchBytes);
          sum += Lanes::Map(entries) * x[k];
        }
        Lanes::Map(out) -= sum;
      }
    }
  }

  /** f(columns) -= panel(strips, columns)^T f(strips). */
  EIGEN_EXTRAS_KERNEL void subtractTransposed(Interval strips, Interval columns, Scalar* f) const {
    for (int s = strips.end - 1; s >= strips.begin; --s) {
      const Scalar* const solved = f + Index{s} * kStripRows * Width;
      [[maybe_unused]] const Lanes lanes = Lanes::Map(solved);
      const Scalar* entries = m_panel.at(s, columns.end);
      for (int k = columns.end - 1; k >= columns.begin; --k) {  // Backwards through memory, as the whole solve goes.
        entries -= kStripRows;
        prefetch(entries, 0 - kPrefetchBytes);
        if constexpr (Width == 1) {
          f[k] -= (Lanes::Map(entries) * lanes).sum();
        } else {
          Lanes sum = Lanes::Map(f + Index{k} * Width);
          EIGEN_EXTRAS_UNROLL
          for (int i = 0; i < kStripRows; ++i) sum -= entries[i] * Lanes::Map(solved + i * Width);
          Lanes::Map(f + Index{k} * Width) = sum;
        }
      }
    }
  }

  void forwardInBlock(int strip, Scalar* f) const {
    const Interval blockColumns = Interval{0, m_pivots}.intersectStrip(strip);
    const Scalar* entries = m_panel.at(strip, blockColumns.begin);
    Scalar* const rows = f + Index{blockColumns.begin} * Width;
    Row values[kStripRows];
    EIGEN_EXTRAS_UNROLL
    for (int i = 0; i < kStripRows; ++i) values[i] = Row::Map(rows + i * Width);
    EIGEN_EXTRAS_UNROLL
    for (int k = 0; k < kStripRows; ++k) {
      if (k < blockColumns.size()) {
        if (m_inverseDiagonal != nullptr) values[k] = scaleRow(m_inverseDiagonal[blockColumns.begin + k], values[k]);
        EIGEN_EXTRAS_UNROLL
        for (int i = k + 1; i < kStripRows; ++i) values[i] -= scaleRow(entries[k * kStripRows + i], values[k]);
      }
      Row::Map(rows + k * Width) = values[k];
    }
  }

  void backwardInBlock(int strip, Scalar* f) const {
    const Interval blockColumns = Interval{0, m_pivots}.intersectStrip(strip);
    const Scalar* entries = m_panel.at(strip, blockColumns.begin);
    Scalar* const rows = f + Index{blockColumns.begin} * Width;
    Row values[kStripRows];
    EIGEN_EXTRAS_UNROLL
    for (int k = kStripRows - 1; k >= 0; --k) {
      values[k] = Row::Map(rows + k * Width);
      if (k >= blockColumns.size()) continue;
      EIGEN_EXTRAS_UNROLL
      for (int i = kStripRows - 1; i > k; --i) values[k] -= scaleRow(entries[k * kStripRows + i], values[i]);
      if (m_inverseDiagonal != nullptr) values[k] = scaleRow(m_inverseDiagonal[blockColumns.begin + k], values[k]);
      Row::Map(rows + k * Width) = values[k];
    }
  }

  using Row = Eigen::Array<Scalar, Width, 1>;
  static EIGEN_ALWAYS_INLINE Row scaleRow(const Scalar& factor, const Row& row) {
    if constexpr (Width == 1) return Row::Constant(times(factor, row[0]));
    return factor * row;
  }

  Panel<const Scalar> m_panel;
  int m_pivots;
  const Scalar* m_inverseDiagonal;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
