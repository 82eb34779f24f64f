// SPDX-License-Identifier: MPL-2.0
// Solves finite-element Poisson problems with stock Eigen and with Eigen_extras. Usage: demo [MESH]
#include "Demo.h"

int main(int argc, char** argv) try {
  using namespace demo;
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    throw std::invalid_argument("usage: demo [MESH], where MESH is a Gmsh .msh, .geo or STEP file");
  }
  const Problem problem(argc == 2 ? fem::loadMesh(argv[1]) : fem::makeBoxMesh({2, 1, 1}, 0.025));
  compareIterative(problem);
  if (argc == 2) {
    compareDirect(problem);
  } else {
    compareDirect(Problem(fem::makeBoxMesh({2, 1, 0}, 0.004)));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "demo: %s\n", error.what());
  return 1;
}
