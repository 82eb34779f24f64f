// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <atomic>
#include <vector>

#include "../Parallel/ThreadTables.h"
#include "../Sparse/CopyRows.h"
#include "Multifrontal/FrontInversion.h"
#include "ScaledFactor.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The entries of a Hermitian matrix's inverse on the pattern of its factor (Takahashi, Fagan and Chen, 1973; Lin et
 * al., ACM TOMS 37, 2011). It runs down the assembly tree. A front gathers the inverse on its contribution rows from
 * its parent, which is freed after its last child, so the whole result is never stored. */
template <class Scalar>
class SelectedInversion {
 public:
  explicit SelectedInversion(const ScaledFactor<Scalar>& scaled)
      : m_factor(scaled.factor),
        m_tree(scaled.factor.tree),
        m_permutation(scaled.getPermutation(0)),
        m_fronts(m_factor.states.size()) {}

  void computeDiagonal(Scalar* diagonal) {
    run([&](int front, int) {
      const Interval supernode = m_tree.getSupernode(front);
      for (int k = supernode.begin; k < supernode.end; ++k) {
        const int i = getFront(front).getIndex(m_factor.state(front).delayedInCount + k - supernode.begin);
        const int row = m_permutation.source[k];
        diagonal[row] = getFront(front).getEntry(i, i) * m_permutation.scale[row] * m_permutation.scale[row];
      }
    });
  }

  /** The inverse on A, a symmetric pattern within the one that was analysed, by sorted columns. */
  CsrMatrix<Scalar> computeEntries(const Pattern<int>& A) {
    CsrMatrix<Scalar> result{mergeWithTranspose(A, kNoEntry, kEveryEntry), {}};
    const Pattern<int> pattern = result.pattern.view();
    result.values = filledBuffer(pattern.storageEnd(), Scalar(0));
    ThreadTables<int> localIndices(A.rows);
    run([&](int front, int thread) { storeLowerEntries(front, pattern, localIndices[thread], result.values.data()); });
    const CsrMatrix<Scalar> adjoint = computeAdjoint(result.view());
    forRanges(A.rows, pattern.work(), [&](int begin, int end, int) {
      for (int j = begin; j < end; ++j) {
        for (int e = pattern.begin(j); e < pattern.end(j); ++e)
          result.values[e] += pattern.columns[e] != j ? adjoint.values[e] : Scalar(0);
      }
    });
    return result;
  }

 private:
  /** The inverse on a front's rows, in their order after pivoting. */
  struct InverseFront {
    Buffer<Scalar> values;
    Panel<Scalar> panel{};
    Buffer<int> indexAfterPivoting;  ///< Of the fully summed rows. Empty for the identity.
    std::atomic<int> pendingChildCount{0};

    int getIndex(int indexBeforePivoting) const {
      return indexBeforePivoting < indexAfterPivoting.size() ? indexAfterPivoting[indexBeforePivoting]
                                                             : indexBeforePivoting;
    }
    Scalar getEntry(int i, int j) const { return i >= j ? panel(i, j) : Eigen::numext::conj(panel(j, i)); }
  };

  struct Scratch {
    Buffer<int> parentIndices;
    Buffer<Scalar> transposed;
  };

  InverseFront& getFront(int front) { return m_fronts[static_cast<std::size_t>(front)]; }

  EIGEN_EXTRAS_SHARED void run(FunctionRef<void(int front, int thread)> extract) {
    Slots<Scratch> scratch;
    m_tree.traverseTopDown(2 * m_tree.work(), [&](int front, int thread) {
      InverseFront& inverse = getFront(front);
      const FrontState<Scalar>& state = m_factor.state(front);
      const int paddedRows = countStrips(m_factor.rows(front)) * kStripRows;
      inverse.panel = {nullptr, paddedRows, paddedRows};
      inverse.values.resize(inverse.panel.size());
      inverse.panel.data = inverse.values.data();
      inverse.indexAfterPivoting.resize(state.permutation.size() / 2);
      for (int k = 0; k < inverse.indexAfterPivoting.size(); ++k) inverse.indexAfterPivoting[state.permutation[k]] = k;
      inverse.pendingChildCount.store(m_tree.children().size(front), std::memory_order_relaxed);

      gatherFromParent(front, scratch[thread].parentIndices);
      FrontInversion<Scalar>(m_factor.getFrontalMatrix(front), state.pivots, inverse.panel, scratch[thread].transposed)
          .run();
      extract(front, thread);
      if (m_tree.children().size(front) == 0) inverse.values = {};
    });
  }

  /** Fills the front's panel: with the parent's entries after the pivots, and elsewhere with zeros. */
  void gatherFromParent(int front, Buffer<int>& parentIndices) {
    const Panel<Scalar> panel = getFront(front).panel;
    const Interval rows{m_factor.state(front).pivots, m_factor.rows(front)};
    const bool isRoot = m_tree.parent(front) == m_tree.getFrontCount();
    InverseFront& parent = getFront(isRoot ? front : m_tree.parent(front));
    parentIndices.resize(rows.end);
    m_factor.forEachContributionRow(front, [&](int row, int index) { parentIndices[row] = parent.getIndex(index); });

    constexpr int kStripsPerTask = 8;
    forEachChunk(
        {0, panel.strips()}, kStripsPerTask, panel.size() / 2, [&, indices = parentIndices.data()](Interval strips) {
          for (int s = strips.begin; s < strips.end; ++s) {
            const Interval lanes = rows.intersectStrip(s);
            const int zeroColumns = lanes.size() == kStripRows ? rows.begin : panel.getStripWidth(s);
            std::fill_n(panel.at(s, 0), Index{zeroColumns} * kStripRows, Scalar(0));
            int j = rows.begin;
            if (parent.indexAfterPivoting.empty() &&
                lanes.begin > rows.begin) {  // The entries before the diagonal block stay in the lower triangle.
              const Scalar* from[kStripRows];
              for (int i = 0; i < kStripRows; ++i)
                from[i] = &parent.panel(indices[std::min(lanes.begin + i, lanes.end - 1)], 0);
              for (Scalar* to = panel.at(s, j); j < lanes.begin; ++j, to += kStripRows) {
                EIGEN_EXTRAS_UNROLL
                for (int i = 0; i < kStripRows; ++i)
                  to[i] = i < lanes.size() ? from[i][Index{indices[j]} * kStripRows] : Scalar(0);
              }
            }
            for (; j < lanes.end; ++j) {
              for (int i = lanes.begin; i < lanes.end; ++i) panel(i, j) = parent.getEntry(indices[i], indices[j]);
            }
          }
        });
    if (!isRoot && parent.pendingChildCount.fetch_sub(1, std::memory_order_acq_rel) == 1) parent.values = {};
  }

  /** Writes the entries of the supernode's columns that the factorisation has assembled in this front. */
  void storeLowerEntries(int front, const Pattern<int>& pattern, int* localIndex, Scalar* values) {
    const InverseFront& inverse = getFront(front);
    const Interval supernode = m_tree.getSupernode(front);
    for (int k = supernode.begin; k < supernode.end; ++k)
      localIndex[k] = inverse.getIndex(m_factor.state(front).delayedInCount + k - supernode.begin);
    for (int k = 0; k < m_tree.getContributionSize(front); ++k)
      localIndex[m_tree.getContributionRows(front)[k]] = m_factor.fullySummedCount(front) + k;
    for (int k = supernode.begin; k < supernode.end; ++k) {
      prefetchRows(pattern, m_permutation.source.data(), k, pattern.rows);
      const int column = m_permutation.source[k];
      for (int e = pattern.begin(column); e < pattern.end(column); ++e) {
        const int row = pattern.columns[e];
        if (m_permutation.position[row] < k) continue;
        values[e] = inverse.getEntry(localIndex[m_permutation.position[row]], localIndex[k]) *
                    m_permutation.scale[row] * m_permutation.scale[column];
      }
    }
  }

  const Factor<Scalar>& m_factor;
  const AssemblyTree& m_tree;
  const ScaledPermutation<RealOf<Scalar>>& m_permutation;
  std::vector<InverseFront> m_fronts;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
