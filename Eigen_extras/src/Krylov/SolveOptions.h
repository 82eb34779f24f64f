// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <array>
#include <functional>

#include "../Support/Scalars.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

enum class KrylovMethod { Cg, Minres, Bicgstab, Gmres };

constexpr bool isForHermitian(KrylovMethod method) {
  return method == KrylovMethod::Cg || method == KrylovMethod::Minres;
}

/** The name of Eigen's solver class. */
constexpr const char* getSolverName(KrylovMethod method) {
  if (method == KrylovMethod::Cg) return "ConjugateGradient";
  if (method == KrylovMethod::Minres) return "MINRES";
  if (method == KrylovMethod::Bicgstab) return "BiCGSTAB";
  return "GMRES";
}

struct SolveOptions {
  double tolerance = 0;
  Index maxIterations = 0;
  Index restart = 30;                           ///< Of GMRES.
  std::function<void(Index, double)> callback;  ///< May be empty.
  /** Called after each iteration; returning true aborts the solve. May be empty. */
  std::function<bool(Index completedSteps, double estimatedRemainingSteps)> shouldAbort = nullptr;
};

/** A user's callback as SolveOptions takes it. */
template <class Real>
std::function<void(Index, double)> wrapCallback(std::function<void(Index, Real)> callback) {
  if (!callback) return nullptr;
  return [callback = std::move(callback)](Index step, double residual) { callback(step, static_cast<Real>(residual)); };
}

/** The outcome of one column. */
struct SolveReport {
  Eigen::ComputationInfo info = Eigen::Success;
  Index iterations = 0;
  double error = 0;     ///< As Eigen reports it: within the tolerance on `Success`.
  double residual = 0;  ///< |b - A x| / |b|.

  /** Merges another column's report: its iteration count, and the worse value of each other field. */
  void include(const SolveReport& column) {
    const auto selectWorse = [](double a, double b) { return isFinite(a) && !(isFinite(b) && b <= a) ? b : a; };
    if (column.info != Eigen::Success && info != Eigen::NumericalIssue) info = column.info;
    iterations = column.iterations;
    error = selectWorse(error, column.error);
    residual = selectWorse(residual, column.residual);
  }
};

/** The outcome of one column of a direct solve. `iterations` counts the steps of refinement. */
struct RefinementReport : SolveReport {
  double backwardError = 0;   ///< Componentwise.
  bool hasStagnated = false;  ///< Above the rounding error, so that other factors may give a better x.
};

inline constexpr int kDefaultMaxRefinementSteps = 12;

/** Right-hand sides that share one pass over the factors. */
inline constexpr int kMaxColumnsPerSolve = 8;
using RefinementReports = std::array<RefinementReport, kMaxColumnsPerSolve>;

/** Fills x with NaN, for a solve with invalid input. */
template <class Scalar>
SolveReport reportInvalidInput(Scalar* x, Index size) {
  std::fill_n(x, size, getQuietNaN<Scalar>());
  return {Eigen::NumericalIssue, 0, getQuietNaN<double>(), getQuietNaN<double>()};
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
