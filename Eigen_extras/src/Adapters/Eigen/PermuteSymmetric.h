// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Sparse/CopyRows.h"
#include "../../Sparse/Permute.h"
#include "../../Support/Ranking.h"
#include "Permutations.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Writes one row's entries by increasing column. `columns` may be read kRankLanes elements past the row's end. */
template <class Scalar, class StorageIndex>
void writeSortedRow(const int* columns, const Scalar* values, int length, StorageIndex* columnsOut, Scalar* valuesOut,
                    Buffer<std::uint64_t>& keys) {
  constexpr int kRankedLength = 96;
  if (length > kRankedLength) {
    keys.resize(length);
    for (int e = 0; e < length; ++e) keys[e] = static_cast<std::uint64_t>(columns[e]) << 32 | static_cast<unsigned>(e);
    std::sort(keys.begin(), keys.end());
    for (int e = 0; e < length; ++e) {
      columnsOut[e] = static_cast<StorageIndex>(keys[e] >> 32);
      valuesOut[e] = values[keys[e] & 0xffffffffU];
    }
    return;
  }
  rankKeys(columns, length, [&](int e, int rank) {
    columnsOut[rank] = static_cast<StorageIndex>(columns[e]);
    valuesOut[rank] = values[e];
  });
}

template <class Result, class StorageIndex>
void permuteInto(Result& result, const Pattern<StorageIndex>& pattern, const typename Result::Scalar* values,
                 const Buffer<int>& position) {
  const Buffer<int> order = inversePermutation(position);
  const auto* const starts = result.outerIndexPtr();
  const Index entries = computePermutedOffsets(pattern, order.data(), result.outerIndexPtr());
  result.resizeNonZeros(entries);
  adviseHugePages(result.innerIndexPtr(), static_cast<std::size_t>(entries) * sizeof *starts);
  adviseHugePages(result.valuePtr(), static_cast<std::size_t>(entries) * sizeof *values);
  forRanges(pattern.rows, 4 * pattern.work(), [&](int begin, int end, int) {
    Buffer<int> permutedColumns;
    Buffer<std::uint64_t> keys;
    for (int first = begin, last = begin; first < end; first = last) {
      // Permuting the indices of many rows in one flat loop overlaps the cache misses.
      while (last < end && starts[last] - starts[first] < 4 * kBatchEntries) ++last;
      permutedColumns.resize(starts[last] - starts[first] + kRankLanes);
      int* out = permutedColumns.data();
      forEntryBatches(pattern, order.data(), first, last, [&](const int*, const int* columns, int count) {
        out = std::transform(columns, columns + count, out, [p = position.data()](int column) { return p[column]; });
      });
      std::fill_n(out, kRankLanes, 0);
      for (int k = first; k < last; ++k) {
        prefetchValues(pattern, values, order.data(), k, end);
        writeSortedRow(permutedColumns.data() + (starts[k] - starts[first]), values + pattern.begin(order[k]),
                       static_cast<int>(starts[k + 1] - starts[k]), result.innerIndexPtr() + starts[k],
                       result.valuePtr() + starts[k], keys);
      }
    }
  });
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** P A P^T, formed in parallel: compressed, sorted, and in A's storage order. A `selfadjointView` gives both triangles.
 *
 * \throws std::invalid_argument if A is not square or P is not a permutation of its rows.
 * \throws std::length_error if A's `StorageIndex` cannot count the entries of both triangles.
 */
template <class Matrix, class Permutation>
auto permuteSymmetric(const Matrix& A, const Permutation& P) {
  const auto stored = internal::storedMatrix(A);
  stored.requireSquare("permuteSymmetric");
  const internal::Buffer<int> position = internal::checkedIndices(P, A.rows(), "permuteSymmetric");
  Eigen::SparseMatrix<typename Matrix::Scalar, internal::kStorageOrder<Matrix>, typename Matrix::StorageIndex> result(
      A.rows(), A.cols());
  internal::Team::runInParallelRegion(4 * stored.pattern.work(), [&] {
    if (stored.triangles.whole()) return permuteInto(result, stored.pattern, stored.values, position);
    const auto whole = completeTriangle(stored, stored.rowMajor);
    permuteInto(result, whole.pattern.view(), whole.values.data(), position);
  });
  return result;
}

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras
