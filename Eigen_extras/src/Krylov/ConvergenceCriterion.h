// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <cmath>

#include "../Support/Hash.h"
#include "../Support/Scalars.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The norms |v| and |D^-1 v| of a residual-like vector v, where D holds the row norms of A. */
struct Norms {
  double unscaled = 0;
  double scaled = 0;

  double getMax() const { return std::max(unscaled, scaled); }
  bool areFinite() const { return isFinite(unscaled) && isFinite(scaled); }
  Norms operator*(double factor) const { return {unscaled * factor, scaled * factor}; }
  Norms operator+(double term) const { return {unscaled + term, scaled + term}; }
  /** If b is nonzero only in zero rows of A, its scaled norm is 0 and the unscaled norm decides. */
  Norms relativeTo(Norms b) const { return {unscaled / b.unscaled, b.scaled > 0 ? scaled / b.scaled : 0}; }
  Norms atLeast(Norms other) const { return {std::max(unscaled, other.unscaled), std::max(scaled, other.scaled)}; }
  Norms atMost(double limit) const { return {std::min(unscaled, limit), std::min(scaled, limit)}; }
};

/** The factor by which a relative residual must still fall to reach `target`. */
inline double computeResidualRatio(Norms residual, Norms target) {
  return std::max(residual.unscaled / target.unscaled, residual.scaled / target.scaled);
}

/** The geometric mean of a sample of D. */
EIGEN_EXTRAS_COLD inline double computeTypicalRowSize(int rows, FunctionRef<double(int row)> getRowNorm) {
  constexpr int kMaxSamples = 128;
  double exponentSum = 0;
  int sampleCount = 0;
  for (int s = 0; s < std::min(rows, kMaxSamples); ++s) {
    const double rowNorm = getRowNorm(rows <= kMaxSamples ? s : sampleIndex(s, rows));
    if (!isInvertible(rowNorm)) continue;
    exponentSum += std::ilogb(rowNorm);
    ++sampleCount;
  }
  return std::exp2(exponentSum / std::max(sampleCount, 1));
}

/** The norms that residuals are relative to, from those of b.
 *
 * Discontinuous coefficients leave the scaled residual up to a hundred times the unscaled one. That is allowed, so that
 * the tolerance has Eigen's meaning. Where b lies in rows that are far larger than typical, as penalty rows are, the
 * unscaled residual says nothing about the others, and the scaled one must meet the tolerance itself. */
inline Norms computeReferenceNorms(Norms b, double typicalRowSize) {
  constexpr double kPenaltyRowRatio = 1e4;  // Row norm over the typical row norm.
  constexpr double kScaledResidualSlack = 100;
  const bool isInPenaltyRows = b.unscaled > kPenaltyRowRatio * typicalRowSize * b.scaled;
  return {b.unscaled, isInPenaltyRows ? b.scaled : kScaledResidualSlack * b.scaled};
}

/** The rule for `Success` in every solver. Norms are relative to computeReferenceNorms(). x is accepted if
 *
 *   1. its residual, formed with the caller's matrix, is within the tolerance; or
 *   2. the residual is only the rounding error of A x, and either is small or x has been verified.
 *
 * The second is needed because the default tolerance is below the rounding error. Its last clause is needed because a
 * system without a solution leads to a huge x, whose rounding error explains any residual. */
class ConvergenceCriterion {
 public:
  /** The residual that counts as rounding error, in unit roundoffs of |A| |x|. */
  static constexpr double kRoundingMultiple = 16;

  ConvergenceCriterion(double tolerance, double epsilon)
      : m_tolerance(std::max(tolerance, 1e-150)), m_accuracy(std::max(tolerance, std::sqrt(epsilon))) {}

  /** Positive, so that it can be divided by. */
  double getTolerance() const { return m_tolerance; }
  /** The relative residual that counts as small, and the relative error that a verification must show. */
  double getAccuracy() const { return m_accuracy; }

  bool isWithinTolerance(Norms residual) const { return residual.areFinite() && residual.getMax() <= m_tolerance; }

  /** `rounding` is the unit roundoff times |A| |x|. */
  bool isRoundingError(Norms residual, Norms rounding) const {
    return residual.areFinite() && rounding.areFinite() &&
           computeResidualRatio(residual, rounding * kRoundingMultiple + m_tolerance) <= 1;
  }

  /** `isVerified`: a factorisation has shown that A is nonsingular, or an iteration that x has converged. */
  bool accepts(Norms residual, Norms rounding, bool isVerified) const {
    if (isWithinTolerance(residual)) return true;
    return isRoundingError(residual, rounding) && (isVerified || residual.getMax() <= m_accuracy);
  }

 private:
  double m_tolerance;
  double m_accuracy;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
