// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cmath>

#include "../Sparse/RowBuilder.h"
#include "../Sparse/StoredMatrix.h"
#include "../Sparse/Transpose.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The column intersection graph: the pattern of A^T A, whose Cholesky factor is the R of A's QR factorisation. As in
 * COLAMD, dense rows are ignored: each would add a clique, at quadratic cost, that says nothing about the order of its
 * columns. */
template <class StorageIndex>
OwnedPattern buildColumnIntersectionGraph(const StoredPattern<StorageIndex>& stored) {
  const OwnedPattern transposed = mergeWithTranspose(stored.pattern, kNoEntry, kEveryEntry);
  const int cols = static_cast<int>(stored.cols());
  constexpr double kMinDenseThreshold = 16;
  constexpr double kDenseThresholdFactor = 10;
  const double denseThreshold = std::max(kMinDenseThreshold, kDenseThresholdFactor * std::sqrt(cols));
  const auto multiplyPatterns = [&](const auto& byRow, const auto& byColumn) {
    return buildDeduplicatedPattern(cols, cols, 4 * byRow.work(), [&](int column, const auto& add) {
      byColumn.forEachColumn(column, [&](int row) {
        if (byRow.length(row) > denseThreshold) return;
        add(byRow.columns + byRow.begin(row), byRow.length(row), [](auto other) { return static_cast<int>(other); });
      });
    });
  };
  return stored.rowMajor ? multiplyPatterns(stored.pattern, transposed.view())
                         : multiplyPatterns(transposed.view(), stored.pattern);
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
