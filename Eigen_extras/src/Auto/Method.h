// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <string>

#include "../Krylov/SolveOptions.h"
#include "../Support/Errors.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

enum class Engine { Diagonal, GaussSeidel, Multigrid, Incomplete, Direct };

/** A preconditioner with a Krylov method, or a direct factorisation. */
struct Method {
  enum class Factorization { Ldlt, Lu };

  Engine engine = Engine::Direct;
  KrylovMethod krylov = KrylovMethod::Cg;             ///< Unused if isDirect().
  Factorization factorization = Factorization::Ldlt;  ///< Used only if isDirect().
  bool isForSingularMatrix = false;                   ///< Used only if isDirect().

  static Method makeDirect(Factorization kind) {
    Method method;
    method.factorization = kind;
    return method;
  }

  bool isDirect() const { return engine == Engine::Direct; }
  bool isLdlt() const { return isDirect() && factorization == Factorization::Ldlt; }
  bool requiresHermitian() const { return isDirect() ? isLdlt() : isForHermitian(krylov); }

  /** As in "CG + MulticolorGaussSeidel". */
  EIGEN_EXTRAS_COLD std::string getName() const {
    return isDirect()
               ? getEngineName()
               : formatMessage({krylov == KrylovMethod::Cg ? "CG" : getSolverName(krylov), " + ", getEngineName()});
  }

  /** The diagonal preconditioner of last resort must serve zero and negative diagonal entries too. */
  bool dividesByRowSums() const {
    return engine == Engine::Diagonal && (krylov == KrylovMethod::Minres || krylov == KrylovMethod::Gmres);
  }

  const char* getEngineName() const {
    switch (engine) {
      case Engine::Diagonal:
        return "DiagonalPreconditioner";
      case Engine::GaussSeidel:
        return "MulticolorGaussSeidel";
      case Engine::Multigrid:
        return "MultigridPreconditioner";
      case Engine::Incomplete:
        return "OrderedIncompleteLUT";
      default:
        return isLdlt() ? "SupernodalLDLT" : "SupernodalLU";
    }
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
