// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Incomplete/SolveWithFallback.h"
#include "Functors.h"
#include "KrylovSolver.h"
#include "OrderingCall.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** A parallel incomplete LU factorisation by threshold, in an ordering of your choice, for `BiCGSTAB` and `GMRES`. It
 * scales the matrix, matches large entries to the diagonal, and never keeps unstable factors.
 *
 * Unless you set a drop tolerance or a fill factor, it aims at the shortest time to a solution, and drops nothing where
 * that is quicker. Results are the same, bit for bit, on any number of threads.
 *
 * \tparam Ordering a functor that writes `indices()[new] = old`.
 * \code
 * Eigen::BiCGSTAB<Eigen::SparseMatrix<double>, Eigen_extras::OrderedIncompleteLUT<double>> solver(A);
 * \endcode
 */
template <class Scalar_, class Ordering = ParallelRCMOrdering<int>>
class OrderedIncompleteLUT final
    : public internal::PreconditionerBase<OrderedIncompleteLUT<Scalar_, Ordering>, Scalar_> {
  using Base = internal::PreconditionerBase<OrderedIncompleteLUT, Scalar_>;

 public:
  using typename Base::RealScalar;
  using typename Base::Scalar;
  using FactorType = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;
  using PermutationType = Eigen::PermutationMatrix<Eigen::Dynamic>;

  OrderedIncompleteLUT() : Base(Eigen::Lower | Eigen::Upper) {
    m_options.order = &internal::callOrdering<Ordering, Scalar>;
  }
  /** Calls compute(). */
  template <class Matrix, class = internal::IfMatrix<Matrix>>
  explicit OrderedIncompleteLUT(const Matrix& A) : OrderedIncompleteLUT() {
    this->compute(A);
  }
  /** Calls setDroptol(), setFillfactor() and compute(). */
  template <class Matrix>
  OrderedIncompleteLUT(const Matrix& A, const RealScalar& droptol, int fillfactor = 10) : OrderedIncompleteLUT() {
    setDroptol(droptol).setFillfactor(fillfactor).compute(A);
  }

  /** Drops entries below this share of their row's largest, from the next compute() or factorize() on.
   * \throws std::invalid_argument if it is negative. */
  OrderedIncompleteLUT& setDroptol(const RealScalar& droptol) {
    if (!(internal::isFinite(droptol) && droptol >= 0)) {
      internal::fail<std::invalid_argument>(
          {kName, ": the drop tolerance must be at least 0, but is ", std::to_string(droptol)});
    }
    m_settingsChanged |= m_options.dropTolerance != droptol;
    m_options.dropTolerance = droptol;
    return *this;
  }
  /** Keeps at most this many times the matrix's entries, and the diagonal, from the next compute() or factorize()
   * on. \throws std::invalid_argument unless it is positive. */
  OrderedIncompleteLUT& setFillfactor(int fillfactor) {
    m_settingsChanged |= m_options.fillFactor != internal::checkedPositive(kName, "the fill factor", fillfactor);
    m_options.fillFactor = fillfactor;
    return *this;
  }

  /** Asks for tiles enough to keep this many threads busy, where the default has fewer. More tiles cost iterations. */
  OrderedIncompleteLUT& setParallelism(int threads) {
    m_settingsChanged |= m_options.parallelism != internal::checkedPositive(kName, "the parallelism", threads);
    m_options.parallelism = threads;
    return *this;
  }

  /** Copies of the factors in Pr A Pc^T = L U, which holds approximately. L has a unit diagonal.
   * \throws std::logic_error unless compute() has succeeded. */
  FactorType matrixL() const { return internal::convertToSorted<FactorType>(getFactors().getTriangle(0)); }
  FactorType matrixU() const { return internal::convertToSorted<FactorType>(getFactors().getTriangle(1)); }
  /** Pr and Pc: `indices()[old] = new`. */
  PermutationType rowsPermutation() const { return getPermutation(0); }
  PermutationType colsPermutation() const { return getPermutation(1); }

  /** The entries of both factors. */
  Eigen::Index nonZeros() const { return m_solver.entries(); }
  /** Whether nothing was dropped. */
  bool isComplete() const { return m_solver.isComplete(); }
  /** The memory held, including the working vectors that are kept between calls. */
  std::size_t bytes() const { return m_solver.bytes(); }

 private:
  friend Base;
  friend typename Base::Concept;
  template <class, internal::KrylovMethod, int>
  friend class internal::KrylovSolver;
  static constexpr const char* kName = "OrderedIncompleteLUT";
  static constexpr int kSetUpPassCount = 16;

  static internal::Status checkShape(Eigen::Index rows, Eigen::Index cols) {
    internal::require(kName, internal::checkSquare(rows, cols));
    return {};
  }
  bool hasState() const { return static_cast<bool>(m_solver); }
  bool isAnalyzed() const { return m_solver && !m_settingsChanged; }
  bool copiesMatrix() const { return !isComplete(); }

  const internal::IncompleteSolver<Scalar>& getFactors() const {
    this->requireFactors();
    return m_solver;
  }
  PermutationType getPermutation(int side) const {
    PermutationType P;
    internal::assignIndices(P, getFactors().getPivotOrder(side), true);
    return P;
  }

  internal::Status analyze(const internal::Pattern<int>& /*pattern*/) {
    m_solver = internal::IncompleteSolver<Scalar>(m_options);
    m_settingsChanged = false;
    return {};
  }
  internal::Status load(const internal::CsrView<Scalar>& A) {
    return m_solver.factorize(A, internal::MatrixStatistics<Scalar>(A));
  }
  void applyToColumn(const Scalar* b, Scalar* x) const { m_solver.solve(b, x); }
  internal::OperatorPointer<Scalar> createOwnOperator() const { return m_solver.createOperator(); }

  template <internal::KrylovMethod Method, class Matrix>
  internal::SolveReport solveColumn(const Matrix& A, internal::Operator<Scalar>& system,
                                    const internal::SolveOptions& options, const Scalar* b, Scalar* x) const {
    return internal::solveWithFallback<Method>(m_solver, A, system, options, b, x);
  }

  internal::IncompleteOptions m_options;
  bool m_settingsChanged = false;
  internal::IncompleteSolver<Scalar> m_solver;
};

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras

EIGEN_EXTRAS_SPECIALIZE_ITERATIVE_SOLVERS((class Value, class Ordering),
                                          Eigen_extras::OrderedIncompleteLUT<Value, Ordering>)
