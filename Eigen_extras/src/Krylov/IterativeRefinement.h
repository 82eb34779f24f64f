// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <array>

#include "../Dense/Columns.h"
#include "../Dense/Vectors.h"
#include "../Parallel/Loops.h"
#include "../Sparse/CallerMatrix.h"
#include "ConvergenceCriterion.h"
#include "SolveOptions.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The system that solutions are refined against. */
template <class Scalar>
struct RefinedSystem {
  const SystemMatrix<Scalar>& A;
  const RealOf<Scalar>* inverseRowSizes;  ///< D^-1 of the Norms.
  const RealOf<Scalar>* rowScales;        ///< Of an equilibration that does not depend on the caller's units.
  double typicalRowSize;
  bool isNonsingular;
  bool hasLongRows;  ///< Their residuals need extended precision.
};

/** Iterative refinement towards a componentwise backward error of rounding size (Skeel, Math. Comp. 35, 1980), or to
 * the tolerance if that is reached sooner. The ConvergenceCriterion decides on the result. */
template <class Scalar>
class IterativeRefinement {
 public:
  using Real = RealOf<Scalar>;
  /** Overwrites each column v with an approximation of A^-1 v. */
  using SolveInPlace = FunctionRef<void(Columns<Scalar>)>;

  IterativeRefinement(const RefinedSystem<Scalar>& system, double tolerance, int maxSteps)
      : m_system(system),
        m_maxSteps(maxSteps),
        m_criterion(tolerance, kEpsilon<Scalar>),
        m_rows(system.A.rows()),
        m_absoluteProduct(m_rows) {}

  /** Solves for up to kMaxColumnsPerSolve columns, which share each call of `solveInPlace`. b and x do not overlap. */
  EIGEN_EXTRAS_SHARED RefinementReports solve(SolveInPlace solveInPlace, Columns<const Scalar> b, Columns<Scalar> x) {
    RefinementReports reports;
    int active[kMaxColumnsPerSolve];
    BackwardError errors[kMaxColumnsPerSolve];
    Norms references[kMaxColumnsPerSolve];
    int activeCount = b.count;
    for (int c = 0; c < b.count; ++c) {
      copyInParallel(&b(0, c), m_rows, &x(0, c));
      references[c] = computeReferenceNorms(computeNorms(&b(0, c)), m_system.typicalRowSize);
      active[c] = c;
    }
    solveInPlace(x);

    // Slot k holds the residual of the k-th active column, then its correction, and then its corrected x.
    Buffer<Scalar> slots(Index{m_rows} * b.count);
    Buffer<Scalar> residual(m_rows);
    for (int step = 0; activeCount > 0; ++step) {
      if (step > 0) solveInPlace({slots.data(), m_rows, activeCount});
      const int count = std::exchange(activeCount, 0);
      for (int k = 0; k < count; ++k) {
        const int c = active[k];
        Scalar* const candidate = step == 0 ? &x(0, c) : slots.data() + Index{k} * m_rows;
        if (step > 0) axpby(candidate, Real(1), Real(1), &x(0, c), m_rows);
        m_system.A.computeTrueResidual(&b(0, c), candidate, residual.data(), m_absoluteProduct.data(),
                                       m_system.hasLongRows);
        const BackwardError error = computeBackwardError(&b(0, c), residual.data());
        if (step > 0 && !error.isBelow(errors[c], 1)) continue;
        const bool isContracting = step == 0 || error.isBelow(errors[c], 0.5);
        if (step > 0) copyInParallel<Scalar>(candidate, m_rows, &x(0, c));
        errors[c] = error;
        RefinementReport& report = reports[static_cast<std::size_t>(c)];
        if (updateReport(references[c], residual.data(), error, step, report) || !isContracting || step == m_maxSteps)
          continue;
        copyInParallel<Scalar>(residual.data(), m_rows, slots.data() + Index{activeCount} * m_rows);
        active[activeCount++] = c;
      }
    }
    return reports;
  }

 private:
  /** The componentwise backward error that needs no further step. */
  static constexpr double kTargetError = 4 * kEpsilon<Scalar>;
  /** A row whose terms are below this fraction of the largest may consist of rounding errors alone. */
  static constexpr double kNegligibleTerms = 1000 * kEpsilon<Scalar>;
  static constexpr double kInfinity = std::numeric_limits<double>::max();

  struct BackwardError {
    double componentwise = 0;  ///< A row's terms count as at least kNegligibleTerms.
    double normwise = 0;
    /** Normwise in the rows with negligible terms (Arioli, Demmel and Duff, SIAM J. Matrix Anal. Appl. 10, 1989).
     * Stable factors always bring this one to rounding size. */
    double mixed = 0;

    /** Either may stagnate while the other falls: the first does while a zero entry of x holds rounding error. */
    bool isBelow(const BackwardError& other, double factor) const {
      if (normwise > std::max(other.normwise, kTargetError) * 4) return false;
      return componentwise < factor * other.componentwise ||
             (other.normwise > kTargetError && normwise < factor * other.normwise);
    }
  };

  /** Each row is compared with the largest both in the caller's units and after equilibration, since either can
   * mislead. */
  BackwardError computeBackwardError(const Scalar* b, const Scalar* residual) const {
    if (!allFinite(residual, m_rows) || !allFinite(m_absoluteProduct.data(), m_rows))
      return {kInfinity, kInfinity, kInfinity};
    using Triple = std::array<double, 3>;
    const auto takeMaxima = [](Triple u, Triple v) {
      return Triple{std::max(u[0], v[0]), std::max(u[1], v[1]), std::max(u[2], v[2])};
    };
    const auto reduceRows = [&](const auto& measureRow) {
      const auto measureRange = [&](int begin, int end) {
        Triple maxima{};
        for (int i = begin; i < end; ++i) maxima = takeMaxima(maxima, measureRow(i));
        return maxima;
      };
      return reduceRanges(m_rows, 2 * Index{m_rows}, Triple{}, measureRange, takeMaxima);
    };
    const auto getTerms = [&](int i) { return double{Eigen::numext::real(m_absoluteProduct[i])} + magnitude(b[i]); };
    const Triple largest = reduceRows([&](int i) {
      return Triple{getTerms(i) * m_system.inverseRowSizes[i], getTerms(i) * m_system.rowScales[i]};
    });
    constexpr double kTiny = std::numeric_limits<double>::min();
    const Triple inverseLargest{1 / std::max(largest[0], kTiny), 1 / std::max(largest[1], kTiny)};
    const Triple errors = reduceRows([&](int i) {
      const double weight =
          std::max(m_system.inverseRowSizes[i] * inverseLargest[0], m_system.rowScales[i] * inverseLargest[1]);
      const double normwise = magnitude(residual[i]) * weight;
      const double relativeTerms = getTerms(i) * weight;
      const double componentwise = normwise / std::max(relativeTerms, kNegligibleTerms);
      return Triple{componentwise, normwise, relativeTerms > kNegligibleTerms ? componentwise : normwise};
    });
    return {errors[0], errors[1], errors[2]};
  }

  Norms computeNorms(const Scalar* vector) const {
    const auto measureRange = [&](int begin, int end) {
      const Scalar* const values = vector + begin;
      const Real* const weights = m_system.inverseRowSizes + begin;
      const auto getScaled = [=](Index i) { return double{magnitude(values[i])} * weights[i]; };
      const double squares = sumInLanes<double>(end - begin, [=](Index i) { return getScaled(i) * getScaled(i); });
      Norms norms{norm(values, end - begin), std::sqrt(squares)};
      if (norms.unscaled > 0 && !(isFinite(squares) && squares > 1e-280)) {
        norms.scaled = 0;
        for (int i = 0; i < end - begin; ++i) norms.scaled = std::hypot(norms.scaled, getScaled(i));
      }
      return norms;
    };
    return reduceRanges(m_rows, m_rows, Norms(), measureRange, [](Norms u, Norms v) {
      return Norms{std::hypot(u.unscaled, v.unscaled), std::hypot(u.scaled, v.scaled)};
    });
  }

  /** Writes the report for the current x. True if no further step is needed. */
  bool updateReport(Norms reference, const Scalar* residual, const BackwardError& error, int step,
                    RefinementReport& report) const {
    if (reference.unscaled == 0 && error.normwise == 0) return true;
    const Norms norms = computeNorms(residual).relativeTo(reference);
    const Norms rounding = computeNorms(m_absoluteProduct.data()).relativeTo(reference) * (kEpsilon<Scalar> / 2);
    const bool isAccepted = m_criterion.accepts(norms, rounding, m_system.isNonsingular);
    // On a singular matrix, further steps would only add null vectors to x.
    const bool isFinal = (m_criterion.getTolerance() > kEpsilon<Scalar> && m_criterion.isWithinTolerance(norms)) ||
                         (!m_system.isNonsingular && m_criterion.isRoundingError(norms, rounding));
    const Eigen::ComputationInfo failure = norms.areFinite() ? Eigen::NoConvergence : Eigen::NumericalIssue;
    report.info = isAccepted ? Eigen::Success : failure;
    report.iterations = step;
    report.residual = norms.unscaled;
    report.error = norms.unscaled;
    report.backwardError = error.componentwise;
    report.hasStagnated = !isFinal && (!isAccepted || error.mixed > kNegligibleTerms ||
                                       error.componentwise > std::sqrt(kEpsilon<Scalar>));
    return isFinal || error.normwise == kInfinity || (isAccepted && error.componentwise <= kTargetError);
  }

  const RefinedSystem<Scalar>& m_system;
  int m_maxSteps;
  ConvergenceCriterion m_criterion;
  int m_rows;
  Buffer<Scalar> m_absoluteProduct;  ///< |A| |x|.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
