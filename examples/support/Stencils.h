// SPDX-License-Identifier: MPL-2.0
// Finite-difference matrices and seeded random inputs for the examples, tests and benchmarks.
#pragma once

#include <Eigen/SparseCore>
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

namespace support {

using RowMatrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;

/// Uniform in [0, 1). Unlike the standard distributions, it gives the same sequence with every standard library.
inline double drawUniform(std::mt19937_64& generator) { return static_cast<double>(generator() >> 11) * 0x1p-53; }

/// A vector of \p size entries, uniform in [0, 1).
inline Eigen::VectorXd makeRandomVector(Eigen::Index size, std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  Eigen::VectorXd values(size);
  for (double& value : values) value = drawUniform(generator);
  return values;
}

/// A random permutation of 0 to \p size - 1.
inline std::vector<int> makeRandomPermutation(Eigen::Index size, std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  std::vector<int> permutation(static_cast<std::size_t>(size));
  std::iota(permutation.begin(), permutation.end(), 0);
  for (std::size_t count = permutation.size(); count > 1; --count)
    std::swap(permutation[count - 1], permutation[generator() % count]);
  return permutation;
}

/// A grid matrix with x varying fastest, and -1 for each neighbour offset by one along at most \p maxAxisCount axes.
inline RowMatrix makeGridStencil(int nx, int ny, int nz, int maxAxisCount, double diagonal) {
  std::vector<Eigen::Array3i> offsets;
  double nonZeroCount = 0;
  for (int k = 0; k < 27; ++k) {
    const Eigen::Array3i offset(k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1);
    if (offset.abs().sum() > maxAxisCount) continue;
    offsets.push_back(offset);
    nonZeroCount += (Eigen::Array3i(nx, ny, nz) - offset.abs()).cast<double>().prod();
  }
  if (std::min({nx, ny, nz}) < 1 || nonZeroCount > std::numeric_limits<int>::max()) {
    throw std::invalid_argument("a stencil needs positive grid sizes and fewer than 2^31 nonzeros");
  }

  RowMatrix A(nx * ny * nz, nx * ny * nz);
  A.resizeNonZeros(static_cast<Eigen::Index>(nonZeroCount));
  int entry = 0;
  for (int row = 0; row < A.rows(); ++row) {
    const Eigen::Array3i point(row % nx, row / nx % ny, row / nx / ny);
    for (const Eigen::Array3i& offset : offsets) {
      const int x = point.x() + offset.x();
      const int y = point.y() + offset.y();
      const int z = point.z() + offset.z();
      if (x < 0 || x >= nx || y < 0 || y >= ny || z < 0 || z >= nz) continue;
      const int column = x + nx * (y + ny * z);
      A.innerIndexPtr()[entry] = column;
      A.valuePtr()[entry] = column == row ? diagonal : -1.0;
      ++entry;
    }
    A.outerIndexPtr()[row + 1] = entry;
  }
  return A;
}

/// HPCG's matrix: 26 on the diagonal, -1 for each of the 26 neighbours.
inline RowMatrix makeStencil27(int nx, int ny, int nz) { return makeGridStencil(nx, ny, nz, 3, 26); }

/// The 3D Laplacian: 6 on the diagonal, -1 for each neighbour.
inline RowMatrix makeStencil7(int nx, int ny, int nz) { return makeGridStencil(nx, ny, nz, 1, 6); }

/// The 2D Laplacian: 4 on the diagonal, -1 for each neighbour.
inline RowMatrix makeStencil5(int nx, int ny) { return makeGridStencil(nx, ny, 1, 1, 4); }

/// Permutes the square matrix \p A symmetrically: index i becomes makeRandomPermutation(A.rows(), seed)[i].
inline RowMatrix permuteRandomly(const RowMatrix& A, std::uint64_t seed) {
  if (A.rows() != A.cols()) throw std::invalid_argument("only a square matrix can be renumbered");
  const std::vector<int> permutation = makeRandomPermutation(A.rows(), seed);
  const int* newIndex = permutation.data();
  RowMatrix B(A.rows(), A.cols());
  B.resizeNonZeros(A.nonZeros());
  int* rowStarts = B.outerIndexPtr();
  for (int row = 0; row < A.rows(); ++row) rowStarts[newIndex[row] + 1] = static_cast<int>(A.row(row).nonZeros());
  std::partial_sum(rowStarts, rowStarts + A.rows() + 1, rowStarts);

  std::vector<std::pair<int, double>> entries;
  for (int row = 0; row < A.rows(); ++row) {
    entries.clear();
    for (RowMatrix::InnerIterator it(A, row); it; ++it) entries.emplace_back(newIndex[it.index()], it.value());
    std::sort(entries.begin(), entries.end());
    int entry = rowStarts[newIndex[row]];
    for (const auto& [column, value] : entries) {
      B.innerIndexPtr()[entry] = column;
      B.valuePtr()[entry] = value;
      ++entry;
    }
  }
  return B;
}

}  // namespace support
