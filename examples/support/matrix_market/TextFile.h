// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <zlib.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace matrix_market::internal {

/// The length of the complete lines at the start of \p text. A final CR is excluded, because its LF may follow.
std::size_t getCompleteLinesLength(std::string_view text);

/// A plain or gzipped file or pipe, read in blocks of complete lines through one fixed-size buffer.
class TextFile {
 public:
  TextFile(const std::string& path, std::size_t blockBytes);

  /// The result is valid until the next call, and empty at the end of the file. After a read error, throws ParseError
  /// once the preceding lines have been returned.
  std::string_view readBlock();

  /// Whether the end of the file was reached, and its last line has no line break.
  bool lacksFinalNewline() const { return m_lacksFinalNewline; }

  /// An upper bound on the uncompressed size, from the size on disk.
  std::uintmax_t getMaxTextBytes() const;

 private:
  std::string m_path;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> m_file;
  std::size_t m_capacity;
  std::unique_ptr<char[]> m_buffer;
  std::string_view m_partialLine;
  std::string m_errorMessage;
  bool m_atStart = true;
  bool m_lacksFinalNewline = false;
};

}  // namespace matrix_market::internal
