// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Kernels.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** y = T x on one tile, where T is L forward and U backward, and y points at the tile's first row. For operations too
 * infrequent to justify a fused kernel. */
template <Direction Dir, class Scalar, class Entry>
void multiplyTriangle(const SweepMatrix<Scalar, Entry>& matrix, int tile, const Scalar* x, Scalar* y) {
  multiplyTile<Dir>(matrix, tile, x, [y, origin = matrix.layout.tileStart[tile]](auto at, const auto& product, auto&) {
    at.first -= origin;
    at(y) = product;
  });
}

/** y = A x, in stored order. */
template <class Scalar, class Entry>
EIGEN_EXTRAS_SHARED void multiplyInStoredOrder(const SweepMatrix<Scalar, Entry>& matrix, const Scalar* x, Scalar* y) {
  constexpr RealOf<Scalar> kOne = 1;
  matrix.layout.order().forEachTile([&](Tile tile) {
    Buffer<Scalar> upper(tile.count);
    Scalar* const rows = y + tile.first;
    multiplyTriangle<Direction::Forward>(matrix, tile.index, x, rows);
    multiplyTriangle<Direction::Backward>(matrix, tile.index, x, upper.data());
    axpby(rows, kOne, kOne, x + tile.first, kOne, upper.data(), tile.count);
    matrix.D().multiply(tile.first, tile.count, rows, rows);
  });
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
