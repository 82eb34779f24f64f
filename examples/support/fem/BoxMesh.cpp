// SPDX-License-Identifier: MPL-2.0
// The built-in mesh. Nodes are the displaced points of a lattice and the centres of a random half of its cubes. Each
// cube is cut by a pulling triangulation in random node order: neighbours agree on their common face, the number of
// cells around a node varies widely and, unlike in a Delaunay mesh of random points, no cell is a sliver.
#include <algorithm>
#include <random>
#include <stdexcept>
#include <vector>

#include "support/Stencils.h"
#include "support/fem/Mesh.h"

namespace fem {
namespace {

// As a fraction of the lattice spacing. From 1/8 on, a tetrahedron could invert.
constexpr double kMaxDisplacement = 0.1;

// Keeps the nonzeros of an elasticity matrix within the range of int.
constexpr double kMaxLatticePoints = 1e7;

class BoxMesher {
 public:
  BoxMesher(const Point& sideLengths, const Eigen::Array3i& cubeCounts)
      : m_cubeCounts(cubeCounts),
        m_spacing(sideLengths.array() / cubeCounts.max(1).cast<double>()),
        m_dimension(cubeCounts.z() > 0 ? 3 : 2) {
    const Eigen::Array3i pointCounts = cubeCounts + 1;
    m_stride = {1, pointCounts.x(), pointCounts.x() * pointCounts.y()};
    for (int node = 0; node < pointCounts.prod(); ++node) addNode(getLatticePosition(node).cast<double>());
    for (int node = 0; node < pointCounts.prod(); ++node) {
      if ((getLatticePosition(node) < cubeCounts.max(1)).all()) addCube(node);
    }
  }

  Mesh buildMesh() const {
    const auto nodeCount = static_cast<Eigen::Index>(m_nodes.size());
    std::vector<int> order = support::makeRandomPermutation(nodeCount, 2);
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return getNode(a).freeAxisCount < getNode(b).freeAxisCount; });

    Mesh mesh;
    mesh.nodes.resize(nodeCount, m_dimension);
    Eigen::VectorXi newIndex(nodeCount);
    int nextIndex = 0;
    for (const int oldIndex : order) {
      for (int axis = 0; axis < m_dimension; ++axis) mesh.nodes(nextIndex, axis) = getNode(oldIndex).position[axis];
      newIndex[oldIndex] = nextIndex;
      ++nextIndex;
    }
    mesh.cells.resize(static_cast<Eigen::Index>(m_cellNodes.size()) / (m_dimension + 1), m_dimension + 1);
    std::transform(m_cellNodes.begin(), m_cellNodes.end(), mesh.cells.data(),
                   [&](int oldIndex) { return newIndex[oldIndex]; });
    return mesh;
  }

 private:
  struct Node {
    Point position;
    int freeAxisCount;  // 0 at a corner of the box, 1 on an edge, and so on
    double priority;
  };

  // A lattice point, edge, square or cube: its lowest corner, and a mask of the axes along which it extends.
  struct Face {
    int origin;
    int axisMask;
  };

  const Node& getNode(int index) const { return m_nodes[static_cast<std::size_t>(index)]; }

  Eigen::Array3i getLatticePosition(int index) const {
    return {index % m_stride.y(), index % m_stride.z() / m_stride.y(), index / m_stride.z()};
  }

  int addNode(Eigen::Array3d position) {
    int freeAxisCount = 0;
    for (int axis = 0; axis < m_dimension; ++axis) {
      if (position[axis] == 0 || position[axis] == m_cubeCounts[axis]) continue;
      position[axis] += kMaxDisplacement * (2 * support::drawUniform(m_random) - 1);
      ++freeAxisCount;
    }
    m_nodes.push_back({(position * m_spacing).matrix(), freeAxisCount, support::drawUniform(m_random)});
    return static_cast<int>(m_nodes.size()) - 1;
  }

  int findFirstCorner(Face face) const {
    int first = face.origin;
    for (int bits = face.axisMask; bits != 0; bits = (bits - 1) & face.axisMask) {
      const int corner = face.origin + (bits & 1) + (bits >> 1 & 1) * m_stride.y() + (bits >> 2) * m_stride.z();
      if (getNode(corner).priority < getNode(first).priority) first = corner;
    }
    return first;
  }

  void addCube(int origin) {
    const Face cube{origin, (1 << m_dimension) - 1};
    const bool hasCentre = support::drawUniform(m_random) < 0.5;
    addCones(cube, hasCentre ? addNode(getLatticePosition(origin).cast<double>() + 0.5) : findFirstCorner(cube));
  }

  // Joins apex to the triangulations of the facets of face that do not contain it.
  void addCones(Face face, int apex) {
    m_apexes.push_back(apex);
    if (face.axisMask == 0) m_cellNodes.insert(m_cellNodes.end(), m_apexes.begin(), m_apexes.end());
    for (int axis = 0; axis < m_dimension; ++axis) {
      if ((face.axisMask >> axis & 1) == 0) continue;
      for (const int origin : {face.origin, face.origin + m_stride[axis]}) {
        const Face facet{origin, face.axisMask ^ (1 << axis)};
        const int first = findFirstCorner(facet);  // If the facet contains apex, that is its first corner.
        if (first != apex) addCones(facet, first);
      }
    }
    m_apexes.pop_back();
  }

  Eigen::Array3i m_cubeCounts, m_stride;
  Eigen::Array3d m_spacing;
  int m_dimension;
  std::mt19937_64 m_random{1};
  std::vector<Node> m_nodes;
  std::vector<int> m_cellNodes;
  std::vector<int> m_apexes;  // The stack of the recursion in addCones.
};

}  // namespace

Mesh makeBoxMesh(const Point& sideLengths, double elementSize) {
  if (!(elementSize > 0 && sideLengths.x() > 0 && sideLengths.y() > 0 && sideLengths.z() >= 0)) {
    throw std::invalid_argument("the element size and the sides of the box must be positive");
  }
  Eigen::Array3d cubeCounts = (sideLengths.array() / elementSize).round().max(1.0);
  if (sideLengths.z() == 0) cubeCounts.z() = 0;
  if (!((cubeCounts + 1).prod() <= kMaxLatticePoints)) {
    throw std::invalid_argument("the element size is too small: the built-in mesh is limited to 15 million nodes");
  }
  return BoxMesher(sideLengths, cubeCounts.cast<int>()).buildMesh();
}

}  // namespace fem
