// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Scalars.h"

// Dense blocks of a few rows. Eigen's dynamic-size matrices would cost every user seconds of compile time, and
// allocate on each call.

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A block dimension that the compiler knows, unless `Fixed` is Eigen::Dynamic. */
template <int Fixed>
struct Extent {
  int value;
  constexpr operator int() const { return Fixed == Eigen::Dynamic ? value : Fixed; }
};

/** Calls `function(Extent)`. The common sizes of a mesh node get their own code. */
template <class Function>
void withNodeSize(int size, const Function& function) {
  if (size == 2) return function(Extent<2>{2});
  if (size == 3) return function(Extent<3>{3});
  if (size == 6) return function(Extent<6>{6});
  function(Extent<Eigen::Dynamic>{size});
}

/** Calls `function(unknowns per fine node, unknowns per coarse node)` with Extents. Scalar problems, and elasticity
 * in two and three dimensions on every level, get their own code. */
template <class Function>
void withBlockShape(int fine, int coarse, const Function& function) {
  if (fine == 1 && coarse == 1) return function(Extent<1>{1}, Extent<1>{1});
  if (fine == 2 && coarse == 3) return function(Extent<2>{2}, Extent<3>{3});
  if (fine == 3 && coarse == 3) return function(Extent<3>{3}, Extent<3>{3});
  if (fine == 3 && coarse == 6) return function(Extent<3>{3}, Extent<6>{6});
  if (fine == 6 && coarse == 6) return function(Extent<6>{6}, Extent<6>{6});
  function(Extent<Eigen::Dynamic>{fine}, Extent<Eigen::Dynamic>{coarse});
}

/** out += a b, for row-major blocks of `rows` x `inner` and `inner` x `cols`. For column-major ones, swap a and b. */
template <class Scalar, int Rows, int Inner, int Cols>
EIGEN_ALWAYS_INLINE void addProduct(Extent<Rows> rows, Extent<Inner> inner, Extent<Cols> cols,
                                    const Scalar* __restrict a, const Scalar* __restrict b, Scalar* __restrict out) {
  if constexpr (Cols == Eigen::Dynamic || Cols == 1) {
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < cols; ++j) {
        Scalar sum = times(a[i * inner], b[j]);
        for (int k = 1; k < inner; ++k) sum += times(a[i * inner + k], b[k * cols + j]);
        out[i * cols + j] += sum;
      }
    }
  } else {
    using Row = Eigen::Array<Scalar, Cols, 1>;
    for (int i = 0; i < rows; ++i) {
      Row sum = Row::Map(out + i * Cols);
      for (int k = 0; k < inner; ++k) sum += a[i * inner + k] * Row::Map(b + k * Cols);
      Row::Map(out + i * Cols) = sum;
    }
  }
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
