// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <mutex>

#include "Errors.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The outcome of the last solve, which `const` functions on several threads may set, in an object that can be copied.
 */
class SharedStatus {
 public:
  SharedStatus() = default;
  SharedStatus(const SharedStatus& other) : m_status(other.get()) {}
  SharedStatus(SharedStatus&& other) noexcept : m_status(std::move(other.m_status)) {}
  SharedStatus& operator=(SharedStatus other) noexcept {
    m_status = std::move(other.m_status);
    return *this;
  }

  Status get() const {
    const std::lock_guard<std::mutex> lock(m_mutex);
    return m_status;
  }
  void set(Status status) const {
    const std::lock_guard<std::mutex> lock(m_mutex);
    m_status = std::move(status);
  }

 private:
  mutable std::mutex m_mutex;
  mutable Status m_status;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
