// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace matrix_market {

/// The maximum number of rows, columns or entries, set by the index type of Eigen::SparseMatrix.
constexpr int kMaxSize = 2'147'483'646;

enum class Layout { Coordinate, Array };
enum class Field { Real, Integer, Complex, Pattern };
enum class Symmetry { General, Symmetric, SkewSymmetric, Hermitian };

/// The contents of a file's banner and size line.
struct Header {
  bool isVector = false;  ///< The `vector` object: one column, whose index is omitted.
  Layout layout = Layout::Coordinate;
  Field field = Field::Real;
  Symmetry symmetry = Symmetry::General;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t entries = 0;  ///< As listed in the file: before mirroring, duplicates included.

  bool storesDiagonal = false;  ///< A skew-symmetric array includes its zero diagonal, as some programs write it.
  bool hasRhs = false;          ///< A right-hand side follows the entries, as declared by a line `%%AMGX rhs`.
  bool hasGuess = false;        ///< An initial guess follows the right-hand side. AMGX calls it `solution`.

  bool hasTrailer() const { return hasRhs || hasGuess; }
  /// The number of entries that the file may hold in addition to `entries`.
  std::int64_t optionalEntryCount() const {
    return layout == Layout::Array && symmetry == Symmetry::SkewSymmetric ? rows : 0;
  }
  int indicesPerEntry() const {
    if (layout == Layout::Array) return 0;
    return isVector ? 1 : 2;
  }
  int valuesPerEntry() const {
    if (field == Field::Pattern) return 0;
    return field == Field::Complex ? 2 : 1;
  }
};

/// Thrown for an unreadable file. `what()` is "file:line: message", or "file: message" if it cannot be opened.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The keyword for this value in a banner.
std::string_view getKeyword(Field field);
std::string_view getKeyword(Symmetry symmetry);

}  // namespace matrix_market
