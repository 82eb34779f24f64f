// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/SparseCore>
#include <memory>

#include "../Support/Errors.h"
#include "../Support/Scalars.h"
#include "Pattern.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Which stored entries count. One triangle stands for the self-adjoint matrix that it defines. */
struct Triangles {
  bool before = true;  ///< Entries whose inner index is below their outer index.
  bool after = true;   ///< Entries whose inner index is above it.

  bool whole() const { return before && after; }
  bool contains(int outer, int inner) const { return (before | (inner >= outer)) & (after | (inner <= outer)); }
};

/** The pattern of any Eigen sparse matrix, as it is stored. */
template <class StorageIndex>
struct StoredPattern {
  Pattern<StorageIndex> pattern;
  bool rowMajor = true;
  Triangles triangles;
  std::shared_ptr<const void> evaluated;  ///< Owns the arrays, where an expression had none.

  Index rows() const { return rowMajor ? pattern.rows : pattern.cols; }
  Index cols() const { return rowMajor ? pattern.cols : pattern.rows; }
  void requireSquare(const char* caller) const { require(caller, checkSquare(rows(), cols())); }
};

/** The same with the values. This file is the only one that knows Eigen's sparse types. */
template <class Scalar, class StorageIndex>
struct StoredMatrix : StoredPattern<StorageIndex> {
  const Scalar* values = nullptr;
};

template <class Matrix>
inline constexpr bool kIsSparse = std::is_base_of_v<Eigen::SparseMatrixBase<Matrix>, Matrix>;

// Overloads also see through a class that derives from one of Eigen's.
template <class Derived>
std::true_type hasEntries(const Eigen::SparseMatrixBase<Derived>*);
template <class Derived>
std::true_type hasEntries(const Eigen::DenseBase<Derived>*);
template <class Matrix, unsigned int UpLo>
std::true_type hasEntries(const Eigen::SparseSelfAdjointView<Matrix, UpLo>*);
std::false_type hasEntries(const void*);

/** A type of the user's that only offers products, as Eigen's iterative solvers allow. */
template <class Matrix>
inline constexpr bool kIsMatrixFree = !decltype(hasEntries(std::declval<const Matrix*>()))::value;

/** The order in which a matrix's entries come. For an expression such as `P * A` it is not the one that it states. */
template <class Matrix, class = void>
inline constexpr int kStorageOrder = Eigen::ColMajor;
template <class Matrix>
inline constexpr int kStorageOrder<Matrix, std::enable_if_t<kIsSparse<Matrix>>> =
    (int{Eigen::internal::evaluator<Matrix>::Flags} & Eigen::RowMajorBit) != 0 ? Eigen::RowMajor : Eigen::ColMajor;
template <class Matrix, unsigned int UpLo>
inline constexpr int kStorageOrder<Eigen::SparseSelfAdjointView<Matrix, UpLo>> = kStorageOrder<std::decay_t<Matrix>>;

template <class Derived>
auto storedMatrix(const Eigen::SparseMatrixBase<Derived>& base, int upLo = Eigen::Lower | Eigen::Upper) {
  using Scalar = typename Derived::Scalar;
  using StorageIndex = typename Derived::StorageIndex;
  static_assert(!Derived::IsVectorAtCompileTime, "Eigen_extras takes sparse matrices, not sparse vectors");
  constexpr bool rowMajor = kStorageOrder<Derived> == Eigen::RowMajor;
  constexpr bool narrow = sizeof(StorageIndex) < sizeof(int);
  const Derived& A = base.derived();
  const int outerSize = checkedCount(rowMajor ? A.rows() : A.cols(), "rows or columns");
  const int innerSize = checkedCount(rowMajor ? A.cols() : A.rows(), "rows or columns");
  if constexpr (!narrow && std::is_base_of_v<Eigen::SparseCompressedBase<Derived>, Derived>) {
    const bool lower = (upLo & Eigen::Lower) != 0;
    const bool upper = (upLo & Eigen::Upper) != 0;
    return StoredMatrix<Scalar, StorageIndex>{
        {{outerSize, innerSize, A.outerIndexPtr(), A.innerNonZeroPtr(), A.innerIndexPtr()},
         rowMajor,
         rowMajor ? Triangles{lower, upper} : Triangles{upper, lower},
         nullptr},
        A.valuePtr()};
  } else {
    using Plain = Eigen::SparseMatrix<Scalar, kStorageOrder<Derived>, std::conditional_t<narrow, int, StorageIndex>>;
    const auto plain = std::make_shared<Plain>(A.rows(), A.cols());
    const Eigen::internal::evaluator<Derived> evaluator(A);
    for (Index outer = 0; outer < outerSize; ++outer) {  // Eigen's assignment would reject unsorted indices.
      plain->startVec(outer);
      for (typename Eigen::internal::evaluator<Derived>::InnerIterator it(evaluator, outer); it; ++it) {
        plain->insertBackByOuterInnerUnordered(outer, it.index()) = it.value();
      }
    }
    plain->finalize();
    auto stored = storedMatrix(*plain, upLo);
    stored.evaluated = plain;
    return stored;
  }
}

template <class Matrix, unsigned int UpLo>
auto storedMatrix(const Eigen::SparseSelfAdjointView<Matrix, UpLo>& A, int /*upLo*/ = 0) {
  return storedMatrix(A.matrix(), int{UpLo});
}

template <class Derived>
StoredMatrix<typename Derived::Scalar, int> storedMatrix(const Eigen::DenseBase<Derived>&, int /*upLo*/ = 0) {
  static_assert(sizeof(Derived) == 0, "Eigen_extras takes sparse matrices: for a dense A, write A.sparseView()");
  return {};
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
