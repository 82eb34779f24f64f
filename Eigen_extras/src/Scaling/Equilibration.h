// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Counting.h"
#include "../Sparse/PatternSummary.h"
#include "../Sparse/Symmetry.h"
#include "Matching.h"
#include "SymmetricScaling.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The exponents that bring each row's largest entry, or each column's, to about 1. */
inline Exponents invertMaxima(Exponents maxima, int limit) {
  forEachIndex(maxima.size(), [e = maxima.data(), limit](int i) {
    e[i] = isZeroExponent(e[i]) ? 0 : std::clamp(-e[i], -limit, limit);
  });
  return maxima;
}

/** Scales a square matrix, and gives each row a column to pivot on, so that few pivots need to leave the diagonal. */
template <class Scalar>
struct Equilibration {
  using Real = RealOf<Scalar>;
  static constexpr int kMaxColumnExponent = kMaxScaleExponent<Real>;
  static constexpr int kMaxRowExponent = 2 * kMaxColumnExponent;

  Exponents rowExponents;
  Exponents columnExponents;
  Buffer<int> columnOf;  ///< Empty for the diagonal.
  Buffer<bool> isWeak;   ///< Whether a row's entry in that column is small after scaling.
  Index weakRowCount = 0;

  int countMovedRows() const {
    int count = 0;
    for (int row = 0; row < columnOf.size(); ++row) count += columnOf[row] != row;
    return count;
  }
  int getColumn(int row) const { return columnOf.empty() ? row : columnOf[row]; }
  Scales<Real> getScales() const {
    return {convertToScales<Real>(rowExponents, kMaxRowExponent), convertToScales<Real>(columnExponents)};
  }

  /** Chooses the scales, and a matching if the diagonal is weak. A's entries are finite. A structurally singular matrix
   * is reported, and keeps its diagonal with usable scales. */
  EIGEN_EXTRAS_SHARED Status choose(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statistics) {
    columnOf.clear();
    Exponents diagonal(A.rows);
    forEachIndex(A.rows, [&](int i) { diagonal[i] = getExponent(statistics.diagonal[i]); });
    columnExponents = computeBunchScaling(A, statistics);
    if (Status status = equilibrate(A, diagonal); !status.ok() || weakRowCount == 0) return status;

    // Weak rows with a diagonal entry may only reflect the units of the equations, or of the unknowns.
    const Index zeroDiagonalCount = std::count_if(diagonal.begin(), diagonal.end(), isZeroExponent);
    const bool isWeakInAnyUnits = weakRowCount == zeroDiagonalCount || isNumericallySymmetric(A);
    if (!isWeakInAnyUnits) {
      keepIfBetter(A, diagonal, Exponents(A.rows, 0));
      if (weakRowCount > zeroDiagonalCount)
        keepIfBetter(A, diagonal, invertMaxima(computeColumnMaxima(A, Exponents(A.rows, 0)), kMaxColumnExponent));
      if (weakRowCount == 0) return {};
    }
    if ((isWeakInAnyUnits || weakRowCount == zeroDiagonalCount) && hasOnlyConstraints(A)) return {};

    Matching matching(A);
    if (const int row = matching.solve(); row >= 0)
      return {Eigen::NumericalIssue, {"the matrix is structurally singular: row ", row, " is unmatched"}};
    columnExponents = matching.getColumnExponents();
    if (!isWeakInAnyUnits && equilibrate(A, diagonal).ok() && hasOnlyConstraints(A)) return {};
    if (!std::is_sorted(matching.columnOf().begin(), matching.columnOf().end())) columnOf = matching.columnOf();
    return equilibrate(A, getMatchedExponents(A, matching.columnOf()));
  }

  /** For new values in the same pattern. Keeps the matching while it stays about as good. */
  Status update(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statistics) {
    if (columnOf.empty()) return choose(A, statistics);
    Status status = equilibrate(A, getMatchedExponents(A, columnOf));
    return !status.ok() || weakRowCount <= A.rows / kRowsPerToleratedWeakRow ? status : choose(A, statistics);
  }

  /** A's pattern, with each column numbered as its row. `columns` holds the new indices. */
  Pattern<int> getMatchedPattern(Pattern<int> A, Buffer<int>& columns) const {
    if (columnOf.empty()) return A;
    const Buffer<int> rowOf = inversePermutation(columnOf);
    columns = Buffer<int>(A.storageEnd(), 0);
    forEachIndex(A.rows, [&](int i) {
      for (int e = A.begin(i); e < A.end(i); ++e) columns[e] = rowOf[A.columns[e]];
    });
    A.columns = columns.data();
    return A;
  }

  std::size_t bytes() const {
    return rowExponents.bytes() + columnExponents.bytes() + columnOf.bytes() + isWeak.bytes();
  }

 private:
  /** A pivot is weak below 2 to this power, relative to the largest entry of its row. */
  static constexpr int kWeakExponent = -5;
  /** update() keeps the matching while at most one row in this many is weak. */
  static constexpr int kRowsPerToleratedWeakRow = 100;

  /** A minority of weak rows in a symmetric pattern are constraints. Their diagonal fills in, and a matching would
   * double the factors. */
  bool hasOnlyConstraints(const CsrView<Scalar>& A) const {
    return 5 * weakRowCount <= 2 * Index{A.rows} && summarizePattern<int>(A).symmetric();
  }

  void keepIfBetter(const CsrView<Scalar>& A, const Exponents& diagonal, Exponents&& initialColumnExponents) {
    Equilibration other;
    other.columnExponents = std::move(initialColumnExponents);
    if (other.equilibrate(A, diagonal).ok() && other.weakRowCount < weakRowCount) *this = std::move(other);
  }

  /** Starting from the columns' scales, brings the largest entry of each row to about 1. If that leaves weak rows, it
   * does the same for each column. `pivots` has the exponent of each row's entry in getColumn(row). */
  Status equilibrate(const CsrView<Scalar>& A, const Exponents& pivots) {
    for (int& exponent : columnExponents) exponent = std::clamp(exponent, -kMaxColumnExponent, kMaxColumnExponent);
    for (const bool byRows : {true, false}) {
      const Exponents maxima = byRows ? computeRowMaxima(A, columnExponents) : computeColumnMaxima(A, rowExponents);
      (byRows ? rowExponents : columnExponents) = invertMaxima(maxima, byRows ? kMaxRowExponent : kMaxColumnExponent);
      if (const int* const zero = std::find_if(maxima.begin(), maxima.end(), isZeroExponent); zero != maxima.end()) {
        return {Eigen::NumericalIssue,
                {"the matrix is singular: ", byRows ? "row " : "column ", zero - maxima.begin(), " is zero"}};
      }
      isWeak.resize(A.rows);
      forEachIndex(A.rows, [&](int i) {
        isWeak[i] = pivots[i] + rowExponents[i] + columnExponents[getColumn(i)] <= kWeakExponent;
      });
      weakRowCount = std::count(isWeak.begin(), isWeak.end(), true);
      if (weakRowCount == 0) break;
    }
    return {};
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
