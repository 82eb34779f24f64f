// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <malloc.h>

#include <fstream>
#include <functional>
#include <limits>

namespace bench {

inline double readStatusBytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  double kilobytes = std::numeric_limits<double>::quiet_NaN();
  for (std::string token; status >> token;) {
    if (token == field) status >> kilobytes;
  }
  return 1024 * kilobytes;
}

/// Returns the peak increase of this process's resident memory during \p work, in bytes. Linux only.
inline double measurePeakBytes(const std::function<void()>& work) {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";  // Resets the high-water mark.
  const double initialBytes = readStatusBytes("VmRSS:");
  work();
  return readStatusBytes("VmHWM:") - initialBytes;
}

}  // namespace bench
