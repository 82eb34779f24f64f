// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Buffer.h"
#include "Blocks.h"
#include "Vectors.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A view of a diagonal matrix, of numbers or of column-major blocks. Runs of rows start and end with a block. */
template <class Scalar>
struct BlockDiagonal {
  const Scalar* values = nullptr;
  int blockSize = 1;

  /** out = rows [first, first + count) of this matrix times `in`. Both point at the first of those rows, may be the
   * same, and hold `Width` values per row. */
  template <int Width = 1>
  EIGEN_EXTRAS_SHARED void multiply(Index first, Index count, const Scalar* in, Scalar* out) const {
    const Scalar* const blocks = values + first * blockSize;
    if (blockSize == 1) {
      EIGEN_EXTRAS_SIMD()
      for (Index row = 0; row < count; ++row) {
        for (int w = 0; w < Width; ++w) out[row * Width + w] = times(blocks[row], in[row * Width + w]);
      }
      return;
    }
    Buffer<Scalar> product(blockSize);
    withNodeSize(blockSize, [&](auto size) {
      Buffer<Scalar> column(size);
      for (Index row = 0; row < count; row += size) {
        for (int w = 0; w < Width; ++w) {
          for (int i = 0; i < size; ++i) {
            column[i] = in[(row + i) * Width + w];
            product[i] = 0;
          }
          addProduct(Extent<1>{1}, size, size, column.data(), blocks + row * size, product.data());
          for (int i = 0; i < size; ++i) out[(row + i) * Width + w] = product[i];
        }
      }
    });
  }

  /** Re(u^H D v) over those rows. */
  EIGEN_EXTRAS_SHARED double weightedDot(Index first, Index count, const Scalar* u, const Scalar* v) const {
    if constexpr (!kIsComplex<Scalar>) {
      if (blockSize == 1)
        return sumInLanes<Scalar>(count, [=, d = values + first](Index k) { return u[k] * (d[k] * v[k]); });
    }
    Buffer<Scalar> weighted(count);
    multiply(first, count, v, weighted.data());
    return realDot(u, weighted.data(), count);
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
