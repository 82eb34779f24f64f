// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

#if defined(__linux__)
#include <sys/mman.h>
#endif

#include "Basics.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

inline constexpr std::size_t kHugePage = std::size_t{2} << 20;

/** Asks for huge pages in a large block that is about to be filled. They fault faster and spare the TLB. */
inline void adviseHugePages([[maybe_unused]] void* block, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
  if (bytes >= 2 * kHugePage && std::align(kHugePage, kHugePage, block, bytes) != nullptr) {
    madvise(block, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
#endif
}

/** Cache-line aligned raw memory. */
class Allocation {
 public:
  Allocation() = default;
  Allocation(Allocation&& other) noexcept { *this = std::move(other); }
  Allocation& operator=(Allocation&& other) noexcept {
    std::swap(m_block, other.m_block);
    std::swap(m_data, other.m_data);
    return *this;
  }
  ~Allocation() { ::operator delete(m_block); }
  void* data() const { return m_data; }

  /** Reallocates to `bytes`, preserving the first `preservedBytes`. */
  EIGEN_EXTRAS_SHARED void reallocate(std::size_t bytes, std::size_t preservedBytes) {
    constexpr std::size_t kAlignment = 64;
    void* const block = ::operator new(bytes + kAlignment);
    void* const data = static_cast<char*>(block) + (kAlignment - reinterpret_cast<std::uintptr_t>(block) % kAlignment);
    adviseHugePages(data, bytes);
    if (preservedBytes > 0) std::memcpy(data, m_data, preservedBytes);
    ::operator delete(std::exchange(m_block, block));
    m_data = data;
  }

 private:
  void* m_block = nullptr;
  void* m_data = nullptr;
};

/** An array of plain data. Unlike std::vector it leaves new elements untouched, so that the threads which fill it
 * also fault its pages in. */
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) { resize(size); }
  EIGEN_EXTRAS_SHARED Buffer(Index size, const T& value) : Buffer(size) { std::fill_n(data(), size, value); }
  EIGEN_EXTRAS_SHARED Buffer(const Buffer& other) : Buffer(other.size()) {
    std::copy(other.begin(), other.end(), begin());
  }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(const Buffer& other) {
    Buffer(other).swap(*this);
    return *this;
  }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }

  void swap(Buffer& other) noexcept {
    std::swap(m_memory, other.m_memory);
    std::swap(m_size, other.m_size);
    std::swap(m_capacity, other.m_capacity);
  }

  /** Keeps the existing elements. */
  void resize(Index size) {
    EIGEN_EXTRAS_ASSERT(size >= 0);
    reserve(size);
    m_size = size;
  }
  void reserve(Index size) {
    if (size > m_capacity) grow(size);
  }
  void clear() { m_size = 0; }
  void push_back(T value) {
    resize(m_size + 1);
    back() = value;
  }

  void append(const T* values, Index count) {
    resize(m_size + count);
    std::copy_n(values, count, end() - count);
  }

  Index size() const { return m_size; }
  bool empty() const { return m_size == 0; }
  std::size_t bytes() const { return bytesOf(m_capacity); }
  bool operator==(const Buffer& other) const { return std::equal(begin(), end(), other.begin(), other.end()); }

  T* data() { return static_cast<T*>(m_memory.data()); }
  const T* data() const { return static_cast<const T*>(m_memory.data()); }
  T* begin() { return data(); }
  T* end() { return data() + m_size; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + m_size; }
  T& operator[](Index i) { return data()[checkIndex(i)]; }
  const T& operator[](Index i) const { return data()[checkIndex(i)]; }
  T& back() { return (*this)[m_size - 1]; }
  const T& back() const { return (*this)[m_size - 1]; }

 private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer
  static std::size_t bytesOf(Index count) { return static_cast<std::size_t>(count) * sizeof(T); }

  Index checkIndex(Index i) const {
    EIGEN_EXTRAS_ASSERT(i >= 0 && i < m_size);
    return i;
  }

  void grow(Index size) {
    const Index capacity = std::max(size, m_capacity + m_capacity / 2);
    m_memory.reallocate(bytesOf(capacity), bytesOf(m_size));
    m_capacity = capacity;
  }

  Allocation m_memory;
  Index m_size = 0;
  Index m_capacity = 0;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
