// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Basics.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Owns an object and copies it when copied. T need only be complete where the object is made, so a public class can
 * hold numerical code that is merely declared. An owner that was moved from is plainly empty. */
template <class T>
class Owned {
 public:
  Owned() = default;
  Owned(const Owned& other)
      : m_object(other ? other.m_copyOrDelete(other.m_object, true) : nullptr), m_copyOrDelete(other.m_copyOrDelete) {}
  Owned(Owned&& other) noexcept
      : m_object(std::exchange(other.m_object, nullptr)), m_copyOrDelete(other.m_copyOrDelete) {}
  Owned& operator=(const Owned& other) {
    if (this != &other) *this = Owned(other);
    return *this;
  }
  Owned& operator=(Owned&& other) noexcept {
    Owned moved(std::move(other));
    std::swap(m_object, moved.m_object);
    std::swap(m_copyOrDelete, moved.m_copyOrDelete);
    return *this;
  }
  ~Owned() {
    if (m_object != nullptr) m_copyOrDelete(m_object, false);
  }

  template <class Concrete = T, class... Args>
  static Owned make(Args&&... args) {
    Owned owner;
    owner.m_object = new Concrete(std::forward<Args>(args)...);
    owner.m_copyOrDelete = &copyOrDelete<Concrete>;
    return owner;
  }

  explicit operator bool() const { return m_object != nullptr; }
  T& operator*() const { return *m_object; }
  T* operator->() const { return m_object; }

 private:
  template <class Concrete>
  EIGEN_EXTRAS_COLD static T* copyOrDelete(T* object, bool copy) {
    if (copy) return new Concrete(*static_cast<Concrete*>(object));
    delete static_cast<Concrete*>(object);
    return nullptr;
  }

  T* m_object = nullptr;
  T* (*m_copyOrDelete)(T*, bool copy) = nullptr;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
