// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <vector>

#include "support/fem/Assembly.h"

namespace fem {

/// Eliminates all unknowns of the fixed nodes. The others keep their order.
/// \code
/// const fem::Dirichlet clamp(fem::findLeftmostNodes(mesh), 3);
/// const fem::Matrix A = clamp.reduce(fem::assembleElasticity(mesh, lambda, mu));
/// const Eigen::MatrixXd coordinates = clamp.getFreeCoordinates(mesh);
/// \endcode
class Dirichlet {
 public:
  /// \throws std::invalid_argument if every node is fixed.
  explicit Dirichlet(const NodeSet& isFixed, int unknownsPerNode = 1);

  /// The free nodes, in ascending order.
  const std::vector<int>& freeNodes() const { return m_freeNodes; }

  /// For each unknown of the reduced system, its index in the full system.
  const std::vector<int>& freeUnknowns() const { return m_freeUnknowns; }

  /// The coordinates of the free nodes, one per row.
  Eigen::MatrixXd getFreeCoordinates(const Mesh& mesh) const;

  /// The free rows and columns of \p A.
  Matrix reduce(const Matrix& A) const;

  /// The right-hand side of the reduced system, when the fixed unknowns of A u = \p load take their \p values.
  /// Both vectors have the full size. The free entries of \p values are ignored.
  Eigen::VectorXd reduceLoad(const Matrix& A, const Eigen::VectorXd& load, const Eigen::VectorXd& values) const;

  /// The full solution: \p x at the free unknowns, \p values at the fixed ones.
  Eigen::VectorXd expand(const Eigen::VectorXd& x, Eigen::VectorXd values) const;

 private:
  std::vector<int> m_freeNodes, m_freeUnknowns;
  Eigen::VectorXi m_reducedIndex;  // -1 for a fixed unknown
};

}  // namespace fem
