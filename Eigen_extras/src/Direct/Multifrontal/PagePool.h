// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <mutex>
#include <vector>

#include "../../Support/Buffer.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A pool of equal-sized pages for contribution blocks. The allocator would return large blocks to the operating
 * system, and faulting them in again costs as much as computing their entries. */
template <class Scalar>
class PagePool {
 public:
  explicit PagePool(Index pageSize) : m_pageSize(pageSize) {}

  Index pageSize() const { return m_pageSize; }

  EIGEN_EXTRAS_SHARED Scalar* acquire() {
    const std::lock_guard<std::mutex> lock(m_mutex);
    if (m_freeList.empty()) {
      const Index pages = std::min(std::max<Index>(m_pageCount, 2), ceilDiv(kMaxSlabSize, m_pageSize));
      m_freeList.reserve(m_pageCount + pages);  // So that release() cannot throw.
      Scalar* const slab = m_slabs.emplace_back(pages * m_pageSize).data();
      for (Index page = pages - 1; page >= 0; --page) m_freeList.push_back(slab + page * m_pageSize);
      m_pageCount += pages;
    }
    Scalar* const page = m_freeList.back();
    m_freeList.resize(m_freeList.size() - 1);
    return page;
  }

  void release(const Buffer<Scalar*>& pages) {
    const std::lock_guard<std::mutex> lock(m_mutex);
    m_freeList.append(pages.data(), pages.size());
  }

 private:
  static constexpr auto kMaxSlabSize = static_cast<Index>(16 * kHugePage / sizeof(Scalar));

  Index m_pageSize;
  Index m_pageCount = 0;
  std::mutex m_mutex;
  Buffer<Scalar*> m_freeList;
  std::vector<Buffer<Scalar>> m_slabs;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
