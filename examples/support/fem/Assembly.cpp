// SPDX-License-Identifier: MPL-2.0
#include "support/fem/Assembly.h"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

#include "support/fem/NodeToCellMap.h"

namespace fem {
namespace {

struct Element {
  Element(const Mesh& mesh, int cell) : vertexCount(mesh.dimension() + 1), centroid(mesh.point(mesh.cells(cell, 0))) {
    // A triangle uses the unit vector along z as its third edge, so that one formula covers both dimensions.
    Eigen::Matrix3d edges = Eigen::Matrix3d::Identity();
    for (int k = 1; k < vertexCount; ++k) edges.col(k - 1) = mesh.point(mesh.cells(cell, k)) - centroid;
    volume = std::abs(edges.determinant()) / (vertexCount == 4 ? 6 : 2);
    if (!std::isnormal(volume)) throw std::runtime_error("cell " + std::to_string(cell) + " has no volume");
    gradient.rightCols<3>() = edges.inverse().transpose();
    gradient.col(0).setZero();
    for (int k = 1; k < vertexCount; ++k) {
      gradient.col(0) -= gradient.col(k);
      centroid += edges.col(k - 1) / vertexCount;
    }
  }

  int vertexCount;
  Point centroid;
  double volume;
  Eigen::Matrix<double, 3, 4> gradient;  // Column k is the gradient of the shape function of vertex k.
};

// A matrix of zeros, with a dense block for each pair of nodes that share a cell.
Matrix makeBlockPattern(const Mesh& mesh, int blockSize) {
  const NodeToCellMap nodeToCells(mesh);
  Matrix A(mesh.nodes.rows() * blockSize, mesh.nodes.rows() * blockSize);
  Eigen::VectorXi lastVisitor = Eigen::VectorXi::Constant(mesh.nodes.rows(), -1);
  std::vector<int> rowColumns, columns;
  for (int node = 0; node < mesh.nodes.rows(); ++node) {
    rowColumns.clear();
    for (const int cell : nodeToCells[node]) {
      for (const int neighbour : mesh.cells.row(cell)) {
        if (lastVisitor[neighbour] == node) continue;
        lastVisitor[neighbour] = node;
        for (int k = 0; k < blockSize; ++k) rowColumns.push_back(neighbour * blockSize + k);
      }
    }
    std::sort(rowColumns.begin(), rowColumns.end());
    for (int k = 0; k < blockSize; ++k) {
      columns.insert(columns.end(), rowColumns.begin(), rowColumns.end());
      if (columns.size() > std::numeric_limits<int>::max()) throw std::length_error("the matrix exceeds 2^31 nonzeros");
      A.outerIndexPtr()[node * blockSize + k + 1] = static_cast<int>(columns.size());
    }
  }
  A.resizeNonZeros(static_cast<Eigen::Index>(columns.size()));
  std::copy(columns.begin(), columns.end(), A.innerIndexPtr());
  A.coeffs().setZero();
  return A;
}

// makeForm(element) returns the mean of the integrand over that element as a function of (a, b, i, j): component i of
// the test function of vertex a against component j of the trial function of vertex b.
template <class MakeForm>
Matrix assembleForm(const Mesh& mesh, int blockSize, const MakeForm& makeForm) {
  Matrix A = makeBlockPattern(mesh, blockSize);
  for (int cell = 0; cell < mesh.cells.rows(); ++cell) {
    const Element element(mesh, cell);
    const auto form = makeForm(element);
    for (int a = 0; a < element.vertexCount; ++a) {
      const int* rowStarts = A.outerIndexPtr() + mesh.cells(cell, a) * blockSize;
      for (int b = 0; b < element.vertexCount; ++b) {
        // The rows of a node share one pattern. They are short, so a linear count is faster than a binary search.
        const int column = mesh.cells(cell, b) * blockSize;
        const auto offset = std::count_if(A.innerIndexPtr() + rowStarts[0], A.innerIndexPtr() + rowStarts[1],
                                          [column](int other) { return other < column; });
        for (int i = 0; i < blockSize; ++i) {
          for (int j = 0; j < blockSize; ++j)
            A.valuePtr()[rowStarts[i] + offset + j] += element.volume * form(a, b, i, j);
        }
      }
    }
  }
  return A;
}

}  // namespace

Matrix assembleStiffness(const Mesh& mesh, const ScalarFunction& coefficient) {
  return assembleForm(mesh, 1, [&](const Element& element) {
    const double k = coefficient ? coefficient(element.centroid) : 1.0;
    return [k, &g = element.gradient](int a, int b, int, int) { return k * g.col(a).dot(g.col(b)); };
  });
}

Matrix assembleMass(const Mesh& mesh) {
  return assembleForm(mesh, 1, [](const Element& element) {
    return [n = element.vertexCount](int a, int b, int, int) { return (a == b ? 2.0 : 1.0) / (n * (n + 1)); };
  });
}

Matrix assembleConvection(const Mesh& mesh, const VectorFunction& velocity) {
  return assembleForm(mesh, 1, [&](const Element& element) {
    const Point v = velocity(element.centroid);
    return [v, &element](int, int b, int, int) { return v.dot(element.gradient.col(b)) / element.vertexCount; };
  });
}

Matrix assembleElasticity(const Mesh& mesh, double lambda, double mu) {
  return assembleForm(mesh, mesh.dimension(), [=](const Element& element) {
    return [lambda, mu, &g = element.gradient](int a, int b, int i, int j) {
      return lambda * (g(i, a) * g(j, b)) + mu * (g(j, a) * g(i, b) + (i == j ? g.col(a).dot(g.col(b)) : 0.0));
    };
  });
}

void addBlock(std::vector<Eigen::Triplet<double>>& entries, const Matrix& block, int unknownsPerNode, int row,
              int column) {
  for (int node = 0; node < block.rows(); ++node) {
    for (Matrix::InnerIterator it(block, node); it; ++it)
      entries.emplace_back(node * unknownsPerNode + row, it.index() * unknownsPerNode + column, it.value());
  }
}

Eigen::VectorXd interpolate(const Mesh& mesh, const ScalarFunction& function) {
  Eigen::VectorXd values(mesh.nodes.rows());
  for (Eigen::Index node = 0; node < values.size(); ++node) values[node] = function(mesh.point(node));
  return values;
}

double computeRelativeError(const Matrix& M, const Eigen::VectorXd& u, const Eigen::VectorXd& exact) {
  const auto computeSquaredNorm = [&](const Eigen::VectorXd& v) { return v.dot(M * v); };
  return std::sqrt(computeSquaredNorm(u - exact) / computeSquaredNorm(exact));
}

}  // namespace fem
