// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Dense/Columns.h"
#include "../../Parallel/Team.h"
#include "../../Sparse/CallerMatrix.h"
#include "Conversions.h"
#include "SolverBase.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Eigen's concept of a preconditioner or direct solver, with its errors and its order of calls. `Derived` provides
 *
 *     static constexpr const char* kName;
 *     bool hasState() const;
 *     bool isAnalyzed() const;   // for the current settings
 *     Status analyze(const CsrView<Scalar>&);
 *     Status load(const CsrView<Scalar>&);
 *     void apply(const Rhs& b, Dest& x) const;
 *
 * and may hide checkShape(), getUpLo(), loadRows(), acceptsOperator() and kSetUpPassCount.
 */
template <class Derived, class Scalar_>
class SolverConcept : public CopyableSolverBase<Derived> {
 public:
  using Scalar = typename CheckedScalar<Scalar_>::Type;
  using RealScalar = RealOf<Scalar>;
  using StorageIndex = int;
  enum { ColsAtCompileTime = Eigen::Dynamic, MaxColsAtCompileTime = Eigen::Dynamic };
  using Eigen::SparseSolverBase<Derived>::derived;

  /** Does the work that depends on A's pattern alone. */
  template <class Matrix>
  Derived& analyzePattern(const Matrix& A) {
    return setUp(convertInput<Derived>(A), Stage::Analyzed, true);
  }

  /** Takes A's values. If the pattern or a setting has changed since analyzePattern(), it analyses again.
   * \throws std::logic_error before analyzePattern(). */
  template <class Matrix>
  Derived& factorize(const Matrix& A) {
    if (!m_wasSetUpCalled) fail<std::logic_error>({Derived::kName, ": call analyzePattern before factorize"});
    return setUp(convertInput<Derived>(A), Stage::Ready, false);
  }

  /** analyzePattern(), then factorize(). No reference to A is kept. */
  template <class Matrix>
  Derived& compute(const Matrix& A) {
    return setUp(convertInput<Derived>(A), Stage::Ready, true);
  }

  /** The solution, or the preconditioner applied, for each column of b, as an expression; NaN if compute() failed.
   * \throws std::logic_error before compute(), and std::invalid_argument if b has the wrong number of rows. */
  template <class Rhs>
  Eigen::Solve<Derived, Rhs> solve(const Eigen::MatrixBase<Rhs>& b) const {
    requireRows(b.rows(), "the right-hand side");
    return {derived(), b.derived()};
  }

  /** The same for an array, evaluated. */
  template <class Rhs>
  typename Rhs::PlainObject solve(const Eigen::ArrayBase<Rhs>& b) const {
    typename Rhs::PlainObject x(b);
    auto asMatrix = x.matrix();
    asMatrix = solve(asMatrix);
    return x;
  }

  /** The same for sparse columns, evaluated. */
  template <class Rhs>
  typename Rhs::PlainObject solve(const Eigen::SparseMatrixBase<Rhs>& b) const {
    requireRows(b.rows(), "the right-hand side");
    return solveInDenseGroups(b, [this](const auto& columns) { return this->solve(columns).eval(); });
  }

  /** `Success`; `InvalidInput` for a matrix of the wrong shape or size; `NumericalIssue` for unusable values. */
  Eigen::ComputationInfo info() const { return m_status.info; }
  /** Why info() is not `Success`, and in which row; otherwise empty. */
  std::string lastErrorMessage() const { return m_status.message; }
  /** The size of the matrix. */
  Index rows() const { return m_rows; }
  /** The same as rows(). */
  Index cols() const { return m_rows; }

  /** \internal Called by Eigen::Solve. */
  template <class Rhs, class Dest>
  void _solve_impl(const Rhs& b, Dest& x) const {
    if constexpr (kIsSparse<Rhs>) {
      x = derived().solve(b);
    } else if constexpr (acceptsScalar<typename Rhs::Scalar>()) {
      requireRows(b.rows(), "the right-hand side");
      if (!fillNaNOnFailure(x)) derived().apply(b, x);
    }
  }

 protected:
  /** A lower bound on the cost of a set-up, in passes over the matrix. It determines the thread count. */
  static constexpr int kSetUpPassCount = 4;

  static Status checkShape(Index rows, Index cols) { return checkSquare(rows, cols); }
  /** Whether a set-up with a matrix-free operator is ignored, instead of being an error. */
  static bool acceptsOperator() { return false; }
  Status loadRows(const CallerMatrix<Scalar>& /*matrix*/, const CsrRows<Scalar>& rows) {
    return derived().load(rows.view);
  }

  explicit SolverConcept(int upLo) : m_upLo(upLo) { CheckedScalar<Scalar_>::check(); }

  template <class Other>
  static constexpr bool acceptsScalar() {
    return CheckedScalar<Scalar_>::template takes<Other>();
  }

  /** The triangle to read. */
  int getUpLo() const { return m_upLo; }

  /** Throws on misuse. */
  void requireRows(Index rows, const char* what) const {
    if (m_status.ok() && (m_stage != Stage::Ready || !derived().hasState())) {
      fail<std::logic_error>({Derived::kName, ": call compute, or factorize, before using it"});
    }
    if (rows != m_rows) require(Derived::kName, checkRows(what, rows, m_rows));
  }

  void requireFactors() const {
    requireRows(m_rows, "the matrix");
    if (!m_status.ok()) fail<std::logic_error>({Derived::kName, ": there are no factors, since ", m_status.message});
  }

  /** Fills x with NaN and returns true if the set-up failed. Eigen's solvers overwrite info(), so x must signal it. */
  template <class Dest>
  bool fillNaNOnFailure(Dest& x) const {
    if (!m_status.ok()) x.setConstant(getQuietNaN<Scalar>());
    return !m_status.ok();
  }

 private:
  enum class Stage { Empty, Analyzed, Ready };

  template <class Matrix>
  std::enable_if_t<kIsMatrixFree<Matrix>, Derived&> setUp(const Matrix& /*A*/, Stage /*goal*/, bool /*forceAnalysis*/) {
    if (!derived().acceptsOperator())
      fail<std::invalid_argument>({Derived::kName, ": this needs a sparse matrix, with its entries"});
    m_wasSetUpCalled = true;
    return derived();
  }

  template <class Matrix>
  std::enable_if_t<!kIsMatrixFree<Matrix>, Derived&> setUp(const Matrix& A, Stage targetStage, bool forceAnalysis) {
    // If anything throws, the object is left empty, and the next call starts afresh.
    forceAnalysis |= std::exchange(m_stage, Stage::Empty) == Stage::Empty;
    m_wasSetUpCalled = true;
    m_rows = A.rows();
    m_status = Derived::checkShape(A.rows(), A.cols());
    if constexpr (acceptsScalar<typename Matrix::Scalar>()) {
      const std::string tooLarge = captureErrorMessage<std::length_error>([&] {
        if (m_status.ok()) setUpWith(*callerMatrix(storedMatrix(A, derived().getUpLo())), targetStage, forceAnalysis);
      });
      if (!tooLarge.empty()) m_status = {Eigen::InvalidInput, {tooLarge}};
    }
    return derived();
  }

  EIGEN_EXTRAS_COLD void setUpWith(const CallerMatrix<Scalar>& matrix, Stage targetStage, bool forceAnalysis) {
    Team::runInParallelRegion(Derived::kSetUpPassCount * matrix.work(), [&] {
      const CsrRows<Scalar> rows = matrix.getRows();
      const std::uint64_t pattern = fingerprint<int>(rows.view);
      if (forceAnalysis || pattern != m_patternFingerprint || !derived().isAnalyzed())
        m_status = derived().analyze(rows.view);
      if (!m_status.ok()) return;
      m_patternFingerprint = pattern;
      if (targetStage == Stage::Ready) m_status = derived().loadRows(matrix, rows);
      m_stage = targetStage;
    });
  }

  int m_upLo;
  Status m_status;
  Stage m_stage = Stage::Empty;
  bool m_wasSetUpCalled = false;
  Index m_rows = 0;
  std::uint64_t m_patternFingerprint = 0;  ///< The fingerprint of the analysed rows.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
