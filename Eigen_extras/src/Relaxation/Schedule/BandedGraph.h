// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cmath>

#include "../../Graph/GraphBuilder.h"
#include "../../Ordering/Rcm/CuthillMcKee.h"
#include "../../Sparse/Permute.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** True if the bandwidth is about that of a 3D grid of the same size, so that reordering would gain little. */
inline bool isBanded(const Graph<int>& graph) {
  return graph.bandwidth <= std::min(2.5 * std::pow(graph.rows, 2.0 / 3), graph.rows / 4.0);
}

/** A bandwidth-reducing order; empty if the graph is already banded or the order is no better. One Cuthill-McKee
 * traversal from a vertex of minimum degree suffices. */
EIGEN_EXTRAS_SHARED inline CuthillMcKeeOrder computeBandReducingOrder(const Graph<int>& graph) {
  if (isBanded(graph)) return {};
  CuthillMcKeeOrder result = cuthillMcKee(graph, std::nullopt);
  if (result.bandwidth >= graph.bandwidth) return {};
  return result;
}

/** A graph in its computeBandReducingOrder(): the graph itself, which must outlive this, or a renumbered copy. */
class BandedGraph {
 public:
  explicit BandedGraph(const Graph<int>& graph) : m_original(graph), m_banding(computeBandReducingOrder(graph)) {
    if (getOriginalIndices() != nullptr)
      m_copy = permutePattern(graph, m_banding.order, inversePermutation(m_banding.order));
  }

  Graph<int> graph() const {
    return getOriginalIndices() == nullptr ? m_original : Graph<int>{m_copy.view(), nullptr, 0, m_banding.bandwidth};
  }
  /** Each vertex's original index; null if the graph was not renumbered. */
  const int* getOriginalIndices() const { return m_banding.order.empty() ? nullptr : m_banding.order.data(); }

 private:
  Graph<int> m_original;
  CuthillMcKeeOrder m_banding;
  OwnedPattern m_copy;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
