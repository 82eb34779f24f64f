// SPDX-License-Identifier: MPL-2.0
// meshio converts the VTU output to Gmsh's text format, which is then compared with the original data.
#include "support/fem/Vtu.h"

#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>
#include <string>

#include "support/Stencils.h"
#include "support/fem/Assembly.h"

namespace {

// Returns one column per node.
Eigen::MatrixXd readNodeData(const std::string& file, const std::string& name) {
  std::ifstream input(file);
  for (std::string token; input >> token && token != '"' + name + '"';) continue;
  double ignored = 0;  // Tag counts, the time and the time step, then each node's number.
  Eigen::Index componentCount = 0;
  Eigen::Index nodeCount = 0;
  input >> ignored >> ignored >> ignored >> ignored >> componentCount >> nodeCount;
  Eigen::MatrixXd values(componentCount, nodeCount);
  for (Eigen::Index node = 0; node < nodeCount; ++node) {
    input >> ignored;
    for (double& value : values.col(node)) input >> value;
  }
  REQUIRE(input.good());
  return values;
}

}  // namespace

TEST_CASE("fem::writeVtu writes a mesh and fields that meshio reads back") {
  for (const int dimension : {2, 3}) {
    CAPTURE(dimension);
    const fem::Mesh mesh = fem::makeBoxMesh({2, 1, dimension - 2.0}, 0.4);
    const Eigen::VectorXd scalars = support::makeRandomVector(mesh.nodes.rows(), 1);
    const Eigen::VectorXd vectors = support::makeRandomVector(mesh.nodes.size(), 2);
    fem::writeVtu("written.vtu", mesh, {{"scalars", scalars}, {"vectors", vectors}});
    // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant
    REQUIRE(std::system("meshio convert --ascii --output-format gmsh22 written.vtu converted.msh") == 0);

    const fem::Mesh loaded = fem::loadMesh("converted.msh");
    REQUIRE(loaded.nodes.size() == mesh.nodes.size());
    CHECK((loaded.nodes == mesh.nodes));
    CHECK(fem::assembleMass(loaded).isApprox(fem::assembleMass(mesh)));
    CHECK((readNodeData("converted.msh", "scalars") == scalars.transpose()));
    const Eigen::MatrixXd padded = readNodeData("converted.msh", "vectors");
    REQUIRE(padded.rows() == 3);
    CHECK((padded.topRows(dimension).reshaped() == vectors));
    CHECK(padded.bottomRows(3 - dimension).isZero(0));
  }
}
