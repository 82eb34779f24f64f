// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <atomic>

#include "PivotSearch.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Partial factorisation of a frontal matrix: eliminates the fully summed variables that have a stable pivot, and
 * delays the others to the parent. Pivoting is a posteriori threshold pivoting: a window of columns is factorised
 * without pivoting, at the speed of a dense product, and the entries of L are then tested against the threshold.
 * From the first column that fails, the window is restored and PivotSearch performs one step. */
template <class Scalar>
class FrontFactorization {
 public:
  struct Outcome {
    int pivots;
    bool hasPivoted;  ///< Whether the order may have changed.
    bool hasZeroPivot;
  };

  /** `backup` is scratch. For `permutation` see PivotSearch. */
  FrontFactorization(const FrontalMatrix<Scalar>& front, PivotRule pivotRule, std::array<int*, 2> permutation,
                     Buffer<Scalar>& backup)
      : m_front(front), m_pivotRule(pivotRule), m_permutation(permutation), m_backup(backup) {}

  EIGEN_EXTRAS_SHARED Outcome run() {
    bool hasPivoted = false;
    bool hasZeroPivot = false;
    int width = kMaxWindowWidth;
    // A rejected column moves to the end. Later pivots may make it acceptable, so it is tried in a second round.
    for (int round = 0, previousPivotCount = -1; round < 2 && m_pivotCount > previousPivotCount; ++round) {
      previousPivotCount = round == 0 ? 0 : m_pivotCount;
      for (int untriedEnd = m_front.fullySummedCount(); m_pivotCount < untriedEnd;) {
        const Interval window{m_pivotCount, std::min(untriedEnd, m_pivotCount / kStripRows * kStripRows + width)};
        m_pivotCount = factorizeWindow(window);
        width = m_pivotCount == window.end ? std::min(2 * width, kMaxWindowWidth) : kStripRows;
        if (m_pivotCount == window.end) continue;
        hasPivoted = m_pivotRule.mode == PivotMode::Threshold;
        PivotSearch<Scalar> search(m_front, m_pivotRule, m_pivotCount, m_permutation);
        const int eliminatedCount = search.eliminate();
        hasZeroPivot = hasZeroPivot || search.hasPerturbedPivot();
        if (eliminatedCount == 0 && !hasPivoted) return {m_pivotCount, false, hasZeroPivot};
        if (eliminatedCount == 0) search.swapSymmetric(m_pivotCount, --untriedEnd);
        m_pivotCount += eliminatedCount;
      }
    }
    return {m_pivotCount, hasPivoted, hasZeroPivot};
  }

 private:
  using Real = RealOf<Scalar>;
  using Lanes = StripColumn<Scalar>;
  using RealLanes = Eigen::Array<Real, kStripRows * kReals<Scalar>, 1>;

  static constexpr int kMaxWindowWidth = 64;
  static constexpr int kStripsPerTask = 6;
  /** The cost of a tile apart from its updates, as an equivalent number of earlier pivots. */
  static constexpr int kTileOverheadDepth = 16;

  /** Factorises `window` without pivoting. Returns the first column that fails the threshold test, or window.end. */
  int factorizeWindow(Interval window) {
    const Interval strips{window.strips().begin, m_front.side(0).strips()};
    const auto forEachTile = [&](Interval rows, int depth, FunctionRef<void(Interval)> body) {
      const std::int64_t work =
          m_pivotRule.sides() *
          estimateProductWork<Scalar>(Index{rows.size()} * kStripRows, window.size(), depth + kTileOverheadDepth);
      forEachChunk(rows, kStripsPerTask, work, body);
    };

    // 1. Back up the window, and apply the updates of all earlier pivots (left-looking).
    m_backup.clear();
    m_backup.resize(Index{m_pivotRule.sides()} * strips.size() * kStripRows * window.size());
    forEachTile(strips, m_pivotCount, [&](Interval tile) {
      forEachBackupStrip(window, tile, window.begin,
                         [](Scalar* entries, Scalar* saved, int count) { std::copy_n(entries, count, saved); });
      for (int side = 0; side < m_pivotRule.sides() && m_pivotCount > 0; ++side) {
        subtractPanelProduct(m_front.side(side), m_front.side(1 - side), {0, m_pivotCount}, m_front.side(side), tile,
                             window);
      }
    });

    // 2. Factorise the diagonal block, then the rows below it.
    int end = window.end;
    for (int s = strips.begin; s < window.strips().end; ++s) end = factorizeStrip(s, {window.begin, end});
    std::atomic<int> firstFailedColumn{end};
    forEachTile({window.strips().end, strips.end}, end - window.begin, [&](Interval tile) {
      int tileEnd = end;
      for (int s = tile.begin; s < tile.end; ++s) tileEnd = factorizeStrip(s, {window.begin, tileEnd});
      for (int expected = end; tileEnd < expected && !firstFailedColumn.compare_exchange_weak(expected, tileEnd);) {
      }
    });

    // 3. Restore the failed columns.
    if (firstFailedColumn < window.end) {
      forEachBackupStrip(window, strips, firstFailedColumn,
                         [](Scalar* entries, Scalar* saved, int count) { std::copy_n(saved, count, entries); });
    }
    return firstFailedColumn;
  }

  /** Calls `copy(entries, backup, count)` for the window's columns from `first` on, in each strip. */
  template <class Copy>
  void forEachBackupStrip(Interval window, Interval strips, int first, const Copy& copy) const {
    for (int s = strips.begin; s < strips.end; ++s) {
      const int columns = std::min(window.end, m_front.side(0).getStripWidth(s)) - first;
      for (int side = 0; side < m_pivotRule.sides() && columns > 0; ++side) {
        const Index slot = Index{s - window.strips().begin} * m_pivotRule.sides() + side;
        copy(m_front.side(side).at(s, first),
             m_backup.data() + (slot * window.size() + first - window.begin) * kStripRows, columns * kStripRows);
      }
    }
  }

  /** Computes L and U in one strip of the window, given the strips of the diagonal block above it. Returns the first
   * column that fails the threshold test, or window.end. */
  EIGEN_EXTRAS_SHARED int factorizeStrip(int strip, Interval window) {
    for (int block = window.strips().begin; block <= strip && window.intersectStrip(block).size() > 0; ++block) {
      const Interval columns = window.intersectStrip(block);
      for (int side = 0; side < m_pivotRule.sides() && columns.begin > window.begin; ++side) {
        subtractPanelProduct(m_front.side(side), m_front.side(1 - side), {window.begin, columns.begin},
                             m_front.side(side), {strip, strip + 1}, columns);
      }
      if (factorizeBlock(strip, block, columns)) continue;
      for (int c = columns.begin; c < columns.end; ++c) {
        const Real largest = RealLanes::Map(asReals(m_front.side(0).at(strip, c))).abs().maxCoeff();
        if (m_front.inversePivots[c] == Scalar(0) || !isFinite(largest) ||
            largest * m_inverseLimits[c % kMaxWindowWidth] > 1)
          return c;
      }
    }
    return window.end;
  }

  /** factorizeStrip() for one block of eight columns; a diagonal block also yields the pivots. Returns whether all
   * columns pass the threshold test. */
  EIGEN_EXTRAS_KERNEL bool factorizeBlock(int strip, int block, Interval columns) {
    // Eight consecutive entries of this are a mask for the rows under a diagonal entry.
    static const Scalar kMask[2 * kStripRows] = {0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    Scalar* const lower = m_front.side(0).at(strip, columns.begin);
    Scalar* const upper = m_front.side(1).at(strip, columns.begin);
    const int firstLane = columns.begin % kStripRows;
    const Scalar* const lowerDiagonalBlock = m_front.side(0).at(block, columns.begin) + firstLane;
    const Scalar* const upperDiagonalBlock = m_front.side(1).at(block, columns.begin) + firstLane;
    Scalar* const inverses = m_front.inversePivots + columns.begin;
    Real* const inverseLimits = m_inverseLimits + columns.begin % kMaxWindowWidth;
    const bool hermitian = m_pivotRule.hermitian;
    const auto computeUpdatedColumn = [](const Scalar* entries, const Scalar* factors, int c) {
      Lanes column = Lanes::Map(entries + c * kStripRows);
      for (int k = 0; k < c; ++k) column -= Lanes::Map(entries + k * kStripRows) * factors[k * kStripRows + c];
      return column;
    };

    RealLanes thresholdRatio = RealLanes::Zero();
    for (int c = 0; c < columns.size(); ++c) {
      Lanes x = computeUpdatedColumn(lower, upperDiagonalBlock, c);
      Lanes y = hermitian ? Lanes(x.conjugate()) : computeUpdatedColumn(upper, lowerDiagonalBlock, c);
      if (strip == block) {
        const Scalar pivot = hermitian ? Scalar(Eigen::numext::real(x[firstLane + c])) : x[firstLane + c];
        inverses[c] = m_pivotRule.isAdmissible(pivot) ? reciprocal(pivot) : Scalar(0);
        if (inverses[c] == Scalar(0)) return false;
        inverseLimits[c] = m_pivotRule.inverseLimit(magnitude(pivot));
        const auto underDiagonal = Lanes::Map(kMask + kStripRows - 1 - firstLane - c);
        x *= underDiagonal;
        y *= underDiagonal;
      }
      x *= inverses[c];
      Lanes::Map(lower + c * kStripRows) = x;
      Lanes::Map(upper + c * kStripRows) = y;
      thresholdRatio = thresholdRatio.max(RealLanes::Map(asReals(x.data())).abs() * inverseLimits[c]);
    }
    return thresholdRatio.maxCoeff() <= 1;
  }

  const FrontalMatrix<Scalar>& m_front;
  PivotRule m_pivotRule;
  std::array<int*, 2> m_permutation;
  Buffer<Scalar>& m_backup;
  int m_pivotCount = 0;
  Real m_inverseLimits[kMaxWindowWidth];  ///< By column, modulo the window.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
