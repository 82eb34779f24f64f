// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Columns.h"
#include "../Scaling/Exponents.h"
#include "../Support/Workspace.h"
#include "DirectOptions.h"
#include "Multifrontal/Multifrontal.h"
#include "Multifrontal/Substitution.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** More columns are solved together, in one pass over the factors. */
inline constexpr int kMaxUnblockedColumns = 2;

/** A Factor with the permutations and scalings that map the caller's matrix to it. */
template <class Scalar>
struct ScaledFactor {
  using Real = RealOf<Scalar>;

  Factor<Scalar> factor;
  std::array<ScaledPermutation<Real>, 2> permutations;  ///< The second is empty for a Hermitian matrix.
  Workspace<Scalar> workspace;

  /** Of the rows for side 0, and of the columns for side 1. */
  const ScaledPermutation<Real>& getPermutation(int side) const {
    return permutations[factor.hermitian || side == 0 ? 0 : 1];
  }
  int rows() const { return static_cast<int>(factor.tree.order().size()); }

  /** `adjoint` is A's. */
  typename Multifrontal<Scalar>::Outcome factorize(const CsrView<Scalar>& A, const CsrView<Scalar>& adjoint,
                                                   Scales<Real> scales, PivotMode mode, double pivotThreshold) {
    permutations[0].scale = std::move(scales.rows);
    permutations[1].scale = std::move(scales.columns);
    const ScaledPermutation<Real>* const rows = &getPermutation(0);
    const ScaledPermutation<Real>* const columns = &getPermutation(1);
    return Multifrontal<Scalar>(factor, {{{adjoint, columns, rows}, {A, rows, columns}}}, mode, pivotThreshold).run();
  }

  /** One solve, without refinement. b and x may be the same. */
  EIGEN_EXTRAS_SHARED void solve(Columns<const Scalar> b, Columns<Scalar> x, Transposition transposition) const {
    if (b.count > kMaxUnblockedColumns) return solveColumns<kStripRows>(b, x, transposition);
    for (int c = 0; c < b.count; ++c) solveColumns<1>({&b(0, c)}, {&x(0, c)}, transposition);
  }

  /** v^H A^-1 v for the scaled matrix and a random v, by one forward substitution. The matrix is definite. */
  EIGEN_EXTRAS_SHARED double estimateInverseTrace() const {
    const auto read = [](Interval rows, Scalar* f) {
      for (int k = rows.begin; k < rows.end; ++k) *f++ = getRandomEntry<Real>(k);
    };
    using Solve = Substitution<Scalar, 1>;
    auto block = workspace.acquire(Solve::workspaceSize(factor));
    return Solve(factor, false, block.data()).computeQuadraticForm(read);
  }

  std::size_t bytes() const {
    return factor.bytes() + permutations[0].bytes() + permutations[1].bytes() + workspace.bytes();
  }

 private:
  template <int Width>
  void solveColumns(Columns<const Scalar> b, Columns<Scalar> x, Transposition transposition) const {
    // A^H x = b is A^T conj(x) = conj(b). For a Hermitian matrix A^T is conj(A), and Substitution yields conj(x).
    const bool transposed = transposition != Transposition::None && !factor.hermitian;
    const bool conjugateIn = transposition == (factor.hermitian ? Transposition::Transpose : Transposition::Adjoint);
    const bool conjugateOut = conjugateIn != factor.hermitian;
    const ScaledPermutation<Real>&in = getPermutation(transposed ? 1 : 0), &out = getPermutation(transposed ? 0 : 1);
    const auto read = [&](Interval rows, Scalar* f) {
      for (int k = rows.begin; k < rows.end; ++k, f += Width) {
        const int row = in.source[k];
        for (int c = 0; c < (Width == 1 ? 1 : b.count); ++c)
          f[c] = in.scale[row] * (conjugateIn ? Eigen::numext::conj(b(row, c)) : b(row, c));
      }
    };
    const auto write = [&](Interval rows, const Scalar* f) {
      for (int k = rows.begin; k < rows.end; ++k, f += Width) {
        const int row = out.source[k];
        for (int c = 0; c < (Width == 1 ? 1 : b.count); ++c)
          x(row, c) = out.scale[row] * (conjugateOut ? Eigen::numext::conj(f[c]) : f[c]);
      }
    };
    using Solve = Substitution<Scalar, Width>;
    auto block = workspace.acquire(Solve::workspaceSize(factor));
    Team::runInParallelRegion(Solve::estimateWork(factor),
                              [&] { Solve(factor, transposed, block.data()).run(read, write); });
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
