// SPDX-License-Identifier: MPL-2.0
#pragma once

// Unoptimised reference implementations, against which the library's results are checked.

#include <Eigen/LU>
#include <set>

#include "Common.h"

namespace testing {

inline std::vector<std::set<int>> buildAdjacencySets(const Matrix& A) {
  std::vector<std::set<int>> neighbors(static_cast<std::size_t>(A.rows()));
  for (int i = 0; i < A.rows(); ++i) {
    for (Matrix::InnerIterator it(A, i); it; ++it) {
      if (it.index() == i) continue;
      neighbors.data()[i].insert(it.index());
      neighbors.data()[it.index()].insert(i);
    }
  }
  return neighbors;
}

/// The component of \p start in Cuthill-McKee order.
inline std::vector<int> computeReferenceCuthillMcKee(const Matrix& A, int start) {
  const std::vector<std::set<int>> adjacency = buildAdjacencySets(A);
  const std::set<int>* const neighbors = adjacency.data();
  std::vector<int> order{start};
  std::set<int> visited{start};
  for (std::size_t k = 0; k < order.size(); ++k) {
    std::set<std::pair<std::size_t, int>> children;
    for (const int v : neighbors[order[k]]) {
      if (visited.insert(v).second) children.emplace(neighbors[v].size(), v);
    }
    for (const auto& child : children) order.push_back(child.second);
  }
  return order;
}

/// The bandwidth and profile of P A Pᵀ.
inline std::pair<Eigen::Index, std::int64_t> computeBandwidthAndProfile(const Matrix& A, const Permutation& P) {
  std::pair<Eigen::Index, std::int64_t> result{0, 0};
  int v = 0;
  for (const std::set<int>& neighbors : buildAdjacencySets(A)) {
    int rowBandwidth = 0;
    for (const int w : neighbors) rowBandwidth = std::max(rowBandwidth, P.indices()[v] - P.indices()[w]);
    result = {std::max<Eigen::Index>(result.first, rowBandwidth), result.second + rowBandwidth};
    ++v;
  }
  return result;
}

inline bool isPermutation(const Permutation& P, Eigen::Index size) {
  const std::set<int> indices(P.indices().begin(), P.indices().end());
  return P.size() == size && static_cast<Eigen::Index>(indices.size()) == size &&
         (size == 0 || (*indices.begin() == 0 && *indices.rbegin() == size - 1));
}

/// One serial sweep of block SOR, in which row i has the index P.indices()[i].
template <class Sparse, class Dense>
void applyReferenceSorSweep(const Sparse& A, const Permutation& P, const Dense& b, Dense& x, double omega,
                            bool isForward, int blockSize = 1) {
  using Scalar = typename Sparse::Scalar;
  using Block = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  const Permutation order = P.inverse();
  const auto relaxationFactor = static_cast<typename Sparse::RealScalar>(omega);
  for (Eigen::Index k = 0; k < A.rows(); k += blockSize) {
    const int firstRow = order.indices()[isForward ? k : A.rows() - blockSize - k];
    if (blockSize == 1) {
      for (Eigen::Index c = 0; c < x.cols(); ++c) {
        Scalar residual = b(firstRow, c);
        Scalar diagonal = 0;
        for (typename Sparse::InnerIterator it(A, firstRow); it; ++it) {
          residual -= it.value() * x(it.index(), c);
          if (it.index() == firstRow) diagonal = it.value();
        }
        x(firstRow, c) += relaxationFactor * residual / diagonal;
      }
    } else if constexpr (std::is_same_v<Scalar, double>) {
      Block diagonalBlock = Block::Zero(blockSize, blockSize);
      Block blockResidual = b.middleRows(firstRow, blockSize);
      for (int i = 0; i < blockSize; ++i) {
        for (typename Sparse::InnerIterator it(A, firstRow + i); it; ++it) {
          blockResidual.row(i) -= it.value() * x.row(it.index());
          if (it.index() >= firstRow && it.index() < firstRow + blockSize)
            diagonalBlock(i, it.index() - firstRow) = it.value();
        }
      }
      x.middleRows(firstRow, blockSize) += relaxationFactor * diagonalBlock.fullPivLu().solve(blockResidual);
    }
  }
}

}  // namespace testing
