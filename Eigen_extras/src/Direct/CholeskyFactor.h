// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/ThreadTables.h"
#include "../Sparse/RowBuilder.h"
#include "../Symbolic/FactorPattern.h"
#include "FactorExport.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The factors of a Hermitian matrix as the caller sees them: unscaled, and numbered by `order`.
 *
 * The scaled factorisation is S A S = L D L^H. So the caller's factor is S^-1 L C, where the diagonal matrix C is S for
 * a unit diagonal, and D^1/2 for Cholesky's. */
template <class Scalar>
class CholeskyFactor {
 public:
  using Real = RealOf<Scalar>;

  CholeskyFactor() = default;
  /** order[new] = old is the pivot sequence, or without pivoting any order with the same elimination tree. */
  EIGEN_EXTRAS_COLD CholeskyFactor(const ScaledFactor<Scalar>& scaled, const Buffer<int>& order, bool isUnit)
      : m_scaled(&scaled), m_isUnit(isUnit), m_rows(scaled.rows()), m_pivots(scaled.rows()) {
    const Factor<Scalar>& factor = scaled.factor;
    const ScaledPermutation<Real>& permutation = scaled.getPermutation(0);
    const Buffer<int> position = inversePermutation(order);
    forEachIndex(scaled.rows(), [&](int k) {
      m_rows[k] = {position[permutation.source[k]], permutation.scale[permutation.source[k]]};
    });
    forEachFront([&](int front, int) {
      const Scalar* const inversePivots = factor.getFrontalMatrix(front).inversePivots;
      for (int k = 0; k < factor.state(front).pivots; ++k) {
        const ScaledIndex row = m_rows[factor.getGlobalIndex(0, front, k)];
        m_pivots[factor.state(front).pivotStart + k] = {
            row.index, isUnit ? 1 / row.scale : std::sqrt(Eigen::numext::real(inversePivots[k]))};
      }
    });
  }

  void solveInPlace(Columns<Scalar> x, HalfSolve kind) const {
    if (x.count > kMaxUnblockedColumns) return solveColumns<kStripRows>(x, kind);
    for (int c = 0; c < x.count; ++c) solveColumns<1>({&x(0, c)}, kind);
  }

  /** The sorted columns of the factor, without a unit diagonal. `A` is the matrix's pattern. Only for a factorisation
   * without pivoting; every structural entry is then kept, and no other. */
  EIGEN_EXTRAS_COLD CsrMatrix<Scalar> exportColumns(const Pattern<int>& A, const Buffer<int>& order) const {
    const Factor<Scalar>& factor = m_scaled->factor;
    CsrMatrix<Scalar> result{computeFactorPattern(A, order, !m_isUnit), {}};
    const Pattern<int> columns = result.pattern.view();
    result.values.resize(columns.storageEnd());
    ThreadTables<int> localIndices(A.rows);
    forEachFront([&](int front, int thread) {
      const Panel<const Scalar> lower = factor.getFrontalMatrix(front).side(0);
      int* const localIndex = localIndices[thread];
      Buffer<Real> inverseScales(lower.rows);
      for (int i = 0; i < lower.rows; ++i) {
        const ScaledIndex row = m_rows[factor.getGlobalIndex(0, front, i)];
        localIndex[row.index] = i;
        inverseScales[i] = 1 / row.scale;
      }
      for (int k = 0; k < lower.columns; ++k) {
        const ScaledIndex pivot = m_pivots[factor.state(front).pivotStart + k];
        const Real columnScale = 1 / pivot.scale;
        for (int e = columns.begin(pivot.index); e < columns.end(pivot.index); ++e) {
          const int i = localIndex[columns.columns[e]];
          result.values[e] = (i == k ? Scalar(1) : lower(i, k)) * columnScale * inverseScales[i];
        }
      }
    });
    return result;
  }

  /** The sorted columns of D, for a unit diagonal. */
  EIGEN_EXTRAS_COLD CsrMatrix<Scalar> exportBlockDiagonal() const {
    const Factor<Scalar>& factor = m_scaled->factor;
    const int n = m_scaled->rows();
    Buffer<Real> diagonal(n);
    Buffer<Scalar> subdiagonal(n, Scalar(0));
    forEachFront([&](int front, int) {
      const FrontalMatrix<const Scalar> values = factor.getFrontalMatrix(front);
      const ScaledIndex* const pivots = m_pivots.data() + factor.state(front).pivotStart;
      const auto getInverse = [&](int k) { return Eigen::numext::real(values.inversePivots[k]); };
      const auto setDiagonal = [&](int k, Real value) {
        diagonal[pivots[k].index] = value * pivots[k].scale * pivots[k].scale;
      };
      for (int k = 0; k < factor.state(front).pivots; ++k) {
        const Real size = std::abs(values.inverseOffDiagonals[k]);
        if (size == 0) {
          setDiagonal(k, 1 / getInverse(k));
          continue;
        }
        // Divided by its off-diagonal entry, the inverse of a 2 x 2 pivot has a determinant near -1.
        const Real scale = 1 / ((getInverse(k) / size * (getInverse(k + 1) / size) - 1) * size);
        setDiagonal(k, getInverse(k + 1) / size * scale);
        setDiagonal(k + 1, getInverse(k) / size * scale);
        subdiagonal[pivots[k].index] =
            -values.inverseOffDiagonals[k] / size * scale * pivots[k].scale * pivots[k + 1].scale;
        ++k;
      }
    });
    CsrMatrix<Scalar> result;
    result.pattern = buildRows(n, n, n, result.values, [&](int j, int, Buffer<int>& rows, Buffer<Scalar>& values) {
      for (int i = std::max(j - 1, 0); i < std::min(j + 2, n); ++i) {
        const Scalar value = i == j  ? Scalar(diagonal[j])
                             : i > j ? subdiagonal[j]
                                     : Eigen::numext::conj(subdiagonal[i]);
        if (i != j && value == Scalar(0)) continue;
        rows.push_back(i);
        values.push_back(value);
      }
    });
    return result;
  }

  std::size_t bytes() const { return m_rows.bytes() + m_pivots.bytes(); }

 private:
  /** An index in the caller's factor, and the entry of S or of C^-1 there. */
  struct ScaledIndex {
    int index;
    Real scale;
  };

  void forEachFront(FunctionRef<void(int front, int thread)> visit) const {
    forRanges(m_scaled->factor.tree.getFrontCount(), m_scaled->factor.predictedValueCount,
              [&](int begin, int end, int thread) {
                for (int front = begin; front < end; ++front) visit(front, thread);
              });
  }

  /** A row is written only after it has been read, so one array serves as b and x. */
  template <int Width>
  EIGEN_EXTRAS_SHARED void solveColumns(Columns<Scalar> x, HalfSolve kind) const {
    const auto conjugateIf = [kind](Scalar value) { return kind.isConjugated ? Eigen::numext::conj(value) : value; };
    const ScaledIndex* const in = (kind.isTransposed ? m_pivots : m_rows).data();
    const ScaledIndex* const out = (kind.isTransposed ? m_rows : m_pivots).data();
    const auto read = [&](Interval rows, Scalar* f) {
      for (int k = rows.begin; k < rows.end; ++k, f += Width) {
        for (int c = 0; c < (Width == 1 ? 1 : x.count); ++c) f[c] = in[k].scale * conjugateIf(x(in[k].index, c));
      }
    };
    const auto write = [&](Interval rows, const Scalar* f) {
      for (int k = rows.begin; k < rows.end; ++k, f += Width) {
        for (int c = 0; c < (Width == 1 ? 1 : x.count); ++c) x(out[k].index, c) = out[k].scale * conjugateIf(f[c]);
      }
    };
    using Solve = Substitution<Scalar, Width>;
    auto block = m_scaled->workspace.acquire(Solve::workspaceSize(m_scaled->factor));
    Solve substitution(m_scaled->factor, false, block.data());
    if (kind.isTransposed) {
      substitution.solveLowerTransposed(read, write);
    } else {
      substitution.solveLower(read, write);
    }
  }

  const ScaledFactor<Scalar>* m_scaled = nullptr;
  bool m_isUnit = true;
  Buffer<ScaledIndex> m_rows;    ///< By the tree's rows.
  Buffer<ScaledIndex> m_pivots;  ///< By the pivot sequence.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
