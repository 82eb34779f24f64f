// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace matrix_market::internal {

/// An error without a location. Reader adds the path and the line number.
class ParseError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Quotes \p word for an error message, truncated and with unprintable characters replaced.
std::string quoteToken(std::string_view word);

/// Reads words and numbers from complete lines of text, and counts the lines. Lines end in LF, CRLF or CR.
class Scanner {
 public:
  Scanner() = default;
  explicit Scanner(std::string_view text) : m_cursor(text.data()), m_end(text.data() + text.size()) {}

  std::string_view remainingText() const { return {m_cursor, static_cast<std::size_t>(m_end - m_cursor)}; }
  std::int64_t consumedLineCount() const { return m_consumedLineCount; }

  /// Moves to the next word, past blank lines. False if there is none.
  bool skipBlankLines() {
    skipWhitespace();
    while (m_cursor != m_end && isLineBreak(*m_cursor)) {
      skipLine();
      skipWhitespace();
    }
    return m_cursor != m_end;
  }

  /// Moves to the next word, past blank lines and comments. False if there is none.
  bool skipComments() {
    while (skipBlankLines() && *m_cursor == '%') skipLine();
    return m_cursor != m_end;
  }

  /// Moves to the next line.
  void skipLine() {
    while (m_cursor != m_end && !isLineBreak(*m_cursor)) ++m_cursor;
    if (m_cursor == m_end) return;
    const char lineBreak = *m_cursor;
    ++m_cursor;
    if (lineBreak == '\r' && m_cursor != m_end && *m_cursor == '\n') ++m_cursor;
    ++m_consumedLineCount;
  }

  /// Moves past the percent signs that open a banner. False if there is none.
  bool skipPercentSigns() {
    const char* first = m_cursor;
    while (m_cursor != m_end && *m_cursor == '%') ++m_cursor;
    return m_cursor != first;
  }

  /// The next word of this line; empty if there is none.
  std::string_view readWord();

  std::int64_t readInteger(const char* description) {
    std::int64_t value = 0;
    const auto [parseEnd, error] = std::from_chars(findNumberStart(), m_end, value);
    if (error != std::errc() || !isWordEnd(parseEnd)) return readIntegerSlowPath(description, error);
    m_cursor = parseEnd;
    return value;
  }

  double readReal(const char* description) {
    double value = 0;
    const auto [parseEnd, error] = fast_float::from_chars(findNumberStart(), m_end, value);
    if (error != std::errc() || !isWordEnd(parseEnd) || std::isinf(value)) return readRealSlowPath(description);
    m_cursor = parseEnd;
    return value;
  }

  /// Moves to the next line. Nothing but a comment may be left on this one.
  void finishLine(const char* description) {
    skipWhitespace();
    if (!isWordEnd(m_cursor)) throwTrailingText(description);
    skipLine();
  }

 private:
  static bool isWhitespace(char c) { return c == ' ' || c == '\t'; }
  static bool isLineBreak(char c) { return c == '\n' || c == '\r'; }
  bool isWordEnd(const char* position) const {
    return position == m_end || isWhitespace(*position) || isLineBreak(*position) || *position == '%';
  }

  void skipWhitespace() {
    while (m_cursor != m_end && isWhitespace(*m_cursor)) ++m_cursor;
  }

  // Skips a leading plus sign, which from_chars rejects.
  const char* findNumberStart() {
    skipWhitespace();
    return m_end - m_cursor > 1 && m_cursor[0] == '+' && m_cursor[1] != '-' ? m_cursor + 1 : m_cursor;
  }

  double readRealSlowPath(const char* description);
  std::int64_t readIntegerSlowPath(const char* description, std::errc error);
  [[noreturn]] void throwTrailingText(const char* description);

  const char* m_cursor = nullptr;
  const char* m_end = nullptr;
  std::int64_t m_consumedLineCount = 0;
};

}  // namespace matrix_market::internal
