// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "RowSpan.h"

// The two tile kernels behind every sweep, product and CG step: a sparse triangular solve and a triangular product,
// each with a fused epilogue. T is the triangle that a sweep in direction `Dir` solves with: L forward, U backward.
//
//   solveTile:     z = (I + omega T)^-1 rhs(at), then epilogue(at, z)
//   multiplyTile:  epilogue(at, T x)

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Reads one tile of one triangle sequentially. */
template <class Entry, class Column>
struct TriangleCursor {
  static constexpr std::size_t kPrefetchDistance = 640;  ///< In entries.

  template <class Matrix>
  TriangleCursor(const Matrix& matrix, Direction direction, int tile) {
    const SweepLayout& layout = matrix.layout;
    const bool forward = direction == Direction::Forward;
    const TriangleShape& shape = forward ? layout.lower : layout.upper;
    const TriangleValues<Entry>& triangle = forward ? matrix.lower : matrix.upper;
    step = shape.steps.data() + layout.tileSlices[tile];
    lastStep = shape.steps.data() + layout.tileSlices[tile + 1];
    columns = (forward ? matrix.columns.lower : matrix.columns.upper).data() + shape.tileStart[tile];
    values = triangle.entries.data() + shape.tileStart[tile] * layout.nodeSize * layout.nodeSize;
    intraNodeEntries = triangle.intraNodeEntries.empty() ? nullptr : triangle.intraNodeEntries.data();
    rowBoundary = layout.tileStart[forward ? tile : tile + 1];
    firstRow = layout.tileStart[tile];
  }

  /** The row of x that column indices are relative to. For 16-bit indices it is the tile's first row. */
  template <int Width, class Scalar>
  const Scalar* origin(const Scalar* x) const {
    return sizeof(Column) < sizeof(int) ? x + firstRow * Width : x;
  }

  EIGEN_ALWAYS_INLINE void prefetchValues(int offset = 0) const {
    prefetch(values + offset, kPrefetchDistance * sizeof(Entry));
  }
  EIGEN_ALWAYS_INLINE void prefetchAhead() const {
    prefetchValues();
    prefetch(columns, kPrefetchDistance * sizeof(Column));
  }

  /** Advances by `rows` rows and returns the lowest of their indices. */
  template <Direction Dir>
  Index advance(int rows) {
    if constexpr (Dir == Direction::Forward) {
      return std::exchange(rowBoundary, rowBoundary + rows);
    } else {
      rowBoundary -= rows;
      return rowBoundary;
    }
  }

  const int* step;
  const int* lastStep;
  const Column* columns;
  const Entry* values;
  const Entry* intraNodeEntries;
  Index rowBoundary;
  Index firstRow;
};

template <class Matrix>
TriangleCursor(const Matrix& matrix, Direction, int)
    -> TriangleCursor<std::decay_t<decltype(matrix.lower.entries[0])>, std::decay_t<decltype(matrix.columns.lower[0])>>;

/** sum += factor * (one row of a vector of `Width` columns). The sum is given as reals. */
template <int Width, class Scalar>
EIGEN_ALWAYS_INLINE void addRow(RealOf<Scalar>* sum, const Scalar& factor, const Scalar* row) {
  if constexpr (Width == 1 && kReals<Scalar> == 1) {
    *sum += factor * *row;
  } else if constexpr (Width == 1) {
    const RealOf<Scalar>* const a = asReals(&factor);
    const RealOf<Scalar>* const b = asReals(row);
    const RealOf<Scalar> real = a[0] * b[0] - a[1] * b[1];
    const RealOf<Scalar> imaginary = a[0] * b[1] + a[1] * b[0];
    sum[0] += real;
    sum[1] += imaginary;
  } else {
    using Row = Eigen::Array<Scalar, Width, 1>;
    using Reals = typename RowSpan<Scalar, 1, Width>::Values;
    if constexpr (kReals<Scalar> == 1) {
      Reals::Map(sum) += factor * Row::Map(row);
    } else {
      const Row product = factor * Row::Map(row);
      Reals::Map(sum) += Reals::Map(asReals(product.data()));
    }
  }
}

/** Adds the products of the cursor's next kSliceRows entries to as many sums, and advances the cursor. */
template <int Width, class Cursor, class Scalar, class Sums>
EIGEN_ALWAYS_INLINE void addLanes(Cursor& cursor, const Scalar* x, Sums& sums) {
  cursor.prefetchAhead();
  Scalar factors[kSliceRows];
  EIGEN_EXTRAS_UNROLL
  for (int lane = 0; lane < kSliceRows; ++lane) factors[lane] = Scalar(cursor.values[lane]);
  if constexpr (Width == 1) {
    Sums gathered;
    EIGEN_EXTRAS_UNROLL
    for (int lane = 0; lane < kSliceRows; ++lane) {
      const RealOf<Scalar>* const reals = asReals(x + cursor.columns[lane]);
      for (int r = 0; r < kReals<Scalar>; ++r) gathered[kReals<Scalar> * lane + r] = reals[r];
    }
    if constexpr (std::is_same_v<decltype(cursor.values), const Scalar*>) {
      sums += RowSpan<Scalar, kSliceRows>{0}.scale(cursor.values, gathered);
    } else {
      sums += RowSpan<Scalar, kSliceRows>{0}.scale(factors, gathered);
    }
  } else {
    EIGEN_EXTRAS_UNROLL
    for (int lane = 0; lane < kSliceRows; ++lane) {
      addRow<Width>(sums.data() + lane * Width * kReals<Scalar>, factors[lane],
                    x + Index{cursor.columns[lane]} * Width);
    }
  }
  cursor.columns += kSliceRows;
  cursor.values += kSliceRows;
}

/** The product of the cursor's next `width` entries, which are one row, with x. */
template <int Width, class Cursor, class Scalar>
EIGEN_ALWAYS_INLINE auto sumRow(Cursor& cursor, int width, const Scalar* x) {
  using Sum = typename RowSpan<Scalar, 1, Width>::Values;
  Sum sums[2] = {Sum::Zero(), Sum::Zero()};
  if constexpr (Width == 1) {
    if (width >= 2 * kSliceRows) {
      using Lanes = typename RowSpan<Scalar, kSliceRows>::Values;
      Lanes lanes = Lanes::Zero();
      for (; width >= kSliceRows; width -= kSliceRows) addLanes<1>(cursor, x, lanes);
      sums[1] = Eigen::Array<RealOf<Scalar>, kReals<Scalar>, kSliceRows>::Map(lanes.data()).rowwise().sum();
    }
  }
  cursor.prefetchAhead();
  const auto add = [&](int k, int accumulator) {
    addRow<Width>(sums[accumulator].data(), Scalar(cursor.values[k]), x + Index{cursor.columns[k]} * Width);
  };
  int k = 0;
  for (; k + 1 < width; k += 2) {
    add(k, 0);
    add(k + 1, 1);
  }
  if (k < width) add(k, 0);
  cursor.columns += width;
  cursor.values += width;
  return Sum(sums[0] + sums[1]);
}

/** Calls `visit(at, T x)` for each slice. The rows of a slice are independent, so their sums fill a vector register. */
template <Direction Dir, int Width, class Cursor, class Scalar, class Visit>
EIGEN_ALWAYS_INLINE void traverseSlices(Cursor cursor, const Scalar* x, const Visit& visit) {
  x = cursor.template origin<Width>(x);
  for (; cursor.step != cursor.lastStep; ++cursor.step) {
    const int step = *cursor.step;
    const int width = TriangleShape::widthOf(step);
    if (TriangleShape::rowsOf(step) > 1) {
      using Span = RowSpan<Scalar, kSliceRows, Width>;
      typename Span::Values sums = Span::Values::Zero();
      for (int k = 0; k < width; ++k) addLanes<Width>(cursor, x, sums);
      visit(Span{cursor.template advance<Dir>(kSliceRows)}, sums);
    } else {
      const auto sum = sumRow<Width>(cursor, width, x);
      visit(RowSpan<Scalar, 1, Width>{cursor.template advance<Dir>(1)}, sum);
    }
  }
}

/** sums = the product of the cursor's next `count` blocks with x. Each block has its own accumulator, which shortens
 * the dependency chain. */
template <int Width, int Size, class Cursor, class Scalar, class Sums>
EIGEN_ALWAYS_INLINE void sumBlocks(Cursor& cursor, int count, Extent<Size> nodeSize, const Scalar* x, Sums& sums,
                                   Sums& block) {
  using Entry = std::decay_t<decltype(*cursor.values)>;
  constexpr bool kByColumns = Size != Eigen::Dynamic && Width == 1 && !kIsComplex<Scalar>;
  constexpr int kLanes = !kByColumns ? 1 : Size == 3 ? 4 : Size;  // A fourth lane fills the register, and is ignored.
  constexpr int kArea = Size != Eigen::Dynamic ? Size * Size : 1, kEntriesPerCacheLine = 64 / sizeof(Entry);
  using Lanes = Eigen::Array<Scalar, kLanes, 1>;
  Lanes lanes = Lanes::Zero();
  sums.setZero();
  for (; count > 0; --count, ++cursor.columns) {
    const Scalar* const xBlock = x + Index{*cursor.columns} * Width;
    for (int line = 0; line < kArea; line += kEntriesPerCacheLine) cursor.prefetchValues(line);
    if constexpr (kByColumns) {
      Lanes product = Eigen::Array<Entry, kLanes, 1>::Map(cursor.values).template cast<Scalar>() * xBlock[0];
      EIGEN_EXTRAS_UNROLL
      for (int j = 1; j < Size; ++j)
        product += Eigen::Array<Entry, kLanes, 1>::Map(cursor.values + j * Size).template cast<Scalar>() * xBlock[j];
      lanes += product;
      cursor.values += Size * Size;
    } else {
      const int size = nodeSize;
      block.setZero();
      EIGEN_EXTRAS_UNROLL
      for (int j = 0; j < size; ++j, cursor.values += size) {
        EIGEN_EXTRAS_UNROLL
        for (int i = 0; i < size; ++i)
          addRow<Width>(asReals(block.data() + i * Width), Scalar(cursor.values[i]), xBlock + j * Width);
      }
      sums += block;
    }
  }
  if constexpr (kByColumns) sums = lanes.template head<Size>();
}

/** For nodes of `size` rows. If `solve`, replaces `out`, which is x, by (I + omega T)^-1 x; else writes T x to it,
 * counting rows from `origin`. */
template <Direction Dir, int Width, int Size, class Cursor, class Scalar>
EIGEN_EXTRAS_KERNEL void traverseNodes(Cursor cursor, Extent<Size> nodeSize, bool solve, const Scalar* x,
                                       RealOf<Scalar> omega, Scalar* out, Index origin) {
  constexpr bool kFixed = Size != Eigen::Dynamic;
  const int size = nodeSize;
  using Sums = Eigen::Array<Scalar, kFixed ? Size * Width : Eigen::Dynamic, 1>;
  Sums sums = Sums::Zero(size * Width);
  Sums block = sums;
  for (; cursor.step != cursor.lastStep; ++cursor.step) {
    sumBlocks<Width>(cursor, TriangleShape::widthOf(*cursor.step), nodeSize, cursor.template origin<Width>(x), sums,
                     block);
    const Index first = cursor.template advance<Dir>(size);
    const auto* intraNode =
        cursor.intraNodeEntries == nullptr ? nullptr : cursor.intraNodeEntries + first * (size - 1) / 2;
    const auto inSweepOrder = [=](int c) { return Dir == Direction::Forward ? c : size - 1 - c; };
    EIGEN_EXTRAS_UNROLL
    for (int c = 0; c < size; ++c) {
      const int i = inSweepOrder(c);
      Scalar* const sum = sums.data() + i * Width;
      for (int d = 0; intraNode != nullptr && d < c; ++d)
        addRow<Width>(asReals(sum), Scalar(*intraNode++), x + (first + inSweepOrder(d)) * Width);
      Scalar* const result = out + (first - origin + i) * Width;
      for (int w = 0; w < Width; ++w) result[w] = solve ? result[w] - omega * sum[w] : sum[w];
    }
  }
}

template <Direction Dir, int Width, class Matrix, class Scalar>
EIGEN_EXTRAS_SHARED void dispatchTraverseNodes(const Matrix& matrix, int tile, bool solve, const Scalar* x,
                                               RealOf<Scalar> omega, Scalar* out) {
  withNodeSize(matrix.layout.nodeSize, [&](auto size) {
    traverseNodes<Dir, Width>(TriangleCursor(matrix, Dir, tile), size, solve, x, omega, out,
                              solve ? 0 : matrix.layout.tileStart[tile]);
  });
}

/** `epilogue` gets a DotProduct as its last argument, whose total is returned. */
template <Direction Dir, int Width = 1, class Matrix, class Scalar, class Rhs, class Epilogue>
EIGEN_EXTRAS_KERNEL RealOf<Scalar> solveTile(const Matrix& matrix, int tile, RealOf<Scalar> omega, Scalar* z, Rhs rhs,
                                             Epilogue epilogue) {
  DotProduct<Scalar> dot;
  if (matrix.layout.nodeSize == 1) {
    traverseSlices<Dir, Width>(TriangleCursor(matrix, Dir, tile), z, [&](auto at, const auto& sums) {
      const typename decltype(at)::Values solved = rhs(at) - omega * sums;
      at(z) = solved;
      epilogue(at, solved, dot);
    });
  } else {  // With long rows the vectors are little of the work, so the node kernels are compiled once and not fused.
    const auto at = makeTileSpan<Scalar, Width>(matrix, tile);
    at(z) = rhs(at);
    dispatchTraverseNodes<Dir, Width>(matrix, tile, true, z, omega, z);
    epilogue(at, at(z), dot);
  }
  return dot.total();
}

inline constexpr auto kNoEpilogue = [](auto, const auto&, auto&) {};

/** z = factor (I + omega T)^-1 v on one tile. They may be the same vector. */
template <Direction Dir, int Width = 1, class Matrix, class Scalar>
void solveScaled(const Matrix& matrix, int tile, RealOf<Scalar> omega, RealOf<Scalar> factor, const Scalar* v,
                 Scalar* z) {
  solveTile<Dir, Width>(
      matrix, tile, omega, z, [=](auto at) { return factor * at(v); }, kNoEpilogue);
}

template <Direction Dir, int Width = 1, class Matrix, class Scalar, class Epilogue>
EIGEN_EXTRAS_KERNEL RealOf<Scalar> multiplyTile(const Matrix& matrix, int tile, const Scalar* x, Epilogue epilogue) {
  DotProduct<Scalar> dot;
  if (matrix.layout.nodeSize == 1) {
    traverseSlices<Dir, Width>(TriangleCursor(matrix, Dir, tile), x,
                               [&](auto at, const auto& sums) { epilogue(at, sums, dot); });
  } else {
    const auto at = makeTileSpan<Scalar, Width>(matrix, tile);
    Buffer<Scalar> sums(at.count * Width);
    dispatchTraverseNodes<Dir, Width>(matrix, tile, false, x, RealOf<Scalar>(0), sums.data());
    epilogue(at, decltype(at){0, at.count}(sums.data()), dot);
  }
  return dot.total();
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
