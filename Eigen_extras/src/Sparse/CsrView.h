// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Pattern.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A compressed sparse row (CSR) view of a whole matrix with `int` indices, on which the numerical code works.
 * Inside multigrid, entries may be dense row-major blocks (BSR). */
template <class Scalar>
struct CsrView : Pattern<int> {
  const Scalar* values = nullptr;
  int height = 1;
  int width = 1;
  bool isKnownSymmetric = false;  ///< Saves the tests of Symmetry.h.

  int area() const { return height * width; }
  const Scalar* block(Index entry) const { return values + entry * area(); }
};

template <class Scalar>
struct CsrMatrix {
  OwnedPattern pattern;
  Buffer<Scalar> values;
  int height = 1;
  int width = 1;

  CsrView<Scalar> view() const { return {pattern.view(), values.data(), height, width}; }
  std::size_t bytes() const { return pattern.bytes() + values.bytes(); }
};

/** A view of a caller's matrix, with the copy that it may refer to. */
template <class Scalar>
struct CsrRows {
  CsrView<Scalar> view;
  CsrMatrix<Scalar> copy;
  bool isInPlace = false;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
