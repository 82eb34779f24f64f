// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Krylov/SolveOptions.h"
#include "../Symbolic/AnalysisOptions.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

enum class Transposition { None, Transpose, Adjoint };

enum class PivotMode {
  Threshold,
  InOrder,         ///< Hermitian only: each pivot is the next diagonal entry.
  PositiveInOrder  ///< The same, and a negative pivot ends the factorisation.
};

/** Options of the symbolic analysis. */
struct DirectOptions : AnalysisOptions {
  bool hermitian = false;
  /** Whether a row with a zero diagonal entry follows its neighbours, as a factorisation without pivoting needs. */
  bool defersZeroDiagonals = false;
  bool copiesMatrix = true;  ///< Whether solves and queries may be called without the matrix.
};

/** Options of the numeric factorisation, which may change between calls. */
struct FactorizeOptions {
  PivotMode pivotMode = PivotMode::Threshold;
  double pivotThreshold = 0.01;  ///< See PivotRule.
  bool checksSingularity = true;
  int maxRefinementSteps = kDefaultMaxRefinementSteps;  ///< With 0, the values of the matrix are not copied.
};

/** A solve with one triangular factor of a Hermitian matrix. */
struct HalfSolve {
  bool isUnit;  ///< Whether it is the L of L D L^H, or that of L L^H.
  bool isTransposed;
  bool isConjugated;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
