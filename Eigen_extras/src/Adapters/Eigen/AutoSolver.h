// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <limits>
#include <mutex>
#include <string>

#include "../../Auto/AdaptiveSolver.h"
#include "../../Auto/Declaration.h"
#include "Functors.h"
#include "OrderingCall.h"
#include "SolverConcept.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** Solves A x = b by whichever of this library's methods is cheapest, and changes to another when that goes badly.
 *
 * It keeps a copy of A, and sets a method up in the first solve. It counts work and never time, so the same calls give
 * the same bits on any number of threads. Solves may be called concurrently, and take turns.
 *
 * \tparam UpLo the stored triangle of a self-adjoint matrix, or `Lower | Upper` for any matrix.
 * \code
 * x = Eigen_extras::AutoSolver<Eigen::SparseMatrix<double>>(A).solve(b);
 * \endcode
 */
template <class Matrix, int UpLo_ = Eigen::Lower | Eigen::Upper>
class AutoSolver : public internal::SolverConcept<AutoSolver<Matrix, UpLo_>,
                                                  typename internal::CheckedMatrix<Matrix>::Type::Scalar> {
  using Base = internal::SolverConcept<AutoSolver, typename internal::CheckedMatrix<Matrix>::Type::Scalar>;

 public:
  using MatrixType = Matrix;
  using StorageIndex = internal::IndexOf<Matrix>;
  using typename Base::RealScalar;
  using typename Base::Scalar;
  enum { UpLo = UpLo_ };

  AutoSolver() : Base(UpLo_) { m_options.order = &internal::callOrdering<ParallelRCMOrdering<int>, Scalar>; }

  /** Calls compute(). */
  template <class Input, class = internal::IfMatrix<Input, Matrix>>
  explicit AutoSolver(const Input& A) : AutoSolver() {
    this->compute(A);
  }

  /** The largest |b - A x| / |b| to accept. Without one, each entry of x is as accurate as from a direct solver, which
   * takes longer. \throws std::invalid_argument if it is negative. */
  AutoSolver& setTolerance(RealScalar tolerance) {
    if (!(internal::isFinite(tolerance) && tolerance >= 0)) {
      internal::fail<std::invalid_argument>(
          {kName, ": the tolerance must be at least 0, but is ", std::to_string(tolerance)});
    }
    m_options.tolerance = tolerance;
    return *this;
  }
  RealScalar tolerance() const { return static_cast<RealScalar>(m_options.getTolerance()); }

  /** The limit for each iterative method that is tried. By default it is twice the rows, and at least 1000. */
  AutoSolver& setMaxIterations(Eigen::Index iterations) {
    m_options.maxIterations = internal::checkedPositive(kName, "the number of iterations", iterations);
    return *this;
  }

  /** Leaves out the methods that would need more, the copy of A included. By default it is 4 GiB, or 16 times that
   * copy if that is more. */
  AutoSolver& setMemoryLimit(std::size_t bytes) {
    m_options.memoryLimit = static_cast<double>(bytes);
    return *this;
  }

  /** The right-hand sides to expect after each compute() or factorize(). Otherwise it learns that as they come. */
  AutoSolver& setExpectedSolves(Eigen::Index solves) {
    m_options.expectedSolves = internal::checkedPositive(kName, "the number of solves", solves);
    return *this;
  }

  /** As in MultigridPreconditioner. */
  AutoSolver& setBlockSize(int size) {
    m_options.levels.blockSize = internal::checkedPositive(kName, "the block size", size);
    m_state.solver.resetMethods();
    return *this;
  }

  /** As in MultigridPreconditioner. For solids, pass rigidBodyModes(). */
  template <class Derived>
  AutoSolver& setNearNullspace(const Eigen::DenseBase<Derived>& modes) {
    m_options.levels.setModes(kName, modes.derived().template cast<Scalar>());
    m_state.solver.resetMethods();
    return *this;
  }

  /** Has `callback(iteration, relativeResidual)` called after each iteration, counting on through all methods from 1.
   * A direct solve counts as one. It must not solve with this object. */
  AutoSolver& setCallback(std::function<void(Eigen::Index iteration, RealScalar relativeResidual)> callback) {
    m_options.callback = internal::wrapCallback(std::move(callback));
    return *this;
  }

  using Base::solve;

  /** The solution for a sparse right-hand side, evaluated. */
  template <class Rhs>
  typename Rhs::PlainObject solve(const Eigen::SparseMatrixBase<Rhs>& b) const {
    const Lock lock(m_state.mutex);
    SolveResult worst;
    this->requireRows(b.rows(), "the right-hand side");
    auto x = internal::solveInDenseGroups(b, [&](const auto& columns) {
      auto solutions = solve(columns).eval();
      worst.include(m_state.result);
      return solutions;
    });
    m_state.result = worst;
    return x;
  }

  /** Like solve(), but iterations start from the guess. The result is evaluated. */
  template <class Rhs, class Guess>
  typename Rhs::PlainObject solveWithGuess(const Eigen::MatrixBase<Rhs>& b, const Guess& guess) const {
    this->requireRows(b.rows(), "the right-hand side");
    internal::requireSameShape(kName, guess, "the guess", b, "the right-hand side");
    typename Rhs::PlainObject x = guess;
    if constexpr (Base::template acceptsScalar<typename Rhs::Scalar>()) {
      if (!this->fillNaNOnFailure(x)) apply(b.derived(), x, false);
    }
    return x;
  }

  /** After compute(): `Success`, `InvalidInput` for a wrong shape or size, or `NumericalIssue` for NaN or infinity.
   * After a solve: `Success`, `NoConvergence` if no method has solved the system, or `NumericalIssue` if b is not
   * finite. */
  Eigen::ComputationInfo info() const {
    return Base::info() != Eigen::Success ? Base::info() : getLastResult().report.info;
  }

  /** Why info() is not `Success`, with what each method has met; otherwise empty. */
  std::string lastErrorMessage() const {
    return Base::info() != Eigen::Success ? Base::lastErrorMessage() : getLastResult().failure;
  }

  /** |b - A x| / |b| for the last solution. Of several columns, the largest. */
  RealScalar residual() const { return static_cast<RealScalar>(getLastResult().report.residual); }

  /** Those of the last column, by all methods together. For a direct solve, its refinements. */
  Eigen::Index iterations() const { return getLastResult().report.iterations; }

  /** The method of the last solve, such as "CG + MultigridPreconditioner". Before one, the likeliest.
   * \throws std::logic_error unless compute() has succeeded. */
  std::string method() const { return getCurrentMethod().getName(); }

  /** C++ statements that declare and set up that method's own `solver` for a matrix `A`, with the settings that it ran
   * with. A near-nullspace is called `modes`. */
  std::string declaration() const {
    const char* const real = internal::kIsSingle<Scalar> ? "float" : "double";
    const std::string scalar =
        internal::kIsComplex<Scalar> ? internal::formatMessage({"std::complex<", real, ">"}) : real;
    const char* const index = std::is_same_v<StorageIndex, int>     ? ""
                              : std::is_same_v<StorageIndex, short> ? ", short"
                              : std::is_same_v<StorageIndex, long>  ? ", long"
                                                                    : ", long long";
    const char* const order = Matrix::IsRowMajor ? ", Eigen::RowMajor" : *index != 0 ? ", Eigen::ColMajor" : "";
    const std::string matrix = internal::formatMessage({"Eigen::SparseMatrix<", scalar, order, index, ">"});
    return internal::formatDeclaration(
        getCurrentMethod(), {matrix, scalar, UpLo_, m_options.tolerance, m_options.getMaxIterations(this->rows()),
                             m_options.levels.blockSize, m_options.levels.modes.size() > 0});
  }

  /** The memory held, including the working vectors that are kept between calls. */
  std::size_t bytes() const {
    const Lock lock(m_state.mutex);
    return m_options.levels.bytes() + m_state.solver.bytes();
  }

 private:
  friend Base;
  static constexpr const char* kName = "AutoSolver";
  using SolveResult = typename internal::AdaptiveSolver<Scalar>::SolveResult;
  using Lock = std::lock_guard<std::recursive_mutex>;

  /** What solves change. A callback may read it. */
  struct SynchronizedState {
    SynchronizedState() = default;
    SynchronizedState(const SynchronizedState& other) { *this = other; }
    SynchronizedState(SynchronizedState&& other) noexcept { *this = std::move(other); }
    SynchronizedState& operator=(const SynchronizedState& other) {  // NOLINT(bugprone-unhandled-self-assignment)
      const Lock lock(other.mutex);
      solver = other.solver;
      result = other.result;
      return *this;
    }
    SynchronizedState& operator=(SynchronizedState&& other) noexcept {
      solver = std::move(other.solver);
      result = std::move(other.result);
      return *this;
    }

    mutable std::recursive_mutex mutex;
    internal::AdaptiveSolver<Scalar> solver;
    SolveResult result;
  };

  bool hasState() const { return static_cast<bool>(m_state.solver); }
  bool isAnalyzed() const { return hasState(); }

  internal::Status analyze(const internal::Pattern<int>& pattern) {
    m_state.result = {};
    m_state.solver.analyze(pattern);
    return {};
  }

  internal::Status load(const internal::CsrView<Scalar>& A) {
    m_state.result = {};
    const internal::Status status = m_options.levels.check(A.rows);
    return status.ok() ? m_state.solver.load(A) : status;
  }

  template <class Rhs, class Dest>
  void apply(const Rhs& b, Dest& x, bool fromZero = true) const {
    internal::require(kName, m_options.levels.check(static_cast<int>(this->rows())));
    internal::forColumnGroups(b, x, std::numeric_limits<int>::max(), [&](auto from, auto to) {
      internal::Buffer<Scalar> copy;
      const Lock lock(m_state.mutex);
      m_state.result =
          m_state.solver.solve(m_options, internal::copyIfAliased(to, from, this->rows(), copy), to, fromZero);
    });
  }

  SolveResult getLastResult() const {
    const Lock lock(m_state.mutex);
    return m_state.result;
  }

  internal::Method getCurrentMethod() const {
    this->requireRows(this->rows(), "the matrix");
    if (Base::info() != Eigen::Success)
      internal::fail<std::logic_error>({kName, ": there is no method, since ", Base::lastErrorMessage()});
    const Lock lock(m_state.mutex);
    return m_state.solver.method(m_options);
  }

  internal::AutoOptions<Scalar> m_options;
  mutable SynchronizedState m_state;
};

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras
