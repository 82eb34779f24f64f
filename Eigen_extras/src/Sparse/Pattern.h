// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Buffer.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A view of a sparsity pattern in Eigen's layout, compressed or not. "Row" means outer vector. */
template <class StorageIndex>
struct Pattern {
  int rows = 0;
  int cols = 0;
  const StorageIndex* starts = nullptr;
  const StorageIndex* lengths = nullptr;  ///< Null when compressed.
  const StorageIndex* columns = nullptr;

  StorageIndex begin(int row) const {
    EIGEN_EXTRAS_ASSERT(row >= 0 && row <= rows);
    return starts[row];
  }
  StorageIndex end(int row) const { return lengths != nullptr ? starts[row] + lengths[row] : starts[row + 1]; }
  int length(int row) const { return static_cast<int>(end(row) - begin(row)); }
  int column(Index entry) const { return static_cast<int>(columns[entry]); }
  /** One past the last entry that may be read. */
  Index storageEnd() const { return rows == 0 ? 0 : static_cast<Index>(end(rows - 1)); }
  /** The cost of one pass, for Team. */
  std::int64_t work() const { return rows == 0 ? 0 : storageEnd() - begin(0) + rows; }

  template <class Visit>
  void forEachColumn(int row, const Visit& visit) const {
    for (const StorageIndex *c = columns + begin(row), *last = columns + end(row); c != last; ++c) {
      visit(static_cast<int>(*c));
    }
  }
};

/** A pattern that owns its arrays. */
struct OwnedPattern {
  // Not an aggregate: on an exception, GCC 12 destroys the members of a nested aggregate initialiser twice.
  OwnedPattern() = default;
  OwnedPattern(int columnCount, Buffer<int> rowStarts, Buffer<int> columnIndices)
      : cols(columnCount), starts(std::move(rowStarts)), columns(std::move(columnIndices)) {}

  int cols = 0;
  Buffer<int> starts = Buffer<int>(1, 0);
  Buffer<int> columns;

  int rows() const { return static_cast<int>(starts.size()) - 1; }
  Pattern<int> view() const { return {rows(), cols, starts.data(), nullptr, columns.data()}; }
  std::size_t bytes() const { return starts.bytes() + columns.bytes(); }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
