// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Sparse/CsrView.h"
#include "StoredOrder.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The infinity norm of each row. It replaces the diagonal as a scaling, since that may be zero. */
template <class Scalar>
struct RowNorms {
  Buffer<Scalar> values;
  Buffer<Scalar> inverses;  ///< Zero for an empty row.

  RowNorms() = default;
  /** Row k has the norm `rowMaxima[source[k]]`; a null `source` is the identity. */
  EIGEN_EXTRAS_SHARED explicit RowNorms(const Buffer<RealOf<Scalar>>& rowMaxima, const int* source = nullptr)
      : values(rowMaxima.size()), inverses(rowMaxima.size()) {
    forEachIndex(rowMaxima.size(), [&](int row) {
      RealOf<Scalar> size = rowMaxima[source != nullptr ? source[row] : row];
      if (size > 0) size = std::max(size, std::numeric_limits<RealOf<Scalar>>::min());
      values[row] = size;
      inverses[row] = isInvertible(size) ? 1 / size : 0;
    });
  }

  /** y = A x on one tile, with each row divided by its norm. */
  EIGEN_EXTRAS_SHARED void multiplyScaled(const CsrView<Scalar> A, Tile tile, const Scalar* x, Scalar* y) const {
    for (auto row = static_cast<int>(tile.first); row < tile.first + tile.count; ++row) {
      Scalar sum(0);
      for (int e = A.begin(row), end = A.end(row); e < end; ++e) sum += times(A.values[e], x[A.columns[e]]);
      y[row] = times(inverses[row], sum);
    }
  }

  std::size_t bytes() const { return values.bytes() + inverses.bytes(); }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
