// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Blocks.h"
#include "../Dense/InvertBlock.h"
#include "../Dense/Vectors.h"
#include "Prolongation.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Energy-minimising prolongator smoothing: reduces trace(P^H A P) by conjugate gradients, subject to P's sparsity
 * pattern and to the constraint that P times the coarse near-nullspace is unchanged (Olson, Schroder and Tuminaro, SIAM
 * J. Sci. Comput. 33, 2011). */
template <class Scalar>
class EnergyMinimization {
 public:
  /** `coarseModes` has an m x m block for each aggregate. */
  EnergyMinimization(const CsrView<Scalar>& A, const Buffer<Scalar>& coarseModes, CsrMatrix<Scalar>& P)
      : m_A(A),
        m_modes(coarseModes.data()),
        m_P(P),
        m_pattern(P.pattern.view()),
        m_blockArea(P.height * P.width),
        m_slots(P.pattern.cols),
        m_basis(m_pattern.storageEnd() * P.width * P.width),
        m_inverseDiagonal(Index{A.rows} * A.area()) {}

  EIGEN_EXTRAS_SHARED void minimize(int iterationCount) {
    sumOverNodes(m_basis.size() * 8, [this](int begin, int end, int) {
      setUpNodes(begin, end);
      return 0.0;
    });
    const Index size = m_P.values.size();
    Buffer<Scalar> gradient(size), preconditioned(size), direction(size), product(size);
    multiplyProjected(m_P.values, gradient, m_P.values);
    double rho =
        sumOverNodes(size, [&](int begin, int end, int) { return precondition(begin, end, gradient, direction); });
    for (int iteration = 0; iteration < iterationCount; ++iteration) {
      const double curvature = multiplyProjected(direction, product, direction);
      if (!isInvertible(curvature) || !(rho / curvature > 0 && rho / curvature < kMaxStepLength)) return;
      const auto alpha = static_cast<Real>(rho / curvature);
      const double nextRho = sumOverNodes(size, [&](int begin, int end, int) {
        updateRows(begin, end, m_P.values, 1, -alpha, direction);
        if (iteration + 1 == iterationCount) return 0.0;
        updateRows(begin, end, gradient, 1, -alpha, product);
        return precondition(begin, end, gradient, preconditioned);
      });
      if (iteration + 1 == iterationCount) return;
      const auto beta = static_cast<Real>(nextRho / rho);
      rho = nextRho;
      sumOverNodes(size, [&](int begin, int end, int) {
        updateRows(begin, end, direction, beta, 1, preconditioned);
        return 0.0;
      });
    }
  }

 private:
  using Real = RealOf<Scalar>;

  /** Step lengths are about 1. A much larger one results from round-off, when P is already the minimiser. */
  static constexpr double kMaxStepLength = 20;

  double sumOverNodes(std::int64_t work, FunctionRef<double(int begin, int end, int thread)> body) const {
    const Ranges ranges(m_A.rows, work);
    Buffer<double> sums(ranges.count);
    parallelFor(ranges.count, work,
                [&](int r, int thread) { sums[r] = body(ranges.start(r), ranges.start(r + 1), thread); });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

  Index getRowOffset(int node) const { return Index{m_pattern.begin(node)} * m_blockArea; }

  void updateRows(int begin, int end, Buffer<Scalar>& y, Real yFactor, Real factor, const Buffer<Scalar>& x) const {
    axpby(y.data() + getRowOffset(begin), yFactor, factor, x.data() + getRowOffset(begin),
          getRowOffset(end) - getRowOffset(begin));
  }

  /** Computes, for each node, an orthonormal basis of the coarse modes restricted to its row's pattern, and the inverse
   * of its diagonal block. */
  void setUpNodes(int begin, int end) {
    const int m = m_P.width, h = m_P.height;
    Buffer<Scalar> block(h * h + h, Scalar(0));
    for (int i = begin; i < end; ++i) {
      const int length = m_pattern.length(i) * m;
      Scalar* const basis = m_basis.data() + Index{m_pattern.begin(i)} * m * m;
      for (int k = 0; k < m_pattern.length(i); ++k)
        std::copy_n(m_modes + Index{m_pattern.columns[m_pattern.begin(i) + k]} * m * m, m * m, basis + k * m * m);
      const auto dotColumns = [&](int a, int b) {
        Scalar sum(0);
        for (int r = 0; r < length; ++r) sum += times(Eigen::numext::conj(basis[r * m + a]), basis[r * m + b]);
        return sum;
      };
      for (int j = 0; j < m; ++j) {
        const Real initialSquaredNorm = Eigen::numext::real(dotColumns(j, j));
        for (int k = 0; k < j; ++k) {
          const Scalar projection = dotColumns(k, j);
          for (int r = 0; r < length; ++r) basis[r * m + j] -= times(projection, basis[r * m + k]);
        }
        const Real squaredNorm = Eigen::numext::real(dotColumns(j, j));
        const Real factor =
            squaredNorm > 16 * Eigen::NumTraits<Real>::epsilon() * initialSquaredNorm ? 1 / std::sqrt(squaredNorm) : 0;
        for (int r = 0; r < length; ++r) basis[r * m + j] *= factor;
      }

      Scalar* const inverse = m_inverseDiagonal.data() + Index{i} * h * h;
      const Index diagonal = std::find(m_A.columns + m_A.begin(i), m_A.columns + m_A.end(i), i) - m_A.columns;
      if (diagonal < m_A.end(i)) std::copy_n(m_A.block(diagonal), h * h, block.data());
      for (int r = 0; r < h; ++r)
        block[r * h + r] += block[r * h + r] == Scalar(0) ? Real(1) : Real(0);  // An empty row.
      if (diagonal == m_A.end(i) || !invertBlock(h, block.data(), inverse, block.data() + h * h))
        std::fill_n(inverse, h * h, Scalar(0));
    }
  }

  /** out = A in, within the pattern and with the coarse modes projected out of each row. Returns <other, out>. */
  double multiplyProjected(const Buffer<Scalar>& in, Buffer<Scalar>& out, const Buffer<Scalar>& other) {
    return sumOverNodes(4 * m_A.work() * m_blockArea, [&](int begin, int end, int thread) {
      int* const slotOf = m_slots[thread];
      Buffer<Scalar> coefficients(m_blockArea);
      withBlockShape(m_P.height, m_P.width, [&](auto h, auto m) {
        for (int i = begin; i < end; ++i) {
          const int length = m_pattern.length(i);
          const int* const columns = m_pattern.columns + m_pattern.begin(i);
          Scalar* const row = out.data() + getRowOffset(i);
          std::fill_n(row, length * h * m, Scalar(0));
          if (length < 2) continue;
          for (int k = 0; k < length; ++k) slotOf[columns[k]] = k + 1;
          for (Index e = m_A.begin(i), last = m_A.end(i); e < last; ++e) {
            for (Index p = m_pattern.begin(m_A.columns[e]), stop = m_pattern.end(m_A.columns[e]); p < stop; ++p) {
              if (const int slot = slotOf[m_pattern.columns[p]])
                addProduct(h, h, m, m_A.values + e * h * h, in.data() + p * h * m, row + (slot - 1) * h * m);
            }
          }
          for (int k = 0; k < length; ++k) slotOf[columns[k]] = 0;

          const Scalar* const basis = m_basis.data() + Index{m_pattern.begin(i)} * m * m;
          std::fill(coefficients.begin(), coefficients.end(), Scalar(0));
          for (int k = 0; k < length; ++k) addProduct(h, m, m, row + k * h * m, basis + k * m * m, coefficients.data());
          for (int k = 0; k < length; ++k) {
            for (int r = 0; r < h; ++r) {
              for (int c = 0; c < m; ++c) {
                Scalar sum(0);
                for (int j = 0; j < m; ++j)
                  sum += times(coefficients[r * m + j], Eigen::numext::conj(basis[(k * m + c) * m + j]));
                row[(k * h + r) * m + c] -= sum;
              }
            }
          }
        }
      });
      return realDot(other.data() + getRowOffset(begin), out.data() + getRowOffset(begin),
                     getRowOffset(end) - getRowOffset(begin));
    });
  }

  /** Block Jacobi: out = D^-1 in. Returns <in, out>. */
  double precondition(int begin, int end, const Buffer<Scalar>& in, Buffer<Scalar>& out) const {
    std::fill(out.data() + getRowOffset(begin), out.data() + getRowOffset(end), Scalar(0));
    withBlockShape(m_P.height, m_P.width, [&](auto h, auto m) {
      for (int i = begin; i < end; ++i) {
        for (Index p = m_pattern.begin(i); p < m_pattern.end(i); ++p)
          addProduct(h, h, m, m_inverseDiagonal.data() + Index{i} * h * h, in.data() + p * h * m,
                     out.data() + p * h * m);
      }
    });
    return realDot(in.data() + getRowOffset(begin), out.data() + getRowOffset(begin),
                   getRowOffset(end) - getRowOffset(begin));
  }

  CsrView<Scalar> m_A;
  const Scalar* m_modes;
  CsrMatrix<Scalar>& m_P;
  Pattern<int> m_pattern;
  int m_blockArea;
  ThreadTables<int> m_slots;
  Buffer<Scalar> m_basis;
  Buffer<Scalar> m_inverseDiagonal;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
