// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>

#include "../Krylov/RowNorms.h"
#include "../Relaxation/Triangular/Kernels.h"
#include "../Scaling/Equilibration.h"
#include "../Sparse/Permute.h"
#include "IncompleteFactors.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Incomplete factors with their system, ready to be applied. Vectors are in stored order. */
template <class Scalar>
struct IncompleteSystem {
  OrderedSystem<Scalar> system;
  IncompleteFactors<Scalar> factors;
  /** The stored row of each of the caller's unknowns. After a matching it differs from the layout's `position`, which
   * is that of each equation. */
  Buffer<int> solutionPosition;
  RowNorms<Scalar> rowNorms;

  /** Stores `layout`, and A's pattern permuted to its order. */
  void setLayout(const Pattern<int>& A, const Equilibration<Scalar>& equilibration, SweepLayout&& layout) {
    factors.layout = std::move(layout);
    solutionPosition.resize(A.rows);
    forEachIndex(A.rows,
                 [&](int row) { solutionPosition[equilibration.getColumn(row)] = factors.layout.position[row]; });
    system.matrix.pattern = permutePattern(A, factors.layout.source, solutionPosition);
  }

  /** Copies A's values and scaling factors, in stored order. */
  void load(const CsrView<Scalar>& A, const MatrixStatistics<Scalar>& statistics,
            const Equilibration<Scalar>& equilibration) {
    system.matrix.values.resize(system.matrix.pattern.columns.size());
    const Scales<RealOf<Scalar>> scales = equilibration.getScales();
    system.rowScales.resize(A.rows);
    system.columnScales.resize(A.rows);
    forRanges(A.rows, A.work(), [&, source = factors.layout.source.data()](int begin, int end, int) {
      for (int k = begin; k < end; ++k) {
        prefetchValues(A, A.values, source, k, end);
        std::copy_n(A.values + A.begin(source[k]), A.length(source[k]),
                    system.matrix.values.data() + system.matrix.pattern.starts[k]);
        system.rowScales[k] = scales.rows[source[k]];
        system.columnScales[k] = scales.columns[equilibration.getColumn(source[k])];
      }
    });
    rowNorms = RowNorms<Scalar>(statistics.rowMaxima, factors.layout.source.data());
  }

  /** t = M^-1 z, and z is overwritten. `fill` writes a tile of z just before it is needed. */
  EIGEN_EXTRAS_SHARED void solve(Scalar* z, Scalar* t, FunctionRef<void(Tile)> fill) const {
    const RealOf<Scalar> one = 1;
    factors.layout.tasks.run(Direction::Forward, [&](int index, int) {
      const Tile tile = factors.layout.order().tile(index);
      fill(tile);
      for (Index i = tile.first; i < tile.first + tile.count; ++i)
        z[i] = times(factors.inverseDiagonal[i], system.rowScales[i] * z[i]);
      solveScaled<Direction::Forward>(factors, index, one, one, z, z);
    });
    factors.layout.tasks.run(Direction::Backward, [&](int index, int) {
      const Tile tile = factors.layout.order().tile(index);
      solveScaled<Direction::Backward>(factors, index, one, one, z, z);
      BlockDiagonal<Scalar>{system.columnScales.data()}.multiply(tile.first, tile.count, z + tile.first,
                                                                 t + tile.first);
    });
  }

  std::size_t bytes() const { return system.bytes() + factors.bytes() + solutionPosition.bytes() + rowNorms.bytes(); }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
