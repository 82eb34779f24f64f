// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <vector>

#include "support/matrix_market/Format.h"
#include "support/matrix_market/Scanner.h"

/// The grammar of the format. On invalid input, each function throws ParseError and leaves the scanner on that line.
namespace matrix_market::internal {

struct Position {
  int row;
  int col;
};

/// Consecutive entries of a file.
struct Entries {
  std::int64_t count = 0;
  std::vector<Position> positions;  ///< Zero-based. Empty for an array.
  std::vector<double> values;       ///< Header::valuesPerEntry() values for each entry.
};

/// Sets every field of the header except the sizes.
Header parseBanner(Scanner& scanner);

/// Parses one comment line, which may declare vectors that follow the entries.
void parseComment(Scanner& scanner, Header& header);

/// Sets the sizes in \p header, each of which fits an int.
void parseSizes(Scanner& scanner, Header& header);

/// Parses up to \p maxEntryCount entries. Further text is an error, unless \p header declares a trailer.
Entries parseEntries(Scanner& scanner, const Header& header, std::int64_t maxEntryCount);

/// Appends the scanner's remaining values to \p numbers.
void parseTrailer(Scanner& scanner, const Header& header, std::vector<double>& numbers);

/// The offset of the right-hand side in the complete trailer \p numbers. Each vector may be preceded by its length,
/// or by "length 1".
std::size_t findRhsOffset(const Header& header, const std::vector<double>& numbers);

}  // namespace matrix_market::internal
