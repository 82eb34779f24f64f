// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/Core>
#include <string>

namespace fem {

/// A position or direction. In two dimensions, z is zero.
using Point = Eigen::Vector3d;

/// One flag per node.
using NodeSet = Eigen::Array<bool, Eigen::Dynamic, 1>;

/// Triangles in the plane or tetrahedra in space.
struct Mesh {
  Eigen::MatrixXd nodes;                                                      ///< One per row; 2 or 3 columns.
  Eigen::Matrix<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> cells;  ///< One per row; 3 or 4 nodes each.

  int dimension() const { return static_cast<int>(nodes.cols()); }
  Point point(Eigen::Index node) const {
    return {nodes(node, 0), nodes(node, 1), dimension() == 3 ? nodes(node, 2) : 0.0};
  }
};

/// The lengths of the sides of the bounding box.
Point computeExtent(const Mesh& mesh);

/// The nodes of the faces that belong to one cell only.
NodeSet findBoundaryNodes(const Mesh& mesh);

/// The nodes with the smallest x, up to round-off.
NodeSet findLeftmostNodes(const Mesh& mesh);

/// An unstructured mesh of [0, x] × [0, y] × [0, z], or of the rectangle if z is zero. Positions and connectivity are
/// random, but identical in every run. As in a mesher's output, corners are numbered first, then the nodes on edges,
/// on faces and in the interior, so the matrices are far from banded.
Mesh makeBoxMesh(const Point& sideLengths, double elementSize);

/// Reads a Gmsh mesh, or meshes a .geo or STEP file with elements of at most \p elementSize (0: Gmsh chooses).
/// Nodes keep the order of their Gmsh tags; nodes that belong to no cell are dropped.
/// \throws std::runtime_error if the file is unusable, or the program was built without Gmsh.
Mesh loadMesh(const std::string& path, double elementSize = 0);

}  // namespace fem
