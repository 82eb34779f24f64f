// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Krylov/Operator.h"
#include "../Sparse/CallerMatrix.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The residual in those rows where it exceeds the row's own rounding error, and zero in the others.
 *
 * A Krylov method minimises a norm, and so leaves the small entries of x inaccurate. Solving for this vector corrects
 * them, since it is free of the rounding errors of the large rows. */
template <class Scalar>
struct ComponentwiseResidual {
  /** The componentwise backward error that a direct solver reaches. */
  static constexpr double kMaxError = 16 * kEpsilon<Scalar>;

  Buffer<Scalar> values;
  double norm = 0;         ///< Of the whole residual.
  double error = 0;        ///< The largest |r_i| / (|A| |x| + |b|)_i.
  int unresolvedRows = 0;  ///< Those where x has less than half its digits.

  EIGEN_EXTRAS_COLD ComponentwiseResidual(const SystemMatrix<Scalar>& A, const Buffer<RealOf<Scalar>>& rowSums,
                                          const Scalar* b, const Scalar* x)
      : values(A.rows()) {
    // The error of an entry of x or of a product that underflows is that of rounding this number.
    constexpr double kSmallest = std::numeric_limits<RealOf<Scalar>>::min();
    Buffer<Scalar> terms(A.rows());
    A.computeTrueResidual(b, x, values.data(), terms.data(), false);
    norm = computeNorm(values.data(), A.rows());
    struct Summary {
      double error = 0;
      int unresolvedRows = 0;
    };
    const auto measureRange = [&](int begin, int end) {
      Summary summary;
      for (int i = begin; i < end; ++i) {
        const double ratio =
            magnitude(values[i]) / (double{magnitude(terms[i])} + magnitude(b[i]) + kSmallest * (1 + rowSums[i]));
        summary.error = std::max(summary.error, ratio);
        summary.unresolvedRows += ratio * ratio > kEpsilon<Scalar> || magnitude(terms[i]) == 0;
        if (ratio < kMaxError / 4) values[i] = 0;
      }
      return summary;
    };
    const Summary total =
        reduceRanges(A.rows(), 2 * Index{A.rows()}, Summary(), measureRange, [](Summary u, Summary v) {
          return Summary{std::max(u.error, v.error), u.unresolvedRows + v.unresolvedRows};
        });
    error = total.error;
    unresolvedRows = total.unresolvedRows;
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
