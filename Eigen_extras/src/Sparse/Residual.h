// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Parallel/Loops.h"
#include "StoredMatrix.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Computes b - A x from the caller's arrays as they are stored, in parallel and bitwise independent of the thread
 * count. Sums are accumulated in `Sum`, which may be wider than `Scalar`. */
template <class Sum, class Scalar, class StorageIndex>
class ResidualKernel {
 public:
  ResidualKernel(const StoredMatrix<Scalar, StorageIndex>& A, const Scalar* b, const Scalar* x, Scalar* residual,
                 Scalar* terms)
      : m_A(A), m_b(b), m_x(x), m_residual(residual), m_terms(terms) {}

  /** For a whole matrix whose outer vectors are its rows. */
  void computeByRows() const {
    forRanges(m_A.pattern.rows, m_A.pattern.work(), [this](int begin, int end, int) {
      const Pattern<StorageIndex> pattern = m_A.pattern;
      for (int i = begin; i < end; ++i) {
        Accumulator total;
        for (Index e = pattern.begin(i), last = pattern.end(i); e < last; ++e)
          total.add(m_A.values[e], m_x[pattern.columns[e]]);
        storeRow(i, total);
      }
    });
  }

  /** For columns, or one triangle. Each chunk of the matrix adds into its own window of the rows. */
  void computeByScatter() const {
    const Buffer<Window> windows = partitionIntoWindows();
    Buffer<Accumulator> totals(windows.back().offset + windows.back().size());
    parallelFor(windows.size(), m_A.pattern.work(), [&](int w, int) { scatter(windows[w], totals.data()); });
    forRanges(m_A.pattern.rows, totals.size(), [&](int begin, int end, int) {
      Buffer<Accumulator> sums(end - begin, Accumulator());
      for (const Window& window : windows) {
        for (int i = std::max(begin, window.firstRow); i < std::min(end, window.endRow); ++i) {
          sums[i - begin] += totals[window.offset + i - window.firstRow];
        }
      }
      for (int i = begin; i < end; ++i) storeRow(i, sums[i - begin]);
    });
  }

 private:
  struct Accumulator {
    Sum sum = Sum(0);
    RealOf<Scalar> terms = 0;
    int count = 0;

    EIGEN_ALWAYS_INLINE void add(const Scalar& entry, const Scalar& x) {
      sum += times(Sum(entry), Sum(x));
      terms += magnitude(entry) * magnitude(x);
      ++count;
    }
    void operator+=(const Accumulator& other) {
      sum += other.sum;
      terms += other.terms;
      count += other.count;
    }
  };

  /** Some outer vectors, and the rows that they reach. */
  struct Window {
    int begin, end;
    int firstRow, endRow;
    Index offset;

    Index size() const { return endRow - firstRow; }
  };

  void storeRow(int row, const Accumulator& total) const {
    m_residual[row] = static_cast<Scalar>(Sum(m_b[row]) - total.sum);
    // The roundings of a sum grow with the square root of its length, unless it is formed in a wider type.
    constexpr int kShortRowLength = 64;
    constexpr bool kIsWider = std::numeric_limits<RealOf<Sum>>::digits > std::numeric_limits<RealOf<Scalar>>::digits;
    m_terms[row] = total.terms;
    if (!kIsWider && total.count > kShortRowLength)
      m_terms[row] *= std::sqrt(static_cast<RealOf<Scalar>>(total.count) / kShortRowLength);
  }

  /** Uses fewer than kMaxWindowCount if the bandwidth is large, so that the windows stay small relative to the
   * matrix. */
  Buffer<Window> partitionIntoWindows() const {
    const Pattern<StorageIndex> pattern = m_A.pattern;
    constexpr Index kMinWorkPerWindow = 16384;
    constexpr Index kMaxWindowCount = 64;
    Buffer<Window> windows(std::clamp<Index>(pattern.work() / kMinWorkPerWindow, 1, kMaxWindowCount));
    parallelFor(windows.size(), pattern.work(), [&](int w, int) {
      const int begin = getChunkStart(pattern.rows, windows.size(), w);
      const int end = getChunkStart(pattern.rows, windows.size(), w + 1);
      int first = begin;
      int last = end - 1;
      for (int i = begin; i < end; ++i) {
        pattern.forEachColumn(i, [&](int j) {
          first = std::min(first, j);
          last = std::max(last, j);
        });
      }
      windows[w] = {begin, end, first, last + 1, 0};
    });
    for (;; windows.resize((windows.size() + 1) / 2)) {
      Index total = 0;
      for (Window& window : windows) {
        window.offset = total;
        total += window.size();
      }
      if (total <= 2 * Index{pattern.rows} + pattern.work() / 8) return windows;
      for (Index w = 0; w < windows.size(); w += 2) {
        const Window left = windows[w];
        const Window right = windows[std::min(w + 1, windows.size() - 1)];
        windows[w / 2] = {left.begin, right.end, std::min(left.firstRow, right.firstRow),
                          std::max(left.endRow, right.endRow), 0};
      }
    }
  }

  void scatter(const Window& window, Accumulator* totals) const {
    std::fill_n(totals + window.offset, window.size(), Accumulator());
    const Index origin = window.offset - window.firstRow;
    const Pattern<StorageIndex> pattern = m_A.pattern;
    const Triangles triangles = m_A.triangles;
    for (int outer = window.begin; outer < window.end; ++outer) {
      Accumulator transposed;
      for (Index e = pattern.begin(outer), last = pattern.end(outer); e < last; ++e) {
        const int inner = pattern.column(e);
        if (!triangles.contains(outer, inner)) continue;
        const Scalar entry = m_A.rowMajor && inner != outer ? Eigen::numext::conj(m_A.values[e]) : m_A.values[e];
        totals[origin + inner].add(entry, m_x[outer]);
        if (!triangles.whole() && inner != outer) transposed.add(Eigen::numext::conj(entry), m_x[inner]);
      }
      totals[origin + outer] += transposed;
    }
  }

  const StoredMatrix<Scalar, StorageIndex>& m_A;
  const Scalar* m_b;
  const Scalar* m_x;
  Scalar* m_residual;
  Scalar* m_terms;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
