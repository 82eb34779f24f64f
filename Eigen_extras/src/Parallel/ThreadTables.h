// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Loops.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A zero-initialised array for each thread, allocated on first access.
 *
 * A thread works on a small part of a mesh, and touches little of its array. So in a large team the arrays are pages
 * that the system supplies only once they are touched. Otherwise memory and time would grow with the threads. */
template <class T>
class ThreadTables {
 public:
  explicit ThreadTables(Index size) : m_size(size) {}

  T* operator[](int thread) {
    Table& table = m_tables[thread];
    if (table.data == nullptr) allocate(table);
    return table.data;
  }

 private:
  struct Table {
    T* data = nullptr;
    Buffer<T> filled;
    std::shared_ptr<void> mapped;
  };

  EIGEN_EXTRAS_COLD void allocate(Table& table) const {
#if defined(__linux__)
    const std::size_t bytes = static_cast<std::size_t>(m_size) * sizeof(T);
    constexpr Index kMinMappedThreadCount = 8;
    constexpr std::size_t kMinMappedBytes = 65536;
    if (m_tables.size() >= kMinMappedThreadCount && bytes >= kMinMappedBytes) {
      void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (pages != MAP_FAILED) {
        table.mapped = {pages, [bytes](void* start) { munmap(start, bytes); }};
        table.data = static_cast<T*>(pages);
        return;
      }
    }
#endif
    table.filled = Buffer<T>(m_size, T(0));
    table.data = table.filled.data();
  }

  Slots<Table> m_tables;
  Index m_size;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
