// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Vectors.h"
#include "../Sparse/CallerMatrix.h"
#include "ScaledFactor.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** How a factorisation F of A behaves in the direction in which A is closest to singular. */
struct FactorQuality {
  /** Rounding each entry of A could make it singular. That does not depend on how A is scaled. */
  bool isSingular = false;
  /** The factor by which a step of iterative refinement reduces the error. Below 1, F has the inertia of A. */
  double contraction = 0;
  /** Whether another scaling or pivot sequence could lower the contraction. */
  bool isImprovable = false;
  int dependentRow = 0;  ///< The row with the largest part in the left null vector.

  static constexpr double kMaxContraction = 0.5;
  static FactorQuality getWorst() { return {false, std::numeric_limits<double>::max(), true, 0}; }
  bool isNonsingular() const { return !isSingular && contraction < kMaxContraction; }
};

/** Decides whether a factorised matrix is singular to working precision, and whether its factors are accurate.
 *
 * The relative change of A's entries that makes it singular is about the inverse of the spectral radius of |A^-1| |A|
 * (Rump, SIAM Review 41, 1999), which no scaling changes. A power iteration finds the left and right vectors y and z
 * that attain it. Then |y^H A z| / (|y|^T |A| |z|) is that change, measured on A itself and not on its factors. */
template <class Scalar>
class SingularityTest {
 public:
  using Real = RealOf<Scalar>;

  SingularityTest(const ScaledFactor<Scalar>& factor, const CsrView<Scalar>& A)
      : m_factor(factor),
        m_matrix(A),
        m_rowScales(factor.getPermutation(0).scale),
        m_columnScales(factor.getPermutation(1).scale),
        m_rows(A.rows) {}

  /** Most matrices pass after one solve, or half of one.
   *
   * A random vector can be nearly orthogonal to the null vector. The limits leave that a chance of about 1e-3 in
   * `double`, and it matters only where the null vector is so graded that no pivot is small. */
  EIGEN_EXTRAS_SHARED FactorQuality run(const typename Multifrontal<Scalar>::Outcome& outcome) {
    if (m_rows == 0) return {};
    const double limit = std::pow(kEpsilon<Scalar>, 0.2);
    // A null vector spread over n rows leaves a last pivot of up to n roundings.
    const bool hasSmallPivot = outcome.largestInversePivot * 100 * m_rows * kEpsilon<Scalar> > 1;
    if (outcome.definite && !hasSmallPivot) {
      const double trace = m_factor.estimateInverseTrace();
      if (isFinite(trace) && trace * kEpsilon<Scalar> < limit * limit) return {};
    }
    const double error = solveProbe(outcome.definite);
    return isFinite(error) && error < limit && !hasSmallPivot ? FactorQuality() : runPowerIteration(outcome.definite);
  }

 private:
  using Wide = InPrecision<Scalar, double>;
  static constexpr double kUnitRoundoff = kEpsilon<Scalar> / 2;
  static constexpr double kMaxNullError = 1000 * kEpsilon<Scalar>;
  /** The power iteration has converged when successive spectral radii differ by less than this factor. */
  static constexpr double kMaxRadiusRatio = 4;
  /** A is far from singular if epsilon times the condition estimate is below this. */
  static constexpr double kMaxRelativeError = 1e-2;
  /** Above this contraction, the other pivot strategies are tried. */
  static constexpr double kTargetContraction = 1e-2;

  template <class GetEntry>
  double computeNorm(const GetEntry& getEntry) const {
    return std::sqrt(reduceRanges(m_rows, m_rows, 0.0, [&](int begin, int end) {
      return sumInLanes<double>(end - begin, [&](Index k) { return std::norm(Wide(getEntry(begin + k))); });
    }));
  }

  /** Solves for a random right-hand side of the scaled matrix. The result estimates the Frobenius norm of
   * I - A F^-1. A definite factorisation is stable, so there the size of the solution suffices. */
  double solveProbe(bool definite) {
    // The offset adds weight to positive vectors, which most null vectors are.
    const auto offset = static_cast<Real>(std::min(0.4, 4 / std::sqrt(m_rows + 1.0)));
    m_rhs.resize(m_rows);
    m_solution.resize(m_rows);
    forEachIndex(m_rows, [&](int i) { m_rhs[i] = (getRandomEntry<Real>(i, 1) + offset) / m_rowScales[i]; });
    m_factor.solve({m_rhs.data()}, {m_solution.data()}, Transposition::None);
    const double rounding = kEpsilon<Scalar> * computeNorm([&](Index i) { return m_solution[i] / m_columnScales[i]; });
    if (definite) return rounding;
    Buffer<Scalar> residual(m_rows);
    Buffer<Scalar> terms(m_rows);
    callerMatrix(viewAsStored(m_matrix))
        ->computeTrueResidual(m_rhs.data(), m_solution.data(), residual.data(), terms.data(), false);
    return rounding + computeNorm([&](Index i) { return residual[i] * m_rowScales[i]; });
  }

  /** Brings the largest entry of the scaled vector to 1, and returns its index; -1 if that is impossible. */
  int normalize(Buffer<Scalar>& vector, const Buffer<Real>& scales) const {
    if (!allFinite(vector.data(), m_rows)) return -1;
    int index = 0;
    Real largest = 0;
    for (int i = 0; i < m_rows; ++i) {
      const Real size = magnitude(vector[i]) / scales[i];
      if (size <= largest) continue;
      largest = size;
      index = i;
    }
    if (!isInvertible(largest)) return -1;
    axpby(vector.data(), 1 / largest, Real(0), vector.data(), m_rows);
    return index;
  }

  static Scalar getPhase(const Scalar& value) { return isInvertible(value) ? value / std::abs(value) : Scalar(1); }

  template <class GetTerm>
  Wide sumRows(const GetTerm& getTerm) const {
    return reduceRanges(m_rows, m_rows, Wide(0), [&](int begin, int end) {
      Wide sum = 0;
      for (int i = begin; i < end; ++i) sum += getTerm(i);
      return sum;
    });
  }

  /** |u|^T |v|. */
  double sumMagnitudes(const Buffer<Scalar>& u, const Buffer<Scalar>& v) const {
    return std::abs(sumRows([&](int i) { return double{magnitude(u[i])} * magnitude(v[i]); }));
  }

  /** Whether A z is rounding error in every row, with or without the entries of z that may be rounding errors. That
   * proves A to be as close to singular (Oettli and Prager, Numer. Math. 6, 1964). */
  bool isNullVector(const SystemMatrix<Scalar>& A, Buffer<Scalar>& z) {
    if (normalize(z, m_columnScales) < 0) return false;
    std::fill(m_rhs.begin(), m_rhs.end(), Scalar(0));
    Buffer<Scalar> product(m_rows);
    Buffer<Scalar> terms(m_rows);
    for (const double cutoff : {0.0, std::sqrt(kEpsilon<Scalar>)}) {
      forEachIndex(m_rows, [&](int i) { z[i] = magnitude(z[i]) < cutoff * m_columnScales[i] ? Scalar(0) : z[i]; });
      A.computeTrueResidual(m_rhs.data(), z.data(), product.data(), terms.data(), false);
      if (sumRows([&](int i) { return magnitude(product[i]) > kMaxNullError * magnitude(terms[i]) ? 1.0 : 0.0; }) ==
          Wide(0))
        return true;
    }
    return false;
  }

  EIGEN_EXTRAS_COLD FactorQuality runPowerIteration(bool definite) {
    constexpr int kMaxIterations = 6;
    const auto A = callerMatrix(viewAsStored(m_matrix));
    const auto transpose = callerMatrix(viewAsStored(m_matrix, !m_factor.factor.hermitian));
    Buffer<Scalar>& z = m_solution;
    Buffer<Scalar> y(m_rows);
    Buffer<Scalar> residual(m_rows);
    Buffer<Scalar> rowTerms(m_rows);     // |A| |z|
    Buffer<Scalar> columnTerms(m_rows);  // |A|^T |y|
    FactorQuality quality = FactorQuality::getWorst();
    if (normalize(z, m_columnScales) < 0) return quality;
    A->computeTrueResidual(m_rhs.data(), z.data(), residual.data(), rowTerms.data(), false);
    forEachIndex(m_rows, [&](int i) { columnTerms[i] = std::abs(z[i]) / m_columnScales[i] / m_columnScales[i]; });

    double radius = 0;
    double weight = 0;
    for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
      forEachIndex(m_rows, [&](int i) { y[i] = times(getPhase(z[i]), columnTerms[i]); });
      m_factor.solve({y.data()}, {y.data()}, Transposition::Adjoint);
      const int row = normalize(y, m_rowScales);
      if (row < 0) return quality;
      quality.dependentRow = row;
      transpose->computeTrueResidual(m_rhs.data(), y.data(), residual.data(), columnTerms.data(), false);

      const double previousWeight = sumMagnitudes(y, rowTerms);
      forEachIndex(m_rows, [&](int i) { m_rhs[i] = times(getPhase(y[i]), rowTerms[i]); });
      m_factor.solve({m_rhs.data()}, {z.data()}, Transposition::None);
      A->computeTrueResidual(m_rhs.data(), z.data(), residual.data(), rowTerms.data(), true);
      weight = sumMagnitudes(y, rowTerms);
      if (!isInvertible(weight) || !allFinite(residual.data(), m_rows)) return quality;

      const double previousRadius = std::exchange(radius, weight / previousWeight);
      const bool hasConverged = radius < kMaxRadiusRatio * previousRadius && previousRadius < kMaxRadiusRatio * radius;
      const bool isFarFromSingular =
          kEpsilon<Scalar> * computeNorm([&](Index i) { return z[i] / m_columnScales[i]; }) < kMaxRelativeError &&
          kEpsilon<Scalar> * radius < kMaxRelativeError;
      if (hasConverged || isFarFromSingular || iteration + 1 == kMaxIterations) break;
      if (normalize(z, m_columnScales) < 0) return quality;
      A->computeTrueResidual(m_rhs.data(), z.data(), residual.data(), rowTerms.data(), false);
    }

    const Wide product =
        sumRows([&](int i) { return times(Eigen::numext::conj(Wide(y[i])), Wide(m_rhs[i]) - Wide(residual[i])); });
    m_factor.solve({residual.data()}, {residual.data()}, Transposition::None);
    const double contraction = sumMagnitudes(columnTerms, residual) / weight;
    if (isFinite(contraction)) quality.contraction = contraction;
    quality.isSingular = std::abs(product) <= kUnitRoundoff * weight;
    if (definite) {
      quality.isImprovable = false;
    } else if (quality.isNonsingular()) {
      quality.isImprovable = quality.contraction > kTargetContraction;
    } else {
      // Inaccurate factors can give a y and a z whose product cancels although A is far from singular.
      quality.isImprovable = !(quality.isSingular && isNullVector(*A, z));
    }
    return quality;
  }

  const ScaledFactor<Scalar>& m_factor;
  CsrView<Scalar> m_matrix;
  const Buffer<Real>& m_rowScales;
  const Buffer<Real>& m_columnScales;
  int m_rows;
  Buffer<Scalar> m_rhs;
  Buffer<Scalar> m_solution;  ///< The solution for m_rhs.
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
