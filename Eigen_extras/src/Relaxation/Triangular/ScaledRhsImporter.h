// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Dense/BlockDiagonal.h"
#include "../../Krylov/StoredOrder.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Permutes the right-hand side into storage order and scales it by D^-1, each tile just before a sweep reads it. */
template <int Width, class Scalar>
class ScaledRhsImporter {
 public:
  ScaledRhsImporter(const StoredOrder& order, BlockDiagonal<Scalar> inverseD, Columns<const Scalar> from, Scalar* to)
      : m_order(order), m_inverseD(inverseD), m_from(from.data), m_to(to) {
    if constexpr (Width > 1) order.importRows<Width>(from, to);
  }
  void operator()(int index) const {
    const Tile tile = m_order.tile(index);
    Scalar* const rows = m_to + tile.first * Width;
    if (Width == 1) m_order.importTile(tile, m_from, rows);
    m_inverseD.template multiply<Width>(tile.first, tile.count, rows, rows);
  }

 private:
  StoredOrder m_order;
  BlockDiagonal<Scalar> m_inverseD;
  const Scalar* m_from;
  Scalar* m_to;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
