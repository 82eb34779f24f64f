// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/BlockDiagonal.h"
#include "../Direct/DirectSolver.h"
#include "../Incomplete/IncompleteSolver.h"
#include "../Krylov/Krylov.h"
#include "../Multigrid/MultigridSolver.h"
#include "../Relaxation/GaussSeidel/Smoother.h"
#include "../Sparse/MatrixStatistics.h"
#include "../Support/Basics.h"
#include "Method.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Sets up and runs any of the methods. Only one holds numeric data at a time. */
template <class Scalar>
class Engines {
 public:
  const DirectSolver<Scalar>& getDirectSolver() const { return m_direct; }

  void releaseDirect() {
    m_direct = {};
    m_factorized = false;
  }

  EIGEN_EXTRAS_COLD void analyzeDirect(const CsrView<Scalar>& A, Method method) {
    DirectOptions options;
    options.hermitian = method.isLdlt();
    options.copiesMatrix = false;
    releaseDirect();
    m_direct = DirectSolver<Scalar>(A, options);
  }

  /** Frees the other methods, except a symbolic analysis without factors. */
  EIGEN_EXTRAS_COLD Status prepare(Method method, const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statistics,
                                   const HierarchySettings<Scalar>& settings, OrderFunction order) {
    releaseAllExcept(method.engine);
    switch (method.engine) {
      case Engine::Diagonal:
        m_inverseDiagonal.resize(A.rows);
        forEachIndex(A.rows, [&](int i) {
          const Scalar entry = method.dividesByRowSums() ? Scalar(statistics.rowSums[i]) : statistics.diagonal[i];
          m_inverseDiagonal[i] = isInvertible(entry) ? reciprocal(entry) : Scalar(0);
        });
        return {};
      case Engine::GaussSeidel: {
        if (!m_smoother) m_smoother = Smoother<Scalar>(A, Coloring::Auto, 1, settings.parallelism);
        Status status = m_smoother.load(A);
        if (status.ok()) m_omega = m_smoother.estimateOptimalOmega(method.krylov);
        return status;
      }
      case Engine::Multigrid:
        if (!m_multigrid) m_multigrid = MultigridSolver<Scalar>(A, settings);
        return m_multigrid.load(A, settings);
      case Engine::Incomplete:
        if (!m_incomplete)
          m_incomplete =
              IncompleteSolver<Scalar>({kDefaultDropTolerance, kDefaultFillFactor, settings.parallelism, order});
        return m_incomplete.factorize(A, statistics);
      default:
        if (!m_direct) analyzeDirect(A, method);
        m_factorized = true;
        FactorizeOptions options;
        options.checksSingularity = false;  // A singular system may have a solution.
        return m_direct.factorize(A, statistics, options);
    }
  }

  /** Improves the guess x. A is the matrix that the method was prepared for. */
  EIGEN_EXTRAS_COLD SolveReport iterate(Method method, const CallerMatrix<Scalar>& A, const SolveOptions& options,
                                        const Scalar* b, Scalar* x) const {
    const OperatorPointer<Scalar> system = createOperator(method, A);
    switch (method.krylov) {
      case KrylovMethod::Cg:
        return solveIteratively<KrylovMethod::Cg, Scalar>(A, *system, options, b, x);
      case KrylovMethod::Minres:
        return solveIteratively<KrylovMethod::Minres, Scalar>(A, *system, options, b, x);
      case KrylovMethod::Bicgstab:
        return solveIteratively<KrylovMethod::Bicgstab, Scalar>(A, *system, options, b, x);
      default:
        return solveIteratively<KrylovMethod::Gmres, Scalar>(A, *system, options, b, x);
    }
  }

  /** Whether that preconditioner has analysed the pattern. */
  bool isAnalyzed(Engine engine) const {
    return engine == Engine::Diagonal || (engine == Engine::GaussSeidel && m_smoother) ||
           (engine == Engine::Multigrid && m_multigrid) || (engine == Engine::Incomplete && m_incomplete);
  }

  std::size_t bytes() const {
    return m_inverseDiagonal.bytes() + m_smoother.bytes() + m_multigrid.bytes() + m_incomplete.bytes() +
           m_direct.bytes();
  }

 private:
  OperatorPointer<Scalar> createOperator(Method method, const CallerMatrix<Scalar>& A) const {
    if (method.engine == Engine::GaussSeidel) return m_smoother.createOperator({m_omega, 1}, method.krylov);
    if (method.engine == Engine::Multigrid) return m_multigrid.createOperator({});
    if (method.engine == Engine::Incomplete) return m_incomplete.createOperator();
    return createProductOperator<Scalar>(A, [this](const Scalar* r, Scalar* z) {
      forCheapRanges(m_inverseDiagonal.size(), [&](int begin, int end, int) {
        BlockDiagonal<Scalar>{m_inverseDiagonal.data()}.multiply(begin, end - begin, r + begin, z + begin);
      });
    });
  }

  void releaseAllExcept(Engine engine) {
    if (engine != Engine::Diagonal) m_inverseDiagonal = {};
    if (engine != Engine::GaussSeidel) m_smoother = {};
    if (engine != Engine::Multigrid) m_multigrid = {};
    if (engine != Engine::Incomplete) m_incomplete = {};
    if (engine != Engine::Direct && m_factorized) releaseDirect();
  }

  Buffer<Scalar> m_inverseDiagonal;
  Smoother<Scalar> m_smoother;
  RealOf<Scalar> m_omega = 1;
  MultigridSolver<Scalar> m_multigrid;
  IncompleteSolver<Scalar> m_incomplete;
  DirectSolver<Scalar> m_direct;
  bool m_factorized = false;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
