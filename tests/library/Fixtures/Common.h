// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <doctest/doctest.h>

#include <Eigen_extras/src/Parallel/Team.h>
#include <Eigen/SparseCore>
#include <complex>

#include "support/Graphs.h"

/// The scalar types of a TEST_CASE_TEMPLATE: `double`, and the arguments if the precompiled library has all scalars.
#ifdef HAS_ALL_SCALARS
#define DOUBLE_AND(...) double, __VA_ARGS__
#else
#define DOUBLE_AND(...) double
#endif

namespace testing {

using Matrix = support::RowMatrix;
using ColMajorMatrix = Eigen::SparseMatrix<double>;
using Vector = Eigen::VectorXd;
using Complex = std::complex<double>;
using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic>;
inline constexpr int kBothTriangles = Eigen::Lower | Eigen::Upper;
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

/// Makes the library use `threadCount` threads, regardless of the core count and the input size.
class ForcedThreads {
 public:
  explicit ForcedThreads(int threadCount)
      : m_policy(Eigen_extras::internal::threadPolicy(), Eigen_extras::internal::ThreadPolicy{threadCount, 20, 20, 0}) {
    setThreadCount(threadCount);
  }
  ~ForcedThreads() { setThreadCount(m_previousThreadCount); }

 private:
  static void setThreadCount(int threadCount) {
#ifdef _OPENMP
    omp_set_num_threads(threadCount);  // Eigen 5 limits its thread count to OpenMP's.
#endif
    Eigen::setNbThreads(threadCount);
  }

  int m_previousThreadCount = std::max(Eigen::nbThreads(), 1);
  Eigen_extras::internal::Override<Eigen_extras::internal::ThreadPolicy> m_policy;
};

/// NaN in `rows` marks an entry that is not stored.
template <class Scalar = double>
Eigen::SparseMatrix<Scalar, Eigen::RowMajor> makeMatrixFromRows(const std::vector<std::vector<Scalar>>& rows) {
  Eigen::SparseMatrix<Scalar, Eigen::RowMajor> A(static_cast<int>(rows.size()), static_cast<int>(rows.front().size()));
  int i = 0;
  for (const auto& row : rows) {
    int j = 0;
    for (const Scalar& value : row) {
      if (!std::isnan(std::abs(value))) A.insert(i, j) = value;
      ++j;
    }
    ++i;
  }
  A.makeCompressed();
  return A;
}

/// A square matrix with a 1 at each (row, column) of `entries`.
inline Matrix makePattern(int size, const support::Edges& entries) {
  std::vector<Eigen::Triplet<double>> triplets;
  for (const auto& [i, j] : entries) triplets.emplace_back(i, j, 1);
  Matrix A(size, size);
  A.setFromTriplets(triplets.begin(), triplets.end());
  return A;
}

/// A pattern of random size, density, bandwidth and symmetry. Its diagonal may be incomplete.
inline Matrix makeRandomPattern(std::uint64_t seed, int maxSize) {
  std::mt19937_64 random(seed);
  const auto drawIndex = [&](int bound) { return static_cast<int>(random() % static_cast<unsigned>(bound)); };
  const int size = 1 + drawIndex(maxSize);
  const int maxOffset = 1 + drawIndex(seed % 2 == 0 ? size : 20);
  support::Edges entries;
  for (int k = drawIndex(5 * size); k > 0; --k) {
    const int i = drawIndex(size);
    const int j = (i + drawIndex(maxOffset)) % size;
    entries.emplace_back(i, j);
    if (seed % 3 != 0 || drawIndex(2) == 0) entries.emplace_back(j, i);
  }
  return seed % 5 < 2 ? makePattern(size, entries) : support::permuteRandomly(makePattern(size, entries), seed);
}

inline Permutation makeRandomPermutation(Eigen::Index size, std::uint64_t seed) {
  return Permutation(Eigen::VectorXi::Map(support::makeRandomPermutation(size, seed).data(), size));
}

/// A diagonally dominant matrix with random values on `pattern` and on the diagonal.
template <class Scalar = double>
Eigen::SparseMatrix<Scalar, Eigen::RowMajor> makeDiagonallyDominant(const Matrix& pattern, std::uint64_t seed) {
  using Real = typename Eigen::NumTraits<Scalar>::Real;
  Matrix identity(pattern.rows(), pattern.cols());
  identity.setIdentity();
  Eigen::SparseMatrix<Scalar, Eigen::RowMajor> A = Matrix(pattern + identity).cast<Scalar>();
  std::mt19937_64 random(seed);
  for (Scalar& value : A.coeffs()) {
    value = static_cast<Real>(support::drawUniform(random) - 0.5);
    if constexpr (Eigen::NumTraits<Scalar>::IsComplex)
      value.imag(static_cast<Real>(support::drawUniform(random) - 0.5));
  }
  for (int i = 0; i < A.rows(); ++i) A.coeffRef(i, i) += static_cast<Real>(1 + A.row(i).nonZeros());
  return A;
}

/// Replaces each entry of `pattern`, and each diagonal entry, by a dense block of `blockSize` rows.
inline Matrix expandToBlocks(int blockSize, const Matrix& pattern) {
  support::Edges entries;
  for (int i = 0; i < pattern.rows(); ++i) {
    for (int k = 0; k < blockSize * blockSize; ++k) {
      entries.emplace_back(i * blockSize + k / blockSize, i * blockSize + k % blockSize);
      for (Matrix::InnerIterator it(pattern, i); it; ++it)
        entries.emplace_back(i * blockSize + k / blockSize, it.index() * blockSize + k % blockSize);
    }
  }
  return makePattern(static_cast<int>(pattern.rows()) * blockSize, entries);
}

/// Replaces each entry by `transform(row, column, value)`.
template <class Transform>
Matrix transformEntries(const Matrix& original, const Transform& transform) {
  Matrix A = original;  // NOLINT(performance-unnecessary-copy-initialization): its iterators modify it
  for (int i = 0; i < A.rows(); ++i) {
    for (Matrix::InnerIterator it(A, i); it; ++it) it.valueRef() = transform(i, it.index(), it.value());
  }
  return A;
}

/// Adds a central-difference convection term on all axes. For `velocity` > 1, a Laplacian loses diagonal dominance.
inline Matrix addConvection(const Matrix& laplacian, double velocity) {
  return transformEntries(laplacian,
                          [=](int i, int j, double value) { return value + velocity * ((j > i) - (j < i)); });
}

/// Replaces the diagonal of A so that each row sums to zero.
inline Matrix makeRowSumsZero(Matrix A) {
  A.diagonal().setZero();
  A.diagonal() = -(A * Vector::Ones(A.rows()));
  return A;
}

/// The graph Laplacian of a square grid.
inline Matrix makeNeumannLaplacian(int side) { return makeRowSumsZero(support::makeStencil5(side, side)); }

inline Matrix shiftDiagonal(const Matrix& A, double shift) {
  return A + support::makeLaplacian(static_cast<int>(A.rows()), {}, shift);
}

/// Reverses the storage order within each inner vector, so that the indices are unsorted.
template <class Sparse>
void reverseInnerIndices(Sparse& A) {
  for (int i = 0; i < A.outerSize(); ++i) {
    std::reverse(A.innerIndexPtr() + A.outerIndexPtr()[i], A.innerIndexPtr() + A.outerIndexPtr()[i + 1]);
    std::reverse(A.valuePtr() + A.outerIndexPtr()[i], A.valuePtr() + A.outerIndexPtr()[i + 1]);
  }
}

template <class Sparse, class Dense>
double computeRelativeResidual(const Sparse& A, const Dense& x, const Dense& b) {
  return static_cast<double>((b - A * x).norm() / b.norm());
}

inline bool contains(const std::string& text, const std::string& substring) {
  return text.find(substring) != std::string::npos;
}

}  // namespace testing
