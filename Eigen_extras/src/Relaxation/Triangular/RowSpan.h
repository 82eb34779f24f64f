// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <optional>

#include "SweepMatrix.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Allocates vectors in storage order from one block of memory. A vector may have several columns, stored row-major.
 * Zeros follow its last row, for padding entries to reference. */
template <class Scalar>
class SweepVectorArena {
 public:
  static Index getVectorSize(const SweepLayout& layout, int width = 1) {
    // An odd number of cache lines, so that vectors which advance together do not share cache sets.
    return (ceilDiv((Index{layout.rows} + layout.nodeSize) * width, 16) | 1) * 16;
  }
  explicit SweepVectorArena(Scalar* block) : m_next(block) {}

  Scalar* allocate(const SweepLayout& layout, int width = 1) {
    std::fill_n(m_next + Index{layout.rows} * width, layout.nodeSize * width, Scalar(0));
    return std::exchange(m_next, m_next + getVectorSize(layout, width));
  }

 private:
  Scalar* m_next;
};

/** The rows that a kernel is processing: a slice, a single row, or (`Rows` = Dynamic) a whole tile. `at(v)` is those
 * rows of the vector v, so the vector arithmetic that is fused into a sweep is written once for all three.
 *
 * That arithmetic has real factors, so complex values are viewed as pairs of reals, which Eigen vectorises far better.
 */
template <class Scalar, int Rows, int Width = 1>
struct RowSpan {
  static constexpr int kSize = Rows == Eigen::Dynamic ? Eigen::Dynamic : Rows * Width * kReals<Scalar>;
  using Values = Eigen::Array<RealOf<Scalar>, kSize, 1>;

  Index first;
  Index count = Rows;
  int blockSize = 1;

  template <class Other>
  RowSpan<Other, Rows, Width> of() const {
    return {first, count, blockSize};
  }

  Index reals() const { return count * Width * kReals<Scalar>; }
  Eigen::Map<Values> operator()(Scalar* vector) const { return {asReals(vector + first * Width), reals()}; }
  Eigen::Map<const Values> operator()(const Scalar* vector) const { return {asReals(vector + first * Width), reals()}; }

  /** The product of a SweepMatrix's diagonal, or its inverse, with `values`. */
  template <class Expression>
  Values scale(const Scalar* diagonal, const Expression& values) const {
    static_assert(Width == 1);
    if (kReals<Scalar> == 1 && (Rows != Eigen::Dynamic || blockSize == 1)) return (*this)(diagonal)*values;
    using Scalars = Eigen::Array<Scalar, Rows, 1>;
    Scalars factors;
    Scalars product;
    factors.resize(count);
    product.resize(count);
    const RowSpan whole{0, count};
    whole(factors.data()) = values;
    if (Rows == Eigen::Dynamic && blockSize > 1) {
      BlockDiagonal<Scalar>{diagonal, blockSize}.multiply(first, count, factors.data(), product.data());
    } else if (Rows == 1) {
      product[0] = times(diagonal[first], factors[0]);
    } else {
      product = Scalars::Map(diagonal + first, count) * factors;
    }
    return whole(product.data());
  }
};

template <class Scalar, int Width = 1, class Matrix>
RowSpan<Scalar, Eigen::Dynamic, Width> makeTileSpan(const Matrix& matrix, int tile) {
  const int first = matrix.layout.tileStart[tile];
  return {first, matrix.layout.tileStart[tile + 1] - first, matrix.blockSize};
}

/** Sums Re(conj(u) v) over the spans of one tile, in an order that depends on the layout alone. */
template <class Scalar>
class DotProduct {
 public:
  template <class U, class V>
  void add(const U& u, const V& v) {
    if constexpr (int{U::SizeAtCompileTime} == int{Lanes::SizeAtCompileTime}) {
      m_lanes += u * v;
    } else {
      m_remainder += (u * v).sum();
    }
  }
  RealOf<Scalar> total() const { return m_lanes.sum() + m_remainder; }

 private:
  using Lanes = typename RowSpan<Scalar, kSliceRows>::Values;
  Lanes m_lanes = Lanes::Zero();
  RealOf<Scalar> m_remainder = 0;
};

/** Sums `body(tile)` over all tiles, run in the given direction's order, or in any. */
template <class Sum>
EIGEN_EXTRAS_SHARED Sum sumOverTiles(const TaskGraph& tasks, std::optional<Direction> direction,
                                     FunctionRef<Sum(int tile)> body) {
  Slots<Sum> sums(tasks.size());
  const auto task = [&](int tile, int) { sums[tile] = body(tile); };
  if (direction) {
    tasks.run(*direction, task);
  } else {
    tasks.runInAnyOrder(task);
  }
  Sum sum{};
  for (int tile = 0; tile < tasks.size(); ++tile) sum += sums[tile];
  return sum;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
