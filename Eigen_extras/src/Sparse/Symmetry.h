// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Loops.h"
#include "../Support/Hash.h"
#include "CsrView.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

// The two tests of the values: exact, and to a tolerance. PatternSummary tests the pattern.

/** Whether the values, and not only the pattern, are symmetric. Compares hashes, so it errs with probability 2^-64. */
template <class Scalar>
bool isNumericallySymmetric(const CsrView<Scalar>& A) {
  if (A.isKnownSymmetric) return true;
  const auto hashAsymmetry = [&](int begin, int end) {
    std::uint64_t sum = 0;
    for (int i = begin; i < end; ++i) {
      for (int e = A.begin(i), rowEnd = A.end(i); e < rowEnd; ++e) {
        const int j = A.columns[e];
        const std::uint64_t pair =
            static_cast<std::uint64_t>(std::min(i, j)) << 32 | static_cast<unsigned>(std::max(i, j));
        sum += mixBits(pair * 0x9e3779b97f4a7c15U + getBitPattern(A.values[e])) *
               static_cast<std::uint64_t>((i < j) - (j < i));
      }
    }
    return sum;
  };
  return A.rows == A.cols && reduceRanges(A.rows, A.work(), std::uint64_t{0}, hashAsymmetry) == 0;
}

/** Whether |A - A^H| is at most about `tolerance` times |A|. It compares q^H A p with the conjugate of p^H A q, for two
 * pseudo-random vectors. With `rowSums`, all rows have the same weight. False if A is not finite. */
template <class Scalar>
EIGEN_EXTRAS_SHARED bool isNearlyHermitian(const CsrView<Scalar>& A, double tolerance,
                                           const RealOf<Scalar>* rowSums = nullptr) {
  if (A.isKnownSymmetric && !kIsComplex<Scalar>) return true;
  using Wide = InPrecision<Scalar, double>;
  struct Probes {
    double p;
    double q;
  };
  struct Sums {
    Wide difference = 0;
    double squares = 0;
    Sums operator+(Sums other) const { return {difference + other.difference, squares + other.squares}; }
  };
  Buffer<Probes> probes(A.rows);
  forEachIndex(A.rows, [&](int i) {
    const double scale = rowSums != nullptr && isInvertible(rowSums[i]) ? 1 / std::sqrt(double{rowSums[i]}) : 1;
    probes[i] = {scale * getRandomEntry<double>(i, 0), scale * getRandomEntry<double>(i, 1)};
  });
  const Sums sums = reduceRanges(A.rows, 2 * A.work(), Sums(), [&](int begin, int end) {
    Sums sum;
    for (int i = begin; i < end; ++i) {
      Wide Ap = 0;
      Wide Aq = 0;
      for (int e = A.begin(i), last = A.end(i); e < last; ++e) {
        Ap += probes[A.columns[e]].p * Wide(A.values[e]);
        Aq += probes[A.columns[e]].q * Wide(A.values[e]);
      }
      sum = sum + Sums{probes[i].q * Ap - probes[i].p * Eigen::numext::conj(Aq), std::norm(probes[i].q * Ap)};
    }
    return sum;
  });
  return isFinite(sums.difference) && std::abs(sums.difference) <= tolerance * std::sqrt(sums.squares);
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
