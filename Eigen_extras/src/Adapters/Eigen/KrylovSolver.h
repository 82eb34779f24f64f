// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/IterativeLinearSolvers>
#include <mutex>

// Declarations suffice, so that users need not compile Eigen's unsupported module.
#include "PreconditionerBase.h"

namespace Eigen {
template <class Matrix, class Preconditioner>
class GMRES;
template <class Matrix, int UpLo, class Preconditioner>
class MINRES;
}  // namespace Eigen

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Eigen's `ConjugateGradient`, `MINRES`, `BiCGSTAB` and `GMRES` with one of our preconditioners. They keep Eigen's
 * members, and run our loops under our rule for `Success`. */
template <class Derived, KrylovMethod Method, int UpLo_>
class KrylovSolver : public Eigen::IterativeSolverBase<Derived> {
  using Base = Eigen::IterativeSolverBase<Derived>;

 public:
  using typename Base::MatrixType;
  using typename Base::Preconditioner;
  using typename Base::RealScalar;
  using typename Base::Scalar;
  enum { UpLo = UpLo_ };

  KrylovSolver() {
    this->m_error = 0;
    this->m_iterations = 0;
    attachContext();
  }

  template <class Matrix>
  explicit KrylovSolver(const Eigen::EigenBase<Matrix>& A) : KrylovSolver() {
    this->compute(A);
  }

  /** Where Eigen's own solvers can be moved: from Eigen 5 on. */
  KrylovSolver(KrylovSolver&& other) noexcept
      : Base(static_cast<Base&&>(other)), m_options(std::move(other.m_options)), m_residual(other.m_residual) {
    attachContext();
  }

  template <class Matrix>
  Derived& factorize(const Eigen::EigenBase<Matrix>& A) {
    if (!this->m_analysisIsOk) fail<std::logic_error>({kName, ": call analyzePattern before factorize"});
    return Base::factorize(A);
  }

  /** Has `callback(iteration, relativeResidual)` called after each iteration, counting from 1, on the calling thread.
   * The solution stays the same. An exception from it ends the solve. */
  Derived& setCallback(std::function<void(Index iteration, RealScalar relativeResidual)> callback) {
    m_options.callback = wrapCallback(std::move(callback));
    return this->derived();
  }

  /** |b - A x| / |b| for the last solution, formed with the caller's matrix. Of several columns, the largest. */
  RealScalar residual() const { return readLocked(m_residual); }
  RealScalar error() const { return readLocked(this->m_error); }
  Index iterations() const { return readLocked(this->m_iterations); }
  Eigen::ComputationInfo info() const {
    const std::lock_guard<std::mutex> lock(m_reportMutex);
    return Base::info();
  }

  template <class Rhs>
  auto solve(const Rhs& b) const {
    requireRows(b.rows());
    return Base::solve(b);
  }

  template <class Rhs, class Guess>
  auto solveWithGuess(const Eigen::MatrixBase<Rhs>& b, const Guess& guess) const {
    requireRows(b.rows());
    requireSameShape(kName, guess, "the guess", b, "the right-hand side");
    return Base::solveWithGuess(b, guess);
  }

  /** \internal Called by Eigen::Solve. */
  template <class Rhs, class Dest>
  void _solve_impl(const Rhs& b, Dest& x) const {
    solveColumns(b, x, true);
  }

  /** \internal Called by Eigen::SolveWithGuess. */
  template <class Rhs, class Dest>
  void _solve_with_guess_impl(const Rhs& b, Dest& x) const {
    solveColumns(b, x, false);
  }

  /** \internal For solveWithProgress(). */
  SolveOptions& _options() { return m_options; }

 protected:
  SolveOptions m_options;

 private:
  using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  static constexpr const char* kName = getSolverName(Method);

  /** Only the Hermitian solvers have an `UpLo` of their own. */
  int upLo() const { return isForHermitian(Method) ? UpLo_ : this->m_preconditioner.getUpLo(); }
  void attachContext() { this->m_preconditioner.m_attached.value = SolverContext{upLo(), Method}; }

  /** Another thread's solve may be writing it. */
  template <class Value>
  Value readLocked(const Value& value) const {
    const std::lock_guard<std::mutex> lock(m_reportMutex);
    return value;
  }

  void requireRows(Index rows) const {
    if (!this->m_isInitialized) fail<std::logic_error>({kName, ": call compute before solve"});
    this->m_preconditioner.requireRows(rows, "the right-hand side");
    if (rows != this->rows()) require(kName, checkRows("the right-hand side", rows, this->rows()));
  }

  template <class Rhs, class Dest>
  void solveColumns(const Rhs& b, Dest& x, bool fromZero) const {
    SolveReport worst;
    const auto solveDense = [&](const auto& rhs, auto& solution, bool ignoresGuess) {
      forColumnGroups(rhs, solution, std::numeric_limits<int>::max(),
                      [&](auto from, auto to) { solveArray(from, to, ignoresGuess, worst); });
    };
    // The first branch only raises the static_assert for a wrong scalar, and keeps further errors from following it.
    if constexpr (!Preconditioner::template acceptsScalar<
                      std::conditional_t<std::is_same_v<Scalar, typename Rhs::Scalar>, Scalar, void>>()) {
    } else if constexpr (kIsSparse<Rhs>) {
      x = solveInDenseGroups(b, [&](auto columns) {
        solveDense(columns, columns, true);
        return columns;
      });
    } else if constexpr (kIsSparse<Dest>) {
      typename Rhs::PlainObject solution(b.rows(), b.cols());
      solveDense(b, solution, true);
      x = solution.sparseView(0, 0);
    } else {
      solveDense(b, x, fromZero);
    }
    const std::lock_guard<std::mutex> lock(m_reportMutex);  // Solves may run on several threads at once.
    this->m_info = worst.info;
    this->m_iterations = worst.iterations;
    this->m_error = static_cast<RealScalar>(worst.error);
    m_residual = static_cast<RealScalar>(worst.residual);
  }

  EIGEN_EXTRAS_COLD void solveArray(Columns<const Scalar> b, Columns<Scalar> x, bool fromZero,
                                    SolveReport& worst) const {
    const Index n = this->rows();
    const Preconditioner& preconditioner = this->m_preconditioner;
    if (preconditioner.info() != Eigen::Success) {
      for (int c = 0; c < x.count; ++c) worst.include(reportInvalidInput(&x(0, c), n));
      return;
    }
    Buffer<Scalar> copy;
    b = copyIfAliased(x, b, n, copy);
    SolveOptions options{this->m_tolerance, this->maxIterations(), m_options.restart, nullptr};
    if (m_options.callback) options.callback = std::cref(m_options.callback);
    const auto solveAll = [&](auto& A) {
      const OperatorPointer<Scalar> system = preconditioner.createOperator(A);
      for (int c = 0; c < x.count; ++c) {
        if (fromZero) std::fill_n(&x(0, c), n, Scalar(0));
        worst.include(preconditioner.template solveColumn<Method>(A, *system, options, &b(0, c), &x(0, c)));
      }
    };
    if constexpr (kIsMatrixFree<MatrixType>) {  // It opens no parallel region, so that the product can open its own.
      Vector in;
      Vector out(n);
      const auto product = [&](const Scalar* from, Scalar* to) {
        in = Vector::Map(from, n);
        out.noalias() = this->matrix() * in;
        Vector::Map(to, n) = out;
      };
      const MatrixFree<Scalar> A(checkedCount(n, "rows"), product);
      solveAll(A);
    } else {
      const auto A = callerMatrix(storedMatrix(this->matrix(), upLo()));
      runSolveInParallelRegion(4 * A->work(), static_cast<bool>(options.callback), [&] { solveAll(*A); });
    }
  }

  mutable RealScalar m_residual = 0;
  mutable std::mutex m_reportMutex;
};

/** Adds the members of `Eigen::GMRES`. */
template <class Derived>
class GmresSolver : public KrylovSolver<Derived, KrylovMethod::Gmres, Eigen::Lower | Eigen::Upper> {
 public:
  using KrylovSolver<Derived, KrylovMethod::Gmres, Eigen::Lower | Eigen::Upper>::KrylovSolver;

  /** The iterations after which the method restarts; 30 by default. */
  Index get_restart() const { return this->m_options.restart; }
  void set_restart(Index restart) { this->m_options.restart = checkedPositive("GMRES", "the restart", restart); }
};

template <class Derived, int UpLo>
using CgSolver = KrylovSolver<Derived, KrylovMethod::Cg, UpLo>;
template <class Derived, int UpLo>
using MinresSolver = KrylovSolver<Derived, KrylovMethod::Minres, UpLo>;
template <class Derived>
using BicgstabSolver = KrylovSolver<Derived, KrylovMethod::Bicgstab, Eigen::Lower | Eigen::Upper>;

template <class Matrix, class Preconditioner_>
struct SolverTraits {
  using MatrixType = Matrix;
  using Preconditioner = Preconditioner_;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

// Each preconditioner's header applies this to it, and preconditioners are final, so that no use of one can miss it.
#define EIGEN_EXTRAS_SPECIALIZE_ITERATIVE_SOLVERS(Parameters, ...)                                                   \
  EIGEN_EXTRAS_SPECIALIZE_SOLVER(                                                                                    \
      ConjugateGradient, (int SolverUpLo, EIGEN_EXTRAS_LIST Parameters), (SolverUpLo, __VA_ARGS__),                  \
      (CgSolver<Eigen::ConjugateGradient<Stored, SolverUpLo, __VA_ARGS__>, SolverUpLo>), __VA_ARGS__)                \
  EIGEN_EXTRAS_SPECIALIZE_SOLVER(MINRES, (int SolverUpLo, EIGEN_EXTRAS_LIST Parameters), (SolverUpLo, __VA_ARGS__),  \
                                 (MinresSolver<Eigen::MINRES<Stored, SolverUpLo, __VA_ARGS__>, SolverUpLo>),         \
                                 __VA_ARGS__)                                                                        \
  EIGEN_EXTRAS_SPECIALIZE_SOLVER(BiCGSTAB, Parameters, (__VA_ARGS__),                                                \
                                 (BicgstabSolver<Eigen::BiCGSTAB<Stored, __VA_ARGS__>>), __VA_ARGS__)                \
  EIGEN_EXTRAS_SPECIALIZE_SOLVER(GMRES, Parameters, (__VA_ARGS__), (GmresSolver<Eigen::GMRES<Stored, __VA_ARGS__>>), \
                                 __VA_ARGS__)

#define EIGEN_EXTRAS_SPECIALIZE_SOLVER(Solver, Parameters, Arguments, Implementation, ...) \
  template <class Stored, EIGEN_EXTRAS_LIST Parameters>                                    \
  struct Eigen::internal::traits<Eigen::Solver<Stored, EIGEN_EXTRAS_LIST Arguments>>       \
      : Eigen_extras::internal::SolverTraits<Stored, __VA_ARGS__> {};                      \
  template <class Stored, EIGEN_EXTRAS_LIST Parameters>                                    \
  class Eigen::Solver<Stored, EIGEN_EXTRAS_LIST Arguments>                                 \
      : public Eigen_extras::internal::EIGEN_EXTRAS_LIST Implementation {                  \
    using SolverBase = Eigen_extras::internal::EIGEN_EXTRAS_LIST Implementation;           \
                                                                                           \
   public:                                                                                 \
    using SolverBase::SolverBase;                                                          \
  };
