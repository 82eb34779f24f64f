// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Bicgstab.h"
#include "Cg.h"
#include "Gmres.h"
#include "Krylov.h"
#include "KrylovDriver.h"
#include "Minres.h"
#include "ProductOperator.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <KrylovMethod Method, class Scalar>
void runLoop(RestartCycle<Scalar>& cycle) {
  if constexpr (Method == KrylovMethod::Cg) conjugateGradient(cycle);
  if constexpr (Method == KrylovMethod::Minres) minres(cycle);
  if constexpr (Method == KrylovMethod::Bicgstab) bicgstab(cycle);
  if constexpr (Method == KrylovMethod::Gmres) Gmres<Scalar>(cycle).run();
}

template <class Scalar>
OperatorPointer<Scalar> createProductOperator(const CallerMatrix<Scalar>& A, Precondition<Scalar> precondition) {
  return std::make_unique<CsrProductOperator<Scalar>>(A.getRows(), std::move(precondition));
}

template <class Scalar>
OperatorPointer<Scalar> createProductOperator(const MatrixFree<Scalar>& A, Precondition<Scalar> precondition) {
  return std::make_unique<MatrixFreeOperator<Scalar>>(A, std::move(precondition));
}

template <KrylovMethod Method, class Scalar>
SolveReport solveIteratively(const SystemMatrix<Scalar>& A, Operator<Scalar>& system, const SolveOptions& options,
                             const Scalar* b, Scalar* x) {
  return KrylovDriver<Scalar>(A, system, Method, &runLoop<Method, Scalar>, options, b, x).solve();
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
