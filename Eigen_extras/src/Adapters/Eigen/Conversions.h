// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Parallel/Loops.h"
#include "../../Sparse/CsrView.h"
#include "../../Sparse/StoredMatrix.h"
#include "../../Support/Scalars.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Whether `Input` is no sparse matrix but converts to `Matrix`, as `std::cref(A)` and a Kronecker product do. */
template <class Input, class Matrix>
inline constexpr bool kNeedsConversion =
    !kIsSparse<Input> && !std::is_base_of_v<Matrix, Input> && std::is_convertible_v<const Input&, const Matrix&> &&
    (kIsMatrixFree<Input> || std::is_base_of_v<Eigen::ReturnByValue<Input>, Input>);

/** The `MatrixType` of a solver; for a preconditioner, Eigen's default. */
template <class Solver, class = void>
struct MatrixTypeOf {
  using Type = Eigen::SparseMatrix<typename Solver::Scalar>;
};
template <class Solver>
struct MatrixTypeOf<Solver, std::enable_if_t<kIsSparse<typename Solver::MatrixType>>> {
  using Type = typename Solver::MatrixType;
};

/** Eigen's solvers take a `const MatrixType&`, and so anything that converts to it. */
template <class Solver, class Input>
decltype(auto) convertInput(const Input& A) {
  using Matrix = typename MatrixTypeOf<Solver>::Type;
  if constexpr (kNeedsConversion<Input, Matrix>) {
    return [](const Matrix& converted) { return converted; }(A);
  } else {
    return A;
  }
}

template <class Matrix>
struct CheckedMatrix {
  static_assert(kIsSparse<Matrix>,
                "Eigen_extras: direct solvers and AutoSolver take the matrix type, as in "
                "SupernodalLU<Eigen::SparseMatrix<double>>");
  using Type = std::conditional_t<kIsSparse<Matrix>, Matrix, Eigen::SparseMatrix<double>>;
};

template <class Matrix>
using IndexOf = typename CheckedMatrix<Matrix>::Type::StorageIndex;

/** Keeps a solver's constructor from a matrix apart from its copy constructor. */
template <class Input, class Matrix = Input>
using IfMatrix = std::enable_if_t<!kIsMatrixFree<Input> || kNeedsConversion<Input, Matrix>>;

/** An Eigen matrix whose outer vectors are the rows of `lines`, which are sorted. */
template <class Sparse>
Sparse convertToEigen(const CsrMatrix<typename Sparse::Scalar>& lines) {
  using StorageIndex = typename Sparse::StorageIndex;
  Sparse matrix(lines.pattern.rows(), lines.pattern.rows());
  matrix.resizeNonZeros(checkedCount<StorageIndex>(lines.values.size(), "entries"));
  const auto copyIndices = [](const Buffer<int>& from, StorageIndex* to) {
    forEachIndex(from.size(), [in = from.data(), to](int k) { to[k] = static_cast<StorageIndex>(in[k]); });
  };
  copyIndices(lines.pattern.starts, matrix.outerIndexPtr());
  copyIndices(lines.pattern.columns, matrix.innerIndexPtr());
  copyInParallel(lines.values.data(), lines.values.size(), matrix.valuePtr());
  return matrix;
}

/** The same for unsorted rows. Changing the storage order twice sorts them. */
template <class Sparse>
Sparse convertToSorted(const CsrMatrix<typename Sparse::Scalar>& lines) {
  using Scalar = typename Sparse::Scalar;
  constexpr int kOrder = Sparse::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor;
  constexpr int kOtherOrder = Sparse::IsRowMajor ? Eigen::ColMajor : Eigen::RowMajor;
  const int size = lines.pattern.rows();
  const Eigen::SparseMatrix<Scalar, kOtherOrder> transposed = Eigen::Map<const Eigen::SparseMatrix<Scalar, kOrder>>(
      size, size, lines.values.size(), lines.pattern.starts.data(), lines.pattern.columns.data(), lines.values.data());
  return transposed;
}

/** Solves for sparse columns, by passing a few at a time to `solveDense`. */
template <class Rhs, class SolveDense>
typename Rhs::PlainObject solveInDenseGroups(const Eigen::SparseMatrixBase<Rhs>& b, const SolveDense& solveDense) {
  constexpr Index kColumnsPerGroup = 8;
  using Sparse = Eigen::SparseMatrix<typename Rhs::Scalar, Eigen::ColMajor, typename Rhs::StorageIndex>;
  const Sparse& columns = b.derived();  // Converted, where it is of another type.
  Sparse x(b.rows(), b.cols());
  for (Index first = 0; first < b.cols(); first += kColumnsPerGroup) {
    const Index count = std::min(kColumnsPerGroup, b.cols() - first);
    x.middleCols(first, count) = solveDense(columns.middleCols(first, count).toDense()).sparseView(0, 0);
  }
  return x;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
