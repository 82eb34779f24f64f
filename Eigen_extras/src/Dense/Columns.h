// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <functional>

#include "../Support/Basics.h"
#include "../Support/Buffer.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Right-hand sides that one pass over a matrix serves: a cache line of them. */
template <class Scalar>
inline constexpr int kPanelWidth = std::clamp<int>(64 / sizeof(Scalar), 2, 8);

/** Some columns of a caller's column-major array. */
template <class Scalar>
struct Columns {
  Scalar* data;
  Index stride = 0;
  int count = 1;

  Scalar& operator()(Index row, int column) const { return data[column * stride + row]; }
};

/** b, or a copy of it in `copy` if it overlaps x, as in `v = solver.solve(v)`. */
template <class Scalar>
Columns<const Scalar> copyIfAliased(Columns<Scalar> x, Columns<const Scalar> b, Index rows, Buffer<Scalar>& copy) {
  if (!(std::less<>()(b.data, &x(rows - 1, x.count - 1) + 1) && std::less<>()(x.data, &b(rows - 1, b.count - 1) + 1)))
    return b;
  for (int c = 0; c < b.count; ++c) copy.append(&b(0, c), rows);
  return {copy.data(), rows, b.count};
}

template <class Derived>
inline constexpr bool kIsColumnMajorArray =
    (int{Derived::Flags} & Eigen::DirectAccessBit) != 0 && Derived::InnerStrideAtCompileTime == 1 &&
    (!Derived::IsRowMajor || Derived::ColsAtCompileTime == 1);

/** Calls `use(b, x)` on groups of at most `width` columns of two dense Eigen objects. One that is not a column-major
 * array in memory is copied to one, and x is copied back. */
template <class Rhs, class Dest, class Use>
void forColumnGroups(const Rhs& b, Dest& x, int width, const Use& use) {
  using Scalar = typename Dest::Scalar;
  using Plain = Eigen::Matrix<Scalar, Eigen::Dynamic, Dest::ColsAtCompileTime == 1 ? 1 : Eigen::Dynamic>;
  if constexpr (!kIsColumnMajorArray<Rhs>) {
    forColumnGroups(Plain(b), x, width, use);
  } else if constexpr (!kIsColumnMajorArray<Dest>) {
    Plain copy = x.matrix();
    forColumnGroups(b, copy, width, use);
    x.matrix() = copy;
  } else {
    for (Index first = 0; first < x.cols() && x.rows() > 0; first += width) {
      const int count = static_cast<int>(std::min<Index>(width, x.cols() - first));
      use(Columns<const Scalar>{b.data() + first * b.outerStride(), b.outerStride(), count},
          Columns<Scalar>{x.data() + first * x.outerStride(), x.outerStride(), count});
    }
  }
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
