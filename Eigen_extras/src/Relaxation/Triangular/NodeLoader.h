// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Dense/InvertBlock.h"
#include "../../Sparse/NodeReader.h"
#include "LoadTarget.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Copies the rows of one node into the two triangles. */
template <class Scalar, class Entry>
class NodeLoader {
 public:
  template <int Size>
  EIGEN_EXTRAS_SHARED void load(LoadTarget<Scalar, Entry>& target, const SliceLocation& location, Extent<Size> size) {
    SweepMatrix<Scalar, Entry>& matrix = *target.matrix;
    const SweepLayout& layout = matrix.layout;
    const Index area = Index{size} * size;
    const int node = layout.source[location.row] / size;
    constexpr int kRowStartPrefetchDistance = 6;  // In nodes.
    constexpr int kNodePrefetchDistance = 2;
    if (location.row + kRowStartPrefetchDistance * size < location.tileEnd) {
      prefetch(target.A.starts + layout.source[location.row + kRowStartPrefetchDistance * size] / target.A.height);
      m_reader.prefetchNode(target.A, layout.source[location.row + kNodePrefetchDistance * size] / size, size);
    }
    m_reader.read(target.A, node, size);
    const auto row = m_reader.row();

    m_scratch.resize(3 * area);
    Scalar* const diagonalBlock = m_scratch.data();
    Scalar* const scale = diagonalBlock + area;
    const auto copyBlock = [&](int block, Scalar* out) {
      for (int j = 0; j < size; ++j) {
        for (int i = 0; i < size; ++i) out[j * size + i] = row(block, i, j);
      }
    };
    std::fill_n(diagonalBlock, 2 * area, Scalar(0));
    const int diagonal = static_cast<int>(std::find(row.nodes, row.nodes + row.blocks, node) - row.nodes);
    if (diagonal < row.blocks) copyBlock(diagonal, diagonalBlock);
    const bool finite = allFinite(diagonalBlock, area);
    const bool isPointwise = matrix.blockSize == 1;
    if (isPointwise) {
      splitDiagonalBlock(target, location.row, size, diagonalBlock, scale);
    } else {
      invertDiagonalBlock(target, location.row, size, diagonalBlock, scale);
    }

    if (!finite) target.markInvalid(location.row);

    struct Cursor {
      int* columns;
      int* end;
      Entry* values;
    };
    const auto makeCursor = [&](Buffer<int>& columns, Buffer<Entry>& entries, SliceLocation::Span span) {
      return Cursor{columns.data() + span.start, columns.data() + span.start + span.entries,
                    entries.data() + span.start * area};
    };
    Cursor cursors[2] = {makeCursor(matrix.columns.lower, matrix.lower.entries, location.lower),
                         makeCursor(matrix.columns.upper, matrix.upper.entries, location.upper)};
    for (int block = 0; block < row.blocks; ++block) {
      if (block == diagonal) continue;
      const int column = layout.position[row.nodes[block] * size];
      Cursor& cursor = cursors[column > location.row];
      if (cursor.columns == cursor.end) return target.markInvalid(location.row);
      *cursor.columns++ = column;
      Entry* const out = std::exchange(cursor.values, cursor.values + area);
      for (int j = 0; j < size; ++j) {
        for (int i = 0; i < size; ++i) {
          Scalar value = times(scale[i * size + i], row(block, i, j));
          for (int k = 0; !isPointwise && k < size; ++k)
            value += k == i ? Scalar(0) : times(scale[k * size + i], row(block, k, j));
          out[j * size + i] = Entry(value);
        }
      }
    }
    for (const Cursor& cursor : cursors) {  // An unsymmetric pattern leaves padding.
      std::fill(cursor.columns, cursor.end, layout.rows);
      std::fill_n(cursor.values, (cursor.end - cursor.columns) * area, Entry(0));
    }
  }

 private:
  // Both store the node's diagonal block, and write the block that its rows are multiplied by to `scale`.

  static EIGEN_EXTRAS_SHARED void splitDiagonalBlock(LoadTarget<Scalar, Entry>& target, int row, int size,
                                                     const Scalar* diagonalBlock, Scalar* scale) {
    for (int c = 0; c < size; ++c) scale[c * size + c] = target.setDiagonal(row + c, diagonalBlock[c * size + c]);
    const auto scaled = [&](int i, int j) { return Entry(times(scale[i * size + i], diagonalBlock[j * size + i])); };
    Index packed = Index{row} * (size - 1) / 2;
    for (int i = 1; i < size; ++i) {
      for (int j = 0; j < i; ++j, ++packed) {
        target.matrix->lower.intraNodeEntries[packed] = scaled(i, j);
        target.matrix->upper.intraNodeEntries[packed] = scaled(size - 1 - i, size - 1 - j);
      }
    }
  }

  static EIGEN_EXTRAS_SHARED void invertDiagonalBlock(LoadTarget<Scalar, Entry>& target, int row, int size,
                                                      Scalar* diagonalBlock, Scalar* scale) {
    const Index area = Index{size} * size;
    std::copy_n(diagonalBlock, area, target.matrix->diagonal.data() + Index{row} * size);
    const Index previousEmptyCount = target.emptyRows.size();
    for (int c = 0; c < size; ++c) {
      if (diagonalBlock[c * size + c] != Scalar(0) || !target.isEmpty(row + c)) continue;
      diagonalBlock[c * size + c] = 1;
      target.emptyRows.push_back(row + c);
    }
    if (!invertBlock(size, diagonalBlock, scale, scale + area)) target.markInvalid(row);
    for (Index k = previousEmptyCount; k < target.emptyRows.size(); ++k) {
      std::fill_n(scale + Index{target.emptyRows[k] - row} * size, size, Scalar(0));
    }
    std::copy_n(scale, area, target.matrix->inverseDiagonal.data() + Index{row} * size);
  }

  NodeReader<Scalar> m_reader;
  Buffer<Scalar> m_scratch;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
