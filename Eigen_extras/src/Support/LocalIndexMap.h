// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cstdint>

#include "Buffer.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Maps the global indices of one tile to local indices from 0, through a direct-mapped cache. After a collision a
 * global index may get a second local one; that depends only on the calls since clear(). */
class LocalIndexMap {
 public:
  EIGEN_ALWAYS_INLINE int of(int global) {
    int& local = m_table[static_cast<std::uint32_t>(global) * 0x9e3779b1U >> (32 - kBits)];
    if (local >= m_globals.size() || m_globals[local] != global) {
      local = static_cast<int>(m_globals.size());
      m_globals.push_back(global);
    }
    return local;
  }

  /** By local number. */
  const Buffer<int>& globals() const { return m_globals; }
  void clear() { m_globals.clear(); }

 private:
  static constexpr int kBits = 13;
  Buffer<int> m_table = Buffer<int>(1 << kBits, 0);
  Buffer<int> m_globals;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
