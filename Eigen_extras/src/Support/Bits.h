// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <bitset>
#include <cstdint>

#include "Config.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

using Word = std::uint64_t;
inline constexpr int kWordBits = 64;

inline int countBits(Word word) { return static_cast<int>(std::bitset<kWordBits>(word).count()); }

/** The word is not zero. */
inline int lowestBit(Word word) {
#if defined(__GNUC__)
  return __builtin_ctzll(word);
#else
  return countBits((word & (0 - word)) - 1);
#endif
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
