// SPDX-License-Identifier: MPL-2.0
#pragma once

// Compiles the preconditioners and the Krylov loops for the scalar EIGEN_EXTRAS_SCALAR.

#include "../Krylov/KrylovImpl.h"
#include "../Multigrid/MultigridImpl.h"
#include "../Relaxation/GaussSeidel/SmootherImpl.h"
#include "../Sparse/CallerMatrixImpl.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

using Compiled = EIGEN_EXTRAS_SCALAR;

template std::unique_ptr<CallerMatrix<Compiled>> callerMatrix(const StoredMatrix<Compiled, int>&);
template std::unique_ptr<CallerMatrix<Compiled>> callerMatrix(const StoredMatrix<Compiled, long>&);
template std::unique_ptr<CallerMatrix<Compiled>> callerMatrix(const StoredMatrix<Compiled, long long>&);
template Status checkPositiveDiagonal(const CsrView<Compiled>&);

template OperatorPointer<Compiled> createProductOperator(const CallerMatrix<Compiled>&, Precondition<Compiled>);
template OperatorPointer<Compiled> createProductOperator(const MatrixFree<Compiled>&, Precondition<Compiled>);

#define EIGEN_EXTRAS_COMPILE_METHOD(Method)                                                         \
  template SolveReport solveIteratively<Method>(const SystemMatrix<Compiled>&, Operator<Compiled>&, \
                                                const SolveOptions&, const Compiled*, Compiled*);
EIGEN_EXTRAS_COMPILE_METHOD(KrylovMethod::Cg)
EIGEN_EXTRAS_COMPILE_METHOD(KrylovMethod::Minres)
EIGEN_EXTRAS_COMPILE_METHOD(KrylovMethod::Bicgstab)
EIGEN_EXTRAS_COMPILE_METHOD(KrylovMethod::Gmres)

template class Smoother<Compiled>;
template class MultigridSolver<Compiled>;

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
