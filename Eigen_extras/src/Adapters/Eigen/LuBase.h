// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "SupernodalBase.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** L or U as a plain sparse matrix. It refers to the solver, until the next factorize(). */
template <class Scalar, int Mode>
class TriangularFactor {
 public:
  /** As in Eigen. */
  using Sparse = Eigen::SparseMatrix<Scalar, Mode == Eigen::Lower ? Eigen::ColMajor : Eigen::RowMajor, Index>;

  explicit TriangularFactor(const Sparse& matrix) : m_matrix(matrix) {}
  Index rows() const { return m_matrix.rows(); }
  Index cols() const { return m_matrix.cols(); }
  const Sparse& toSparse() const { return m_matrix; }

  template <class Dest>
  void solveInPlace(Eigen::MatrixBase<Dest>& x) const {
    m_matrix.template triangularView<Mode>().solveInPlace(x);
  }
  /** With the transpose, or if `Conjugate` with the adjoint. */
  template <bool Conjugate, class Dest>
  void solveTransposedInPlace(Eigen::MatrixBase<Dest>& x) const {
    constexpr int kTransposedMode = Mode == Eigen::Lower ? Eigen::Upper : Eigen::Lower;
    if (Conjugate) x = x.conjugate();
    m_matrix.transpose().template triangularView<kTransposedMode>().solveInPlace(x);
    if (Conjugate) x = x.conjugate();
  }

 private:
  const Sparse& m_matrix;
};

/** The members of SupernodalLU, and of `Eigen::SparseLU` with our orderings. */
template <class Derived, class Matrix, class Ordering>
class LuBase : public SupernodalBase<Derived, Matrix, Ordering> {
  using Base = SupernodalBase<Derived, Matrix, Ordering>;

 public:
  using typename Base::PermutationType;
  using typename Base::RealScalar;
  using typename Base::Scalar;
  using typename Base::StorageIndex;
  template <int Mode>
  using Triangle = TriangularFactor<Scalar, Mode>;

  /** Solves with the transpose or the adjoint. It refers to the solver. Its solutions are evaluated. */
  class TransposedView : public CopyableSolverBase<TransposedView> {
   public:
    using Scalar = typename LuBase::Scalar;
    using StorageIndex = typename LuBase::StorageIndex;
    using MatrixType = Matrix;
    using OrderingType = Ordering;
    enum { ColsAtCompileTime = Eigen::Dynamic, MaxColsAtCompileTime = Eigen::Dynamic };

    TransposedView(const LuBase& lu, Transposition transposition) : m_lu(lu), m_transposition(transposition) {}
    Index rows() const { return m_lu.rows(); }
    Index cols() const { return m_lu.cols(); }
    /** The result is `const` because a `PlainObjectBase&` has no public move assignment. */
    template <class Rhs>
    const typename Rhs::PlainObject solve(const Eigen::MatrixBase<Rhs>& b) const {
      return m_lu.solveDense(b.derived(), m_transposition);
    }
    template <class Rhs>
    typename Rhs::PlainObject solve(const Eigen::SparseMatrixBase<Rhs>& b) const {
      return m_lu.solveSparse(b, m_transposition);
    }
    /** \internal Called by Eigen::Solve. */
    template <class Rhs, class Dest>
    void _solve_impl(const Rhs& b, Dest& x) const {
      x = solve(b);
    }

   private:
    const LuBase& m_lu;
    Transposition m_transposition;
  };

  /** A pivot must reach this share of the largest entry in its column, after scaling. The default is 0.01; 1 is partial
   * pivoting, which is slower and seldom more accurate. \throws std::invalid_argument outside [0, 1]. */
  void setPivotThreshold(const RealScalar& threshold) {
    if (!(isFinite(threshold) && threshold >= 0 && threshold <= 1)) {
      fail<std::invalid_argument>(
          {kName, ": the pivot threshold must lie in [0, 1], but is ", std::to_string(threshold)});
    }
    this->m_factorizeOptions.pivotThreshold = threshold;
  }
  /** Has no effect: the solver sees for itself whether the pattern is symmetric. */
  void isSymmetric(bool /*symmetric*/) {}

  /** `transpose().solve(b)` solves A^T x = b. */
  TransposedView transpose() const { return {*this, Transposition::Transpose}; }
  /** `adjoint().solve(b)` solves A^H x = b. */
  TransposedView adjoint() const { return {*this, Transposition::Adjoint}; }

  /** The factors, copied out at the first call. Solving with them is serial, and has no refinement. */
  Triangle<Eigen::Lower> matrixL() const { return Triangle<Eigen::Lower>(getTriangle(m_lower, 0)); }
  Triangle<Eigen::Upper> matrixU() const { return Triangle<Eigen::Upper>(getTriangle(m_upper, 1)); }
  /** Pr and Pc: `indices()[old] = new`. */
  const PermutationType& rowsPermutation() const {
    this->requireFactors();
    return this->getPermutation(0);
  }
  const PermutationType& colsPermutation() const {
    this->requireFactors();
    return this->getPermutation(1);
  }

  RealScalar absDeterminant() const { return std::abs(this->determinant()); }
  /** The determinant divided by its absolute value, or zero. */
  Scalar signDeterminant() const {
    const auto mantissa = this->summary().mantissa;
    return std::abs(mantissa) == 0 ? Scalar(0) : static_cast<Scalar>(mantissa / std::abs(mantissa));
  }
  /** The same as nnzL(). */
  Eigen::Index nnzU() const { return this->nnzL(); }

 protected:
  LuBase() : Base(Eigen::Lower | Eigen::Upper, false) {}

 private:
  friend Base;
  friend SolverConcept<Derived, Scalar>;
  static constexpr const char* kName = "SupernodalLU";

  Status load(const CsrView<Scalar>& A) {
    m_lower.clear();
    m_upper.clear();
    return Base::load(A);
  }

  template <class Sparse>
  const Sparse& getTriangle(const Lazy<Sparse>& cached, int side) const {
    const DirectSolver<Scalar>& factors = this->factors();
    return cached.get([&](Sparse& matrix) { matrix = convertToSorted<Sparse>(factors.triangle(side)); });
  }

  Lazy<typename Triangle<Eigen::Lower>::Sparse> m_lower;
  Lazy<typename Triangle<Eigen::Upper>::Sparse> m_upper;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
