// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/SparseCore>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/connected_components.hpp>
#include <boost/graph/cuthill_mckee_ordering.hpp>
#include <boost/graph/sloan_ordering.hpp>

namespace support {

/// Boost.Graph's orderings of the pattern of A + Aᵀ, with each edge added once. Permutations map old to new indices.
class BoostGraph {
 public:
  using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic>;

  explicit BoostGraph(const Eigen::SparseMatrix<double, Eigen::RowMajor>& A)
      : m_graph(static_cast<std::size_t>(A.rows())) {
    using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
    const Matrix symmetrized = A + Matrix(A.transpose());
    for (int i = 0; i < symmetrized.rows(); ++i) {
      for (Matrix::InnerIterator it(symmetrized, i); it && it.index() < i; ++it) {
        boost::add_edge(static_cast<std::size_t>(i), static_cast<std::size_t>(it.index()), m_graph);
      }
    }
  }

  Permutation computeRcmPermutation() {
    std::vector<std::size_t> order(boost::num_vertices(m_graph));
    boost::cuthill_mckee_ordering(m_graph, order.rbegin(), get(boost::vertex_color, m_graph),
                                  boost::make_degree_map(m_graph));
    return invertOrder(order);
  }

  /// Boost's Sloan ordering numbers one component only.
  Permutation computeSloanPermutation() {
    std::vector<std::size_t> order(boost::num_vertices(m_graph));
    boost::sloan_ordering(m_graph, order.begin(), get(boost::vertex_color, m_graph), boost::make_degree_map(m_graph),
                          get(boost::vertex_priority, m_graph));
    return invertOrder(order);
  }

  int countComponents() const {
    std::vector<int> component(boost::num_vertices(m_graph));
    return boost::connected_components(m_graph, component.data());
  }

 private:
  static Permutation invertOrder(const std::vector<std::size_t>& order) {
    Permutation P(static_cast<Eigen::Index>(order.size()));
    for (std::size_t k = 0; k < order.size(); ++k)
      P.indices()[static_cast<Eigen::Index>(order[k])] = static_cast<int>(k);
    return P;
  }

  using Properties =
      boost::property<boost::vertex_color_t, boost::default_color_type,
                      boost::property<boost::vertex_degree_t, int, boost::property<boost::vertex_priority_t, double>>>;
  boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS, Properties> m_graph;
};

}  // namespace support
