// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Counting.h"
#include "CsrView.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A copy of a matrix without gaps between its rows, whose values can be replaced. */
template <class Scalar>
class MatrixCopy {
 public:
  void setPattern(const Pattern<int>& A) {
    OwnedPattern& pattern = m_rows.pattern;
    pattern.cols = A.cols;
    pattern.starts.resize(A.rows + 1);
    forEachIndex(A.rows, [&](int row) { pattern.starts[row] = A.length(row); });
    countsToOffsets(pattern.starts.data(), A.rows);
    copyEntries(A, A.columns, pattern.columns);
  }
  /** A has that pattern. */
  void setValues(const CsrView<Scalar>& A) { copyEntries(A, A.values, m_rows.values); }

  CsrView<Scalar> view() const { return m_rows.view(); }
  std::size_t bytes() const { return m_rows.bytes(); }

 private:
  template <class T>
  void copyEntries(const Pattern<int>& A, const T* entries, Buffer<T>& to) const {
    const Buffer<int>& starts = m_rows.pattern.starts;
    to.resize(starts.back());
    forRanges(A.rows, A.work() / 2, [&](int begin, int end, int) {
      for (int row = begin, run = A.lengths == nullptr ? end - begin : 1; row < end; row += run)
        std::copy_n(entries + A.begin(row), starts[row + run] - starts[row], to.data() + starts[row]);
    });
  }

  CsrMatrix<Scalar> m_rows;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
