// SPDX-License-Identifier: MPL-2.0
#include <doctest/doctest.h>
#include <gmsh.h>

#include <fstream>
#include <stdexcept>
#include <string>

#include "support/fem/Assembly.h"

namespace {

std::string writeFile(const std::string& name, const std::string& text) {
  std::ofstream(name) << text;
  return name;
}

std::string getLoadError(const std::string& file, double elementSize = 0) {
  try {
    fem::loadMesh(file, elementSize);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "accepted";
}

std::string writeGeometry(const std::string& text) {
  return writeFile("shape.geo", "SetFactory(\"OpenCASCADE\");\n" + text);
}

}  // namespace

TEST_CASE("fem::loadMesh orders the nodes of a .msh file by tag and drops unused nodes") {
  const std::string file = writeFile("square.msh",
                                     "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
                                     "$Nodes\n5\n30 0 0 0\n7 1 0 0\n9 5 5 0\n12 1 1 0\n2 0 1 0\n$EndNodes\n"
                                     "$Elements\n2\n1 2 2 0 1 30 7 12\n2 2 2 0 1 30 12 2\n$EndElements\n");
  const fem::Mesh mesh = fem::loadMesh(file);
  REQUIRE(mesh.nodes.size() == 8);
  CHECK((mesh.nodes == Eigen::MatrixXd{{0, 1}, {1, 0}, {1, 1}, {0, 0}}));
  CHECK((mesh.cells == Eigen::MatrixXi{{3, 1, 2}, {3, 2, 0}}));
  CHECK(getLoadError(file, 0.1) == "square.msh: it is already meshed, so an element size cannot be applied");
}

TEST_CASE("fem::loadMesh needs memory proportional to the node count and not to the largest tag") {
  const std::string file = writeFile("sparse.msh",
                                     "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 3 1 4000000000000\n2 1 0 3\n"
                                     "1\n2\n4000000000000\n0 0 0\n1 0 0\n0 1 0\n$EndNodes\n"
                                     "$Elements\n1 1 1 1\n2 1 2 1\n1 4000000000000 1 2\n$EndElements\n");
  CHECK((fem::loadMesh(file).cells == Eigen::MatrixXi{{2, 0, 1}}));
}

TEST_CASE("fem::loadMesh reads a cell in two physical groups once") {
  const std::string file =
      writeFile("twice.msh",
                "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n3\n1 0 0 0\n2 1 0 0\n3 0 1 0\n$EndNodes\n"
                "$Elements\n2\n1 2 2 7 1 1 2 3\n2 2 2 8 1 1 2 3\n$EndElements\n");
  CHECK(fem::loadMesh(file).cells.rows() == 1);
}

TEST_CASE("fem::loadMesh reads only the cells that Gmsh would save from a geometry with physical groups") {
  const std::string twoRectangles = "Rectangle(1) = {0, 0, 0, 1, 1};\nRectangle(2) = {2, 0, 0, 2, 1};\n";
  const auto computeArea = [&](const std::string& extraCommands) {
    return fem::assembleMass(fem::loadMesh(writeGeometry(twoRectangles + extraCommands))).sum();
  };
  CHECK(computeArea("") == doctest::Approx(3));
  CHECK(computeArea("Physical Surface(1) = {2};\n") == doctest::Approx(2));
  CHECK(computeArea("Physical Surface(1) = {2};\nMesh.SaveAll = 1;\n") == doctest::Approx(3));
  CHECK(getLoadError(writeGeometry(twoRectangles + "Physical Curve(1) = {1};\n")).find("no surface or volume") !=
        std::string::npos);
}

TEST_CASE("fem::loadMesh meshes a geometry at the requested element size") {
  const std::string file = writeGeometry("Box(1) = {0, 0, 0, 2, 1, 1.5};\nMesh.ElementOrder = 2;\n");
  const fem::Mesh coarse = fem::loadMesh(file, 0.25);
  const fem::Mesh fine = fem::loadMesh(file, 0.125);
  CHECK(fem::assembleMass(coarse).sum() == doctest::Approx(3));
  CHECK(fine.cells.rows() > 4 * coarse.cells.rows());
}

#ifdef _OPENMP
TEST_CASE("fem::loadMesh preserves the OpenMP thread count") {
  omp_set_num_threads(3);
  fem::loadMesh(writeGeometry("Box(1) = {0, 0, 0, 1, 1, 1};\n"), 0.5);
  CHECK(omp_get_max_threads() == 3);
}
#endif

TEST_CASE("fem::loadMesh meshes a STEP file") {
  gmsh::initialize();
  gmsh::model::occ::addBox(0, 0, 0, 2, 1, 1.5);
  gmsh::model::occ::synchronize();
  gmsh::write("box.step");
  gmsh::finalize();
  CHECK(fem::assembleMass(fem::loadMesh("box.step")).sum() == doctest::Approx(3));
}

TEST_CASE("fem::loadMesh reports the cause of an invalid mesh file") {
  CHECK(getLoadError("absent.msh") == "absent.msh: no such file");
  CHECK(getLoadError(writeGeometry("")) == "shape.geo: it has no triangles or tetrahedra");
  CHECK(getLoadError(writeGeometry("Box(1) = {;\n")).find("syntax error") != std::string::npos);
  CHECK(getLoadError(writeGeometry("Disk(1) = {0, 0, 0, 1};\nRecombine Surface{1};\n")).find("Quad") !=
        std::string::npos);
  CHECK(getLoadError(writeGeometry("Sphere(1) = {0, 0, 0, 1};\nDelete{Volume{1};}\n")).find("xy plane") !=
        std::string::npos);
}
