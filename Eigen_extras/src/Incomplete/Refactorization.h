// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/ThreadTables.h"
#include "IncompleteFactors.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Numeric refactorisation: recomputes the incomplete factors on their existing sparsity pattern. */
template <class Scalar>
EIGEN_EXTRAS_SHARED void refactorize(const OrderedSystem<Scalar>& system, const DropRule& rule,
                                     IncompleteFactors<Scalar>& factors) {
  using Stored = SingleOf<Scalar>;
  struct Span {
    const int* columns;
    Stored* values;
    int count;
  };
  const SweepLayout& layout = factors.layout;
  Buffer<Span> upperRows(layout.rows);
  // Each column's slot in the sums of the current row. Slot 0 takes all that lies outside the pattern, and slot 1 is
  // the pivot. L's entries follow, and then U's.
  ThreadTables<int> slotTables(layout.rows);
  layout.tasks.run(Direction::Forward, [&](int index, int thread) {
    const Tile tile = layout.order().tile(index);
    int* const slotOf = slotTables[thread];
    Buffer<Scalar> sums;
    Index lowerStart = layout.lower.tileStart[index];
    Index upperStart = layout.upper.tileStart[index + 1];
    for (Index k = 0; k < tile.count; ++k) {
      const auto i = static_cast<int>(tile.first + k);
      const int upperCount = TriangleShape::widthOf(layout.upper.steps[tile.first + tile.count - 1 - k]);
      upperStart -= upperCount;
      const Span upper{factors.columns.upper.data() + upperStart, factors.upper.entries.data() + upperStart,
                       upperCount};
      upperRows[i] = upper;
      const Span lower{factors.columns.lower.data() + lowerStart, factors.lower.entries.data() + lowerStart,
                       TriangleShape::widthOf(layout.lower.steps[i])};
      lowerStart += lower.count;

      int slots = 1;
      slotOf[i] = slots++;
      for (const Span& span : {lower, upper}) {
        for (int e = 0; e < span.count; ++e) slotOf[span.columns[e]] = slots++;
      }
      sums.resize(slots);
      std::fill(sums.begin(), sums.end(), Scalar(0));
      RealOf<Scalar> offDiagonalSum = 0;
      system.forScaledRow(i, [&](int j, Scalar value) {
        sums[slotOf[j]] += value;
        offDiagonalSum += j == i ? 0 : magnitude(value);
      });
      for (int e = 0; e < lower.count; ++e) {
        const Scalar value = sums[2 + e];
        const Span pivotRow = upperRows[lower.columns[e]];
        for (int p = 0; p < pivotRow.count; ++p)
          sums[slotOf[pivotRow.columns[p]]] -= times(value, Scalar(pivotRow.values[p]));
      }

      const Scalar inverse = reciprocal(rule.computePivot(sums[1], offDiagonalSum));
      factors.inverseDiagonal[i] = inverse;
      slotOf[i] = 0;
      for (const Span& span : {lower, upper}) {
        for (int e = 0; e < span.count; ++e)
          span.values[e] = Stored(times(inverse, sums[std::exchange(slotOf[span.columns[e]], 0)]));
      }
    }
  });
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
