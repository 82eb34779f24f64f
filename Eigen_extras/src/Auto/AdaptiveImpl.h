// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "AdaptiveSolver.h"
#include "ColumnSolver.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Scalar>
struct AdaptiveSolver<Scalar>::State : MethodSelection<Scalar> {
  /** Solves several columns in each pass over the factors. Returns the number of leading columns solved. */
  EIGEN_EXTRAS_COLD int solvePanel(const AutoOptions<Scalar>& options, Columns<const Scalar> b, Columns<Scalar> x,
                                   SolveReport& worst) {
    const MethodSelector::Candidate* const next = b.count > 1 ? this->prepareNext(options) : nullptr;
    if (next == nullptr || !next->method.isDirect()) return 0;
    const Index n = this->matrix.view().rows;
    b.count = std::min(b.count, kMaxColumnsPerSolve);
    Buffer<Scalar> solutions(n * b.count);
    const RefinementReports reports = this->engines.getDirectSolver().solve(
        this->matrix.view(), b, {solutions.data(), n, b.count}, options.getTolerance());
    for (int c = 0; c < b.count; ++c) {
      const SolveReport& report = reports[static_cast<std::size_t>(c)];
      if (report.info != Eigen::Success) return c;
      if (options.callback) options.callback(1, report.residual);
      this->selector.getDirect().costPenalty = 1;
      std::copy_n(solutions.data() + c * n, n, &x(0, c));
      worst.include(report);
    }
    return b.count;
  }
};

template <class Scalar>
void AdaptiveSolver<Scalar>::analyze(const Pattern<int>& pattern) {
  m_state = {};
  Owned<State> state = Owned<State>::make();
  state->matrix.setPattern(pattern);
  m_state = std::move(state);
}

template <class Scalar>
Status AdaptiveSolver<Scalar>::load(const CsrView<Scalar>& A) {
  return m_state->load(A);
}

template <class Scalar>
void AdaptiveSolver<Scalar>::resetMethods() {
  if (m_state) m_state->resetMethods();
}

template <class Scalar>
auto AdaptiveSolver<Scalar>::solve(const AutoOptions<Scalar>& options, Columns<const Scalar> b, Columns<Scalar> x,
                                   bool fromZero) -> SolveResult {
  const CsrView<Scalar> rows = m_state->matrix.view();
  const auto A = callerMatrix(viewAsStored(rows));
  SolveResult worst;
  runSolveInParallelRegion(16 * rows.work(), static_cast<bool>(options.callback), [&] {
    for (int c = 0; c < b.count;) {
      m_state->updateWorkload(options, b.count - c);
      int solvedCount = m_state->solvePanel(options, {&b(0, c), b.stride, b.count - c},
                                            {&x(0, c), x.stride, b.count - c}, worst.report);
      if (solvedCount == 0) {
        solvedCount = 1;
        if (fromZero) std::fill_n(&x(0, c), rows.rows, Scalar(0));
        worst.include(ColumnSolver<Scalar>(*m_state, options, *A, &b(0, c)).solve(&x(0, c)));
      }
      c += solvedCount;
      m_state->solves += solvedCount;
    }
  });
  return worst;
}

template <class Scalar>
Method AdaptiveSolver<Scalar>::method(const AutoOptions<Scalar>& options) {
  if (m_state->lastMethod || m_state->matrix.view().rows == 0) return m_state->lastMethod.value_or(Method());
  // A query must not affect later solves.
  const Override savedSelector(m_state->selector, MethodSelector(m_state->selector));
  m_state->updateWorkload(options, 1);
  const MethodSelector::Candidate* const first = m_state->selector.findCheapest();
  return first != nullptr ? first->method : Method();
}

template <class Scalar>
std::size_t AdaptiveSolver<Scalar>::bytes() const {
  return m_state ? m_state->matrix.bytes() + m_state->statistics.bytes() + m_state->engines.bytes() : 0;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
