// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <functional>
#include <limits>
#include <string>

#include "Progress.h"
#include "support/matrix_market/Reader.h"

/// The tool's interface to the solvers. They are slow to compile, so one source file instantiates them all.
namespace mtx {

template <class Scalar>
using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

struct SolverLimits {
  double tolerance = 1e-8;  ///< Bound on the true relative residual, |b - A x| / |b|.
  int maxIterations = 10'000;
  std::size_t memoryBytes = 0;  ///< 0 selects AutoSolver's default.
};

template <class Scalar>
struct LinearSystem {
  matrix_market::SparseMatrix<Scalar> A;
  Dense<Scalar> b;
  Dense<Scalar> modes;  ///< The near null space; may be empty.
  int blockSize = 0;    ///< 0 if not known.
};

template <class Scalar>
struct SolveResult {
  std::string name;
  std::string declaration;   ///< The C++ declaration of this solver.
  std::string errorMessage;  ///< Empty if x is a solution.
  Dense<Scalar> x;
  Eigen::Index iterations = 0;
  double residual = std::numeric_limits<double>::infinity();  ///< The maximum over the columns.
  double seconds = 0;                                         ///< Includes set-up.

  bool isSolved() const { return errorMessage.empty(); }
};

/// Calls \p onResult with AutoSolver's result and, if \p compare is set, with that of every other solver.
/// \tparam Scalar double or std::complex<double>.
template <class Scalar>
void runSolvers(const LinearSystem<Scalar>& system, const SolverLimits& limits, bool compare, Progress& progress,
                const std::function<void(SolveResult<Scalar>)>& onResult);

/// The number of colours in a first-fit colouring of \p A, which must have a full diagonal.
Eigen::Index countGreedyColors(const matrix_market::SparseMatrix<double>& A);

}  // namespace mtx
