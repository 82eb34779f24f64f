// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/SparseCore>
#include <algorithm>
#include <complex>
#include <numeric>
#include <utility>
#include <vector>

#include "support/matrix_market/Parser.h"

/// Converts the entries of a file to a compressed row-major matrix.
namespace matrix_market::internal {

template <class Scalar>
Scalar getValue(const Entries& entries, std::size_t index, Field field) {
  if (field == Field::Pattern) return 1;
  if constexpr (Eigen::NumTraits<Scalar>::IsComplex) {
    if (field == Field::Complex) return {entries.values[2 * index], entries.values[2 * index + 1]};
  }
  return entries.values[index];
}

template <class Scalar>
Scalar getTransposedValue(Scalar value, Symmetry symmetry) {
  if (symmetry == Symmetry::SkewSymmetric) return -value;
  return symmetry == Symmetry::Hermitian ? Eigen::numext::conj(value) : value;
}

/// Calls visit(row, col, value), in file order, for each entry and for the transposed entry that the symmetry implies.
/// Skips the zeros of an array.
template <class Scalar, class Visitor>
void forEachEntry(const Header& header, const std::vector<Entries>& chunks, Visitor visit) {
  const bool isMirrored = header.symmetry != Symmetry::General;
  const bool isArray = header.layout == Layout::Array;
  const int diagonalOffset = header.symmetry == Symmetry::SkewSymmetric && !header.storesDiagonal ? 1 : 0;
  Position arrayPosition{diagonalOffset, 0};
  for (const Entries& entries : chunks) {
    for (std::size_t index = 0; index < static_cast<std::size_t>(entries.count); ++index) {
      const auto [row, col] = isArray ? arrayPosition : entries.positions[index];
      const auto value = getValue<Scalar>(entries, index, header.field);
      if (isArray) {
        ++arrayPosition.row;
        if (arrayPosition.row == header.rows) arrayPosition = {isMirrored ? col + 1 + diagonalOffset : 0, col + 1};
        if (value == Scalar(0)) continue;
        if (header.storesDiagonal && row == col)
          throw ParseError("the diagonal of a skew-symmetric array must be zero");
      }
      visit(row, col, value);
      if (isMirrored && row != col) visit(col, row, getTransposedValue(value, header.symmetry));
    }
  }
}

/// Either triangle may be stored, but a file that stores both would have its values doubled.
inline void requireSingleTriangle(const std::vector<Entries>& chunks) {
  const auto forEachPosition = [&](auto visit) {
    for (const Entries& entries : chunks) std::for_each(entries.positions.begin(), entries.positions.end(), visit);
  };
  std::vector<std::pair<int, int>> upperPositions;
  forEachPosition([&](Position position) {
    if (position.row < position.col) upperPositions.emplace_back(position.row, position.col);
  });
  if (upperPositions.empty()) return;
  std::sort(upperPositions.begin(), upperPositions.end());
  forEachPosition([&](Position position) {
    if (position.row <= position.col ||
        !std::binary_search(upperPositions.begin(), upperPositions.end(), std::pair(position.col, position.row)))
      return;
    const std::string i = std::to_string(position.row + 1);
    const std::string j = std::to_string(position.col + 1);
    throw ParseError("the banner promises one triangle, but both (" + i + ", " + j + ") and (" + j + ", " + i +
                     ") are listed; declare the matrix 'general'");
  });
}

/// Sorts each row by column, and sums duplicates in file order.
template <class Scalar>
void sortAndSumDuplicates(Eigen::SparseMatrix<Scalar, Eigen::RowMajor>& matrix) {
  int* rowStarts = matrix.outerIndexPtr();
  int* cols = matrix.innerIndexPtr();
  Scalar* values = matrix.valuePtr();
  std::vector<std::uint64_t> keys;  // The column in the high 32 bits, the offset in the row in the low 32.
  std::vector<Scalar> unsorted;
  int nonZeroCount = 0;
  for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
    const int first = rowStarts[row];
    const int last = rowStarts[row + 1];
    rowStarts[row] = nonZeroCount;
    if (!std::is_sorted(cols + first, cols + last)) {
      keys.clear();
      for (int k = first; k < last; ++k) keys.push_back(static_cast<std::uint64_t>(cols[k]) << 32U | keys.size());
      std::sort(keys.begin(), keys.end());
      unsorted.assign(values + first, values + last);
      for (int k = first; k < last; ++k) {
        const std::uint64_t key = keys[static_cast<std::size_t>(k - first)];
        cols[k] = static_cast<int>(key >> 32U);
        values[k] = unsorted[static_cast<std::uint32_t>(key)];
      }
    }
    for (int k = first; k < last; ++k) {
      if (k > first && cols[k] == cols[nonZeroCount - 1]) {
        values[nonZeroCount - 1] += values[k];
      } else {
        cols[nonZeroCount] = cols[k];
        values[nonZeroCount] = values[k];
        ++nonZeroCount;
      }
    }
  }
  rowStarts[matrix.rows()] = nonZeroCount;
  matrix.resizeNonZeros(nonZeroCount);
}

/// Uses one counting sort by row; setFromTriplets would need two, and a copy of the matrix.
template <class Scalar>
Eigen::SparseMatrix<Scalar, Eigen::RowMajor> assemble(const Header& header, const std::vector<Entries>& chunks) {
  if (header.symmetry != Symmetry::General) requireSingleTriangle(chunks);

  std::vector<std::uint32_t> rowCursors(static_cast<std::size_t>(header.rows) + 1);  // Holds up to 2 * kMaxSize.
  forEachEntry<Scalar>(header, chunks, [&](int row, int, Scalar) { ++rowCursors[static_cast<std::size_t>(row) + 1]; });
  std::partial_sum(rowCursors.begin(), rowCursors.end(), rowCursors.begin());
  if (rowCursors.back() > std::uint32_t{kMaxSize}) {
    throw ParseError("both triangles have " + std::to_string(rowCursors.back()) + " entries, over the limit of " +
                     std::to_string(kMaxSize));
  }

  Eigen::SparseMatrix<Scalar, Eigen::RowMajor> matrix(header.rows, header.cols);
  matrix.resizeNonZeros(rowCursors.back());
  std::copy(rowCursors.begin(), rowCursors.end(), matrix.outerIndexPtr());
  int* cols = matrix.innerIndexPtr();
  Scalar* values = matrix.valuePtr();
  forEachEntry<Scalar>(header, chunks, [&](int row, int col, Scalar value) {
    std::uint32_t& index = rowCursors[static_cast<std::size_t>(row)];
    cols[index] = col;
    values[index] = value;
    ++index;
  });

  sortAndSumDuplicates(matrix);
  if (header.field == Field::Pattern) matrix.coeffs().setOnes();
  return matrix;
}

}  // namespace matrix_market::internal
