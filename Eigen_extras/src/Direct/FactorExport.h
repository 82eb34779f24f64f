// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "DirectSolver.h"
#include "ScaledFactor.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

// Queries on a finished factorisation: pivot order, determinant, inertia and explicit factors. The solves use none.

/** The tree's row (side 0) or column (side 1) of each pivot. */
template <class Scalar>
EIGEN_EXTRAS_COLD Buffer<int> getPivotIndices(const Factor<Scalar>& factor, int side) {
  Buffer<int> indices;
  for (int f = 0; f < factor.tree.getFrontCount(); ++f) {
    for (int k = 0; k < factor.state(f).pivots; ++k) indices.push_back(factor.getGlobalIndex(side, f, k));
  }
  return indices;
}

template <class Scalar>
EIGEN_EXTRAS_COLD Buffer<int> getPivotOrder(const ScaledFactor<Scalar>& scaled, int side) {
  Buffer<int> order = getPivotIndices(scaled.factor, side);
  for (int& index : order) index = scaled.getPermutation(side).source[index];
  return order;
}

/** Whether the permutation is a product of an odd number of transpositions. */
inline bool isOddPermutation(Buffer<int> permutation) {
  bool odd = false;
  for (int i = 0; i < permutation.size(); ++i) {
    while (permutation[i] != i) {
      std::swap(permutation[i], permutation[permutation[i]]);
      odd = !odd;
    }
  }
  return odd;
}

template <class Scalar>
EIGEN_EXTRAS_COLD PivotSummary<Scalar> summarizePivots(const ScaledFactor<Scalar>& scaled) {
  using Wide = InPrecision<Scalar, double>;
  const Factor<Scalar>& factor = scaled.factor;
  PivotSummary<Scalar> summary;
  const auto divideBy = [&](Wide value) {
    summary.mantissa /= value;
    const int exponent = std::ilogb(magnitude(summary.mantissa));
    summary.mantissa *= std::ldexp(1.0, -exponent);
    summary.exponent += exponent;
  };
  for (int f = 0; f < factor.tree.getFrontCount(); ++f) {
    const FrontalMatrix<const Scalar> values = factor.getFrontalMatrix(f);
    for (int k = 0; k < factor.state(f).pivots; ++k) {
      const Wide inverse = values.inversePivots[k];
      const double offDiagonal = factor.hermitian ? std::abs(values.inverseOffDiagonals[k]) : 0;
      const bool negative = Eigen::numext::real(inverse) < 0;
      if (offDiagonal == 0) {
        divideBy(inverse);
        summary.negative += negative;
        continue;
      }
      // A 2 x 2 pivot. The determinant of its inverse is scaledDeterminant * offDiagonal^2.
      ++k;
      const double scaledDeterminant =
          Eigen::numext::real(inverse / offDiagonal * (Wide(values.inversePivots[k]) / offDiagonal)) - 1;
      divideBy(scaledDeterminant * offDiagonal);
      divideBy(offDiagonal);
      summary.negative += scaledDeterminant < 0 ? 1 : 2 * negative;
    }
  }
  for (int side = 0; side < 2; ++side) {
    for (const auto scale : scaled.getPermutation(side).scale) summary.exponent -= std::ilogb(scale);
    if (!factor.hermitian && isOddPermutation(getPivotOrder(scaled, side))) summary.mantissa = -summary.mantissa;
  }
  return summary;
}

/** R A C = L U gives A = (R^-1 L R) (R^-1 U C^-1), in which L keeps its unit diagonal. That of a Hermitian
 * matrix is omitted, as are all zeros. */
template <class Scalar>
EIGEN_EXTRAS_COLD CsrMatrix<Scalar> exportTriangle(const ScaledFactor<Scalar>& scaled, int side) {
  const Factor<Scalar>& factor = scaled.factor;
  const Buffer<int> pivotPosition = inversePermutation(getPivotIndices(factor, side));
  const Buffer<int> rows = getPivotOrder(scaled, 0);
  const Buffer<int> sideOrder = getPivotOrder(scaled, side);
  CsrMatrix<Scalar> result{{scaled.rows(), Buffer<int>(1, 0), {}}, {}};
  Buffer<int> positions;
  for (int f = 0; f < factor.tree.getFrontCount(); ++f) {
    const FrontalMatrix<const Scalar> values = factor.getFrontalMatrix(f);
    positions.resize(values.rows());
    for (int i = 0; i < values.rows(); ++i) positions[i] = pivotPosition[factor.getGlobalIndex(side, f, i)];
    for (int k = 0; k < factor.state(f).pivots; ++k) {
      const auto rowScale = scaled.getPermutation(0).scale[rows[positions[k]]];
      for (int i = factor.hermitian ? k + 1 : k; i < values.rows(); ++i) {
        const Scalar entry = i > k       ? values.side(side)(i, k)
                             : side == 0 ? Scalar(1)
                                         : reciprocal(values.inversePivots[k]);
        if (entry == Scalar(0)) continue;
        result.pattern.columns.push_back(positions[i]);
        result.values.push_back((side == 0 ? entry * rowScale : entry / rowScale) /
                                scaled.getPermutation(side).scale[sideOrder[positions[i]]]);
      }
      result.pattern.starts.push_back(checkedCount(result.values.size(), "entries of an exported factor"));
    }
  }
  return result;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
