// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Dense/Columns.h"
#include "../../Krylov/Krylov.h"
#include "../../Support/Owned.h"
#include "../Schedule/Coloring.h"
#include "Sweep.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Gauss-Seidel, SOR and SSOR on raw vectors in the input numbering, independent of Eigen's matrix types. */
template <class Scalar>
class Smoother {
 public:
  using Real = RealOf<Scalar>;

  /** The parameters of one smoother application. */
  struct Job {
    Real omega;
    int sweeps;                      ///< At least 1.
    bool hasZeroGuess = true;        ///< If false, x is the initial guess.
    Sweep sweep = Sweep::Symmetric;  ///< Must be Symmetric with a zero initial guess.
  };

  /** Constructs an uninitialised smoother. */
  Smoother() = default;
  Smoother(const Pattern<int>& pattern, Coloring coloring, int blockSize, int parallelism);
  explicit operator bool() const { return static_cast<bool>(m_state); }

  Status load(const CsrView<Scalar>& A);
  /** Estimates the optimal omega of the SSOR preconditioner for `method`. */
  Real estimateOptimalOmega(KrylovMethod method) const;

  /** b and x may alias if the initial guess is zero. */
  void sweepColumn(const Job& job, const Scalar* b, Scalar* x) const;
  /** Up to kPanelWidth columns in one pass over the matrix. */
  void sweepPanel(const Job& job, Columns<const Scalar> b, Columns<Scalar> x) const;
  OperatorPointer<Scalar> createOperator(const Job& job, KrylovMethod method) const;

  Index colors() const;
  /** Writes each row's index in the order of a forward sweep. */
  void writeSweepPermutation(int* indices) const;
  SweepSchedule schedule() const;
  std::size_t bytes() const;

 private:
  struct State;
  Owned<State> m_state;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

#ifndef EIGEN_EXTRAS_PRECOMPILED
#include "SmootherImpl.h"
#endif
