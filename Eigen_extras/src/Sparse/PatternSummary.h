// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "RowStream.h"
#include "StoredMatrix.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Structural symmetry, bandwidth and diagonal count of a square pattern, computed in one pass. */
struct PatternSummary {
  /** Entries (i, j) and (j, i) cancel in these hashes, so both are zero for a symmetric pattern. The false-positive
   * probability is about 2^-62. */
  std::uint32_t firstHash = 0;
  std::uint32_t secondHash = 0;
  int lowerBandwidth = 0;  ///< Largest row - column.
  int upperBandwidth = 0;  ///< Largest column - row.
  std::int64_t diagonalEntries = 0;

  PatternSummary operator+(const PatternSummary& other) const {
    return {firstHash + other.firstHash, secondHash + other.secondHash, std::max(lowerBandwidth, other.lowerBandwidth),
            std::max(upperBandwidth, other.upperBandwidth), diagonalEntries + other.diagonalEntries};
  }
  bool symmetric() const { return firstHash == 0 && secondHash == 0; }
  int bandwidth(Triangles triangles) const {
    return std::max(triangles.before ? lowerBandwidth : 0, triangles.after ? upperBandwidth : 0);
  }
};

EIGEN_EXTRAS_SHARED inline PatternSummary summarizeEntries(const int* rows, const int* columns, int count) {
  std::uint32_t first = 0;  // Two 32-bit hashes vectorise on any processor, unlike one of 64 bits.
  std::uint32_t second = 0;
  int lower = 0;
  int upper = 0;
  int diagonalCount = 0;
  EIGEN_EXTRAS_SIMD(reduction(+ : first, second, diagonalCount) reduction(max : lower, upper))
  for (int e = 0; e < count; ++e) {
    const int offset = columns[e] - rows[e];
    // A product of odd numbers is symmetric and nonzero, so a single unmatched entry is always detected.
    constexpr std::uint32_t kOdd = 0x9e3779b1U;
    const auto i = static_cast<std::uint32_t>(rows[e]);
    const auto j = static_cast<std::uint32_t>(columns[e]);
    std::uint32_t hash = (2 * i + kOdd) * (2 * j + kOdd);
    hash = (hash ^ (hash >> 15)) * 0x85ebca6bU;
    hash ^= hash >> 14;
    std::uint32_t other = (hash + i + j) * 0xc2b2ae35U;
    other ^= other >> 16;
    first += offset > 0 ? hash : offset < 0 ? 0U - hash : 0U;
    second += offset > 0 ? other : offset < 0 ? 0U - other : 0U;
    lower = lower > -offset ? lower : -offset;
    upper = upper > offset ? upper : offset;
    diagonalCount += offset == 0 ? 1 : 0;
  }
  return {first, second, lower, upper, diagonalCount};
}

template <class StorageIndex>
PatternSummary summarizePattern(const Pattern<StorageIndex>& pattern) {
  return reduceRanges(pattern.rows, pattern.work(), PatternSummary(), [&](int begin, int end) {
    PatternSummary summary;
    forEntryBatches(pattern, nullptr, begin, end, [&](const int* rows, const int* columns, int count) {
      summary = summary + summarizeEntries(rows, columns, count);
    });
    return summary;
  });
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
