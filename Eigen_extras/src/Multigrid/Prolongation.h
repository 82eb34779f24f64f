// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Blocks.h"
#include "../Sparse/CopyRows.h"
#include "Aggregation.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The near-nullspace vectors (modes) of one level. */
template <class Scalar>
struct NearNullspace {
  int modes = 1;
  Buffer<Scalar> values;  ///< Row-major, one row per unknown.
  /** The magnitude of the finest-level diagonal entries that contribute to each unknown. Round-off in the level's
   * matrix is relative to it. */
  Buffer<RealOf<Scalar>> scale;
};

/** The QR factorisation of the near-nullspace on each aggregate. Q = modes R^-1 is the tentative prolongator, and R is
 * the coarse near-nullspace. A mode that is linearly dependent on an aggregate gets a zero column. */
template <class Scalar>
struct TentativeProlongator {
  NearNullspace<Scalar> coarse;
  Buffer<Scalar> inverseR;

  TentativeProlongator(const NearNullspace<Scalar>& fine, int nodeSize, const Aggregates& aggregates) {
    const Index m = fine.modes;
    coarse = {fine.modes, filledBuffer(aggregates.count * m * m, Scalar(0)),
              Buffer<RealOf<Scalar>>(aggregates.count * m)};
    inverseR = coarse.values;
    const Groups members = groupBy(aggregates.aggregateOfNode.size(), aggregates.count + 1,
                                   [&](int i) { return aggregates.aggregateOfNode[i] + 1; });
    forRanges(aggregates.count, 4 * fine.values.size() * m, [&](int begin, int end, int) {
      Buffer<Scalar> Q;
      Buffer<RealOf<Scalar>> scales;
      for (int a = begin; a < end; ++a) {
        const int* const nodes = members.items.data() + members.start[a + 1];
        const Index rows = Index{members.start[a + 2] - members.start[a + 1]} * nodeSize;
        Q.resize(rows * m);
        scales.resize(rows);
        for (Index row = 0, node = 0; row < rows; ++node) {
          for (Index from = Index{nodes[node]} * nodeSize, last = from + nodeSize; from < last; ++from, ++row) {
            for (Index j = 0; j < m; ++j) Q[j * rows + row] = fine.values[from * m + j];
            scales[row] = fine.scale[from];
          }
        }
        orthonormalize(a, Q.data(), scales.data(), rows);
      }
    });
  }

 private:
  /** Modified Gram-Schmidt on the columns of Q. */
  void orthonormalize(Index aggregate, Scalar* Q, const RealOf<Scalar>* scales, Index rows) {
    using Real = RealOf<Scalar>;
    const Index m = coarse.modes;
    Scalar* const R = coarse.values.data() + aggregate * m * m;
    Scalar* const inverse = inverseR.data() + aggregate * m * m;
    const auto dotColumns = [&](Index a, Index b) {
      Scalar sum(0);
      for (Index i = 0; i < rows; ++i) sum += times(Eigen::numext::conj(Q[a * rows + i]), Q[b * rows + i]);
      return sum;
    };
    for (Index j = 0; j < m; ++j) {
      const Real initialSquaredNorm = Eigen::numext::real(dotColumns(j, j));
      inverse[j * m + j] = 1;
      for (Index k = 0; k < j; ++k) {
        const Scalar projection = dotColumns(k, j);
        R[k * m + j] = projection;
        for (Index i = 0; i < rows; ++i) Q[j * rows + i] -= times(projection, Q[k * rows + i]);
        for (Index i = 0; i <= k; ++i) inverse[i * m + j] -= times(projection, inverse[i * m + k]);
      }
      const Real squaredNorm = j == 0 ? initialSquaredNorm : Eigen::numext::real(dotColumns(j, j));
      const bool isIndependent = squaredNorm > 16 * Eigen::NumTraits<Real>::epsilon() * initialSquaredNorm;
      R[j * m + j] = isIndependent ? std::sqrt(squaredNorm) : 0;
      const Real factor = isIndependent ? 1 / std::sqrt(squaredNorm) : 0;
      for (Index i = 0; i <= j; ++i) inverse[i * m + j] *= factor;
      Real& scale = coarse.scale[aggregate * m + j];
      scale = 0;
      for (Index i = 0; i < rows; ++i) {
        Q[j * rows + i] *= factor;
        scale += Eigen::numext::abs2(Q[j * rows + i]) * scales[i];
      }
    }
  }
};

/** Fills P, whose pattern is set, with one damped l1-Jacobi step on the tentative prolongator: P = (I - W A) Q.
 *
 * W divides each row by its absolute sum, which bounds the spectral radius of W A by 1 with no eigenvalue estimate. An
 * entry of A whose aggregate is not in P's row is lumped into the row's own aggregate, together with its node's modes,
 * so P still reproduces every mode in the nullspace of A. A full step overshoots in some rows. It is better without
 * energy minimisation, which converges further with `useHalfStep`. */
template <class Scalar>
void smoothProlongator(const CsrView<Scalar>& A, const Aggregates& aggregates, const NearNullspace<Scalar>& modes,
                       const Buffer<Scalar>& inverseR, bool useHalfStep, CsrMatrix<Scalar>& P) {
  using Real = RealOf<Scalar>;
  // The absolute sums overestimate the spectrum: a little for scalar problems, and nearly twice for blocks.
  const Real damping = (A.area() == 1 ? Real(1.75) : Real(2.6)) / (useHalfStep ? Real(2) : Real(1));
  // Relative to the diagonal. A row with a smaller sum, as in a spring network, would take too long a step.
  const Real minRelativeRowSum = A.area() == 1 ? Real(2) : Real(4);
  const Pattern<int> pattern = P.pattern.view();
  P.values.resize(pattern.storageEnd() * P.height * P.width);
  ThreadTables<int> slotTables(aggregates.count + 1);
  forRanges(A.rows, 2 * A.work() * P.height * P.width, [&](int begin, int end, int thread) {
    int* const slotOf = slotTables[thread] + 1;  // Slot 0 is the row's own aggregate, and slot -1 is discarded.
    slotOf[kNoAggregate] = -1;
    Buffer<Scalar> sums;
    Buffer<Scalar> weights(P.height);
    withBlockShape(P.height, P.width, [&](auto size, auto m) {
      const Index area = Index{size} * m;
      for (int i = begin; i < end; ++i) {
        const int length = pattern.length(i);
        if (length == 0) continue;
        const int* const columns = pattern.columns + pattern.begin(i);
        for (int k = 0; k < length; ++k) slotOf[columns[k]] = k;
        sums.resize((length + 1) * area);
        std::fill(sums.begin(), sums.end(), Scalar(0));
        for (Index e = A.begin(i), last = A.end(i); e < last; ++e) {
          const int j = A.columns[e];
          addProduct(size, size, m, A.values + e * size * size, modes.values.data() + j * area,
                     sums.data() + (slotOf[aggregates.aggregateOfNode[j]] + 1) * area);
        }
        for (int r = 0; r < size; ++r) {
          Real absoluteSum = 0;
          Real diagonal = 0;
          for (Index e = A.begin(i), last = A.end(i); e < last; ++e) {
            const Scalar* const row = A.values + (e * size + r) * size;
            for (int c = 0; c < size; ++c) absoluteSum += Eigen::numext::norm1(row[c]);
            diagonal = A.columns[e] == i ? Eigen::numext::real(row[r]) : diagonal;
          }
          absoluteSum = std::max(absoluteSum, minRelativeRowSum * std::abs(diagonal));
          weights[r] = absoluteSum > 0 ? -std::copysign(damping / absoluteSum, diagonal) : 0;
        }
        Scalar* out = P.values.data() + pattern.begin(i) * area;
        for (int k = 0; k < length; ++k, out += area) {
          Scalar* const sum = sums.data() + (k + 1) * area;
          for (int r = 0; r < size; ++r) {
            for (int c = 0; c < m; ++c) {
              const Scalar tentative = k == 0 ? modes.values[i * area + r * m + c] : Scalar(0);
              sum[r * m + c] = tentative + times(weights[r], sum[r * m + c]);
              out[r * m + c] = 0;
            }
          }
          addProduct(size, m, m, sum, inverseR.data() + Index{columns[k]} * m * m, out);
          slotOf[columns[k]] = 0;
        }
      }
    });
  });
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
