// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <memory>
#include <vector>

#include "support/Stencils.h"

namespace hpcg {

using Matrix = support::RowMatrix;
using Vector = Eigen::VectorXd;

/// Four grids, each coarsened by a factor of 2 along every axis.
struct Problem {
  Matrix A;
  std::vector<Matrix> coarseMatrices;
  std::vector<Matrix> injections;  ///< Coarse point (i, j, k) is fine point (2i, 2j, 2k).
  Vector b;                        ///< Chosen so that the solution is all ones.

  explicit Problem(int size) : A(support::makeStencil27(size, size, size)), b(A * Vector::Ones(A.rows())) {
    for (int fineSize = size; coarseMatrices.size() < 3; fineSize /= 2) {
      const int coarseSize = fineSize / 2;
      coarseMatrices.push_back(support::makeStencil27(coarseSize, coarseSize, coarseSize));
      std::vector<Eigen::Triplet<double>> entries;
      entries.reserve(static_cast<std::size_t>(coarseMatrices.back().rows()));
      for (int p = 0; p < coarseMatrices.back().rows(); ++p) {
        entries.emplace_back(
            2 * (p % coarseSize + fineSize * (p / coarseSize % coarseSize + fineSize * (p / coarseSize / coarseSize))),
            p, 1.0);
      }
      injections.emplace_back(fineSize * fineSize * fineSize, coarseMatrices.back().rows());
      injections.back().setFromTriplets(entries.begin(), entries.end());
    }
  }

  double countFlopsPerIteration() const {
    Eigen::Index flops = 12 * A.rows() + (2 + 10) * A.nonZeros();
    for (const Matrix& level : coarseMatrices) flops += (&level == &coarseMatrices.back() ? 4 : 10) * level.nonZeros();
    return static_cast<double>(flops);
  }
};

/// The two kernels that an implementation of HPCG may optimise.
class Kernels {
 public:
  virtual ~Kernels() = default;
  virtual void multiply(const Vector& x, Vector& y) = 0;
  virtual void applyVCycle(const Vector& r, Vector& z) = 0;
};

/// Plain CSR in natural order, with threaded products. It keeps a reference to \p problem.
std::unique_ptr<Kernels> makeReferenceKernels(const Problem& problem);

/// Eigen_extras, through its public interface.
std::unique_ptr<Kernels> makeOptimizedKernels(const Problem& problem);

}  // namespace hpcg
