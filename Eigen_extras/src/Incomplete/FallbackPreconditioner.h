// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Direct/DirectSolver.h"
#include "../Support/Lazy.h"
#include "IncompleteSolver.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Stronger factors for a solve in which the incomplete ones converge too slowly: complete ones if they fit, and else
 * incomplete ones with more fill. Each part is computed when a solve first needs it. All calls pass the same matrix. */
template <class Scalar>
class FallbackPreconditioner {
 public:
  /** The symbolic analysis only. */
  const DirectSolver<Scalar>& getAnalysis(const CsrView<Scalar>& A) const {
    return m_analysis.get([&](DirectSolver<Scalar>& solver) {
      DirectOptions options;
      options.copiesMatrix = false;
      solver = DirectSolver<Scalar>(A, options);
    });
  }

  /** Null if they cannot be computed. Those of a singular matrix can, and solve a consistent system. */
  const DirectSolver<Scalar>* getCompleteFactors(const CsrView<Scalar>& A) const {
    const DirectSolver<Scalar>& factors = m_complete.get([&](DirectSolver<Scalar>& solver) {
      solver = getAnalysis(A);
      FactorizeOptions options;
      options.checksSingularity = false;
      if (!solver.factorize(A, MatrixStatistics<Scalar>(A), options).ok()) solver = {};
    });
    return factors ? &factors : nullptr;
  }

  /** Null if they cannot be computed. */
  const IncompleteSolver<Scalar>* getDenserFactors(const CsrView<Scalar>& A, const IncompleteOptions& options) const {
    const IncompleteSolver<Scalar>& factors = m_denser.get([&](IncompleteSolver<Scalar>& solver) {
      solver = IncompleteSolver<Scalar>(options);
      if (!solver.factorize(A, MatrixStatistics<Scalar>(A)).ok()) solver = {};
    });
    return factors ? &factors : nullptr;
  }

  bool hasTriedCompleteFactors() const { return m_complete.peek() != nullptr; }

  void clear() {
    m_analysis.clear();
    m_complete.clear();
    m_denser.clear();
  }

  std::size_t bytes() const {
    const auto getBytes = [](const auto* solver) { return solver != nullptr ? solver->bytes() : 0; };
    return getBytes(m_analysis.peek()) + getBytes(m_complete.peek()) + getBytes(m_denser.peek());
  }

 private:
  Lazy<DirectSolver<Scalar>> m_analysis;
  Lazy<DirectSolver<Scalar>> m_complete;
  Lazy<IncompleteSolver<Scalar>> m_denser;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
