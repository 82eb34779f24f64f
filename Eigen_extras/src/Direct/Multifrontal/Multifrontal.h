// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Sparse/CsrView.h"
#include "ContributionBlock.h"
#include "Factor.h"
#include "FrontFactorization.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The permutation and scaling of the rows, or the columns, of the caller's matrix. */
template <class Real>
struct ScaledPermutation {
  Buffer<int> source;    ///< The caller's index of each of the tree's.
  Buffer<int> position;  ///< The inverse.
  Buffer<Real> scale;    ///< By the caller's index.

  std::size_t bytes() const { return source.bytes() + position.bytes() + scale.bytes(); }
};

/** The numeric multifrontal factorisation (Duff and Reid, 1983), with tree parallelism across subtrees and node
 * parallelism across the tiles of large fronts. The assembly tree fixes the summation order, so the factors do not
 * depend on the thread count. */
template <class Scalar>
class Multifrontal {
 public:
  using Real = RealOf<Scalar>;

  /** The entries of one side. Side 0 (L) is filled from the matrix's columns, given as the rows of its adjoint, and
   * side 1 (U) from its rows. `outer` numbers the rows of `matrix`, and `inner` its columns. */
  struct Input {
    CsrView<Scalar> matrix;
    const ScaledPermutation<Real>* outer;
    const ScaledPermutation<Real>* inner;
  };

  struct Outcome {
    /** The tree's row that has no pivot, after an overflow or without pivoting; else -1. Then there are no factors. */
    int breakdownRow = -1;
    bool hasPivoted = false;
    bool hasZeroPivot = false;  ///< See PivotSearch::hasPerturbedPivot().
    double largestInversePivot = 0;
    bool definite = false;  ///< Hermitian, with all pivots on the diagonal and of one sign.

    bool hasBrokenDown() const { return breakdownRow >= 0; }
  };

  Multifrontal(Factor<Scalar>& factor, const std::array<Input, 2>& inputs, PivotMode mode, double threshold)
      : m_factor(factor),
        m_tree(factor.tree),
        m_inputs(inputs),
        m_pivotRule{factor.hermitian, mode == PivotMode::Threshold ? threshold : 0, mode,
                    estimatePivotRoundingError(m_tree.order().size())},
        m_pool(computePageSize(m_tree)),
        m_contributions(factor.states.size()),
        m_breakdownRows(m_tree.getFrontCount(), -1) {}

  EIGEN_EXTRAS_SHARED Outcome run() {
    if (m_factor.values.empty())
      requireMemory(static_cast<std::size_t>(m_factor.predictedValueCount) * sizeof(Scalar), "the factors");
    m_factor.values.resize(m_factor.predictedValueCount);
    m_tree.traverseBottomUp(m_tree.work() * m_pivotRule.sides(),
                            [this](int front, int thread) { factorizeFront(front, m_scratch[thread]); });

    Outcome outcome;
    Index negative = 0;
    for (Index t = 0; t < m_scratch.size(); ++t) {
      const Outcome& threadOutcome = m_scratch[t].outcome;
      outcome.largestInversePivot = std::max(outcome.largestInversePivot, threadOutcome.largestInversePivot);
      outcome.hasPivoted = outcome.hasPivoted || threadOutcome.hasPivoted;
      outcome.hasZeroPivot = outcome.hasZeroPivot || threadOutcome.hasZeroPivot;
      negative += m_scratch[t].negativePivots;
    }
    outcome.definite =
        !outcome.hasPivoted && m_pivotRule.hermitian && (negative == 0 || negative == m_tree.order().size());
    m_factor.vectorRows = 0;
    for (int f = 0, pivotCount = 0; f < m_tree.getFrontCount() && !outcome.hasBrokenDown(); ++f) {
      outcome.breakdownRow = m_breakdownRows[f];
      m_factor.state(f).pivotStart = pivotCount;
      pivotCount += m_factor.state(f).pivots;
      m_factor.state(f).vectorStart = m_factor.vectorRows;
      m_factor.vectorRows += countStrips(m_factor.rows(f)) * kStripRows;
    }
    return outcome;
  }

 private:
  static constexpr int kColumnsPerChunk = 16;

  struct Scratch {
    Buffer<int> globalToLocal;    ///< By global index. Set only for the current front.
    Buffer<int> relativeIndices;  ///< The current front's local index of each row of one child.
    Buffer<Index> offsets;        ///< Of each row of the front, from the top of a panel's column.
    Buffer<int> permutation;
    Buffer<Scalar> upper;  ///< Side 1 of a Hermitian front.
    Buffer<Scalar> backup;
    Outcome outcome;
    Index negativePivots = 0;
  };

  /** A null vector spread over n rows leaves a last pivot of up to n roundings. */
  static double estimatePivotRoundingError(Index rows) {
    return std::min(100 * static_cast<double>(rows) * kEpsilon<Scalar>, 30 * std::sqrt(kEpsilon<Scalar>));
  }

  static Index computePageSize(const AssemblyTree& tree) {
    int maxContributionSize = 0;
    for (int f = 0; f < tree.getFrontCount(); ++f)
      maxContributionSize = std::max(maxContributionSize, tree.getContributionSize(f));
    constexpr int kMinStripCount = 64;
    constexpr int kColumnBlocksPerPage = 8;
    return Index{std::max(countStrips(maxContributionSize), kMinStripCount)} * kColumnBlocksPerPage * kStripRows *
           kStripRows;
  }

  ContributionBlock<Scalar>& getContributionBlock(int front) {
    return m_contributions[static_cast<std::size_t>(front)];
  }

  EIGEN_EXTRAS_SHARED void factorizeFront(int f, Scratch& scratch) {
    FrontState<Scalar>& state = m_factor.state(f);
    const int *const firstChild = m_tree.children().begin(f), *const lastChild = m_tree.children().end(f);
    state.delayedInCount = 0;
    for (const int* child = firstChild; child != lastChild; ++child) {
      m_breakdownRows[f] = m_breakdownRows[*child];
      if (m_breakdownRows[f] >= 0) return;
      m_factor.state(*child).delayedOffsetInParent = state.delayedInCount;
      state.delayedInCount += m_factor.getDelayedOutCount(*child);
    }

    // 1. Assemble the fully summed columns.
    const FrontalMatrix<Scalar> front = initializeFront(f, scratch);
    assembleOriginalEntries(f, front, scratch);
    for (const int* child = firstChild; child != lastChild; ++child) extendAddToFullySummed(*child, front, scratch);

    // 2. Eliminate them.
    scratch.permutation.resize(2 * front.fullySummedCount());
    const std::array<int*, 2> permutation{scratch.permutation.data(),
                                          scratch.permutation.data() + front.fullySummedCount()};
    for (int* const list : permutation) std::iota(list, list + front.fullySummedCount(), 0);
    const auto outcome = FrontFactorization<Scalar>(front, m_pivotRule, permutation, scratch.backup).run();
    state.pivots = outcome.pivots;
    state.permutation.clear();
    if (outcome.hasPivoted) state.permutation.append(scratch.permutation.data(), scratch.permutation.size());
    // With pivoting, a root with finite entries always has a pivot.
    const bool canDelay = m_pivotRule.mode == PivotMode::Threshold && m_tree.getContributionSize(f) > 0;
    if (state.pivots < front.fullySummedCount() && !canDelay) {
      m_breakdownRows[f] = m_factor.getGlobalIndex(0, f, state.pivots);
      return;
    }
    recordPivotStatistics(front, state.pivots, scratch);
    if (outcome.hasPivoted) scratch.outcome.hasPivoted = true;
    if (outcome.hasZeroPivot) scratch.outcome.hasZeroPivot = true;

    // 3. Form the contribution block. The product overwrites uninitialised memory, so the extend-add comes second.
    if (state.pivots < front.rows()) computeSchurComplement(f, front);
    constexpr std::size_t kMaxRetainedBytes = 4 * kHugePage;
    if (scratch.upper.bytes() > kMaxRetainedBytes) scratch.upper = {};
    for (const int* child = firstChild; child != lastChild; ++child) {
      extendAddToContributionBlock(*child, f, scratch);
      getContributionBlock(*child).release(m_pool);
    }
  }

  FrontalMatrix<Scalar> initializeFront(int f, Scratch& scratch) {
    FrontState<Scalar>& state = m_factor.state(f);
    const Index size = FrontalMatrix<Scalar>::computeStorageSize(m_factor.rows(f), m_factor.fullySummedCount(f),
                                                                 m_pivotRule.hermitian);
    state.enlargedValues.clear();
    if (state.delayedInCount > 0) state.enlargedValues.resize(size);
    Scalar* const memory =
        state.delayedInCount > 0 ? state.enlargedValues.data() : m_factor.values.data() + state.valueStart;
    forCheapRanges(size / kStripRows, [memory](int begin, int end, int) {
      std::fill(memory + Index{begin} * kStripRows, memory + Index{end} * kStripRows, Scalar(0));
    });
    FrontalMatrix<Scalar> front = FrontalMatrix<Scalar>::fromStorage(
        memory, m_factor.rows(f), m_factor.fullySummedCount(f), m_pivotRule.hermitian);
    if (m_pivotRule.hermitian) {
      scratch.upper.clear();
      scratch.upper.resize(front.side(0).size());
      front.sides[1].data = scratch.upper.data();
    }
    scratch.offsets.resize(front.side(0).strips() * kStripRows);
    for (int s = 0; s < front.side(0).strips(); ++s) {
      std::iota(&scratch.offsets[s * kStripRows], &scratch.offsets[s * kStripRows] + kStripRows,
                front.side(0).getStripOffset(s));
    }
    return front;
  }

  void assembleOriginalEntries(int f, const FrontalMatrix<Scalar>& front, Scratch& scratch) const {
    const Interval supernode = m_tree.getSupernode(f);
    const int first = m_factor.state(f).delayedInCount;
    scratch.globalToLocal.resize(m_tree.order().size());
    int* const globalToLocal = scratch.globalToLocal.data();
    std::iota(globalToLocal + supernode.begin, globalToLocal + supernode.end, first);
    for (int k = 0; k < m_tree.getContributionSize(f); ++k)
      globalToLocal[m_tree.getContributionRows(f)[k]] = front.fullySummedCount() + k;

    for (int side = 0; side < m_pivotRule.sides(); ++side) {
      const Input& input = m_inputs[static_cast<std::size_t>(side)];
      const CsrView<Scalar> A = input.matrix;
      const int *const source = input.outer->source.data(), *const position = input.inner->position.data();
      const Real* const scales = input.inner->scale.data();
      const Index* const offsets = scratch.offsets.data();
      for (int k = supernode.begin; k < supernode.end; ++k) {
        prefetchRows(A, source, k, A.rows);
        prefetchValues(A, A.values, source, k, A.rows);
        Scalar* const column = front.side(side).at(0, first + k - supernode.begin);
        const Real scale = input.outer->scale[source[k]];
        for (int e = A.begin(source[k]), end = A.end(source[k]); e < end; ++e) {
          const int row = position[A.columns[e]];
          if (row < k + side) continue;
          column[offsets[globalToLocal[row]]] +=
              (side == 0 ? Eigen::numext::conj(A.values[e]) : A.values[e]) * scale * scales[A.columns[e]];
        }
      }
    }
  }

  /** Sets `scratch.relativeIndices`, which increase with the child's rows. Returns the first of those rows that is
   * not fully summed in the parent. */
  int computeRelativeIndices(int child, int fullySummedCount, Scratch& scratch) const {
    scratch.relativeIndices.resize(m_factor.rows(child));
    int split = m_factor.state(child).pivots;
    m_factor.forEachContributionRow(child,
                                    [&, relativeIndices = scratch.relativeIndices.data()](int row, int relativeIndex) {
                                      relativeIndices[row] = relativeIndex;
                                      split += relativeIndex < fullySummedCount;
                                    });
    return split;
  }

  /** Calls `add(side, that side of the child's block, some of its columns)` in parallel. */
  template <class Add>
  void forEachContributionChunk(int child, Interval columns, const Add& add) {
    const ContributionBlock<Scalar>& contribution = getContributionBlock(child);
    const std::int64_t work =
        Index{columns.size()} * (2 * contribution.columns().end - columns.begin - columns.end) / 4;
    forEachChunk(columns, kColumnsPerChunk, work, [&](Interval subrange) {
      for (int side = 0; side < m_pivotRule.sides(); ++side) add(side, contribution.side(side), subrange);
    });
  }

  /** A column of a panel is scattered over its strips, so several columns are added together, a few rows at a time. */
  EIGEN_EXTRAS_SHARED void extendAddToFullySummed(int child, const FrontalMatrix<Scalar>& front, Scratch& scratch) {
    const Interval rows{m_factor.state(child).pivots, m_factor.rows(child)};
    const int split = computeRelativeIndices(child, front.fullySummedCount(), scratch);
    const int* const relativeIndices = scratch.relativeIndices.data();
    const Index* const offsets = scratch.offsets.data();
    forEachContributionChunk(child, {rows.begin, split}, [&](int side, const auto& from, Interval all) {
      for (int chunk = 0; chunk < all.countChunks(kColumnsPerChunk); ++chunk) {
        const Interval columns = all.getChunk(chunk, kColumnsPerChunk);
        const int firstFullRow = rows.end - (rows.end - columns.end) / kStripRows * kStripRows;
        const Scalar* entries[kColumnsPerChunk];
        Scalar* targets[kColumnsPerChunk];
        for (int c = 0; c < columns.size(); ++c) {
          const int j = columns.begin + c;
          targets[c] = front.side(side).at(0, relativeIndices[j]);
          entries[c] = from.diagonal(j);
          for (int i = j; i < firstFullRow; ++i) targets[c][offsets[relativeIndices[i]]] += *entries[c]++;
        }
        for (int i = firstFullRow; i < rows.end; i += kStripRows) {
          Index rowOffsets[kStripRows];
          for (int k = 0; k < kStripRows; ++k) rowOffsets[k] = offsets[relativeIndices[i + k]];
          for (int c = 0; c < columns.size(); ++c) {
            Scalar* const column = targets[c];
            const Scalar* const values = entries[c] + (i - firstFullRow);
            EIGEN_EXTRAS_UNROLL
            for (int k = 0; k < kStripRows; ++k) column[rowOffsets[k]] += values[k];
          }
        }
      }
    });
  }

  EIGEN_EXTRAS_SHARED void extendAddToContributionBlock(int child, int f, Scratch& scratch) {
    const Interval rows{computeRelativeIndices(child, m_factor.fullySummedCount(f), scratch), m_factor.rows(child)};
    if (rows.size() == 0) return;
    const int* const relativeIndices = scratch.relativeIndices.data();
    forEachContributionChunk(child, rows, [&](int side, const auto& from, Interval columns) {
      const auto target = getContributionBlock(f).side(side);
      for (int j = columns.begin; j < columns.end; ++j) {
        const int diagonal = relativeIndices[j];
        const Scalar* entries = from.diagonal(j);
        Scalar* const column = target.diagonal(diagonal);
        int i = j;
        for (; i + kStripRows <= rows.end; i += kStripRows, entries += kStripRows) {
          if (relativeIndices[i + kStripRows - 1] - relativeIndices[i] == kStripRows - 1) {  // Most are contiguous.
            StripColumn<Scalar>::Map(column + (relativeIndices[i] - diagonal)) += StripColumn<Scalar>::Map(entries);
          } else {
            EIGEN_EXTRAS_UNROLL
            for (int k = 0; k < kStripRows; ++k) column[relativeIndices[i + k] - diagonal] += entries[k];
          }
        }
        for (; i < rows.end; ++i) column[relativeIndices[i] - diagonal] += *entries++;
      }
    });
  }

  EIGEN_EXTRAS_SHARED void computeSchurComplement(int f, const FrontalMatrix<Scalar>& front) {
    constexpr int kTileStrips = 12;  // In strips, each way.
    const Interval columns{m_factor.state(f).pivots, front.rows()}, strips = columns.strips();
    getContributionBlock(f) = ContributionBlock<Scalar>(columns, m_pivotRule.sides(), m_pool);
    const ContributionBlock<Scalar>& contribution = getContributionBlock(f);
    const int tiles = strips.countChunks(kTileStrips), tilesPerSide = tiles * (tiles + 1) / 2;
    const auto formTile = [&](int task, int) {
      const int side = task / tilesPerSide;
      int row = 0, column = task % tilesPerSide;  // The tiles of a lower triangle are numbered row by row.
      while (column > row) {
        ++row;
        column -= row;
      }
      const Interval blocks = strips.getChunk(column, kTileStrips);
      subtractPanelProduct(front.side(side), front.side(1 - side), {0, columns.begin}, contribution.side(side),
                           strips.getChunk(row, kTileStrips),
                           {columns.intersectStrip(blocks.begin).begin, columns.intersectStrip(blocks.end - 1).end},
                           true);
    };
    parallelFor(
        m_pivotRule.sides() * tilesPerSide,
        m_pivotRule.sides() * estimateProductWork<Scalar>(columns.size(), columns.size() / 2, columns.begin + 8),
        formTile);

    // The delayed columns were assembled in the front, and become part of the contribution block.
    for (int side = 0; side < m_pivotRule.sides(); ++side) {
      for (int j = columns.begin; j < front.fullySummedCount(); ++j) {
        Scalar* const delayed = contribution.side(side).diagonal(j);
        for (int i = j; i < front.rows(); ++i) delayed[i - j] += front.side(side)(i, j);
      }
    }
  }

  void recordPivotStatistics(const FrontalMatrix<Scalar>& front, int pivots, Scratch& scratch) const {
    Outcome& outcome = scratch.outcome;
    for (int k = 0; k < pivots; ++k) {
      const Real offDiagonal = m_pivotRule.hermitian ? magnitude(front.inverseOffDiagonals[k]) : 0;
      outcome.largestInversePivot =
          std::max<double>(outcome.largestInversePivot, std::max(magnitude(front.inversePivots[k]), offDiagonal));
      scratch.negativePivots += Eigen::numext::real(front.inversePivots[k]) < 0;
    }
  }

  Factor<Scalar>& m_factor;
  const AssemblyTree& m_tree;
  std::array<Input, 2> m_inputs;
  PivotRule m_pivotRule;
  PagePool<Scalar> m_pool;
  std::vector<ContributionBlock<Scalar>> m_contributions;
  Buffer<int> m_breakdownRows;  ///< In the front or a descendant.
  Slots<Scratch> m_scratch;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
