// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "KrylovSolver.h"

namespace Eigen {
template <class Matrix, class Preconditioner>
class IDRS;
}  // namespace Eigen

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Solver>
inline constexpr bool kIsIdrs = false;
template <class Matrix, class Preconditioner>
inline constexpr bool kIsIdrs<Eigen::IDRS<Matrix, Preconditioner>> =
    std::is_base_of_v<SolverConcept<Preconditioner, typename Matrix::Scalar>, Preconditioner>;

template <class Solver, class = void>
inline constexpr bool kUsesOwnKrylovLoop = false;
template <class Solver>
inline constexpr bool kUsesOwnKrylovLoop<Solver, std::void_t<decltype(&Solver::_options)>> = true;

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** Solves A x = b from zero with a solver that holds one of our preconditioners, and calls
 * `callback(iteration, relativeResidual)` as it goes, counting from 1. The solution is the same as `solver.solve(b)`.
 *
 * For `ConjugateGradient`, `MINRES`, `BiCGSTAB` and `GMRES` this is `setCallback`. `IDRS` runs Eigen's own loop, and is
 * watched each time it applies the preconditioner: it changes x several times in what it counts as one iteration, and
 * each change costs one product with A. Eigen's other solvers keep no usable x while they run, and do not compile.
 *
 * \param A the matrix that `solver` was computed with, or its `selfadjointView`.
 */
template <class Solver, class Matrix, class Rhs, class Callback>
auto solveWithProgress(Solver& solver, [[maybe_unused]] const Matrix& A, const Eigen::MatrixBase<Rhs>& b,
                       Callback callback) {
  static_assert(internal::kUsesOwnKrylovLoop<Solver> || internal::kIsIdrs<Solver>,
                "solveWithProgress takes ConjugateGradient, MINRES, BiCGSTAB, GMRES or IDRS, with a preconditioner of "
                "Eigen_extras");
  using Vector = Eigen::Matrix<typename Solver::Scalar, Eigen::Dynamic, 1>;
  if (b.cols() != 1)
    internal::fail<std::invalid_argument>({"solveWithProgress: b must have one column, but has ", b.cols()});
  const Vector rhs = b;
  Vector x = Vector::Zero(rhs.size());
  if constexpr (internal::kUsesOwnKrylovLoop<Solver>) {
    const internal::Override callbackInUse(solver._options().callback, [&](Eigen::Index iteration, double residual) {
      callback(iteration, static_cast<typename Solver::RealScalar>(residual));
    });
    x = solver.solve(rhs);
  } else {
    Eigen::Index reports = 0;
    Vector reported = x;
    const auto observe = [&] {
      const internal::Override unobserved(internal::getApplicationObserver(), nullptr);
      if (x == reported) return;
      reported = x;
      callback(++reports, (rhs - A * x).norm() / rhs.norm());
    };
    const internal::FunctionRef<void()> observer(observe);
    {
      const internal::Override observed(internal::getApplicationObserver(), &observer);
      x = solver.solve(rhs);
    }
    observe();
  }
  return x;
}

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras
