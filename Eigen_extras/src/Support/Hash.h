// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cstdint>
#include <cstring>

#include "Basics.h"
#include "Scalars.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A bijection of 64-bit words in which every input bit affects every output bit. */
inline std::uint64_t mixBits(std::uint64_t word) {
  word = (word ^ (word >> 31)) * 0x9e3779b97f4a7c15U;
  word = (word ^ (word >> 29)) * 0xd6e8feb86659fd93U;
  return word ^ (word >> 32);
}

/** The k-th element of a fixed pseudo-random sequence in [0, size). */
inline int sampleIndex(int k, int size) {
  return static_cast<int>(mixBits(static_cast<std::uint64_t>(k) + 1) % static_cast<std::uint64_t>(size));
}

/** Entry i of the k-th fixed pseudo-random vector: of magnitude 0.5 to 1, with a random sign. */
template <class Real>
Real getRandomEntry(Index i, int k = 0) {
  const std::uint64_t bits = mixBits(static_cast<std::uint64_t>(i) * 8 + static_cast<std::uint64_t>(k) + 1);
  return (Real(0.5) + static_cast<Real>(bits >> 54) / 2048) * (bits % 2 == 0 ? Real(1) : Real(-1));
}

/** A scalar's bit pattern, for hashing. */
template <class Scalar>
std::uint64_t getBitPattern(const Scalar& value) {
  if constexpr (kIsComplex<Scalar>) {
    return mixBits(getBitPattern(value.real())) + getBitPattern(value.imag());
  } else {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof value);
    return bits;
  }
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
