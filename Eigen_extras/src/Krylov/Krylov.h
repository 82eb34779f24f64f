// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <functional>
#include <memory>

#include "../Sparse/CallerMatrix.h"
#include "MatrixFree.h"
#include "Operator.h"
#include "SolveOptions.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** z = M^-1 r, in the caller's order. They may be the same vector. */
template <class Scalar>
using Precondition = std::function<void(const Scalar* r, Scalar* z)>;

/** The operator for a preconditioner that holds no copy of A. It refers to A. */
template <class Scalar>
OperatorPointer<Scalar> createProductOperator(const CallerMatrix<Scalar>& A, Precondition<Scalar> precondition);
template <class Scalar>
OperatorPointer<Scalar> createProductOperator(const MatrixFree<Scalar>& A, Precondition<Scalar> precondition);

/** Improves x, a guess for A x = b. `system` is A with its preconditioner. */
template <KrylovMethod Method, class Scalar>
SolveReport solveIteratively(const SystemMatrix<Scalar>& A, Operator<Scalar>& system, const SolveOptions& options,
                             const Scalar* b, Scalar* x);

/** Runs `body` in one parallel region. Inside a caller's region, a nested one would hide the caller's thread number
 * from its callback, so a solve with a callback stays serial there. */
inline void runSolveInParallelRegion(std::int64_t work, bool hasCallback, FunctionRef<void()> body) {
  const Override capped(ThreadThrottle::cap(), hasCallback && insideParallelRegion() ? 1 : ThreadThrottle::cap());
  Team::runInParallelRegion(work, body);
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

#ifndef EIGEN_EXTRAS_PRECOMPILED
#include "KrylovImpl.h"
#endif
