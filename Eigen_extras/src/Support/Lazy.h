// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <memory>
#include <mutex>

#include "Basics.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A value that a `const` function computes on first use, while calls on other threads wait. A copy is empty. */
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) noexcept {}
  Lazy& operator=(const Lazy&) noexcept {  // NOLINT(bugprone-unhandled-self-assignment): it is computed again
    clear();
    return *this;
  }

  /** If `compute` throws, the value stays absent. */
  const T& get(FunctionRef<void(T&)> compute) const {
    const std::lock_guard<std::mutex> lock(m_mutex);
    if (!m_value) {
      auto value = std::make_unique<T>();
      compute(*value);
      m_value = std::move(value);
    }
    return *m_value;
  }

  /** Null while it is absent. */
  const T* peek() const {
    const std::lock_guard<std::mutex> lock(m_mutex);
    return m_value.get();
  }

  void clear() { m_value.reset(); }

 private:
  mutable std::mutex m_mutex;
  mutable std::unique_ptr<T> m_value;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
