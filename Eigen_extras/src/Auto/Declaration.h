// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <optional>

#include "../Incomplete/IncompleteSolver.h"
#include "Method.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** What a declaration must repeat of an AutoSolver. */
struct DeclarationSettings {
  std::string matrixType;
  std::string scalarType;
  int upLo;
  std::optional<double> tolerance;
  Index maxIterations;
  int blockSize;  ///< 0 if it is not set.
  bool hasModes;
};

/** The C++ statements that set up `method` as `solver` for a matrix `A`. */
EIGEN_EXTRAS_COLD inline std::string formatDeclaration(Method method, const DeclarationSettings& settings) {
  const bool hasBothTriangles = settings.upLo == (Eigen::Lower | Eigen::Upper);
  const char* triangle = settings.upLo == Eigen::Upper ? "Eigen::Upper" : "Eigen::Lower";
  const std::string& matrixType = settings.matrixType;

  std::string code;
  const bool needsBothTriangles = !hasBothTriangles && (!method.requiresHermitian() || method.dividesByRowSums());
  if (needsBothTriangles)
    code = formatMessage({"const ", matrixType, " whole = A.selfadjointView<", triangle, ">(); "});
  const char* const matrix = needsBothTriangles ? "whole" : "A";

  if (method.isDirect()) {
    const bool readsUpper = method.isLdlt() && settings.upLo == Eigen::Upper;
    code += formatMessage(
        {"Eigen_extras::", method.getEngineName(), "<", matrixType, readsUpper ? ", Eigen::Upper> " : "> "});
    if (!method.isForSingularMatrix) return formatMessage({code, "solver(", matrix, ");"});
    return formatMessage({code, "solver; solver.setSingularityCheck(false).compute(", matrix, ");"});
  }

  if (hasBothTriangles) triangle = "Eigen::Lower | Eigen::Upper";
  code += formatMessage({"Eigen::", getSolverName(method.krylov), "<", matrixType, ", "});
  if (isForHermitian(method.krylov)) code += formatMessage({triangle, ", "});
  code += formatMessage({method.engine == Engine::Diagonal ? "Eigen::" : "Eigen_extras::", method.getEngineName(), "<",
                         settings.scalarType, ">> solver; solver.setMaxIterations(", settings.maxIterations, ")"});
  if (settings.tolerance)
    code +=
        formatMessage({".setTolerance(", formatReal(*settings.tolerance, std::numeric_limits<double>::digits10), ")"});
  code += "; ";

  std::string setters;
  if (method.engine == Engine::Incomplete)
    setters =
        formatMessage({".setDroptol(", formatReal(kDefaultDropTolerance), ").setFillfactor(", kDefaultFillFactor, ")"});
  if (method.engine == Engine::Multigrid && settings.blockSize > 0)
    setters += formatMessage({".setBlockSize(", settings.blockSize, ")"});
  if (method.engine == Engine::Multigrid && settings.hasModes) setters += ".setNearNullspace(modes)";
  if (!setters.empty()) code += formatMessage({"solver.preconditioner()", setters, "; "});
  code += formatMessage({"solver.compute(", matrix, ");"});

  if (!method.dividesByRowSums()) return code;
  return formatMessage({code, " solver.preconditioner().compute(", matrixType, "((", matrix,
                        ".cwiseAbs() * Eigen::VectorX<", matrixType, "::RealScalar>::Ones(A.cols())).cast<",
                        settings.scalarType, ">().eval().asDiagonal()));"});
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
