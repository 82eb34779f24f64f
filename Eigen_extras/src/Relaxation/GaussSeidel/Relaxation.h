// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Triangular/Kernels.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Successive over-relaxation (SOR) on (I + L + U) x = b, in storage order. A forward sweep solves (I + omega L) x = s,
 * where s depends on b and the previous x. Keeping s gives L x = (s - x) / omega at no cost (the Conrad-Wallach trick),
 * so a following reversed sweep or matrix-vector product reads one triangle instead of two.
 *
 * \tparam Rounded whether to read the single-precision triangles. */
template <class Scalar, int Width = 1, bool UseSinglePrecision = false>
struct Relaxation {
  using Real = RealOf<Scalar>;

  const SweepMatrix<Scalar>* matrix;
  Real omega;
  const Scalar* b;
  Scalar* x;
  Scalar* s;

  /** A forward sweep from a zero initial guess. `prepareRhs(tile)` may fill that tile of b. */
  EIGEN_EXTRAS_SHARED void sweepFromZero(FunctionRef<void(int tile)> prepareRhs) const {
    matrix->layout.tasks.run(Direction::Forward, [&](int tile, int) {
      prepareRhs(tile);
      solve<Direction::Forward>(tile, [*this](auto at) {
        at(s) = omega * at(b);
        return at(s);
      });
    });
  }

  template <Direction Dir>
  EIGEN_EXTRAS_SHARED void sweep() const {
    matrix->layout.tasks.run(Dir, [&](int tile, int) {
      multiplyTile<opposite(Dir), Width>(triangles(), tile, x, [*this](auto at, const auto& otherTriangle, auto&) {
        at(s) = (1 - omega) * at(x) + omega * (at(b) - otherTriangle);
      });
      solveScaled<Dir, Width>(triangles(), tile, omega, Real(1), s, x);
    });
  }

  /** A sweep that directly follows one in the opposite direction. */
  template <Direction Dir>
  EIGEN_EXTRAS_SHARED void sweepReversed() const {
    matrix->layout.tasks.run(Dir, [&](int tile, int) {
      solve<Dir>(tile, [*this](auto at) {
        at(s) = (2 - omega) * at(x) + omega * at(b) - at(s);
        return at(s);
      });
    });
  }

  /** Completes an SSOR sweep whose forward half is done, and performs `sweeps - 1` more. */
  void completeSymmetricSweeps(int sweeps) const {
    sweepReversed<Direction::Backward>();
    for (int k = 1; k < sweeps; ++k) {
      sweepReversed<Direction::Forward>();
      sweepReversed<Direction::Backward>();
    }
  }

  /** Calls `epilogue(at, (I + L + U) x, dot)` on one tile. `Last` is the direction of the preceding sweep. */
  template <Direction Last, class Epilogue>
  Real multiplyAfterSweep(int tile, Epilogue epilogue) const {
    const Real inverseOmega = 1 / omega;
    return multiplyTile<opposite(Last), Width>(
        triangles(), tile, x, [*this, inverseOmega, epilogue](auto at, const auto& otherTriangle, auto& dot) {
          epilogue(at, (1 - inverseOmega) * at(x) + inverseOmega * at(s) + otherTriangle, dot);
        });
  }

 private:
  decltype(auto) triangles() const { return matrix->template triangles<UseSinglePrecision>(); }

  template <Direction Dir, class Rhs>
  void solve(int tile, Rhs rhs) const {
    solveTile<Dir, Width>(triangles(), tile, omega, x, rhs, kNoEpilogue);
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
