// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <complex>
#include <cstring>
#include <limits>

#include "Basics.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Scalar>
using RealOf = typename Eigen::NumTraits<Scalar>::Real;

template <class Scalar>
inline constexpr bool kIsComplex = Eigen::NumTraits<Scalar>::IsComplex;

template <class Scalar>
inline constexpr double kEpsilon = std::numeric_limits<RealOf<Scalar>>::epsilon();

/** A scalar of the same kind, real or complex, in the precision of `Real`. */
template <class Scalar, class Real>
using InPrecision = std::conditional_t<kIsComplex<Scalar>, std::complex<Real>, Real>;

template <class Scalar>
using SingleOf = InPrecision<Scalar, float>;

template <class Scalar>
inline constexpr bool kIsSingle = std::is_same_v<Scalar, SingleOf<Scalar>>;

template <class T>
inline constexpr bool kIsSupportedScalar =
    std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, std::complex<float>> ||
    std::is_same_v<T, std::complex<double>>;

/** Rejects an unsupported scalar type, and substitutes `double` so that no further errors hide the message. */
template <class T>
struct CheckedScalar {
  static constexpr bool kValid = kIsSupportedScalar<T>;
  using Type = std::conditional_t<kValid, T, double>;
  static void check() {
    static_assert(kValid,
                  "Eigen_extras: the scalar must be float, double, or std::complex of either. Preconditioners take "
                  "the scalar and not the matrix type, as in MulticolorGaussSeidel<double>");
  }

  /** Whether a matrix or vector of `Other` can be used. If not, there has been a message. */
  template <class Other>
  static constexpr bool takes() {
    static_assert(!kValid || std::is_same_v<T, Other>,
                  "Eigen_extras: the solver, its preconditioner, the matrix and the vectors need the same scalar. With "
                  "a real matrix and a complex b, solve for b.real() and b.imag(), or cast the matrix");
    return kValid && std::is_same_v<T, Other>;
  }
};

/** How many reals a scalar is made of. */
template <class Scalar>
inline constexpr int kReals = kIsComplex<Scalar> ? 2 : 1;

template <class Scalar>
RealOf<Scalar>* asReals(Scalar* values) {
  return reinterpret_cast<RealOf<Scalar>*>(values);
}
template <class Scalar>
const RealOf<Scalar>* asReals(const Scalar* values) {
  return reinterpret_cast<const RealOf<Scalar>*>(values);
}

/** a * b without std::complex's recovery from infinities, which is a library call. */
template <class A, class B>
EIGEN_ALWAYS_INLINE B times(const A& a, const B& b) {
  if constexpr (std::is_same_v<A, B> && kIsComplex<A>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

/** |re| + |im|: as good as the modulus for comparing sizes, and far cheaper. */
template <class Scalar>
EIGEN_ALWAYS_INLINE RealOf<Scalar> magnitude(const Scalar& value) {
  if constexpr (kIsComplex<Scalar>) {
    return std::abs(value.real()) + std::abs(value.imag());
  } else {
    return std::abs(value);
  }
}

/** |value|, without the library call of `std::abs` unless the squares are out of range. */
template <class Scalar>
EIGEN_ALWAYS_INLINE RealOf<Scalar> modulus(const Scalar& value) {
  if constexpr (kIsComplex<Scalar>) {
    constexpr double kMaxSafeMagnitude = 1e150;
    const double real = value.real();
    const double imaginary = value.imag();
    const double size = std::abs(real) + std::abs(imaginary);
    if (size < kMaxSafeMagnitude && size > 1 / kMaxSafeMagnitude)
      return static_cast<RealOf<Scalar>>(std::sqrt(real * real + imaginary * imaginary));
  }
  return std::abs(value);
}

/** Reads the bits, since under -ffast-math the compiler takes every number for finite. */
template <class Scalar>
EIGEN_ALWAYS_INLINE bool allFinite(const Scalar* values, Index count) {
  using Real = RealOf<Scalar>;
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
  constexpr Bits kSign = ~(~Bits{0} >> 1);
  constexpr Bits kExponentOne = Bits{1} << (std::numeric_limits<Real>::digits - 1);
  Bits carries = 0;  // Adding one to an exponent of all ones carries into the sign.
  EIGEN_EXTRAS_SIMD(reduction(| : carries))
  for (Index k = 0; k < count * kReals<Scalar>; ++k) {
    Bits bits = 0;
    std::memcpy(&bits, asReals(values) + k, sizeof bits);
    carries |= (bits & ~kSign) + kExponentOne;
  }
  return (carries & kSign) == 0;
}

template <class Scalar>
EIGEN_ALWAYS_INLINE bool isFinite(const Scalar& value) {
  return allFinite(&value, 1);
}

/** Whether one can divide by `value`. */
template <class Scalar>
EIGEN_ALWAYS_INLINE bool isInvertible(const Scalar& value) {
  return isFinite(value) && magnitude(value) >= std::numeric_limits<RealOf<Scalar>>::min();
}

/** 1 / value. A complex one is scaled first, as its squared modulus overflows early. */
template <class Scalar>
EIGEN_ALWAYS_INLINE Scalar reciprocal(const Scalar& value) {
  if constexpr (kIsComplex<Scalar>) {
    const Scalar scaled = value / magnitude(value);
    return std::conj(scaled) / (scaled.real() * value.real() + scaled.imag() * value.imag());
  } else {
    return 1 / value;
  }
}

template <class Scalar>
Scalar getQuietNaN() {
  return Scalar(std::numeric_limits<RealOf<Scalar>>::quiet_NaN());
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
