// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Krylov/IterativeRefinement.h"
#include "../Sparse/MatrixStatistics.h"
#include "FallbackFactors.h"
#include "StableFactorization.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Solves with a factorisation by IterativeRefinement, and where that stagnates, again with FallbackFactors. */
template <class Scalar>
class RefinedSolver {
 public:
  /** One call's arguments. A is the matrix that was factorised. */
  struct Request {
    const StableFactorization<Scalar>& factorization;
    CsrView<Scalar> A;
    bool transposed;
    double tolerance;
    int maxSteps;
    bool isNonsingular;
  };

  /** After each factorisation. `columns` are the statistics of the adjoint; null for a Hermitian matrix. */
  void load(const MatrixStatistics<Scalar>& rows, const MatrixStatistics<Scalar>* columns) {
    // In a sum of this length, the roundings can exceed what the ConvergenceCriterion allows.
    constexpr int kMaxShortRowLength = 1000;
    m_hasLongRows = std::max(rows.maxRowLength, columns != nullptr ? columns->maxRowLength : 0) > kMaxShortRowLength;
    invertRowSums(rows.rowSums, m_inverseRowSums[0]);
    if (columns != nullptr) invertRowSums(columns->rowSums, m_inverseRowSums[1]);
    m_fallbacks.clear();
  }

  bool hasLongRows() const { return m_hasLongRows; }

  /** b and x do not overlap. */
  EIGEN_EXTRAS_SHARED RefinementReports solve(const Request& request, Columns<const Scalar> b,
                                              Columns<Scalar> x) const {
    const StableFactorization<Scalar>& factorization = request.factorization;
    RefinementReports reports;
    Team::runInParallelRegion(factorization.scaled.factor.predictedValueCount * b.count, [&] {
      reports = refine(request, factorization.scaled, b, x);
      for (int c = 0; c < b.count && !factorization.outcome.definite; ++c) {
        RefinementReport& report = reports[static_cast<std::size_t>(c)];
        const bool isCutShort = report.iterations == request.maxSteps && request.maxSteps < kDefaultMaxRefinementSteps;
        if (report.hasStagnated && !isCutShort && allFinite(&b(0, c), request.A.rows))
          retryColumn(request, &b(0, c), &x(0, c), report);
      }
    });
    return reports;
  }

  std::size_t bytes() const { return m_inverseRowSums[0].bytes() + m_inverseRowSums[1].bytes() + m_fallbacks.bytes(); }

 private:
  using Real = RealOf<Scalar>;

  static void invertRowSums(const Buffer<Real>& sums, Buffer<Real>& inverses) {
    inverses.resize(sums.size());
    forEachIndex(sums.size(), [in = sums.data(), out = inverses.data()](int i) {
      constexpr Real kSmallest = std::numeric_limits<Real>::min();
      out[i] = 1 / std::min(std::max(in[i], kSmallest), 1 / kSmallest);
    });
  }

  RefinementReports refine(const Request& request, const ScaledFactor<Scalar>& factors, Columns<const Scalar> b,
                           Columns<Scalar> x) const {
    const int side = request.transposed ? 1 : 0;
    const auto system = callerMatrix(viewAsStored(request.A, request.transposed));
    const Buffer<Real>& inverseSums = m_inverseRowSums[static_cast<std::size_t>(side)];
    const RefinedSystem<Scalar> refined{
        *system,
        inverseSums.data(),
        request.factorization.getPlannedScales(side).data(),
        computeTypicalRowSize(request.A.rows, [&](int row) { return 1 / inverseSums[row]; }),
        request.isNonsingular,
        m_hasLongRows};
    const auto solveInPlace = [&](Columns<Scalar> v) {
      factors.solve({v.data, v.stride, v.count}, v,
                    request.transposed ? Transposition::Transpose : Transposition::None);
    };
    return IterativeRefinement<Scalar>(refined, request.tolerance, request.maxSteps).solve(solveInPlace, b, x);
  }

  /** Keeps the best x. */
  EIGEN_EXTRAS_COLD void retryColumn(const Request& request, const Scalar* b, Scalar* x,
                                     RefinementReport& report) const {
    Buffer<Scalar> other(request.A.rows);
    for (std::size_t k = 0; k < kFallbackStrategies.size() && report.hasStagnated; ++k) {
      if (kFallbackStrategies[k] == request.factorization.strategy) continue;
      const ScaledFactor<Scalar>* const factors = m_fallbacks.getFactors(k, request.factorization.scaled, request.A);
      if (factors == nullptr) continue;
      const RefinementReport retried = refine(request, *factors, {b}, {other.data()})[0];
      if (retried.info != Eigen::Success) continue;
      if (report.info == Eigen::Success && retried.backwardError >= report.backwardError) continue;
      std::copy(other.begin(), other.end(), x);
      report = retried;
    }
  }

  std::array<Buffer<Real>, 2> m_inverseRowSums;  ///< Of A; and for LU, of its transpose.
  FallbackFactors<Scalar> m_fallbacks;
  bool m_hasLongRows = false;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
