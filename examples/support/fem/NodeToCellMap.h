// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <numeric>

#include "support/fem/Mesh.h"

namespace fem {

/// The cells incident to each node, in compressed storage.
class NodeToCellMap {
 public:
  explicit NodeToCellMap(const Mesh& mesh)
      : m_offsets(Eigen::VectorXi::Zero(mesh.nodes.rows() + 1)), m_cells(mesh.cells.size()) {
    for (Eigen::Index k = 0; k < mesh.cells.size(); ++k) ++m_offsets[mesh.cells(k)];
    // Each offset starts at the end of its list, and is decremented as the list is filled.
    std::partial_sum(m_offsets.begin(), m_offsets.end(), m_offsets.begin());
    for (int cell = 0; cell < mesh.cells.rows(); ++cell) {
      for (const int node : mesh.cells.row(cell)) {
        --m_offsets[node];
        m_cells[m_offsets[node]] = cell;
      }
    }
  }

  auto operator[](Eigen::Index node) const {
    return m_cells.segment(m_offsets[node], m_offsets[node + 1] - m_offsets[node]);
  }

 private:
  Eigen::VectorXi m_offsets, m_cells;
};

}  // namespace fem
