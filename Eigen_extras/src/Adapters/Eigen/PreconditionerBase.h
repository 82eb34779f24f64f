// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <optional>

#include "../../Krylov/Krylov.h"
#include "SolverConcept.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The settings that a specialised Krylov solver passes to its preconditioner; Eigen's own solvers pass none. */
struct SolverContext {
  int upLo = Eigen::Lower | Eigen::Upper;  ///< The triangle to read.
  std::optional<KrylovMethod> method;
};

/** The context belongs to the solver's own preconditioner: copying and assignment do not transfer it. */
struct AttachedContext {
  std::optional<SolverContext> value;

  AttachedContext() = default;
  AttachedContext(const AttachedContext&) noexcept {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  AttachedContext& operator=(const AttachedContext&) noexcept { return *this; }
};

template <class Derived, KrylovMethod Method, int UpLo>
class KrylovSolver;

/** If set, called at each application of one of our preconditioners on this thread. */
inline const FunctionRef<void()>*& getApplicationObserver() {
  static thread_local const FunctionRef<void()>* observer = nullptr;
  return observer;
}

/** What our preconditioners share, and their interface to KrylovSolver. Beyond SolverConcept, `Derived` provides
 *
 *     void applyToColumn(const Scalar* b, Scalar* x) const;
 *     OperatorPointer<Scalar> createOwnOperator() const;   // on its copy of the matrix
 *
 * and may hide apply(), copiesMatrix() and solveColumn().
 */
template <class Derived, class Scalar_>
class PreconditionerBase : public SolverConcept<Derived, Scalar_> {
 public:
  using Scalar = typename SolverConcept<Derived, Scalar_>::Scalar;

  /** \internal Called by Eigen::Solve. */
  template <class Rhs, class Dest>
  void _solve_impl(const Rhs& b, Dest& x) const {
    if (const auto* observer = getApplicationObserver()) (*observer)();
    Concept::_solve_impl(b, x);
  }

 protected:
  using Concept = SolverConcept<Derived, Scalar_>;
  friend Concept;
  template <class, KrylovMethod, int>
  friend class KrylovSolver;

  using Concept::Concept;

  static bool copiesMatrix() { return true; }
  SolverContext context() const { return m_attached.value.value_or(SolverContext{Concept::getUpLo(), {}}); }
  int getUpLo() const { return context().upLo; }
  /** A solver passes on its operator, which has no entries. The user gives the preconditioner a matrix of its own. */
  bool acceptsOperator() const { return m_attached.value.has_value(); }

  Status loadRows(const CallerMatrix<Scalar>& matrix, const CsrRows<Scalar>& rows) {
    Status status = context().method == KrylovMethod::Minres ? checkPositiveDiagonal(rows.view) : Status();
    if (status.ok()) status = this->derived().load(rows.view);
    m_sourceFingerprint = context().method && this->derived().copiesMatrix() ? matrix.fingerprint() : 0;
    m_areRowsInPlace = rows.isInPlace;
    return status;
  }

  template <class Rhs, class Dest>
  void apply(const Rhs& b, Dest& x) const {
    forColumnGroups(b, x, 1, [&](auto from, auto to) { this->derived().applyToColumn(from.data, to.data); });
  }

  /** The preconditioner's own operator if A is still the matrix that it has copied; else one on A. */
  template <class Matrix>
  OperatorPointer<Scalar> createOperator(Matrix& A) const {
    if constexpr (std::is_same_v<Matrix, CallerMatrix<Scalar>>) {
      if (m_sourceFingerprint != 0 && A.fingerprint() == m_sourceFingerprint) {
        if (m_areRowsInPlace) A.assumeRowsInPlace();
        return this->derived().createOwnOperator();
      }
    }
    return createProductOperator<Scalar>(A,
                                         [this](const Scalar* r, Scalar* z) { this->derived().applyToColumn(r, z); });
  }

  template <KrylovMethod Method>
  static SolveReport solveColumn(const SystemMatrix<Scalar>& A, Operator<Scalar>& system, const SolveOptions& options,
                                 const Scalar* b, Scalar* x) {
    return solveIteratively<Method, Scalar>(A, system, options, b, x);
  }

 private:
  AttachedContext m_attached;
  std::uint64_t m_sourceFingerprint = 0;  ///< Inside a solver, that of the caller's arrays, values included.
  bool m_areRowsInPlace = false;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
