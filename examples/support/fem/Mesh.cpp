// SPDX-License-Identifier: MPL-2.0
#include "support/fem/Mesh.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/fem/NodeToCellMap.h"

namespace fem {

Point computeExtent(const Mesh& mesh) {
  Point sideLengths = Point::Zero();
  for (int axis = 0; axis < mesh.dimension(); ++axis) {
    sideLengths[axis] = mesh.nodes.col(axis).maxCoeff() - mesh.nodes.col(axis).minCoeff();
  }
  return sideLengths;
}

// Each face incident to an interior node belongs to two of that node's cells. A face is identified by its other two
// nodes, or in 2D by its one other node.
NodeSet findBoundaryNodes(const Mesh& mesh) {
  const NodeToCellMap nodeToCells(mesh);
  NodeSet isOnBoundary(mesh.nodes.rows());
  std::vector<int> otherNodes;
  std::vector<std::pair<int, int>> faces;
  for (int node = 0; node < mesh.nodes.rows(); ++node) {
    faces.clear();
    for (const int cell : nodeToCells[node]) {
      otherNodes.clear();
      for (const int other : mesh.cells.row(cell)) {
        if (other != node) otherNodes.push_back(other);
      }
      for (std::size_t k = 0; k < otherNodes.size(); ++k) {
        faces.emplace_back(std::minmax(otherNodes[k], otherNodes[mesh.dimension() == 3 ? (k + 1) % 3 : k]));
      }
    }
    std::sort(faces.begin(), faces.end());
    const auto distinctFaceCount = static_cast<std::size_t>(std::unique(faces.begin(), faces.end()) - faces.begin());
    isOnBoundary[node] = 2 * distinctFaceCount != faces.size();
  }
  return isOnBoundary;
}

NodeSet findLeftmostNodes(const Mesh& mesh) {
  return mesh.nodes.col(0).array() <= mesh.nodes.col(0).minCoeff() + 1e-9 * computeExtent(mesh).norm();
}

}  // namespace fem
