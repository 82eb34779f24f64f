// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Bits.h"
#include "../Support/Buffer.h"
#include "../Support/Scalars.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** ILUT's working row, a sparse accumulator: scattered into in any order, and gathered by increasing column. It is a
 * dense array with a two-level occupancy bitmap. There is one per thread. */
template <class Scalar>
class WorkingRow {
 public:
  void prepare(int columns) {
    if (m_values.size() == columns) return;
    m_values = Buffer<Scalar>(columns, Scalar(0));
    m_used = Buffer<Word>(ceilDiv(columns, kWordBits), 0);
    m_usedWords = Buffer<Word>(ceilDiv(m_used.size(), kWordBits), 0);
  }

  /** Must be called for the first and the last column that is added to. */
  void extendRange(int column) {
    m_firstGroup = std::min(m_firstGroup, column / kWordBits / kWordBits);
    m_lastGroup = std::max(m_lastGroup, column / kWordBits / kWordBits);
  }

  EIGEN_ALWAYS_INLINE void add(int column, Scalar value) {
    const auto index = static_cast<unsigned>(column);
    m_values.data()[index] += value;
    m_used.data()[index / kWordBits] |= Word{1} << index % kWordBits;
    m_usedWords.data()[index / kWordBits / kWordBits] |= Word{1} << index / kWordBits % kWordBits;
  }

  /** Calls `visit(column, value)` for each entry and clears it. `visit` may add to later columns. */
  template <class Visit>
  EIGEN_ALWAYS_INLINE void gatherAndClear(const Visit& visit) {
    for (int group = m_firstGroup; group <= m_lastGroup; ++group) {
      for (Word& words = m_usedWords[group]; words != 0; words &= words - 1) {
        const int word = group * kWordBits + lowestBit(words);
        for (Word& bits = m_used[word]; bits != 0;) {
          const int column = word * kWordBits + lowestBit(bits);
          bits &= bits - 1;
          visit(column, std::exchange(m_values[column], Scalar(0)));
        }
      }
    }
    m_firstGroup = std::numeric_limits<int>::max();
    m_lastGroup = -1;
  }

 private:
  Buffer<Scalar> m_values;
  Buffer<Word> m_used;
  Buffer<Word> m_usedWords;
  int m_firstGroup = std::numeric_limits<int>::max();  ///< Of m_usedWords.
  int m_lastGroup = -1;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
