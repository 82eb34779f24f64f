// SPDX-License-Identifier: MPL-2.0
#include <gmsh.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "support/fem/Mesh.h"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace fem {
namespace {

using Tags = std::vector<std::size_t>;

struct GmshSession {
  GmshSession() {
    gmsh::initialize(0, nullptr, /*readConfigFiles=*/false);
    gmsh::option::setNumber("General.Terminal", 0);
  }
  GmshSession(const GmshSession&) = delete;
  GmshSession& operator=(const GmshSession&) = delete;
#ifdef _OPENMP
  // Gmsh sets OpenMP to one thread for the whole program, which would make every solver after it serial.
  const int savedThreadCount = omp_get_max_threads();
#endif
  ~GmshSession() {
    gmsh::finalize();
#ifdef _OPENMP
    omp_set_num_threads(savedThreadCount);
#endif
  }
};

std::vector<int> getElementTypes(int dimension, int entity = -1) {
  std::vector<int> types;
  gmsh::model::mesh::getElementTypes(types, dimension, entity);
  return types;
}

// Returns the entities that Gmsh would save: if a geometry has physical groups, only the entities in a group.
gmsh::vectorpair openAndMesh(const std::string& path, double elementSize) {
  gmsh::open(path);
  const bool isMeshed = !getElementTypes(-1).empty();
  if (isMeshed && elementSize > 0)
    throw std::runtime_error("it is already meshed, so an element size cannot be applied");
  if (elementSize > 0) gmsh::option::setNumber("Mesh.MeshSizeMax", elementSize);
  if (!isMeshed) gmsh::model::mesh::generate(3);

  gmsh::vectorpair entities, groups;
  gmsh::model::getEntities(entities);
  gmsh::model::getPhysicalGroups(groups);
  double savesAll = 0;
  gmsh::option::getNumber("Mesh.SaveAll", savesAll);
  if (isMeshed || groups.empty() || savesAll != 0) return entities;
  const auto isExcluded = [](const std::pair<int, int>& entity) {
    std::vector<int> entityGroups;
    gmsh::model::getPhysicalGroupsForEntity(entity.first, entity.second, entityGroups);
    return entityGroups.empty() || entity.first < 2;
  };
  entities.erase(std::remove_if(entities.begin(), entities.end(), isExcluded), entities.end());
  if (entities.empty()) throw std::runtime_error("its physical groups hold no surface or volume");
  return entities;
}

// Appends the vertices of one entity's cells. Gmsh lists them before the other nodes of a high-order element.
void appendVertices(int dimension, int entity, Tags& vertices) {
  for (const int type : getElementTypes(dimension, entity)) {
    std::string name;
    int typeDimension = 0;
    int order = 0;
    int nodeCount = 0;
    int vertexCount = 0;
    std::vector<double> referenceNodes;
    gmsh::model::mesh::getElementProperties(type, name, typeDimension, order, nodeCount, referenceNodes, vertexCount);
    if (vertexCount != dimension + 1) {
      throw std::runtime_error("it has elements of type '" + name + "'; only triangles and tetrahedra are supported");
    }
    Tags elements, nodes;
    gmsh::model::mesh::getElementsByType(type, elements, nodes, entity);
    for (auto cell = nodes.begin(); cell != nodes.end(); cell += nodeCount)
      vertices.insert(vertices.end(), cell, cell + vertexCount);
  }
}

// The format MSH 2.2 lists a cell once for each physical group that it is in.
Tags removeDuplicateCells(const Tags& vertices, std::size_t verticesPerCell) {
  // Each cell's sorted vertices, and its index.
  std::vector<std::pair<std::array<std::size_t, 4>, std::size_t>> cells(vertices.size() / verticesPerCell);
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    std::copy_n(&vertices[cell * verticesPerCell], verticesPerCell, cells[cell].first.begin());
    std::sort(cells[cell].first.begin(), cells[cell].first.end());
    cells[cell].second = cell;
  }
  std::sort(cells.begin(), cells.end());
  std::vector<bool> isDuplicate(cells.size(), false);
  for (std::size_t k = 1; k < cells.size(); ++k) isDuplicate[cells[k].second] = cells[k].first == cells[k - 1].first;
  Tags uniqueVertices;
  for (std::size_t k = 0; k < vertices.size(); ++k) {
    if (!isDuplicate[k / verticesPerCell]) uniqueVertices.push_back(vertices[k]);
  }
  return uniqueVertices;
}

Mesh extractMesh(const gmsh::vectorpair& entities) {
  const auto isSolid = [](const std::pair<int, int>& entity) {
    return entity.first == 3 && !getElementTypes(3, entity.second).empty();
  };
  const int dimension = std::any_of(entities.begin(), entities.end(), isSolid) ? 3 : 2;
  Tags vertices;
  for (const auto& [entityDimension, entity] : entities) {
    if (entityDimension == dimension) appendVertices(dimension, entity, vertices);
  }
  if (vertices.empty()) throw std::runtime_error("it has no triangles or tetrahedra");
  vertices = removeDuplicateCells(vertices, static_cast<std::size_t>(dimension) + 1);
  Tags tags;
  std::vector<double> coordinates, parametric;
  gmsh::model::mesh::getNodes(tags, coordinates, parametric, -1, -1, false, false);

  // Tags may have gaps of any size, so a node's index is the count of used tags below its own.
  Tags usedTags = vertices;
  std::sort(usedTags.begin(), usedTags.end());
  usedTags.erase(std::unique(usedTags.begin(), usedTags.end()), usedTags.end());
  const auto findNode = [&](std::size_t tag) {
    return static_cast<int>(std::lower_bound(usedTags.begin(), usedTags.end(), tag) - usedTags.begin());
  };

  Mesh mesh;
  mesh.cells.resize(static_cast<Eigen::Index>(vertices.size()) / (dimension + 1), dimension + 1);
  std::transform(vertices.begin(), vertices.end(), mesh.cells.data(), findNode);
  mesh.nodes.resize(static_cast<Eigen::Index>(usedTags.size()), 3);
  for (std::size_t k = 0; k < tags.size(); ++k) {
    if (std::binary_search(usedTags.begin(), usedTags.end(), tags[k]))
      mesh.nodes.row(findNode(tags[k])) = Eigen::RowVector3d::Map(&coordinates[3 * k]);
  }
  if (dimension == 2) {
    const Point sideLengths = computeExtent(mesh);
    if (sideLengths.z() > 1e-9 * sideLengths.norm()) {
      throw std::runtime_error("it has no tetrahedra, and its triangles are not parallel to the xy plane");
    }
    mesh.nodes.conservativeResize(Eigen::NoChange, 2);
  }
  return mesh;
}

}  // namespace

Mesh loadMesh(const std::string& path, double elementSize) {
  // Gmsh treats a missing file as a new, empty model.
  if (!std::filesystem::is_regular_file(path)) throw std::runtime_error(path + ": no such file");
  const GmshSession session;
  try {
    return extractMesh(openAndMesh(path, elementSize));
  } catch (const std::exception& error) {
    throw std::runtime_error(path + ": " + error.what());
  } catch (...) {  // The exception type depends on the Gmsh version.
    std::string message;
    gmsh::logger::getLastError(message);
    throw std::runtime_error(path + ": " + message);
  }
}

}  // namespace fem
