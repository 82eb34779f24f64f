// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <functional>
#include <vector>

#include "Problem.h"

namespace bench {

/// A public solver or ordering of one version of the library.
struct Subject {
  enum class Kind { Ordering, DefiniteSolver, SymmetricSolver, UnsymmetricSolver, AnySolver };
  /// Returns x, which is empty after a failure; or an ordering's indices.
  using Run = std::function<Vector()>;

  std::string name;
  Kind kind;
  /// Does the untimed set-up. The problem must outlive the returned function.
  std::function<Run(const Problem&)> prepare;
};

// Both come from Subjects.cpp, which is compiled once with each version's headers.
std::vector<Subject> listCurrentSubjects();
std::vector<Subject> listBaselineSubjects();

}  // namespace bench
