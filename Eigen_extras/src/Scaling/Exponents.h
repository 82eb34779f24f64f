// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Loops.h"
#include "../Sparse/CsrView.h"
#include "../Support/Hash.h"

// Scale factors are powers of two, so that applying them rounds nothing. They are computed as exponents, which neither
// overflow nor underflow.

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

using Exponents = Buffer<int>;

/** Scale factors for the rows and the columns, after which no entry exceeds 1. */
template <class Real>
struct Scales {
  Buffer<Real> rows;
  Buffer<Real> columns;  ///< Empty for a symmetric scaling.
};

/** The exponent of zero: so low that no scaling brings it into range. */
inline constexpr int kZeroExponent = -(1 << 20);

inline bool isZeroExponent(int exponent) { return exponent < kZeroExponent / 2; }

/** The least e with magnitude(value) < 2^e; all subnormal `double` values have the same. */
template <class Scalar>
EIGEN_ALWAYS_INLINE int getExponent(const Scalar& value) {
  const std::uint64_t bits = getBitPattern(double{magnitude(value)});
  return bits == 0 ? kZeroExponent : static_cast<int>(bits >> 52) - 1022;
}

/** The largest e with 2 e + exponent <= 0. */
inline int getInverseRootExponent(int exponent) { return -exponent >> 1; }

/** The limit on the exponents of symmetric and column scales: the product of two of them is finite. */
template <class Real>
inline constexpr int kMaxScaleExponent = std::numeric_limits<Real>::max_exponent / 2 - 1;

/** 2^e for each exponent, clamped to [-limit, limit]. */
template <class Real>
EIGEN_EXTRAS_SHARED Buffer<Real> convertToScales(const Exponents& exponents, int limit = kMaxScaleExponent<Real>) {
  Buffer<Real> scales(exponents.size());
  forEachIndex(exponents.size(), [in = exponents.data(), out = scales.data(), limit](int i) {
    const std::uint64_t bits = static_cast<std::uint64_t>(std::clamp(in[i], -limit, limit) + 1023) << 52;
    double scale = 0;
    std::memcpy(&scale, &bits, sizeof scale);
    out[i] = static_cast<Real>(scale);
  });
  return scales;
}

/** The exponent of each row's entry in column `columnOf[row]`. */
template <class Scalar>
EIGEN_EXTRAS_SHARED Exponents getMatchedExponents(const CsrView<Scalar>& A, const Buffer<int>& columnOf) {
  Exponents exponents(A.rows);
  forRanges(A.rows, A.work(), [&](int begin, int end, int) {
    for (int i = begin; i < end; ++i) {
      const int column = columnOf[i];
      int index = -1;  // A search without branches is faster on short rows.
      for (int e = A.begin(i), last = A.end(i); e < last; ++e) index = A.columns[e] == column ? e : index;
      exponents[i] = index < 0 ? kZeroExponent : getExponent(A.values[index]);
    }
  });
  return exponents;
}

/** The exponent of the largest entry in each row, after scaling the columns. */
template <class Scalar>
EIGEN_EXTRAS_SHARED Exponents computeRowMaxima(const CsrView<Scalar>& A, const Exponents& columnExponents) {
  Exponents maxima(A.rows);
  forRanges(A.rows, A.work(), [&](int begin, int end, int) {
    for (int i = begin; i < end; ++i) {
      int largest = kZeroExponent;
      for (int e = A.begin(i), last = A.end(i); e < last; ++e)
        largest = std::max(largest, getExponent(A.values[e]) + columnExponents[A.columns[e]]);
      maxima[i] = largest;
    }
  });
  return maxima;
}

/** The exponent of the largest entry in each column, after scaling the rows. */
template <class Scalar>
EIGEN_EXTRAS_SHARED Exponents computeColumnMaxima(const CsrView<Scalar>& A, const Exponents& rowExponents) {
  Exponents maxima(A.cols, kZeroExponent);
  for (int i = 0; i < A.rows; ++i) {
    for (int e = A.begin(i), last = A.end(i); e < last; ++e)
      maxima[A.columns[e]] = std::max(maxima[A.columns[e]], getExponent(A.values[e]) + rowExponents[i]);
  }
  return maxima;
}

/** The exponents nearest to `getLogarithm(i)`, for i below `count`. */
EIGEN_EXTRAS_COLD inline Exponents roundToExponents(int count, FunctionRef<double(int)> getLogarithm) {
  constexpr double kLimit = std::numeric_limits<double>::max_exponent;
  Exponents exponents(count);
  forEachIndex(count, [&](int i) {
    exponents[i] = static_cast<int>(std::lround(std::clamp(getLogarithm(i), -kLimit, kLimit)));
  });
  return exponents;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
