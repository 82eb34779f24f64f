// SPDX-License-Identifier: MPL-2.0
#include "support/matrix_market/TextFile.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <limits>

#include "support/matrix_market/Format.h"
#include "support/matrix_market/Scanner.h"

namespace matrix_market::internal {

std::size_t getCompleteLinesLength(std::string_view text) {
  if (!text.empty() && text.back() == '\r') text.remove_suffix(1);
  const std::size_t lastBreak = text.find_last_of("\r\n");
  return lastBreak == std::string_view::npos ? 0 : lastBreak + 1;
}

TextFile::TextFile(const std::string& path, std::size_t blockBytes)
    : m_path(path), m_file(nullptr, gzclose), m_capacity(blockBytes), m_buffer(new char[blockBytes]) {
  m_file.reset(gzopen(path.c_str(), "rb"));
  if (!m_file) throw Error(path + ": cannot open: " + std::strerror(errno));
}

std::string_view TextFile::readBlock() {
  if (!m_errorMessage.empty()) throw ParseError(m_errorMessage);
  const std::size_t carriedBytes = m_partialLine.size();
  if (carriedBytes > 0) std::memmove(m_buffer.get(), m_partialLine.data(), carriedBytes);
  const std::size_t size =
      carriedBytes + gzfread(m_buffer.get() + carriedBytes, 1, m_capacity - carriedBytes, m_file.get());

  int status = Z_OK;
  gzerror(m_file.get(), &status);
  if (status == Z_ERRNO) {
    m_errorMessage = std::string("cannot read: ") + std::strerror(errno);
  } else if (status != Z_OK) {
    m_errorMessage = status == Z_BUF_ERROR ? "the gzip data is truncated" : "the gzip data is corrupt";
  }

  std::string_view text(m_buffer.get(), size);
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (m_atStart && text.substr(0, kByteOrderMark.size()) == kByteOrderMark) text.remove_prefix(kByteOrderMark.size());
  m_atStart = false;

  const bool atEnd = size < m_capacity && status == Z_OK;
  const std::size_t length = atEnd ? text.size() : getCompleteLinesLength(text);
  if (length == 0 && !atEnd) {
    throw ParseError(status != Z_OK ? m_errorMessage
                                    : "the line is over the limit of " + std::to_string(m_capacity) + " bytes");
  }
  if (atEnd && !text.empty()) m_lacksFinalNewline = text.back() != '\n' && text.back() != '\r';
  m_partialLine = text.substr(length);
  return text.substr(0, length);
}

std::uintmax_t TextFile::getMaxTextBytes() const {
  constexpr std::uintmax_t kMaxDeflateRatio = 1032;
  std::error_code sizeError;
  const std::uintmax_t size = std::filesystem::file_size(m_path, sizeError);
  if (sizeError) return std::numeric_limits<std::uintmax_t>::max();
  return gzdirect(m_file.get()) != 0 ? size : size * kMaxDeflateRatio;
}

}  // namespace matrix_market::internal
