// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <chrono>

namespace support {

/// Wall-clock time since construction.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - m_start).count(); }

 private:
  std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

template <class Function>
double measureSeconds(const Function& function) {
  const Stopwatch stopwatch;
  function();
  return stopwatch.seconds();
}

}  // namespace support
