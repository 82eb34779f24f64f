// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <mutex>

#include "Buffer.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Scratch memory for `const` functions, so that a call neither faults in new pages nor shares memory with a
 * concurrent call. One block is cached between calls; a copy starts empty. */
template <class T>
class Workspace {
 public:
  /** Holds `size` elements of any content, and returns them to the cache at the end of its lifetime. */
  class Lease {
   public:
    EIGEN_EXTRAS_SHARED Lease(const Workspace& workspace, Index size) : m_workspace(workspace) {
      workspace.swapWithCache(m_block);
      if (m_block.size() < size) m_block = Buffer<T>(size);
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { m_workspace.swapWithCache(m_block); }

    T* data() { return m_block.data(); }

   private:
    const Workspace& m_workspace;
    Buffer<T> m_block;
  };

  Workspace() = default;
  Workspace(const Workspace&) {}
  Workspace& operator=(const Workspace&) = delete;

  Lease acquire(Index size) const { return {*this, size}; }

  std::size_t bytes() const {
    const std::lock_guard<std::mutex> lock(m_mutex);
    return m_cachedBlock.bytes();
  }

 private:
  EIGEN_EXTRAS_SHARED void swapWithCache(Buffer<T>& block) const {
    const std::lock_guard<std::mutex> lock(m_mutex);
    block.swap(m_cachedBlock);
  }

  mutable std::mutex m_mutex;
  mutable Buffer<T> m_cachedBlock;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
