// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <new>

#include "Errors.h"

// The limits that Linux enforces without failing a call. Elsewhere its files do not exist, and there is no limit.
// `root` stands for the root directory, without its slash.

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

inline constexpr double kUnlimited = std::numeric_limits<double>::max();

/** The positive number that follows `prefix` in a file, at the start of a line; else kUnlimited. */
EIGEN_EXTRAS_COLD inline double readLimit(const std::string& path, const std::string& prefix = {},
                                          int skippedWords = 0) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.compare(0, prefix.size(), prefix) != 0) continue;
    std::istringstream words(line.substr(prefix.size()));
    for (std::string word; skippedWords > 0; --skippedWords) words >> word;
    std::int64_t value = 0;
    return words >> value && value > 0 ? static_cast<double>(value) : kUnlimited;
  }
  return kUnlimited;
}

/** The least of `readGroup(directory)` over this process's control group (version 2) and its ancestors. */
EIGEN_EXTRAS_COLD inline double findLeastOverControlGroups(const std::string& root,
                                                           FunctionRef<double(const std::string&)> readGroup) {
  std::string group;
  std::ifstream file(root + "/proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    if (line.compare(0, 4, "0::/") == 0) group = line.substr(3);
  }
  const std::string mount = root + "/sys/fs/cgroup";
  double least = readGroup(mount);
  for (; !group.empty(); group.resize(group.rfind('/'))) least = std::min(least, readGroup(mount + group));
  return least;
}

/** The cores' worth of time that the process may use, rounded up. */
EIGEN_EXTRAS_COLD inline double readCpuQuota(const std::string& root = {}) {
  const auto divide = [](double quota, double period) {
    return quota < kUnlimited && period < kUnlimited ? std::ceil(quota / period) : kUnlimited;
  };
  const std::string version1 = root + "/sys/fs/cgroup/cpu/cpu.cfs_";
  return std::min(divide(readLimit(version1 + "quota_us"), readLimit(version1 + "period_us")),
                  findLeastOverControlGroups(root, [&](const std::string& group) {
                    return divide(readLimit(group + "/cpu.max"), readLimit(group + "/cpu.max", {}, 1));
                  }));
}

/** In bytes, swap space included. */
EIGEN_EXTRAS_COLD inline double readAvailableMemory(const std::string& root = {}) {
  const double memory = readLimit(root + "/proc/meminfo", "MemAvailable:");
  const double swap = readLimit(root + "/proc/meminfo", "SwapFree:");
  const double swapBytes = swap < kUnlimited ? 1024 * swap : 0;
  const double limit = std::min(
      readLimit(root + "/sys/fs/cgroup/memory/memory.limit_in_bytes"),
      findLeastOverControlGroups(root, [](const std::string& group) { return readLimit(group + "/memory.max"); }));
  return std::min(memory < kUnlimited ? 1024 * memory : kUnlimited, limit) + swapBytes;
}

/** The `std::bad_alloc` for memory that Linux would grant, only to kill the process when it is used. */
class InsufficientMemory : public std::bad_alloc {
 public:
  // NOLINTNEXTLINE(bugprone-throw-keyword-missing): the member only holds the text
  explicit InsufficientMemory(const std::string& message) : m_message(message) {}
  const char* what() const noexcept override { return m_message.what(); }

 private:
  std::runtime_error m_message;  ///< Copying it cannot throw.
};

inline bool isMemoryAvailable(double bytes) {
  constexpr double kMinCheckedBytes = 64 << 20;  // Smaller requests are not worth reading the files.
  return bytes < kMinCheckedBytes || bytes <= readAvailableMemory();
}

inline void requireMemory(std::size_t bytes, const char* purpose) {
  if (isMemoryAvailable(static_cast<double>(bytes))) return;
  fail<InsufficientMemory>({"Eigen_extras: ", purpose, " need ", bytes, " bytes, but only ",
                            static_cast<std::int64_t>(readAvailableMemory()), " are available"});
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
