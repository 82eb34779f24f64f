// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "PanelProduct.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Takahashi's equations in one front. Z L = L^-H D^-1 gives the lower triangle of the inverse Z column by column, from
 * the last pivot to the first:
 *
 *     Z(i, j) = D^-1(i, j) - sum over k > j of Z(i, k) L(k, j),   i >= j.
 *
 * A window of columns takes its terms with later k in one product, and is then finished strip by strip. Z is a square
 * panel of whole strips, whose diagonal blocks hold both triangles. */
template <class Scalar>
class FrontInversion {
 public:
  /** Z is given after the first `pivots` columns, and is zero in those. `transposed` is scratch. */
  FrontInversion(const FrontalMatrix<const Scalar>& front, int pivots, const Panel<Scalar>& Z,
                 Buffer<Scalar>& transposed)
      : m_front(front), m_pivots(pivots), m_Z(Z), m_transposed(transposed) {}

  EIGEN_EXTRAS_SHARED void run() {
    for (int k = 0; k < m_pivots; ++k) {
      m_Z(k, k) = m_front.inversePivots[k];
      if (k + 1 < m_pivots) m_Z(k + 1, k) = m_front.inverseOffDiagonals[k];
    }
    const Interval pivots{0, m_pivots};
    for (int chunk = pivots.countChunks(kWindowWidth) - 1; chunk >= 0; --chunk) {
      m_window = pivots.getChunk(chunk, kWindowWidth);
      invertWindow();
    }
  }

 private:
  static constexpr int kWindowWidth = 64;
  static constexpr int kStripsPerTask = 8;
  /** The depth of one product, in strips. That part of the window's L stays in the L2 cache. */
  static constexpr int kDepthStrips = static_cast<int>(192 / sizeof(Scalar));
  static constexpr int kBlockSize = kStripRows * kStripRows;

  void invertWindow() {
    const Interval blocks = m_window.strips();
    const Interval below{blocks.end, m_Z.strips()};
    const auto estimateWork = [&](Interval strips) {
      return estimateProductWork<Scalar>(Index{strips.size()} * kStripRows, m_window.size(),
                                         Index{below.size()} * kStripRows);
    };
    transposeWindow();
    forEachChunk(below, kStripsPerTask, estimateWork(below), [&](Interval strips) {
      subtractProduct(strips, below);
      for (int s = strips.begin; s < strips.end; ++s) finishStrip(s);
    });
    forEachChunk(blocks, 1, estimateWork(blocks), [&](Interval strips) { subtractProduct(strips, below); });
    for (int s = blocks.end - 1; s >= blocks.begin; --s) {
      subtractProduct({s, s + 1}, {s + 1, blocks.end});
      finishDiagonalBlock(s);
      finishStrip(s);
    }
  }

  /** L(strip, block)^T, and those of the later strips after it. */
  Scalar* getTransposedBlock(int strip, int block) const {
    const int first = m_window.strips().begin;
    return m_transposed.data() + (Index{block - first} * (m_Z.strips() - first) + strip - first) * kBlockSize;
  }

  void transposeWindow() {
    const Interval blocks = m_window.strips();
    const Interval strips{blocks.begin, m_Z.strips()};
    m_transposed.clear();
    m_transposed.resize(Index{blocks.size()} * strips.size() * kBlockSize);
    forEachChunk(strips, kStripsPerTask, m_transposed.size() / 2, [&](Interval rows) {
      for (int s = rows.begin; s < rows.end; ++s) {
        for (int block = blocks.begin; block < std::min(blocks.end, s + 1); ++block) {
          const Scalar* const from = m_front.side(0).at(s, block * kStripRows);
          Scalar* const to = getTransposedBlock(s, block);
          const int width = m_window.intersectStrip(block).size();
          if (width < kStripRows) std::fill_n(to, kBlockSize, Scalar(0));
          for (int j = 0; j < width; ++j) {
            for (int i = 0; i < kStripRows; ++i) to[i * kStripRows + j] = from[j * kStripRows + i];
          }
        }
      }
    });
  }

  /** Z(strip, block) -= rows L(depth, block), where `rows` holds Z(strip, depth). */
  EIGEN_EXTRAS_KERNEL void subtractFromBlock(int strip, int block, const Scalar* rows, Interval depth) const {
    subtractStripProduct(rows, getTransposedBlock(depth.begin, block), depth.size() * kStripRows,
                         m_Z.at(strip, block * kStripRows), kStripRows, {0, m_window.intersectStrip(block).size()});
  }

  /** Z(strips, window) -= Z(strips, depth) L(depth, window). Above its diagonal, Z is read from its adjoint. */
  EIGEN_EXTRAS_SHARED void subtractProduct(Interval strips, Interval depth) const {
    alignas(64) RealOf<Scalar> storage[kDepthStrips * kBlockSize * kReals<Scalar>];
    Scalar* const adjoint = reinterpret_cast<Scalar*>(storage);
    for (int chunk = 0; chunk < depth.countChunks(kDepthStrips); ++chunk) {
      const Interval part = depth.getChunk(chunk, kDepthStrips);
      for (int s = strips.begin; s < strips.end; ++s) {
        const int split = std::clamp(s + 1, part.begin, part.end);
        for (int t = split; t < part.end; ++t) {
          const Scalar* const from = m_Z.at(t, s * kStripRows);
          Scalar* const to = adjoint + (t - split) * kBlockSize;
          for (int i = 0; i < kStripRows; ++i) {
            for (int j = 0; j < kStripRows; ++j) to[i * kStripRows + j] = Eigen::numext::conj(from[j * kStripRows + i]);
          }
        }
        for (int block = m_window.strips().begin; block < std::min(m_window.strips().end, s + 1); ++block) {
          if (split > part.begin) subtractFromBlock(s, block, m_Z.at(s, part.begin * kStripRows), {part.begin, split});
          if (split < part.end) subtractFromBlock(s, block, adjoint, {split, part.end});
        }
      }
    }
  }

  /** Subtracts the terms from the window's own columns, in the blocks before the strip's diagonal. */
  EIGEN_EXTRAS_SHARED void finishStrip(int strip) const {
    using Lanes = StripColumn<Scalar>;
    const int depthEnd = std::min(m_window.strips().end, strip + 1);
    for (int block = std::min(m_window.strips().end, strip) - 1; block >= m_window.strips().begin; --block) {
      if (block + 1 < depthEnd)
        subtractFromBlock(strip, block, m_Z.at(strip, (block + 1) * kStripRows), {block + 1, depthEnd});
      Scalar* const entries = m_Z.at(strip, block * kStripRows);
      const Scalar* const lower = m_front.side(0).at(block, block * kStripRows);
      for (int j = m_window.intersectStrip(block).size() - 1; j >= 0; --j) {
        Lanes column = Lanes::Map(entries + j * kStripRows);
        for (int k = kStripRows - 1; k > j; --k)
          column -= Lanes::Map(entries + k * kStripRows) * lower[j * kStripRows + k];
        Lanes::Map(entries + j * kStripRows) = column;
      }
    }
  }

  void finishDiagonalBlock(int strip) const {
    Scalar* const entries = m_Z.at(strip, strip * kStripRows);
    const Scalar* const lower = m_front.side(0).at(strip, strip * kStripRows);
    const auto at = [entries](int i, int j) -> Scalar& { return entries[j * kStripRows + i]; };
    for (int j = m_window.intersectStrip(strip).size() - 1; j >= 0; --j) {
      for (int i = kStripRows - 1; i >= j; --i) {
        Scalar sum = at(i, j);
        for (int k = j + 1; k < kStripRows; ++k) sum -= times(at(i, k), lower[j * kStripRows + k]);
        at(i, j) = i == j ? Scalar(Eigen::numext::real(sum)) : sum;
        at(j, i) = Eigen::numext::conj(at(i, j));
      }
    }
  }

  FrontalMatrix<const Scalar> m_front;
  int m_pivots;
  Panel<Scalar> m_Z;
  Buffer<Scalar>& m_transposed;
  Interval m_window{0, 0};
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
