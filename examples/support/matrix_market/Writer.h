// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <fmt/format.h>

#include <Eigen/SparseCore>
#include <cmath>
#include <functional>
#include <iterator>
#include <string_view>

#include "support/matrix_market/Format.h"

namespace matrix_market {

/// Receives the text of a file in chunks.
using Sink = std::function<void(std::string_view)>;

namespace internal {

/// Buffers the lines of one file. Numbers are written in their shortest round-trip representation.
class LineWriter {
 public:
  LineWriter(const Sink& sink, std::string_view layout, Field field, Symmetry symmetry) : m_sink(sink), m_field(field) {
    print("%%MatrixMarket matrix {} {} {}\n", layout, getKeyword(field), getKeyword(symmetry));
  }

  template <class... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(m_buffer), format, std::forward<Arguments>(arguments)...);
  }

  void finishEntry(std::complex<double> value) {
    constexpr std::size_t kFlushThresholdBytes = 1 << 16;
    if (m_field == Field::Integer) print("{:.0f}", value.real());
    if (m_field == Field::Real) print("{}", value.real());
    if (m_field == Field::Complex) print("{} {}", value.real(), value.imag());
    m_buffer.push_back('\n');
    if (m_buffer.size() >= kFlushThresholdBytes) flush();
  }

  void flush() {
    m_sink({m_buffer.data(), m_buffer.size()});
    m_buffer.clear();
  }

 private:
  const Sink& m_sink;
  Field m_field;
  fmt::memory_buffer m_buffer;
};

}  // namespace internal

/// Writes \p matrix in coordinate format; only its lower triangle, unless \p symmetry is `General`.
/// A \p field of `Integer` becomes `Real` if a value is not an integer that a double represents exactly.
template <class Scalar>
void write(const Sink& sink, const Eigen::SparseMatrix<Scalar, Eigen::RowMajor>& matrix, Field field,
           Symmetry symmetry = Symmetry::General) {
  const auto forEachStoredEntry = [&](auto visit) {
    for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
      for (typename Eigen::SparseMatrix<Scalar, Eigen::RowMajor>::InnerIterator entry(matrix, row); entry; ++entry) {
        if (symmetry == Symmetry::General || entry.col() <= row) visit(row, entry.col(), entry.value());
      }
    }
  };
  std::int64_t entryCount = 0;
  forEachStoredEntry([&](Eigen::Index, Eigen::Index, Scalar value) {
    const double real = std::real(value);
    if (field == Field::Integer && (std::abs(real) > 0x1p53 || real != std::trunc(real))) field = Field::Real;
    ++entryCount;
  });

  internal::LineWriter writer(sink, "coordinate", field, symmetry);
  writer.print("{} {} {}\n", matrix.rows(), matrix.cols(), entryCount);
  forEachStoredEntry([&](Eigen::Index row, Eigen::Index col, Scalar value) {
    writer.print("{} {}{}", row + 1, col + 1, field == Field::Pattern ? "" : " ");
    writer.finishEntry(value);
  });
  writer.flush();
}

/// Writes a vector or dense matrix of int, double or std::complex<double> as an array.
template <class Scalar, int Columns>
void write(const Sink& sink, const Eigen::Matrix<Scalar, Eigen::Dynamic, Columns>& dense) {
  using Traits = Eigen::NumTraits<Scalar>;
  constexpr Field kNonComplexField = Traits::IsInteger ? Field::Integer : Field::Real;
  const Field field = Traits::IsComplex ? Field::Complex : kNonComplexField;
  internal::LineWriter writer(sink, "array", field, Symmetry::General);
  writer.print("{} {}\n", dense.rows(), dense.cols());
  for (const Scalar& value : dense.reshaped()) writer.finishEntry(value);
  writer.flush();
}

}  // namespace matrix_market
