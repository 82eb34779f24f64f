// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <vector>

#include "../../Symbolic/AssemblyTree.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The result of pivoting in one front. Its rows are ordered as follows; the first two groups are fully summed:
 *
 *     before pivoting:  | delayed by the children | supernode | contribution rows |
 *     after:            |        pivots        |   delayed    | contribution rows |
 */
template <class Scalar>
struct FrontState {
  int delayedInCount = 0;
  int pivots = 0;
  int pivotStart = 0;             ///< The number of pivots in earlier fronts.
  int delayedOffsetInParent = 0;  ///< The parent's local index of this front's first delayed row.
  Index valueStart = 0;
  Index vectorStart = 0;          ///< The offset of its rows in the solve workspace.
  Buffer<Scalar> enlargedValues;  ///< Holds the values if delayed pivots have enlarged the front.
  /** The local index before pivoting of each fully summed row, then of each column. Empty for the identity. */
  Buffer<int> permutation;
};

/** The factors of a scaled and ordered matrix, front by front. */
template <class Scalar>
struct Factor {
  AssemblyTree tree;
  bool hermitian = false;
  std::vector<FrontState<Scalar>> states;
  Index predictedValueCount = 0;
  Buffer<Scalar> values;
  Index vectorRows = 0;

  Factor() = default;
  EIGEN_EXTRAS_COLD Factor(AssemblyTree fronts, bool isHermitian)
      : tree(std::move(fronts)), hermitian(isHermitian), states(static_cast<std::size_t>(tree.getFrontCount())) {
    for (int f = 0; f < tree.getFrontCount(); ++f) {
      state(f).valueStart = predictedValueCount;
      predictedValueCount +=
          FrontalMatrix<Scalar>::computeStorageSize(tree.rows(f), tree.getSupernode(f).size(), hermitian);
    }
  }

  FrontState<Scalar>& state(int front) { return states[static_cast<std::size_t>(front)]; }
  const FrontState<Scalar>& state(int front) const { return states[static_cast<std::size_t>(front)]; }
  int rows(int front) const { return state(front).delayedInCount + tree.rows(front); }
  int fullySummedCount(int front) const { return state(front).delayedInCount + tree.getSupernode(front).size(); }
  Interval getPivots(int front) const {
    return {state(front).pivotStart, state(front).pivotStart + state(front).pivots};
  }
  int getDelayedOutCount(int front) const { return fullySummedCount(front) - state(front).pivots; }

  FrontalMatrix<const Scalar> getFrontalMatrix(int front) const {
    const FrontState<Scalar>& frontState = state(front);
    return FrontalMatrix<const Scalar>::fromStorage(
        frontState.delayedInCount > 0 ? frontState.enlargedValues.data() : values.data() + frontState.valueStart,
        rows(front), fullySummedCount(front), hermitian);
  }

  /** Calls `visit(row, local index in the parent before pivoting)` for each row of the contribution block. */
  template <class Visit>
  void forEachContributionRow(int front, const Visit& visit) const {
    if (tree.parent(front) == tree.getFrontCount()) return;
    const FrontState<Scalar>& frontState = state(front);
    const int first = fullySummedCount(front), shift = state(tree.parent(front)).delayedInCount;
    for (int row = frontState.pivots; row < first; ++row)
      visit(row, frontState.delayedOffsetInParent + row - frontState.pivots);
    const int* const relativeIndices = tree.getRelativeIndices(front);
    for (int k = 0, count = tree.getContributionSize(front); k < count; ++k)
      visit(first + k, shift + relativeIndices[k]);
  }

  /** The index in the assembly tree's ordering of the row (side 0) or column (side 1) at `localIndex` after
   * pivoting. */
  int getGlobalIndex(int side, int front, int localIndex) const {
    if (localIndex >= fullySummedCount(front))
      return tree.getContributionRows(front)[localIndex - fullySummedCount(front)];
    for (;;) {  // Follows a delayed pivot down to its original front.
      const FrontState<Scalar>& frontState = state(front);
      if (!frontState.permutation.empty())
        localIndex = frontState.permutation[side * fullySummedCount(front) + localIndex];
      if (localIndex >= frontState.delayedInCount)
        return tree.getSupernode(front).begin + localIndex - frontState.delayedInCount;
      front = *std::partition_point(tree.children().begin(front), tree.children().end(front), [&](int child) {
        return state(child).delayedOffsetInParent + getDelayedOutCount(child) <= localIndex;
      });
      localIndex += state(front).pivots - state(front).delayedOffsetInParent;
    }
  }

  EIGEN_EXTRAS_COLD std::size_t bytes() const {
    std::size_t sum = tree.bytes() + values.bytes() + states.capacity() * sizeof(FrontState<Scalar>);
    for (const FrontState<Scalar>& frontState : states)
      sum += frontState.enlargedValues.bytes() + frontState.permutation.bytes();
    return sum;
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
