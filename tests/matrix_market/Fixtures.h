// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

/// A temporary directory that the destructor removes.
class TemporaryDirectory {
 public:
  TemporaryDirectory() : m_path(std::filesystem::temp_directory_path() / "matrix-market-XXXXXX") {
    REQUIRE(mkdtemp(m_path.data()) != nullptr);
  }
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
  }

  std::string getPath(const std::string& name) const { return m_path + "/" + name; }

  /// Returns the file's path.
  std::string writeFile(const std::string& name, const std::string& bytes) const {
    std::ofstream(getPath(name), std::ios::binary) << bytes;
    return getPath(name);
  }

  std::string readFile(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(getPath(name), std::ios::binary).rdbuf();
    return bytes.str();
  }

  std::set<std::string> listFileNames() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(m_path)) names.insert(entry.path().filename());
    return names;
  }

 private:
  std::string m_path;
};

inline std::string makeBanner(const std::string& type) { return "%%MatrixMarket matrix " + type + "\n"; }

inline void checkContains(const std::string& text, const std::string& substring) {
  CHECK_MESSAGE(text.find(substring) != std::string::npos, "'", text, "' does not contain '", substring, "'");
}
