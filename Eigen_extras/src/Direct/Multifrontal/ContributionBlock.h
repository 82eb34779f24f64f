// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Support/Buffer.h"
#include "PagePool.h"
#include "Panel.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The contribution block (update matrix) of a front: the Schur complement on the rows and columns after its pivots,
 * in the front's local indices. As in FrontalMatrix, each side is a lower triangle. Each block of eight columns is
 * a column-major array that starts at its diagonal strip. */
template <class Scalar>
class ContributionBlock {
 public:
  /** One triangle, with the members that subtractPanelProduct() needs of a target. */
  struct Side {
    Scalar* const* blocks;
    int first;
    int paddedRows;

    Index columnStride(int column) const { return paddedRows - column / kStripRows * kStripRows; }
    Scalar* at(int strip, int column) const {
      const int block = column / kStripRows;
      return blocks[block - first / kStripRows] +
             (column - std::max(first, block * kStripRows)) * columnStride(column) + Index{strip - block} * kStripRows;
    }
    Scalar* diagonal(int column) const { return at(column / kStripRows, column) + column % kStripRows; }
  };

  ContributionBlock() = default;
  EIGEN_EXTRAS_SHARED ContributionBlock(Interval columns, int sides, PagePool<Scalar>& pool)
      : m_columns(columns), m_blocks(sides * columns.strips().size()) {
    const Interval blocks = columns.strips();
    const auto getBlockSize = [&](int block) {
      return Index{columns.intersectStrip(block).size()} * (blocks.end - block) * kStripRows;
    };
    Index total = 0;
    for (int block = blocks.begin; block < blocks.end; ++block) total += sides * getBlockSize(block);
    const bool isPooled =
        2 * total > pool.pageSize() && Index{blocks.size()} * kStripRows * kStripRows <= pool.pageSize();
    if (!isPooled) m_unpooledValues.resize(total);
    Scalar* next = m_unpooledValues.data();
    for (Index k = 0, remaining = m_unpooledValues.size(); k < m_blocks.size(); ++k) {
      const Index size = getBlockSize(blocks.begin + static_cast<int>(k < blocks.size() ? k : k - blocks.size()));
      if (size > remaining) {
        next = pool.acquire();
        m_pages.push_back(next);
        remaining = pool.pageSize();
      }
      m_blocks[k] = next;
      next += size;
      remaining -= size;
    }
  }

  Interval columns() const { return m_columns; }
  Side side(int index) const {
    return {m_blocks.data() + index * m_columns.strips().size(), m_columns.begin, m_columns.strips().end * kStripRows};
  }

  void release(PagePool<Scalar>& pool) {
    if (!m_pages.empty()) pool.release(m_pages);
    *this = {};
  }

 private:
  Interval m_columns{0, 0};
  Buffer<Scalar*> m_blocks;
  Buffer<Scalar> m_unpooledValues;  ///< Holds a small block, which uses no pages.
  Buffer<Scalar*> m_pages;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
