// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "IncompleteSystem.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The rows of L (side 0) or of U (side 1), for the unscaled matrix in stored order.
 *
 * R A C = D (I + L) (I + U) and E = R^-1 D give A = (E (I + L) E^-1) (E (I + U) C^-1), in which L keeps its unit
 * diagonal. */
template <class Scalar>
EIGEN_EXTRAS_COLD CsrMatrix<Scalar> exportIncompleteTriangle(const IncompleteSystem<Scalar>& incomplete, int side) {
  const IncompleteFactors<Scalar>& factors = incomplete.factors;
  const SweepLayout& layout = factors.layout;
  const bool isLower = side == 0;
  const Buffer<int>& columns = isLower ? factors.columns.lower : factors.columns.upper;
  const auto& entries = isLower ? factors.lower.entries : factors.upper.entries;
  const auto getInverseE = [&](int row) { return factors.inverseDiagonal[row] * incomplete.system.rowScales[row]; };

  CsrMatrix<Scalar> result{{layout.rows, Buffer<int>(1, 0), {}}, {}};
  for (int t = 0; t < layout.tiles(); ++t) {
    const Tile tile = layout.order().tile(t);
    // A tile's rows of U are stored backwards.
    Index boundary = isLower ? layout.lower.tileStart[t] : layout.upper.tileStart[t + 1];
    for (Index k = 0; k < tile.count; ++k) {
      const auto row = static_cast<int>(tile.first + k);
      const int count = TriangleShape::widthOf(isLower ? layout.lower.steps[row]
                                                       : layout.upper.steps[tile.first + tile.count - 1 - k]);
      const Index first = isLower ? boundary : boundary - count;
      boundary += isLower ? count : -count;
      const auto append = [&](int column, Scalar value) {
        const Scalar columnFactor = isLower ? getInverseE(column) : Scalar(1) / incomplete.system.columnScales[column];
        result.pattern.columns.push_back(column);
        result.values.push_back(isLower && column == row ? value : value * columnFactor / getInverseE(row));
      };
      append(row, Scalar(1));
      for (Index e = first; e < first + count; ++e) append(columns[e], Scalar(entries[e]));
      result.pattern.starts.push_back(checkedCount(result.values.size(), "entries of an exported factor"));
    }
  }
  return result;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
