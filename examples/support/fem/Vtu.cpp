// SPDX-License-Identifier: MPL-2.0
#include "support/fem/Vtu.h"

#include <Eigen/LU>
#include <cerrno>
#include <fstream>
#include <limits>
#include <stdexcept>
#include <system_error>

namespace fem {
namespace {

constexpr int kVtkTriangle = 5;
constexpr int kVtkTetrahedron = 10;

template <class GetValue>
void writeArray(std::ostream& out, const char* type, const std::string& name, Eigen::Index rowCount, int columnCount,
                int componentCount, const GetValue& getValue) {
  out << "<DataArray type=\"" << type << "\" Name=\"" << name << '"';
  if (componentCount > 1) out << " NumberOfComponents=\"" << componentCount << '"';
  out << " format=\"ascii\">\n";
  for (Eigen::Index row = 0; row < rowCount; ++row) {
    for (int k = 0; k < columnCount; ++k) out << getValue(row, k) << (k + 1 < columnCount ? ' ' : '\n');
  }
  out << "</DataArray>\n";
}

// VTK's vectors have three components in 2D too.
void writeField(std::ostream& out, const NodalField& field, Eigen::Index nodeCount) {
  const Eigen::Index valuesPerNode = field.values.size() / nodeCount;
  const int componentCount = valuesPerNode == 1 ? 1 : 3;
  writeArray(out, "Float64", field.name, nodeCount, componentCount, componentCount, [&](Eigen::Index node, int k) {
    return k < valuesPerNode ? field.values[node * valuesPerNode + k] : 0.0;
  });
}

// VTK expects positively oriented cells, so the first two vertices of a negatively oriented cell are swapped.
int getOrientedVertex(const Mesh& mesh, Eigen::Index cell, int vertex) {
  if (vertex > 1) return mesh.cells(cell, vertex);
  Eigen::Matrix3d edges = Eigen::Matrix3d::Identity();
  for (int k = 0; k < mesh.dimension(); ++k) {
    edges.col(k) = mesh.point(mesh.cells(cell, k + 1)) - mesh.point(mesh.cells(cell, 0));
  }
  return mesh.cells(cell, edges.determinant() < 0 ? 1 - vertex : vertex);
}

}  // namespace

void writeVtu(const std::string& path, const Mesh& mesh, const std::vector<NodalField>& fields) {
  const Eigen::Index nodeCount = mesh.nodes.rows();
  const Eigen::Index cellCount = mesh.cells.rows();
  const int verticesPerCell = mesh.dimension() + 1;
  for (const NodalField& field : fields) {
    if (field.name.find_first_of("<&\"") != std::string::npos) {
      throw std::invalid_argument("field '" + field.name + "': a name must not contain <, & or \"");
    }
    if (field.values.size() != nodeCount && field.values.size() != mesh.nodes.size()) {
      throw std::invalid_argument("field '" + field.name + "' needs one value or one vector per node");
    }
  }

  std::ofstream out(path);
  out.precision(std::numeric_limits<double>::max_digits10);
  out << "<?xml version=\"1.0\"?>\n<VTKFile type=\"UnstructuredGrid\" version=\"0.1\">\n<UnstructuredGrid>\n"
      << "<Piece NumberOfPoints=\"" << nodeCount << "\" NumberOfCells=\"" << cellCount << "\">\n<Points>\n";
  writeArray(out, "Float64", "Points", nodeCount, 3, 3, [&](Eigen::Index node, int k) { return mesh.point(node)[k]; });
  out << "</Points>\n<Cells>\n";
  writeArray(out, "Int32", "connectivity", cellCount, verticesPerCell, 1,
             [&](Eigen::Index cell, int k) { return getOrientedVertex(mesh, cell, k); });
  writeArray(out, "Int64", "offsets", cellCount, 1, 1,
             [&](Eigen::Index cell, int) { return (cell + 1) * verticesPerCell; });
  writeArray(out, "UInt8", "types", cellCount, 1, 1,
             [&](Eigen::Index, int) { return verticesPerCell == 4 ? kVtkTetrahedron : kVtkTriangle; });
  out << "</Cells>\n<PointData>\n";
  for (const NodalField& field : fields) writeField(out, field, nodeCount);
  out << "</PointData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n";
  out.close();
  if (!out) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

}  // namespace fem
