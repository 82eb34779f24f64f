// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <functional>
#include <vector>

#include "Problem.h"

namespace bench {

/// The inputs that the command line selects. Each is created when it is visited, so only one is in memory at a time.
struct Inputs {
  std::vector<std::string> filters;  ///< Substrings of input names; empty selects all.
  std::string matrixDirectory;       ///< Empty for none.

  bool isSelected(const std::string& name) const;

  /// The six large problems.
  void forEachWorkload(const std::function<void(const Problem&)>& visit) const;
  /// The square matrices in matrixDirectory, each with its NAME_b, NAME_xyz and NAME_modes files if they exist.
  void forEachFile(const std::function<void(const Problem&)>& visit) const;
};

/// The 7-point stencil with about \p rowCount rows.
Matrix makeCubeMatrix(int rowCount);
Matrix makeShuffledCubeMatrix(int rowCount);

/// Named generators of definite matrices, whose graphs differ in locality, diameter, degree and connectivity.
std::vector<std::pair<std::string, Matrix (*)(int rowCount)>> listGraphFamilies();

/// The problem of \p A, with b uniform in [0, 1).
Problem makeProblem(const std::string& name, Matrix A);

/// Poisson's equation on a cached Gmsh mesh of bench/meshes/GEOMETRY.geo, fixed at x = 0.
Matrix makePoissonMatrix(const std::string& geometry, const std::string& elementSize);

/// Returns \p problem in reverse Cuthill-McKee order, with each node's unknowns kept together, if that at least halves
/// the bandwidth; otherwise unchanged.
Problem reorderByRcm(const Problem& problem);

/// The shuffled stencil is printed in the solver tables, but excluded from their means.
inline bool isInSolverMeans(const Problem& problem) { return problem.name != "hpcg-shuffled"; }

}  // namespace bench
