// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../DirectOptions.h"
#include "PanelSolve.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

struct PivotRule {
  bool hermitian;
  double threshold;  ///< The minimum ratio of a pivot to the largest entry in its column. Zero without pivoting.
  PivotMode mode;
  double roundingError;  ///< A bound on that of a pivot of the scaled matrix.

  template <class Scalar>
  bool isAdmissible(const Scalar& pivot) const {
    return isInvertible(pivot) && (mode != PivotMode::PositiveInOrder || Eigen::numext::real(pivot) > 0);
  }
  int sides() const { return hermitian ? 1 : 2; }

  /** The inverse of the largest entry that L may have under `pivot`. A Hermitian update l^2 d is harmless too while it
   * stays the size of the scaled matrix, as it always does in a definite one. */
  template <class Real>
  Real inverseLimit(Real pivot) const {
    const auto limit = static_cast<Real>(threshold);
    return hermitian && pivot < 4 * limit * limit ? std::sqrt(pivot) / 2 : limit;
  }
};

/** Threshold pivoting: finds one stable pivot among a front's fully summed variables, permutes it to index
 * `pivotCount` and eliminates it. Columns from `pivotCount` on have had no updates (left-looking), so a candidate
 * can be tested without modifying them. */
template <class Scalar>
class PivotSearch {
 public:
  /** `permutation[side]` holds each fully summed variable's index before pivoting, and is updated by each swap. */
  PivotSearch(const FrontalMatrix<Scalar>& front, PivotRule pivotRule, int pivotCount, std::array<int*, 2> permutation)
      : m_front(front), m_pivotRule(pivotRule), m_pivotCount(pivotCount), m_permutation(permutation) {}

  /** Returns the number of columns eliminated, which may be 0. */
  EIGEN_EXTRAS_SHARED int eliminate() {
    if (m_pivotRule.mode != PivotMode::Threshold) return eliminateInOrder();
    return m_pivotRule.hermitian ? eliminateWithRookPivoting() : eliminateWithPartialPivoting();
  }

  /** Whether the column was zero, so that its pivot has been replaced by one of rounding size. */
  bool hasPerturbedPivot() const { return m_hasPerturbedPivot; }

  /** Swaps two fully summed variables, rows and columns alike. */
  EIGEN_EXTRAS_SHARED void swapSymmetric(int i, int j) {
    if (i == j) return;
    if (!m_pivotRule.hermitian) {
      swapOnSide(0, i, j);
      swapOnSide(1, i, j);
      return;
    }
    if (i > j) std::swap(i, j);
    const auto &lower = m_front.side(0), &upper = m_front.side(1);
    for (int k = 0; k < m_pivotCount; ++k) std::swap(upper(i, k), upper(j, k));
    for (int k = 0; k < i; ++k) std::swap(lower(i, k), lower(j, k));
    for (int k = i + 1; k < j; ++k) lower(k, i) = conj(std::exchange(lower(j, k), conj(lower(k, i))));
    for (int k = j + 1; k < m_front.rows(); ++k) std::swap(lower(k, i), lower(k, j));
    std::swap(lower(i, i), lower(j, j));
    lower(j, i) = conj(lower(j, i));
    for (int* const origin : m_permutation) std::swap(origin[i], origin[j]);
  }

 private:
  using Real = RealOf<Scalar>;
  using Column = Buffer<Scalar>;

  /** The rook search continues only while the largest entry grows by this factor. */
  static constexpr Real kMinRookIncrease = Real(1.01);
  /** Bounds |a_kk a_rr| / |a_rk|^2 in a 2 x 2 pivot, so that its determinant does not cancel. */
  static constexpr Real kMaxDiagonalProduct = Real(0.8);

  struct ColumnMaxima {
    Real overall = 0;
    Real fullySummed = 0;
    int fullySummedIndex = -1;
  };

  static Scalar conj(const Scalar& value) { return Eigen::numext::conj(value); }

  /** Entry (i, j) of the front for side 0, and of its transpose for side 1. LU only. */
  Scalar& entry(int side, int i, int j) const {
    return i == j ? m_front.side(0)(i, i) : i > j ? m_front.side(side)(i, j) : m_front.side(1 - side)(j, i);
  }

  /** Exchanges two rows for side 0, and two columns for side 1. */
  void swapOnSide(int side, int i, int j) {
    for (int k = 0; k < m_front.rows(); ++k) std::swap(entry(side, i, k), entry(side, j, k));
    std::swap(m_permutation[static_cast<std::size_t>(side)][i], m_permutation[static_cast<std::size_t>(side)][j]);
  }

  /** Column j of the Schur complement for side 0, and row j for side 1. */
  EIGEN_EXTRAS_SHARED Column computeUpdatedColumn(int side, int j) const {
    const Panel<Scalar>& panel = m_front.side(side);
    Column column(panel.strips() * kStripRows, Scalar(0)), factors(m_pivotCount);
    for (int i = m_pivotCount; i < panel.rows; ++i)
      column[i] = !m_pivotRule.hermitian ? entry(side, i, j) : i < j ? conj(panel(j, i)) : panel(i, j);
    for (int k = 0; k < m_pivotCount; ++k) factors[k] = m_front.side(1 - side)(j, k);
    PanelSolve<Scalar, 1>({panel.data, panel.rows, panel.columns}, m_pivotCount, nullptr)
        .subtractColumnsInParallel({m_pivotCount / kStripRows, panel.strips()}, {0, m_pivotCount}, factors.data(),
                                   column.data());
    return column;
  }

  ColumnMaxima findMaxima(const Column& column, int skipped = -1, int alsoSkipped = -1) const {
    ColumnMaxima largest;
    for (int i = m_pivotCount; i < m_front.rows(); ++i) {
      const Real size = i == skipped || i == alsoSkipped ? 0 : magnitude(column[i]);
      largest.overall = std::max(largest.overall, size);
      if (i < m_front.fullySummedCount() && size > largest.fullySummed) {
        largest.fullySummed = size;
        largest.fullySummedIndex = i;
      }
    }
    return largest;
  }

  bool isStable(const Scalar& pivot, Real largest) const {
    return isInvertible(pivot) && largest * m_pivotRule.inverseLimit(magnitude(pivot)) <= magnitude(pivot);
  }

  /** Writes column k of both sides, which are zero above row `first`. */
  template <class Lower, class Upper>
  void storeColumn(int k, int first, const Lower& lower, const Upper& upper) const {
    for (int i = k / kStripRows * kStripRows; i < m_front.side(0).strips() * kStripRows; ++i) {
      m_front.side(0)(i, k) = i < first ? Scalar(0) : lower(i);
      m_front.side(1)(i, k) = i < first ? Scalar(0) : upper(i);
    }
  }

  /** Perturbs a zero pivot. The factors are then those of a nearby matrix, as if rounding had left a nonzero pivot. */
  void perturbPivot(Column& column) {
    column[m_pivotCount] = std::max(std::numeric_limits<Real>::epsilon(), magnitude(column[m_pivotCount]));
    m_hasPerturbedPivot = true;
  }

  /** Without pivoting, an inadmissible pivot is replaced only where its whole column is rounding error. */
  EIGEN_EXTRAS_COLD int eliminateInOrder() {
    Column column = computeUpdatedColumn(0, m_pivotCount);
    if (!allFinite(column.data(), column.size())) return 0;
    if (!m_pivotRule.isAdmissible(Eigen::numext::real(column[m_pivotCount]))) {
      if (findMaxima(column).overall > m_pivotRule.roundingError) return 0;
      perturbPivot(column);
    }
    return eliminate1x1Pivot(m_pivotCount, column);
  }

  int eliminateWithPartialPivoting() {
    Column column = computeUpdatedColumn(0, m_pivotCount);
    const ColumnMaxima largest = findMaxima(column);
    if (!isInvertible(largest.overall)) perturbPivot(column);
    const int pivot = isStable(column[m_pivotCount], largest.overall) ? m_pivotCount : largest.fullySummedIndex;
    if (pivot < 0 || !isStable(column[pivot], largest.overall)) return 0;
    swapOnSide(0, m_pivotCount, pivot);
    std::swap(column[m_pivotCount], column[pivot]);
    const Column row = computeUpdatedColumn(1, m_pivotCount);
    const Scalar inverse = reciprocal(column[m_pivotCount]);
    m_front.inversePivots[m_pivotCount] = inverse;
    storeColumn(
        m_pivotCount, m_pivotCount + 1, [&](int i) { return times(inverse, column[i]); },
        [&](int i) { return row[i]; });
    return 1;
  }

  /** Rook pivoting (Ashcraft, Grimes and Lewis, 1998): it follows ever larger entries until a candidate, or a pair, is
   * stable. Where all rows are fully summed, that always happens. */
  int eliminateWithRookPivoting() {
    int k = m_pivotCount;
    Column a = computeUpdatedColumn(0, k);
    ColumnMaxima maxA = findMaxima(a, k);
    if (!isInvertible(maxA.overall) && !isInvertible(Eigen::numext::real(a[k]))) perturbPivot(a);
    if (isStable(Eigen::numext::real(a[k]), maxA.overall)) return eliminate1x1Pivot(k, a);
    while (isInvertible(maxA.fullySummed)) {
      const int r = maxA.fullySummedIndex;
      Column b = computeUpdatedColumn(0, r);
      const ColumnMaxima maxB = findMaxima(b, r);
      if (isStable(Eigen::numext::real(b[r]), maxB.overall)) return eliminate1x1Pivot(r, b);
      if (tryEliminate2x2Pivot(k, a, r, b)) return 2;
      if (!(maxB.fullySummed > kMinRookIncrease * maxA.fullySummed)) break;
      k = r;
      a = std::move(b);
      maxA = maxB;
    }
    return 0;
  }

  int eliminate1x1Pivot(int k, Column& a) {
    swapSymmetric(m_pivotCount, k);
    std::swap(a[m_pivotCount], a[k]);
    const Real inverse = 1 / Eigen::numext::real(a[m_pivotCount]);
    m_front.inversePivots[m_pivotCount] = inverse;
    storeColumn(
        m_pivotCount, m_pivotCount + 1, [&](int i) { return inverse * a[i]; }, [&](int i) { return conj(a[i]); });
    return 1;
  }

  /** Tries a 2 x 2 pivot with the test of Duff and Reid (1983). The block is divided by its off-diagonal entry,
   * which must dominate it. So its determinant is near -1, and neither cancels, overflows nor underflows. */
  bool tryEliminate2x2Pivot(int k, Column& a, int r, Column& b) {
    const Real size = std::abs(a[r]);
    const Real first = Eigen::numext::real(a[k]) / size;
    const Real second = Eigen::numext::real(b[r]) / size;
    if (!isFinite(first * second) || std::abs(first * second) > kMaxDiagonalProduct) return false;
    const Real determinant = first * second - 1;
    const Real scale = 1 / (determinant * size);
    const Real maxA = findMaxima(a, k, r).overall;
    const Real maxB = findMaxima(b, k, r).overall;
    const Real growth = std::max(std::abs(second) * maxA + maxB, maxA + std::abs(first) * maxB) * std::abs(scale);
    if (!isFinite(growth) || !isFinite(scale * first) || !isFinite(scale * second) ||
        growth * m_pivotRule.threshold > 1)
      return false;

    const Scalar offDiagonal = -scale * (a[r] / size);
    m_front.inverseOffDiagonals[m_pivotCount] = offDiagonal;
    m_front.inversePivots[m_pivotCount] = scale * second;
    m_front.inversePivots[m_pivotCount + 1] = scale * first;
    for (const auto& [to, from] :
         {std::pair(m_pivotCount, k), std::pair(m_pivotCount + 1, r == m_pivotCount ? k : r)}) {
      swapSymmetric(to, from);
      std::swap(a[to], a[from]);
      std::swap(b[to], b[from]);
    }
    storeColumn(
        m_pivotCount, m_pivotCount + 2, [&](int i) { return scale * second * a[i] + times(offDiagonal, b[i]); },
        [&](int i) { return conj(a[i]); });
    storeColumn(
        m_pivotCount + 1, m_pivotCount + 2,
        [&](int i) { return times(conj(offDiagonal), a[i]) + scale * first * b[i]; },
        [&](int i) { return conj(b[i]); });
    return true;
  }

  const FrontalMatrix<Scalar>& m_front;
  PivotRule m_pivotRule;
  int m_pivotCount;
  std::array<int*, 2> m_permutation;
  bool m_hasPerturbedPivot = false;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
