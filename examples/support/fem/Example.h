// SPDX-License-Identifier: MPL-2.0
// The command line and the final check that the finite-element examples share.
#pragma once

#include <string>

#include "support/fem/Mesh.h"

namespace fem {

struct ExampleDefaults {
  std::string description;  ///< For --help.
  Point sideLengths;        ///< The size of the built-in mesh; see makeBoxMesh.
  double elementSize;       ///< The element size of the built-in mesh.
  std::string outputPath;   ///< The VTU file.
};

struct ExampleInput {
  Mesh mesh;
  bool isBuiltInMesh;
  std::string outputPath;
};

/// Parses `[MESH] [--size H] [--output FILE]`, and prints the size of the mesh. Exits after --help or a usage error.
ExampleInput readCommandLine(int argc, char** argv, const ExampleDefaults& defaults);

/// Prints a relative \p error. \throws std::runtime_error unless it is at most \p limit.
void checkError(const std::string& name, double error, double limit);

}  // namespace fem
