// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Direct/DirectOptions.h"
#include "Conversions.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** What `matrixL()` and `matrixU()` of a Cholesky solver return: a sparse expression with the members of Eigen's
 * `TriangularView`. Solves use the solver's own storage, in parallel. Every other use makes the solver copy L to a
 * sorted column-major matrix, which it keeps until the next factorize(). */
template <class Solver, class SparseL, bool IsUnit, bool IsTransposed, bool IsConjugated>
class CholeskyFactorView;

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

template <class Solver, class SparseL, bool IsUnit, bool IsTransposed, bool IsConjugated>
struct Eigen::internal::traits<
    Eigen_extras::internal::CholeskyFactorView<Solver, SparseL, IsUnit, IsTransposed, IsConjugated>> : traits<SparseL> {
  enum { Flags = IsTransposed ? RowMajorBit : 0 };
};

template <class Solver, class SparseL, bool IsUnit, bool IsTransposed, bool IsConjugated>
struct Eigen::internal::evaluator<
    Eigen_extras::internal::CholeskyFactorView<Solver, SparseL, IsUnit, IsTransposed, IsConjugated>> {
  using XprType = Eigen_extras::internal::CholeskyFactorView<Solver, SparseL, IsUnit, IsTransposed, IsConjugated>;
  using Scalar = typename SparseL::Scalar;
  enum { CoeffReadCost = NumTraits<Scalar>::ReadCost, Flags = traits<XprType>::Flags, Alignment = 0 };

  /** Reads a column of L, after its unit diagonal entry if that is not stored. */
  class InnerIterator {
   public:
    InnerIterator(const evaluator& factor, Index outer) : m_stored(factor.L, outer) {}

    InnerIterator& operator++() {
      if (!std::exchange(m_isAtUnitDiagonal, false)) ++m_stored;
      return *this;
    }
    operator bool() const { return m_isAtUnitDiagonal || m_stored; }
    Scalar value() const {
      if (m_isAtUnitDiagonal) return Scalar(1);
      return IsConjugated ? numext::conj(m_stored.value()) : m_stored.value();
    }
    Index outer() const { return m_stored.outer(); }
    typename SparseL::StorageIndex index() const {
      return m_isAtUnitDiagonal ? static_cast<typename SparseL::StorageIndex>(outer()) : m_stored.index();
    }
    Index row() const { return IsTransposed ? outer() : index(); }
    Index col() const { return IsTransposed ? index() : outer(); }

   private:
    typename SparseL::InnerIterator m_stored;
    bool m_isAtUnitDiagonal = IsUnit;
  };

  explicit evaluator(const XprType& factor) : L(factor.getCopy()) {}
  Index nonZerosEstimate() const { return L.nonZeros() + (IsUnit ? L.cols() : 0); }

  const SparseL& L;
};

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Solver, class SparseL, bool IsUnit, bool IsTransposed, bool IsConjugated>
class CholeskyFactorView
    : public Eigen::SparseMatrixBase<CholeskyFactorView<Solver, SparseL, IsUnit, IsTransposed, IsConjugated>> {
 public:
  using Scalar = typename SparseL::Scalar;
  enum { Mode = int{IsTransposed ? Eigen::Upper : Eigen::Lower} | (IsUnit ? int{Eigen::UnitDiag} : 0) };

  explicit CholeskyFactorView(const Solver& solver) : m_solver(&solver) {}
  CholeskyFactorView(const CholeskyFactorView& other) : m_solver(other.m_solver) {}
  CholeskyFactorView& operator=(const CholeskyFactorView&) = delete;

  Index rows() const { return m_solver->rows(); }
  Index cols() const { return m_solver->rows(); }

  auto transpose() const { return CholeskyFactorView<Solver, SparseL, IsUnit, !IsTransposed, IsConjugated>(*m_solver); }
  auto adjoint() const { return CholeskyFactorView<Solver, SparseL, IsUnit, !IsTransposed, !IsConjugated>(*m_solver); }
  auto conjugate() const { return CholeskyFactorView<Solver, SparseL, IsUnit, IsTransposed, !IsConjugated>(*m_solver); }

  /** The copy, transposed and conjugated as this view is. As in Eigen, a unit diagonal is not stored. */
  decltype(auto) nestedExpression() const {
    if constexpr (IsTransposed && IsConjugated) {
      return getCopy().adjoint();
    } else if constexpr (IsTransposed) {
      return getCopy().transpose();
    } else if constexpr (IsConjugated) {
      return getCopy().conjugate();
    } else {
      return getCopy();
    }
  }
  template <class Nested, unsigned ViewMode, class = std::enable_if_t<ViewMode == unsigned{Mode}>>
  operator Eigen::TriangularView<Nested, ViewMode>() const {
    return Eigen::TriangularView<Nested, ViewMode>(nestedExpression());
  }
  /** \internal The copy of L. */
  const SparseL& getCopy() const { return m_solver->getCopiedFactor(); }

  Scalar determinant() const { return IsUnit ? Scalar(1) : getCopy().diagonal().prod(); }

  /** Overwrites x with the solution. The reference is `const` so that it takes a temporary block, as in Eigen. */
  template <class Dest>
  void solveInPlace(const Eigen::MatrixBase<Dest>& x) const {
    m_solver->solveHalf(x.const_cast_derived(), {IsUnit, IsTransposed, IsConjugated});
  }
  template <class Dest>
  void solveInPlace(Eigen::SparseMatrixBase<Dest>& x) const {
    x.derived() = solveInDenseGroups(x, [this](const auto& columns) { return this->solve(columns); });
  }
  /** The solution, evaluated. */
  template <class Rhs>
  typename Rhs::PlainObject solve(const Eigen::MatrixBase<Rhs>& b) const {
    typename Rhs::PlainObject x = b;
    solveInPlace(x);
    return x;
  }

 private:
  const Solver* m_solver;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
