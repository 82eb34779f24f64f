// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <vector>

#include "../Dense/Vectors.h"
#include "../Sparse/CsrView.h"
#include "../Support/Buffer.h"
#include "../Support/Errors.h"
#include "../Support/Scalars.h"
#include "MultigridReport.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

struct CycleOptions {
  bool symmetricSweeps = false;  ///< Else forward before the coarse correction, and backward after it.
  int coarsestSweeps = 1;
};

/** The user's parameters for the multigrid hierarchy. */
template <class Scalar>
struct HierarchySettings {
  int blockSize = 0;  ///< 0: detected from the pattern.
  Buffer<int> nodeOf;
  Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic> modes;  ///< The near-nullspace vectors.
  std::vector<CsrMatrix<Scalar>> prolongations;
  std::vector<CsrMatrix<Scalar>> coarseOperators;
  double threshold = -1;  ///< Strength-of-connection threshold; a negative value selects it automatically.
  int sweeps = 0;         ///< Pre- and post-smoothing sweeps; 0 selects them automatically.
  Cycle cycle = Cycle::Auto;
  int parallelism = 1;  ///< The minimum parallelism of a sweep.
  int coarsestRows = 200;
  int coarsestSweeps = 0;  ///< 0: solve directly.

  /** Orthogonalises and stores the near-nullspace. Throws std::invalid_argument if `vectors` is not finite. */
  EIGEN_EXTRAS_COLD void setModes(const char* caller, Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic> vectors) {
    if (!allFinite(vectors.data(), vectors.size()))
      fail<std::invalid_argument>({caller, ": the near-nullspace contains NaN or infinity"});
    // Rotations about a distant origin are nearly translations, so they would be linearly dependent on an aggregate.
    const Index rows = vectors.rows();
    Buffer<double> squaredNorms(vectors.cols());
    for (Index j = 0; j < vectors.cols() && rows > 0; ++j) {
      for (Index k = 0; k < j; ++k) {
        if (isInvertible(squaredNorms[k]))
          axpby(&vectors(0, j), Scalar(1), Scalar(-dot(&vectors(0, k), &vectors(0, j), rows) / squaredNorms[k]),
                &vectors(0, k), rows);
      }
      squaredNorms[j] = realDot(&vectors(0, j), &vectors(0, j), rows);
    }
    modes = std::move(vectors);
  }

  /** Validates the settings for a matrix of `rows` rows. */
  EIGEN_EXTRAS_COLD Status check(int rows) const {
    if (!nodeOf.empty() && nodeOf.size() != rows) return checkRows("the list of nodes", nodeOf.size(), rows);
    if (modes.size() > 0 && modes.rows() != rows) return checkRows("the near-nullspace", modes.rows(), rows);
    if (coarseOperators.size() > prolongations.size()) {
      return {Eigen::InvalidInput, {"there are more coarse operators than prolongations"}};
    }
    for (std::size_t l = 0; l < prolongations.size(); ++l) {
      const OwnedPattern& P = prolongations[l].pattern;
      const int expectedRows = l == 0 ? rows : prolongations[l - 1].pattern.cols;
      if (P.rows() != expectedRows)
        return {Eigen::InvalidInput, {"prolongation ", l, " has ", P.rows(), " rows, but needs ", expectedRows}};
      if (!allFinite(prolongations[l].values.data(), prolongations[l].values.size())) {
        return {Eigen::NumericalIssue, {"prolongation ", l, " contains NaN or infinity"}};
      }
      if (l >= coarseOperators.size()) continue;
      const OwnedPattern& A = coarseOperators[l].pattern;
      if (A.rows() != P.cols || A.cols != P.cols) {
        return {Eigen::InvalidInput,
                {"coarse operator ", l, " is ", A.rows(), " x ", A.cols, ", but must be ", P.cols, " x ", P.cols}};
      }
    }
    return checkBlockSize(rows, nodeOf.empty() ? std::max(blockSize, 1) : 1);
  }

  std::size_t bytes() const {
    std::size_t sum = nodeOf.bytes() + static_cast<std::size_t>(modes.size()) * sizeof(Scalar);
    for (const auto* matrices : {&prolongations, &coarseOperators}) {
      for (const CsrMatrix<Scalar>& matrix : *matrices) sum += matrix.bytes();
    }
    return sum;
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
