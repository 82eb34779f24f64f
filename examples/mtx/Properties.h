// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "support/matrix_market/Reader.h"

/// Matrix properties, computed from the entries rather than taken from the file's header.
namespace mtx {

using Complex = std::complex<double>;
using matrix_market::SparseMatrix;

inline void requireSquare(const matrix_market::Header& header, const std::string& path) {
  if (header.rows == header.cols) return;
  throw std::runtime_error(path + ": the matrix must be square, but is " + std::to_string(header.rows) + " x " +
                           std::to_string(header.cols));
}

/// Entries that are not stored count as zero.
template <class Scalar>
Eigen::Index countZeroDiagonals(const SparseMatrix<Scalar>& A) {
  Eigen::Index count = 0;
  for (Eigen::Index row = 0; row < A.rows(); ++row) count += A.coeff(row, row) == Scalar(0) ? 1 : 0;
  return count;
}

/// Whether A(j, i) = transform(A(i, j)) for all entries, up to the rounding error of matrix assembly.
template <class Scalar, class Transform>
bool equalsTransposed(const SparseMatrix<Scalar>& A, Transform transform) {
  constexpr double kRelativeTolerance = 1e-14;
  for (Eigen::Index i = 0; i < A.rows(); ++i) {
    for (typename SparseMatrix<Scalar>::InnerIterator entry(A, i); entry; ++entry) {
      const Eigen::Index j = entry.col();
      const Scalar expected = transform(entry.value());
      const Scalar actual = A.coeff(j, i);
      if (actual == expected) continue;
      const double scale = std::max(std::abs(actual), std::min(std::abs(A.coeff(i, i)), std::abs(A.coeff(j, j))));
      if (!(std::abs(actual - expected) < kRelativeTolerance * scale)) return false;
    }
  }
  return true;
}

template <class Scalar>
bool isHermitian(const SparseMatrix<Scalar>& A) {
  return equalsTransposed(A, [](Scalar value) { return Eigen::numext::conj(value); });
}

template <class Scalar>
matrix_market::Symmetry detectSymmetry(const SparseMatrix<Scalar>& A) {
  using matrix_market::Symmetry;
  if (Eigen::NumTraits<Scalar>::IsComplex && isHermitian(A)) return Symmetry::Hermitian;
  if (equalsTransposed(A, [](Scalar value) { return value; })) return Symmetry::Symmetric;
  return equalsTransposed(A, [](Scalar value) { return -value; }) ? Symmetry::SkewSymmetric : Symmetry::General;
}

}  // namespace mtx
