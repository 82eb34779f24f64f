// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Direct/DirectSolver.h"
#include "../../Support/Lazy.h"
#include "../../Support/SharedStatus.h"
#include "OrderingCall.h"
#include "Permutations.h"
#include "SolverConcept.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A^-1 or its adjoint, with the members that Eigen's estimator of the 1-norm needs of a decomposition. */
template <class Scalar_>
struct InverseOperator {
  using Scalar = Scalar_;
  using RealScalar = RealOf<Scalar>;
  using MatrixType = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

  const DirectSolver<Scalar>& solver;
  Index size;
  Transposition transposition;

  Index rows() const { return size; }
  Index cols() const { return size; }
  InverseOperator adjoint() const { return {solver, size, Transposition::Adjoint}; }
  Eigen::Matrix<Scalar, Eigen::Dynamic, 1> solve(Eigen::Matrix<Scalar, Eigen::Dynamic, 1> v) const {
    solver.applyInverse({v.data()}, {v.data()}, transposition);
    return v;
  }
};

/** What the direct solvers share. */
template <class Derived, class Matrix, class Ordering>
class SupernodalBase : public SolverConcept<Derived, typename CheckedMatrix<Matrix>::Type::Scalar> {
  using Base = SolverConcept<Derived, typename CheckedMatrix<Matrix>::Type::Scalar>;

 public:
  using MatrixType = Matrix;
  using OrderingType = Ordering;
  using StorageIndex = IndexOf<Matrix>;
  using typename Base::RealScalar;
  using typename Base::Scalar;

  using PermutationType = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, StorageIndex>;
  using Base::solve;
  /** The solution for a sparse right-hand side, evaluated. */
  template <class Rhs>
  typename Rhs::PlainObject solve(const Eigen::SparseMatrixBase<Rhs>& b) const {
    return solveSparse(b, Transposition::None);
  }

  /** `Success`; `InvalidInput` for a matrix of the wrong shape or size; `NumericalIssue` for one that is singular or
   * not finite, or if the last solve has found no solution. */
  Eigen::ComputationInfo info() const { return Base::info() != Eigen::Success ? Base::info() : m_lastSolve.get().info; }
  /** Why info() is not `Success`, and in which row; otherwise empty. */
  std::string lastErrorMessage() const {
    return Base::info() != Eigen::Success ? Base::lastErrorMessage() : m_lastSolve.get().message;
  }

  /** Whether factorize() fails on a matrix that is singular to working precision, from its next call on. If not,
   * solve() returns the computed vector, as inverse iteration needs, and info() then tells whether that solves the
   * system. \param enabled true by default, and false in Eigen's classes. */
  Derived& setSingularityCheck(bool enabled) {
    m_factorizeOptions.checksSingularity = enabled;
    return static_cast<Derived&>(*this);
  }

  /** Replaces the ordering from the next analyzePattern() or compute() on, until P is empty or the size of the matrix
   * changes. Pivoting may still leave this order.
   * \param P `P.indices()[old] = new`.
   * \throws std::invalid_argument if P is no permutation; and from the next analysis, if its size is not the matrix's.
   */
  template <class Permutation>
  Derived& setPermutation(const Permutation& P) {
    m_options.fixedOrder = inversePermutation(checkedIndices(P, P.rows(), Derived::kName));
    m_isPermutationNew = true;
    return this->derived();
  }

  /** Limits the steps of iterative refinement in each solve. With 0 the caller refines: `Success` then only says that x
   * is finite, and the next factorize() keeps no copy of the matrix's values.
   * \param steps 12 by default. \throws std::invalid_argument if it is negative. */
  Derived& setMaxRefinementSteps(int steps) {
    if (steps < 0)
      fail<std::invalid_argument>({Derived::kName, ": the refinement steps must be at least 0, but are ", steps});
    m_factorizeOptions.maxRefinementSteps = steps;
    return this->derived();
  }

  /** An estimate of 1 / (|A| |A^-1|) in the 1-norm, from about five solves; zero if factorize() has failed on a
   * singular matrix. \throws std::logic_error if there are no factors for another reason. */
  RealScalar rcond() const {
    if (hasFailedAsSingular()) return 0;
    const InverseOperator<Scalar> inverse{factors(), this->rows(), Transposition::None};
    const RealScalar estimate =
        Eigen::internal::rcond_estimate_helper(static_cast<RealScalar>(m_solver.getOneNorm()), inverse);
    return isFinite(estimate) || this->rows() == 0 ? estimate : 0;
  }

  /** The determinant; zero if the matrix was found singular. It overflows easily. */
  Scalar determinant() const {
    const PivotSummary<Scalar> pivots = summary();
    const auto exponent = static_cast<int>(std::clamp<std::int64_t>(pivots.exponent, -4000, 4000));
    auto value = pivots.mantissa;
    for (int part = 0; part < kReals<Scalar>; ++part)
      asReals(&value)[part] = std::ldexp(asReals(&value)[part], exponent);
    return static_cast<Scalar>(value);
  }
  /** The natural logarithm of its absolute value. */
  RealScalar logAbsDeterminant() const {
    const PivotSummary<Scalar> pivots = summary();
    return static_cast<RealScalar>(std::log(std::abs(pivots.mantissa)) +
                                   std::log(2.0) * static_cast<double>(pivots.exponent));
  }

  /** The entries of L with its diagonal. Known after analyzePattern(); pivoting may add some. */
  Index nnzL() const { return static_cast<Index>(m_solver.getFactorSize().entries); }
  /** The memory that factorize() will keep for the factors. Known after analyzePattern(), without pivoting. */
  std::size_t factorBytes() const { return m_solver.plannedBytes(); }
  /** The additions and multiplications of factorize(). Known after analyzePattern(), without pivoting. */
  double flops() const { return m_solver.flops(); }
  /** The memory held, including the working vectors that are kept between calls. */
  std::size_t bytes() const { return m_solver.bytes(); }

 protected:
  friend Base;
  static constexpr int kSetUpPassCount = 24;

  SupernodalBase(int upLo, bool hermitian) : Base(upLo) {
    m_options.hermitian = hermitian;
    if constexpr (!kIsAutoOrdering<Ordering>) m_options.order = &callOrdering<Ordering, Scalar>;
  }

  bool hasState() const { return static_cast<bool>(m_solver); }
  bool isAnalyzed() const { return hasState(); }

  Status analyze(const CsrView<Scalar>& A) {
    m_solver = {};
    m_lastSolve.set({});
    clearPermutations();
    const Index orderSize = m_options.fixedOrder.size();
    if (m_isPermutationNew && orderSize > 0) require(Derived::kName, checkRows("the permutation", orderSize, A.rows));
    m_isPermutationNew = false;
    if (orderSize != A.rows) m_options.fixedOrder = {};
    m_solver = DirectSolver<Scalar>(A, m_options);
    return {};
  }

  Status load(const CsrView<Scalar>& A) {
    m_lastSolve.set({});
    const bool hadPivoted = m_solver.hasPivoted();
    const MatrixStatistics<Scalar> statistics(A);
    Status status = m_solver.factorize(A, statistics, m_factorizeOptions);
    if (hadPivoted || m_solver.hasPivoted() || !m_options.hermitian) clearPermutations();
    if (m_factorizeByEigen == nullptr) return status;

    // Eigen's solvers fail only on a pivot that is zero, or for LLT not positive. Whether a singular matrix has one
    // depends on the order and its rounding errors. Programs rely on either outcome, so Eigen's code decides.
    const bool isExactlySingular = status.ok() && m_solver.hasZeroPivot() && !m_solver.getSingularity().empty();
    const bool needsOtherOrder =
        m_solver.hasBrokenDown() && m_factorizeOptions.pivotMode == PivotMode::InOrder && m_options.fixedOrder.empty();
    if (!isExactlySingular && !needsOtherOrder) return status;
    DirectOptions options = m_options;
    if (!m_factorizeByEigen(A, options.fixedOrder))
      return status.ok() ? Status(Eigen::NumericalIssue, {m_solver.getSingularity()}) : status;
    if (status.ok()) return status;
    clearPermutations();
    m_solver = DirectSolver<Scalar>(A, options);
    return m_solver.factorize(A, statistics, m_factorizeOptions);
  }

  /** `indices()[old] = new` of the rows (side 0) or columns (side 1), or its inverse. Empty before the analysis. */
  const PermutationType& getPermutation(int side, bool isInverse = false) const {
    return m_permutations[side == 1 || isInverse].get([&](PermutationType& P) {
      if (m_solver) assignIndices(P, m_solver.pivotOrder(side), !isInverse);
    });
  }

  template <class Rhs, class Dest>
  void apply(const Rhs& b, Dest& x, Transposition transposition = Transposition::None) const {
    Status firstFailure;
    forColumnGroups(b, x, kMaxColumnsPerSolve, [&](auto from, auto to) {
      Status status = m_solver.solve(from, to, transposition, m_factorizeOptions.maxRefinementSteps);
      if (firstFailure.ok()) firstFailure = std::move(status);
    });
    m_lastSolve.set(std::move(firstFailure));
  }

  template <class Rhs>
  typename Rhs::PlainObject solveDense(const Rhs& b, Transposition transposition) const {
    this->requireRows(b.rows(), "the right-hand side");
    typename Rhs::PlainObject x = b;
    if (!this->fillNaNOnFailure(x)) apply(x, x, transposition);
    return x;
  }

  template <class Rhs>
  typename Rhs::PlainObject solveSparse(const Eigen::SparseMatrixBase<Rhs>& b, Transposition transposition) const {
    Status firstFailure;
    this->requireRows(b.rows(), "the right-hand side");
    return solveInDenseGroups(b, [&](const auto& columns) {
      auto x = solveDense(columns, transposition);
      if (firstFailure.ok()) firstFailure = m_lastSolve.get();
      m_lastSolve.set(firstFailure);
      return x;
    });
  }

  /** Throws unless there are factors. */
  const DirectSolver<Scalar>& factors() const {
    this->requireFactors();
    return m_solver;
  }

  /** Whether a query must give NaN. After a failed factorize(), Eigen's Cholesky solvers do not throw. */
  bool shouldReturnNaN() const {
    return m_factorizeByEigen != nullptr && m_options.hermitian && Base::info() != Eigen::Success;
  }

  PivotSummary<Scalar> summary() const {
    if (hasFailedAsSingular()) return {0, 0, 0};
    return shouldReturnNaN() ? PivotSummary<Scalar>{getQuietNaN<double>(), 0, 0} : factors().summary();
  }

  DirectOptions m_options;
  FactorizeOptions m_factorizeOptions;
  /** Set in Eigen's classes: runs the stock solver, and gives its order[new] = old if that succeeds. */
  bool (*m_factorizeByEigen)(const CsrView<Scalar>& A, Buffer<int>& order) = nullptr;

 private:
  bool hasFailedAsSingular() const {
    return Base::info() == Eigen::NumericalIssue && m_solver && !m_solver.getSingularity().empty();
  }
  void clearPermutations() { m_permutations = {}; }

  bool m_isPermutationNew = false;  ///< No analysis has used it yet.
  /** The second is that of the columns for LU, and else the inverse. */
  std::array<Lazy<PermutationType>, 2> m_permutations;
  DirectSolver<Scalar> m_solver;
  SharedStatus m_lastSolve;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
