// SPDX-License-Identifier: MPL-2.0
#include "support/fem/Dirichlet.h"

#include <stdexcept>

namespace fem {
namespace {

void requireSize(Eigen::Index size, Eigen::Index expected) {
  if (size == expected) return;
  throw std::invalid_argument("expected " + std::to_string(expected) + " unknowns, got " + std::to_string(size));
}

}  // namespace

Dirichlet::Dirichlet(const NodeSet& isFixed, int unknownsPerNode)
    : m_reducedIndex(Eigen::VectorXi::Constant(isFixed.size() * unknownsPerNode, -1)) {
  if (isFixed.all()) throw std::invalid_argument("every node is fixed, so nothing is left to solve: refine the mesh");
  for (int node = 0; node < isFixed.size(); ++node) {
    if (isFixed[node]) continue;
    m_freeNodes.push_back(node);
    for (int unknown = node * unknownsPerNode; unknown < (node + 1) * unknownsPerNode; ++unknown) {
      m_reducedIndex[unknown] = static_cast<int>(m_freeUnknowns.size());
      m_freeUnknowns.push_back(unknown);
    }
  }
}

Eigen::MatrixXd Dirichlet::getFreeCoordinates(const Mesh& mesh) const {
  return mesh.nodes(m_freeNodes, Eigen::seqN(0, mesh.dimension()));
}

Matrix Dirichlet::reduce(const Matrix& A) const {
  requireSize(A.rows(), m_reducedIndex.size());
  requireSize(A.cols(), m_reducedIndex.size());
  const auto size = static_cast<Eigen::Index>(m_freeUnknowns.size());
  Matrix reduced(size, size);
  reduced.reserve(A.nonZeros());
  for (const int unknown : m_freeUnknowns) {
    const int row = m_reducedIndex[unknown];
    reduced.startVec(row);
    for (Matrix::InnerIterator it(A, unknown); it; ++it) {
      const int column = m_reducedIndex[it.index()];
      if (column >= 0) reduced.insertBack(row, column) = it.value();
    }
  }
  reduced.finalize();
  return reduced;
}

Eigen::VectorXd Dirichlet::reduceLoad(const Matrix& A, const Eigen::VectorXd& load,
                                      const Eigen::VectorXd& values) const {
  for (const Eigen::Index size : {A.rows(), A.cols(), load.size()}) requireSize(size, m_reducedIndex.size());
  const Eigen::VectorXd zeros = Eigen::VectorXd::Zero(static_cast<Eigen::Index>(m_freeUnknowns.size()));
  const Eigen::VectorXd liftedLoad = load - A * expand(zeros, values);
  return liftedLoad(m_freeUnknowns);
}

Eigen::VectorXd Dirichlet::expand(const Eigen::VectorXd& x, Eigen::VectorXd values) const {
  requireSize(x.size(), static_cast<Eigen::Index>(m_freeUnknowns.size()));
  requireSize(values.size(), m_reducedIndex.size());
  values(m_freeUnknowns) = x;
  return values;
}

}  // namespace fem
