// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Sparse/Pattern.h"
#include "../Support/Scalars.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

// The part of the CostModel that a symbolic analysis needs. Times are counted work, in units of about a nanosecond on a
// few cores. Decisions use only their ratios.

/** The size of a Cholesky factor, or of some of its columns. */
struct FactorSize {
  double entries = 0;  ///< The diagonal included.
  double flops = 0;    ///< The sum of the columns' squared lengths.

  /** The size of a supernode: a dense triangle of order `columns` above `offDiagonalRows` full rows. */
  static FactorSize fromSupernode(double columns, double offDiagonalRows) {
    const double triangle = columns * (columns + 1) / 2;
    return {triangle + columns * offDiagonalRows,
            triangle * (2 * columns + 1) / 3 + offDiagonalRows * (2 * triangle + columns * offDiagonalRows)};
  }
  FactorSize operator+(FactorSize other) const { return {entries + other.entries, flops + other.flops}; }
};

/** The time of a numeric factorisation, per entry and per flop of a Cholesky factor. */
struct FactorizationCost {
  double timePerEntry = 6;  ///< It is allocated, assembled, and read by a solve.
  double timePerFlop = 0.02;

  template <class Scalar>
  static FactorizationCost forScalar(bool hermitian) {
    const double factorCount = (hermitian ? 1 : 2) * kReals<Scalar>;
    const FactorizationCost real;
    return {factorCount * real.timePerEntry, factorCount * kReals<Scalar> * real.timePerFlop};
  }
  /** An ordering functor does not know its solver, which may have no dense kernels. That justifies more effort. */
  static FactorizationCost forUnknownSolver() { return {4, 0.3}; }

  double estimateTime(FactorSize size) const { return timePerEntry * size.entries + timePerFlop * size.flops; }
};

/** The time that a front takes apart from its entries and flops: mostly that of copying its contribution block. */
inline double estimateFrontOverhead(double contributionSize) {
  constexpr double kTimePerFront = 1100;
  constexpr double kTimePerRow = 36;
  constexpr double kTimePerEntry = 0.9;
  return kTimePerFront + kTimePerRow * contributionSize + kTimePerEntry * contributionSize * contributionSize;
}

/** The time of a nested dissection or minimum degree ordering. */
inline double estimateOrderingTime(const Pattern<int>& graph) {
  constexpr double kTimePerVertex = 350;
  constexpr double kTimePerEdge = 20;
  return kTimePerVertex * graph.rows + kTimePerEdge * static_cast<double>(graph.work());
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
