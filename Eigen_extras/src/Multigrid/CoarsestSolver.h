// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Vectors.h"
#include "../Parallel/Counting.h"
#include "../Sparse/CsrView.h"
#include "../Sparse/Symmetry.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Round-off in a Galerkin operator, relative to NearNullspace::scale. */
template <class Scalar>
inline constexpr RealOf<Scalar> kGalerkinRoundOff = 16 * std::numeric_limits<RealOf<Scalar>>::epsilon();

/** Envelope (skyline) LDU factorisation of the coarsest matrix, which aggregation leaves small and banded. That matrix
 * is singular for a pure Neumann problem, and dividing by a round-off pivot would dominate the solution, so null pivots
 * are skipped. */
template <class Scalar>
class CoarsestSolver {
 public:
  using Real = RealOf<Scalar>;

  /** Node i is eliminated at step `eliminationIndex[i]`. `scale` is NearNullspace::scale. `position` maps rows to
   * vector indices. */
  EIGEN_EXTRAS_COLD void factorize(const CsrView<Scalar>& A, const Buffer<int>& eliminationIndex,
                                   const Buffer<Real>& scale, const Buffer<int>& position) {
    const int size = A.height;
    const auto getPivotIndex = [&](int row) { return eliminationIndex[row / size] * size + row % size; };
    // The matrix in scalar entries, with rows and columns in the order of elimination.
    CsrMatrix<Scalar> ordered{{A.rows * size, Buffer<int>(1, 0), {}}, {}};
    for (const int node : inversePermutation(eliminationIndex)) {
      for (int r = 0; r < size; ++r) {
        for (int e = A.begin(node); e < A.end(node); ++e) {
          for (int c = 0; c < size; ++c) ordered.pattern.columns.push_back(getPivotIndex(A.columns[e] * size + c));
          ordered.values.append(A.block(e) + r * size, size);
        }
        ordered.pattern.starts.push_back(checkedCount(ordered.values.size(), "entries of the coarsest level"));
      }
    }
    const auto forEachEntry = [&](FunctionRef<void(int, int, Scalar)> visit) {
      for (int i = 0; i < ordered.pattern.rows(); ++i) {
        for (int e = ordered.pattern.starts[i]; e < ordered.pattern.starts[i + 1]; ++e)
          visit(i, ordered.pattern.columns[e], ordered.values[e]);
      }
    };
    m_storedRows.resize(position.size());
    m_envelopeStarts = Buffer<Index>(rows() + 1, 0);
    Buffer<Real> roundOff(rows());
    for (int row = 0; row < rows(); ++row) {
      m_storedRows[getPivotIndex(row)] = position[row];
      roundOff[getPivotIndex(row)] = kGalerkinRoundOff<Scalar> * scale[row];
    }
    forEachEntry([&](int i, int j, Scalar) {
      m_envelopeStarts[std::max(i, j) + 1] = std::max<Index>(m_envelopeStarts[std::max(i, j) + 1], std::abs(i - j));
    });
    for (int i = 0; i < rows(); ++i) m_envelopeStarts[i + 1] += m_envelopeStarts[i];
    m_upper = Buffer<Scalar>(m_envelopeStarts.back(), Scalar(0));
    m_lower = m_upper;
    m_inversePivots = Buffer<Scalar>(rows(), Scalar(0));
    forEachEntry([&](int i, int j, Scalar value) {
      if (i == j) m_inversePivots[i] += value;
      if (i > j) m_lower[m_envelopeStarts[i + 1] - (i - j)] += Eigen::numext::conj(value);
      if (i < j) m_upper[m_envelopeStarts[j + 1] - (j - i)] += value;
    });
    if (isNearlyHermitian(ordered.view(), std::sqrt(kEpsilon<Scalar>))) symmetrize();
    for (int i = 0; i < rows(); ++i) eliminateRow(i, roundOff);
  }

  EIGEN_EXTRAS_SHARED void solve(const Scalar* b, Scalar* x) const {
    Buffer<Scalar> y(rows());
    for (int i = 0; i < rows(); ++i)
      y[i] = b[m_storedRows[i]] - Scalar(dot(getLowerRow(i), y.data() + i - getRowWidth(i), getRowWidth(i)));
    for (int i = 0; i < rows(); ++i) y[i] = times(m_inversePivots[i], y[i]);
    backSubstitute(rows(), y.data());
    for (int i = 0; i < rows(); ++i) x[m_storedRows[i]] = y[i];
  }

  std::size_t bytes() const {
    return m_storedRows.bytes() + m_envelopeStarts.bytes() + m_lower.bytes() + m_upper.bytes() +
           m_inversePivots.bytes();
  }

 private:
  int rows() const { return static_cast<int>(m_storedRows.size()); }
  Index getRowWidth(int i) const { return m_envelopeStarts[i + 1] - m_envelopeStarts[i]; }
  const Scalar* getLowerRow(int i) const { return m_lower.data() + m_envelopeStarts[i]; }
  const Scalar* getUpperColumn(int i) const {
    return (m_upper.empty() ? m_lower : m_upper).data() + m_envelopeStarts[i];
  }

  /** The round-off of the Galerkin products must not make the cycle unsymmetric. */
  void symmetrize() {
    axpby(m_lower.data(), Real(0.5), Real(0.5), m_upper.data(), m_lower.size());
    for (Scalar& diagonal : m_inversePivots) diagonal = Eigen::numext::real(diagonal);
    m_upper = {};
  }

  /** Computes row i of L and column i of U (bordering method). */
  EIGEN_EXTRAS_SHARED void eliminateRow(int i, const Buffer<Real>& roundOff) {
    const Index count = getRowWidth(i);
    const int first = i - static_cast<int>(count);
    Scalar* const row = m_lower.data() + m_envelopeStarts[i];
    Scalar* const column = m_upper.empty() ? row : m_upper.data() + m_envelopeStarts[i];
    for (int k = 1; k < count; ++k) {
      const int j = first + k;
      const Index overlap = std::min<Index>(k, getRowWidth(j));
      column[k] -= Scalar(dot(getLowerRow(j) + getRowWidth(j) - overlap, column + k - overlap, overlap));
      if (row != column)
        row[k] -= Scalar(dot(getUpperColumn(j) + getRowWidth(j) - overlap, row + k - overlap, overlap));
    }
    const Scalar diagonal = m_inversePivots[i];
    Scalar pivot = diagonal;
    for (int k = 0; k < count; ++k) {
      const Scalar inverse = m_inversePivots[first + k];
      const Scalar scaled = times(inverse, column[k]);
      pivot -= times(Eigen::numext::conj(row[k]), scaled);
      row[k] = times(Eigen::numext::conj(inverse), row[k]);
      column[k] = scaled;
    }
    if (row == column && m_upper.empty()) pivot = Eigen::numext::real(pivot);
    constexpr Real kCancellationFactor = 20;
    const bool hasCancellation = magnitude(pivot) < std::max(magnitude(diagonal) / kCancellationFactor, roundOff[i]);
    const bool isNullPivot =
        !isInvertible(pivot) || (hasCancellation && magnitude(pivot) < estimatePivotRoundOff(i, roundOff));
    m_inversePivots[i] = isNullPivot ? Scalar(0) : reciprocal(pivot);
  }

  /** Pivot i is the minimum energy over vectors with entry i equal to 1 and later entries 0. Returns the round-off in
   * the energy of the minimiser. */
  EIGEN_EXTRAS_COLD Real estimatePivotRoundOff(int i, const Buffer<Real>& roundOff) const {
    Buffer<Scalar> vector(i + 1, Scalar(0));
    vector[i] = 1;
    backSubstitute(i + 1, vector.data());
    Real sum = 0;
    for (int k = 0; k <= i; ++k) sum += Eigen::numext::abs2(vector[k]) * roundOff[k];
    return sum;
  }

  EIGEN_EXTRAS_SHARED void backSubstitute(int count, Scalar* y) const {
    for (int i = count - 1; i > 0; --i)
      axpby(y + i - getRowWidth(i), Scalar(1), -y[i], getUpperColumn(i), getRowWidth(i));
  }

  Buffer<int> m_storedRows;        ///< The stored row of each pivot.
  Buffer<Index> m_envelopeStarts;  ///< Of each row of L and column of U, which end just before the diagonal.
  Buffer<Scalar> m_lower;          ///< Conjugated.
  Buffer<Scalar> m_upper;          ///< Empty where it equals m_lower.
  Buffer<Scalar> m_inversePivots;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
