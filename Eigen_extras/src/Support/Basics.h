// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "Config.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

using Eigen::Index;

/** Start of piece `piece` when `count` items are cut into `pieces` near-equal pieces. */
inline int getChunkStart(Index count, Index pieces, Index piece) {
  return static_cast<int>(std::int64_t{count} * piece / pieces);
}

inline Index ceilDiv(Index count, Index divisor) { return (count + divisor - 1) / divisor; }

/** Overrides a variable until the end of the scope. */
template <class T>
class Override {
 public:
  template <class Value>
  Override(T& variable, Value&& value)
      : m_variable(variable), m_savedValue(std::exchange(variable, std::forward<Value>(value))) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { m_variable = std::move(m_savedValue); }

 private:
  T& m_variable;
  T m_savedValue;
};

/** A non-owning callable, so that the code which takes one is compiled once instead of once per caller. */
template <class Signature>
class FunctionRef;

template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class Function>
  FunctionRef(const Function& function)
      : m_function(&function), m_call([](const void* f, Args... args) {
          return static_cast<Result>((*static_cast<const Function*>(f))(std::forward<Args>(args)...));
        }) {}
  Result operator()(Args... args) const { return m_call(m_function, std::forward<Args>(args)...); }

 private:
  const void* m_function;
  Result (*m_call)(const void*, Args...);
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
