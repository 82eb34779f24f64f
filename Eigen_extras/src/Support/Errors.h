// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <initializer_list>
#include <limits>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

#include "Basics.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A part of a message: a string or an integer. */
struct MessagePart {
  MessagePart(const char* text) : string(text) {}
  MessagePart(const std::string& text) : string(text.c_str()) {}
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  MessagePart(Integer value) : number(static_cast<std::int64_t>(value)) {}

  const char* string = nullptr;
  std::int64_t number = 0;
};

using Message = std::initializer_list<MessagePart>;

/** Concatenates the parts out of line, which keeps the code at each check small. */
EIGEN_EXTRAS_COLD inline std::string formatMessage(Message message) {
  std::string text;
  for (const MessagePart& part : message) text += part.string != nullptr ? part.string : std::to_string(part.number);
  return text;
}

/** `value` to that many significant digits, whatever the locale. */
EIGEN_EXTRAS_COLD inline std::string formatReal(double value, int digits = 2) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(digits);
  text << value;
  return text.str();
}

/** Throws; or, without exceptions, prints the message and aborts. */
template <class Exception>
[[noreturn]] EIGEN_EXTRAS_COLD void fail(Message message) {
#ifdef EIGEN_EXTRAS_EXCEPTIONS
  throw Exception(formatMessage(message));
#else
  std::fprintf(stderr, "%s\n", formatMessage(message).c_str());
  std::abort();
#endif
}

/** Runs `function`, and returns what it throws. */
EIGEN_EXTRAS_SHARED inline std::exception_ptr captureException(FunctionRef<void()> function) {
#ifdef EIGEN_EXTRAS_EXCEPTIONS
  try {
    function();
  } catch (...) {
    return std::current_exception();
  }
#else
  function();
#endif
  return nullptr;
}

/** Runs `function`, and returns the message of the `Exception` that it throws; otherwise an empty one. */
template <class Exception>
EIGEN_EXTRAS_SHARED std::string captureErrorMessage(FunctionRef<void()> function) {
#ifdef EIGEN_EXTRAS_EXCEPTIONS
  try {
    function();
  } catch (const Exception& error) {
    return error.what();
  }
#else
  function();
#endif
  return {};
}

/** What `info()` and `lastErrorMessage()` report. */
struct Status {
  Status() = default;
  EIGEN_EXTRAS_COLD Status(Eigen::ComputationInfo outcome, Message cause)
      : info(outcome), message(formatMessage(cause)) {}

  bool ok() const { return info == Eigen::Success; }

  Eigen::ComputationInfo info = Eigen::Success;
  std::string message;
};

/** Narrows `count`, or throws std::length_error. For `int`, the limit leaves a margin for loops that look ahead. */
template <class Count = int>
Count checkedCount(std::int64_t count, const char* what) {
  constexpr int kLookaheadMargin = sizeof(Count) == sizeof(int) ? 1024 : 0;
  constexpr std::int64_t limit = std::numeric_limits<Count>::max() - kLookaheadMargin;
  if (count > limit)
    fail<std::length_error>({"Eigen_extras: ", count, " ", what, " are more than the limit of ", limit});
  return static_cast<Count>(count);
}

inline int checkedPositive(const char* caller, const char* what, Index value) {
  if (value < 1) fail<std::invalid_argument>({caller, ": ", what, " must be at least 1, but is ", value});
  return static_cast<int>(std::min<Index>(value, std::numeric_limits<int>::max()));
}

EIGEN_EXTRAS_COLD inline Status checkSquare(Index rows, Index cols) {
  if (rows == cols) return {};
  return {Eigen::InvalidInput, {"the matrix must be square, but is ", rows, " x ", cols}};
}

EIGEN_EXTRAS_COLD inline Status checkRows(const char* what, Index actual, Index expected) {
  if (actual == expected) return {};
  return {Eigen::InvalidInput, {what, " has ", actual, " rows, but needs ", expected}};
}

EIGEN_EXTRAS_COLD inline Status checkBlockSize(int rows, int blockSize) {
  if (rows % blockSize == 0) return {};
  return {Eigen::InvalidInput, {"the block size ", blockSize, " does not divide the ", rows, " rows"}};
}

/** For a check whose failure is the caller's mistake. */
inline void require(const char* caller, const Status& status) {
  if (!status.ok()) fail<std::invalid_argument>({caller, ": ", status.message});
}

template <class A, class B>
void requireSameShape(const char* caller, const A& a, const char* aName, const B& b, const char* bName) {
  if (a.rows() == b.rows() && a.cols() == b.cols()) return;
  fail<std::invalid_argument>(
      {caller, ": ", aName, " is ", a.rows(), " x ", a.cols(), ", but ", bName, " is ", b.rows(), " x ", b.cols()});
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
