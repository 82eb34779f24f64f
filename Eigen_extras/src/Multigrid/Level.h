// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Relaxation/Triangular/SweepMatrix.h"
#include "../Sparse/CsrView.h"
#include "Aggregation.h"
#include "GridTransfer.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Scalar>
struct Level {
  SweepMatrix<Scalar> matrix;
  int bandwidth = 0;  ///< In nodes, in the level's own numbering.
  Index entries = 0;
  RealOf<Scalar> omega = 1;
  int sweeps = 1;
  bool isWCycle = false;           ///< Whether each visit to the next finer level visits this one twice.
  bool isSinglePrecision = false;  ///< Whether the smoother reads the single-precision triangles.
  Aggregates aggregates;
  CsrMatrix<Scalar> prolongation;  ///< From the next coarser level. Its values are freed once `transfer` is built.
  GridTransfer<Scalar> transfer;

  std::size_t bytes() const {
    return matrix.bytes() + aggregates.aggregateOfNode.bytes() + prolongation.bytes() + transfer.bytes();
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
