// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cstdint>

#include "Basics.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Hints that `address` will be read soon. It may lie outside any array. */
EIGEN_ALWAYS_INLINE void prefetch([[maybe_unused]] const void* address,
                                  [[maybe_unused]] std::uintptr_t bytesAhead = 0) {
#if defined(__GNUC__)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic past an array's end is undefined
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + bytesAhead));
  __asm__ volatile("");  // Or GCC takes a caller that only prefetches for one that does nothing, and drops it.
#endif
}

template <class T>
EIGEN_ALWAYS_INLINE void prefetchRange(const T* first, Index count) {
  for (std::size_t offset = 0; offset < static_cast<std::size_t>(count) * sizeof(T); offset += 64)
    prefetch(first, offset);
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
