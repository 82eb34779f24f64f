// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Kernels.h"
#include "ScaledRhsImporter.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** z = omega (2 - omega) (I + omega U)^-1 (I + omega L)^-1 D^-1 b, in place. That is the SSOR preconditioner; with
 * omega = 1, it is forward and back substitution with triangular factors. b is in the input order, and z in storage
 * order. */
template <int Width, class Scalar, class Entry>
void applySsor(const SweepMatrix<Scalar, Entry>& matrix, const StoredOrder& order, RealOf<Scalar> omega,
               Columns<const Scalar> b, Scalar* z) {
  const ScaledRhsImporter<Width, Scalar> prepareRhs(order, matrix.inverseD(), b, z);
  matrix.layout.tasks.run(Direction::Forward, [&](int tile, int) {
    prepareRhs(tile);
    solveScaled<Direction::Forward, Width>(matrix, tile, omega, omega, z, z);
  });
  matrix.layout.tasks.run(Direction::Backward, [&](int tile, int) {
    solveScaled<Direction::Backward, Width>(matrix, tile, omega, 2 - omega, z, z);
  });
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
