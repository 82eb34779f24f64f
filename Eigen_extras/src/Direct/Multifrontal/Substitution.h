// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Factor.h"
#include "PanelSolve.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Multifrontal forward and back substitution on `Width` columns. Each front has a vector of its rows, which
 * assembles its children's contributions in the forward pass, and receives its parent's solution in the backward
 * pass. */
template <class Scalar, int Width>
class Substitution {
 public:
  static Index workspaceSize(const Factor<Scalar>& factor) { return factor.vectorRows * Width; }

  /** They move some rows between the caller's vectors and a front's. */
  using Read = FunctionRef<void(Interval rows, Scalar* to)>;
  using Write = FunctionRef<void(Interval rows, const Scalar* from)>;

  Substitution(const Factor<Scalar>& factor, bool transposed, Scalar* workspace)
      : m_factor(factor),
        m_forwardSide(transposed ? 1 : 0),
        m_workspace(workspace),
        m_isReached(factor.tree.getFrontCount()) {}

  /** A whole solve. The intervals are of the tree's rows. */
  EIGEN_EXTRAS_SHARED void run(Read read, Write write) {
    runForward(read, [this](int front) {
      if (m_factor.hermitian && m_isReached[front]) divideAndConjugate(front);
    });
    runBackward([](int) {}, write);
  }

  /** Solves with L alone. `writePivots` gets intervals of the pivot sequence. */
  void solveLower(Read read, Write writePivots) {
    runForward(read, [&](int front) { writePivots(m_factor.getPivots(front), getFrontVector(front)); });
  }

  /** Solves with the transpose of a Hermitian matrix's L. `readPivots` gets intervals of the pivot sequence. */
  void solveLowerTransposed(Read readPivots, Write write) {
    runBackward([&](int front) { readPivots(m_factor.getPivots(front), clearFrontVector(front)); }, write);
  }

  /** |b^H A^-1 b| = |D^-1/2 L^-1 b|^2 for a definite matrix and one column. */
  double computeQuadraticForm(Read read) {
    Buffer<double> sums(m_factor.tree.getFrontCount());
    runForward(read, [&](int front) {
      const Scalar* const solved = getFrontVector(front);
      const Scalar* const inversePivots = m_factor.getFrontalMatrix(front).inversePivots;
      double sum = 0;
      for (int k = 0; k < m_factor.state(front).pivots; ++k)
        sum += double{Eigen::numext::abs2(solved[k])} * magnitude(inversePivots[k]);
      sums[front] = sum;
    });
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

  static std::int64_t estimateWork(const Factor<Scalar>& factor) {
    return factor.predictedValueCount * (Width + 1) / 2;
  }

 private:
  using Row = Eigen::Array<Scalar, Width, 1>;
  static auto row(Scalar* vector, Index index) { return Row::Map(vector + index * Width); }
  Scalar* getFrontVector(int front) const { return m_workspace + m_factor.state(front).vectorStart * Width; }

  PanelSolve<Scalar, Width> makePanelSolver(int side, const FrontalMatrix<const Scalar>& values, int pivots) const {
    const bool upper = side == 1 && !m_factor.hermitian;
    return {values.side(upper ? 1 : 0), pivots, upper ? values.inversePivots : nullptr};
  }

  Scalar* clearFrontVector(int front) const {
    std::fill_n(getFrontVector(front), Index{countStrips(m_factor.rows(front))} * kStripRows * Width, Scalar(0));
    return getFrontVector(front);
  }

  EIGEN_EXTRAS_SHARED void runForward(Read read, FunctionRef<void(int front)> finishFront) {
    m_factor.tree.traverseBottomUp(estimateWork(m_factor), [&](int front, int thread) {
      forward(front, read, m_scratch[thread]);
      finishFront(front);
    });
  }

  EIGEN_EXTRAS_SHARED void runBackward(FunctionRef<void(int front)> prepareFront, Write write) {
    m_factor.tree.traverseTopDown(estimateWork(m_factor), [&](int front, int thread) {
      prepareFront(front);
      backward(front, write, m_scratch[thread]);
    });
  }

  /** The factor is read only on the paths from the nonzero rows of the right-hand side to the roots. */
  void forward(int front, Read read, Buffer<Scalar>& scratch) {
    const FrontState<Scalar>& state = m_factor.state(front);
    const Interval supernode = m_factor.tree.getSupernode(front);
    Scalar* const f = clearFrontVector(front);
    Scalar* const rhs = f + Index{state.delayedInCount} * Width;
    read(supernode, rhs);
    bool isReached = false;
    for (Index k = 0; k < Index{supernode.size()} * Width && !isReached; ++k)
      isReached = rhs[k] != Scalar(0) || !isFinite(rhs[k]);
    for (const int* child = m_factor.tree.children().begin(front); child != m_factor.tree.children().end(front);
         ++child) {
      if (!m_isReached[*child]) continue;
      isReached = true;
      m_factor.forEachContributionRow(*child, [f, contribution = getFrontVector(*child)](int from, int to) {
        row(f, to) += row(contribution, from);
      });
    }
    m_isReached[front] = isReached;
    if (!isReached) return;
    permute(front, m_forwardSide, false, scratch);
    makePanelSolver(m_forwardSide, m_factor.getFrontalMatrix(front), state.pivots).forward(f);
  }

  /** L^H x = y is solved as L^T conj(x) = conj(y). The caller conjugates the result. */
  void divideAndConjugate(int front) const {
    const FrontalMatrix<const Scalar> values = m_factor.getFrontalMatrix(front);
    const int pivots = m_factor.state(front).pivots;
    Scalar* const f = getFrontVector(front);
    const auto inverse = [&](int k) { return Eigen::numext::real(values.inversePivots[k]); };
    for (int k = 0; k < pivots; ++k) {
      const Row first = row(f, k).conjugate();
      row(f, k) = inverse(k) * first;
      if (const Scalar offDiagonal = values.inverseOffDiagonals[k]; offDiagonal != Scalar(0)) {
        const Row second = row(f, k + 1).conjugate();
        row(f, k) += offDiagonal * second;
        ++k;
        row(f, k) = Eigen::numext::conj(offDiagonal) * first + inverse(k) * second;
      }
    }
  }

  void backward(int front, Write write, Buffer<Scalar>& scratch) const {
    const FrontState<Scalar>& state = m_factor.state(front);
    Scalar* const f = getFrontVector(front);
    if (const int parent = m_factor.tree.parent(front); parent < m_factor.tree.getFrontCount()) {
      m_factor.forEachContributionRow(front, [f, parentSolution = getFrontVector(parent)](int to, int from) {
        row(f, to) = row(parentSolution, from);
      });
    }
    makePanelSolver(1 - m_forwardSide, m_factor.getFrontalMatrix(front), state.pivots).backward(f);
    permute(front, 1 - m_forwardSide, true, scratch);
    write(m_factor.tree.getSupernode(front), f + Index{state.delayedInCount} * Width);
  }

  /** Applies the pivot permutation to the fully summed rows, or its inverse. */
  void permute(int front, int side, bool isInverse, Buffer<Scalar>& copy) const {
    const Buffer<int>& permutation = m_factor.state(front).permutation;
    if (permutation.empty()) return;
    const int count = m_factor.fullySummedCount(front);
    Scalar* const f = getFrontVector(front);
    copy.clear();
    copy.append(f, Index{count} * Width);
    for (int k = 0; k < count; ++k) {
      const int origin = permutation[side * count + k];
      row(f, isInverse ? origin : k) = row(copy.data(), isInverse ? k : origin);
    }
  }

  const Factor<Scalar>& m_factor;
  int m_forwardSide;  ///< The side that the forward substitution uses.
  Scalar* m_workspace;
  Buffer<bool> m_isReached;  ///< Whether the right-hand side is nonzero in a front or its descendants.
  Slots<Buffer<Scalar>> m_scratch;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
