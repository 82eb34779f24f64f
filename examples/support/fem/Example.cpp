// SPDX-License-Identifier: MPL-2.0
#include "support/fem/Example.h"

#include <CLI/CLI.hpp>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

namespace fem {

ExampleInput readCommandLine(int argc, char** argv, const ExampleDefaults& defaults) {
  std::string meshPath;
  std::string outputPath = defaults.outputPath;
  double elementSize = 0;
  CLI::App app(defaults.description);
  app.add_option("mesh", meshPath, "A Gmsh .msh, .geo or STEP file (default: a built-in mesh)");
  app.add_option("-s,--size", elementSize, "Element size of the built-in mesh, or for meshing a .geo or STEP file");
  app.add_option("-o,--output", outputPath, "The VTU file to write")->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::exit(app.exit(error));
  }

  if (app.count("--size") > 0 && !(elementSize > 0)) throw std::invalid_argument("--size must be a positive number");
  if (std::error_code ignoredError; std::filesystem::equivalent(meshPath, outputPath, ignoredError))
    throw std::invalid_argument(outputPath + " is the mesh; choose another name for --output");
  const bool isBuiltInMesh = app.count("mesh") == 0;
  ExampleInput input{isBuiltInMesh
                         ? makeBoxMesh(defaults.sideLengths, elementSize > 0 ? elementSize : defaults.elementSize)
                         : loadMesh(meshPath, elementSize),
                     isBuiltInMesh, outputPath};
  std::printf("%td nodes, %td %s\n", input.mesh.nodes.rows(), input.mesh.cells.rows(),
              input.mesh.dimension() == 3 ? "tetrahedra" : "triangles");
  return input;
}

void checkError(const std::string& name, double error, double limit) {
  std::printf("%s: %.2e (limit %g)\n", name.c_str(), error, limit);
  if (!(error <= limit)) throw std::runtime_error(name + " is over its limit; is the mesh too coarse?");
}

}  // namespace fem
