// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Sparse/RowBuilder.h"
#include "CholeskyFactorView.h"
#include "SupernodalBase.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A with each diagonal entry d replaced by `offset + scale * d`. */
template <class Scalar>
EIGEN_EXTRAS_COLD CsrMatrix<Scalar> shiftDiagonal(const CsrView<Scalar>& A, RealOf<Scalar> offset,
                                                  RealOf<Scalar> scale) {
  CsrMatrix<Scalar> shifted;
  shifted.pattern = buildRows(A.rows, A.rows, A.work(), shifted.values, [&](int row, int, auto& columns, auto& values) {
    Scalar diagonal(0);
    for (int e = A.begin(row); e < A.end(row); ++e) {
      if (A.columns[e] == row) {
        diagonal += A.values[e];
      } else {
        columns.push_back(A.columns[e]);
        values.push_back(A.values[e]);
      }
    }
    columns.push_back(row);
    values.push_back(offset + scale * diagonal);
  });
  return shifted;
}

/** The members of SupernodalLLT and SupernodalLDLT, and of Eigen's Cholesky solvers with our orderings.
 * \tparam IsUnit true for L D L^H, and false for L L^H. */
template <class Derived, class Matrix, int UpLo_, class Ordering, bool IsUnit>
class CholeskyBase : public SupernodalBase<Derived, Matrix, Ordering> {
  using Base = SupernodalBase<Derived, Matrix, Ordering>;

 public:
  using typename Base::PermutationType;
  using typename Base::RealScalar;
  using typename Base::Scalar;
  using typename Base::StorageIndex;
  using CholMatrixType = Eigen::SparseMatrix<Scalar, Eigen::ColMajor, StorageIndex>;
  using VectorType = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  using MatrixL = CholeskyFactorView<CholeskyBase, CholMatrixType, IsUnit, false, false>;
  using MatrixU = CholeskyFactorView<CholeskyBase, CholMatrixType, IsUnit, true, true>;
  enum { UpLo = UpLo_ };

  /** From the next factorize() on, each diagonal entry d counts as `offset + scale * d`. */
  Derived& setShift(RealScalar offset, RealScalar scale = 1) {
    m_offset = offset;
    m_scale = scale;
    return this->derived();
  }

  /** L, and its adjoint. Both refer to this solver. \throws std::logic_error if there are no factors. */
  MatrixL matrixL() const {
    if (!this->shouldReturnNaN()) this->requireFactors();
    return MatrixL(*this);
  }
  MatrixU matrixU() const { return matrixL().adjoint(); }

  /** The P of P A P^T, and its inverse. Without pivoting they are final after analyzePattern(). */
  const PermutationType& permutationP() const { return this->getPermutation(0); }
  const PermutationType& permutationPinv() const { return this->getPermutation(0, true); }

  /** The diagonal of A^-1, in the time of two or three factorisations. \throws std::logic_error if there are no
   * factors. */
  VectorType computeInverseDiagonal() const {
    VectorType diagonal(this->rows());
    this->factors().computeInverseDiagonal(diagonal.data());
    return diagonal;
  }
  /** The entries of A^-1 on the pattern of A, in both triangles. The cost and the errors are those of
   * computeInverseDiagonal(). */
  CholMatrixType computeSelectedInverse() const {
    return convertToEigen<CholMatrixType>(this->factors().computeSelectedInverse());
  }

  /** The memory held, including the copy of L and the working vectors that are kept between calls. */
  std::size_t bytes() const {
    const CholMatrixType* const copy = m_copiedFactor.peek();
    if (copy == nullptr) return Base::bytes();
    return Base::bytes() + static_cast<std::size_t>(copy->nonZeros()) * (sizeof(Scalar) + sizeof(StorageIndex)) +
           static_cast<std::size_t>(copy->cols()) * sizeof(StorageIndex);
  }

 protected:
  friend Base;
  friend SolverConcept<Derived, Scalar>;
  template <class, class, bool, bool, bool>
  friend class CholeskyFactorView;

  static constexpr const char* kName = IsUnit ? "SupernodalLDLT" : "SupernodalLLT";

  CholeskyBase() : Base(UpLo_ == Eigen::Upper ? Eigen::Upper : Eigen::Lower, true) {
    if (!IsUnit) this->m_factorizeOptions.pivotMode = PivotMode::PositiveInOrder;
  }

  Status load(const CsrView<Scalar>& A) {
    m_copiedFactor.clear();
    return m_offset == 0 && m_scale == 1 ? Base::load(A) : Base::load(shiftDiagonal(A, m_offset, m_scale).view());
  }

 private:
  const CholMatrixType& getCopiedFactor() const {
    return m_copiedFactor.get([this](CholMatrixType& L) {
      if (!this->shouldReturnNaN()) {
        L = convertToEigen<CholMatrixType>(this->factors().getCholeskyFactor(IsUnit));
      } else if (IsUnit) {
        L.resize(this->rows(), this->rows());
      } else {
        L = VectorType::Constant(this->rows(), getQuietNaN<Scalar>()).asDiagonal();
      }
    });
  }

  template <class Dest>
  void solveHalf(Dest& x, HalfSolve kind) const {
    this->requireRows(x.rows(), "the right-hand side");
    if constexpr (Base::template acceptsScalar<typename Dest::Scalar>()) {
      if (this->fillNaNOnFailure(x)) return;
      forColumnGroups(x, x, kMaxColumnsPerSolve, [&](auto, auto columns) { this->factors().solveHalf(columns, kind); });
    }
  }

  RealScalar m_offset = 0;
  RealScalar m_scale = 1;
  Lazy<CholMatrixType> m_copiedFactor;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
