// SPDX-License-Identifier: MPL-2.0
#include "support/matrix_market/Scanner.h"

#include <algorithm>

namespace matrix_market::internal {
namespace {

ParseError makeUnexpectedTokenError(const std::string& expected, std::string_view found) {
  return ParseError("expected " + expected + ", found " + (found.empty() ? "the end of the line" : quoteToken(found)));
}

}  // namespace

std::string quoteToken(std::string_view word) {
  constexpr std::size_t kMaxLength = 40;
  std::string printable(word.substr(0, kMaxLength));
  std::replace_if(
      printable.begin(), printable.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return "'" + printable + (word.size() > kMaxLength ? "...'" : "'");
}

std::string_view Scanner::readWord() {
  skipWhitespace();
  const char* first = m_cursor;
  while (!isWordEnd(m_cursor)) ++m_cursor;
  return {first, static_cast<std::size_t>(m_cursor - first)};
}

// Handles Fortran exponents, infinities, out-of-range values and invalid tokens.
double Scanner::readRealSlowPath(const char* description) {
  m_cursor = findNumberStart();
  const std::string_view token = readWord();
  std::string text(token);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
  // Fortran drops the letter before an exponent of three digits, as in 0.1234-100.
  const std::size_t signIndex = text.find_last_of("+-");
  if (signIndex != std::string::npos && signIndex + 4 == text.size() && text.find('.') < signIndex &&
      text.find_first_of("eE") == std::string::npos)
    text.insert(signIndex, "e");
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [parseEnd, error] = fast_float::from_chars(text.data(), end, value);
  if (error == std::errc::invalid_argument || parseEnd != end) throw makeUnexpectedTokenError(description, token);
  if (std::isinf(value) && text.find_first_of("iI") == std::string::npos) {
    throw ParseError(quoteToken(token) + " is too large for a double; extended precision is not supported");
  }
  return value;
}

// Programs that store all numbers as reals write integers as 1.0 or 1.000000e+00.
std::int64_t Scanner::readIntegerSlowPath(const char* description, std::errc error) {
  if (error == std::errc::result_out_of_range)
    throw ParseError(quoteToken(readWord()) + " is out of range for " + description);
  double value = 0;
  const auto [parseEnd, realError] = fast_float::from_chars(findNumberStart(), m_end, value);
  if (realError != std::errc() || !isWordEnd(parseEnd) || !(std::abs(value) < 0x1p53) || value != std::trunc(value)) {
    throw makeUnexpectedTokenError(std::string(description) + " (a whole number)", readWord());
  }
  m_cursor = parseEnd;
  return static_cast<std::int64_t>(value);
}

void Scanner::throwTrailingText(const char* description) {
  throw makeUnexpectedTokenError(std::string("the end of the line after ") + description, readWord());
}

}  // namespace matrix_market::internal
