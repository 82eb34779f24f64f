// SPDX-License-Identifier: MPL-2.0
#include "support/matrix_market/Parser.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace matrix_market {
namespace {

using internal::ParseError;
using internal::quoteToken;
using internal::Scanner;

template <class Value>
using Keyword = std::pair<std::string_view, Value>;

constexpr Keyword<bool> kObjectIsVector[] = {{"matrix", false}, {"vector", true}};
constexpr Keyword<Layout> kLayouts[] = {{"coordinate", Layout::Coordinate}, {"array", Layout::Array}};
constexpr Keyword<Field> kFields[] = {{"real", Field::Real},       {"integer", Field::Integer},
                                      {"complex", Field::Complex}, {"pattern", Field::Pattern},
                                      {"double", Field::Real},     {"unsigned-integer", Field::Integer}};
constexpr Keyword<Symmetry> kSymmetries[] = {{"general", Symmetry::General},
                                             {"symmetric", Symmetry::Symmetric},
                                             {"skew-symmetric", Symmetry::SkewSymmetric},
                                             {"hermitian", Symmetry::Hermitian}};

// Magic numbers of the unsupported formats that users are likely to pass.
constexpr Keyword<const char*> kUnsupportedSignatures[] = {
    {"BZh", "bzip2 compression is not supported; unpack the file with bunzip2"},
    {"\3757zXZ", "xz compression is not supported; unpack the file with unxz"},
    {"\x28\xB5\x2F\xFD", "Zstandard compression is not supported; unpack the file with unzstd"},
    {"PK\3\4", "zip archives are not supported; extract the .mtx file"},
    {"\xFF\xFE", "UTF-16 is not supported; save the file as UTF-8"},
    {"\xFE\xFF", "UTF-16 is not supported; save the file as UTF-8"}};

void rejectUnsupportedFormat(std::string_view text) {
  for (const auto& [signature, message] : kUnsupportedSignatures) {
    if (text.substr(0, signature.size()) == signature) throw ParseError(message);
  }
  constexpr std::size_t kTarSignatureOffset = 257;
  if (text.size() > kTarSignatureOffset && text.substr(kTarSignatureOffset, 5) == "ustar") {
    throw ParseError("tar archives are not supported; extract the .mtx file");
  }
}

bool equalsIgnoringCase(std::string_view word, std::string_view lowercase) {
  return std::equal(word.begin(), word.end(), lowercase.begin(), lowercase.end(),
                    [](unsigned char a, char b) { return std::tolower(a) == b; });
}

template <class Value, std::size_t Count>
Value parseKeyword(Scanner& scanner, const std::string& description, const Keyword<Value> (&keywords)[Count]) {
  const std::string_view word = scanner.readWord();
  std::string choices;
  for (const auto& [name, value] : keywords) {
    if (equalsIgnoringCase(word, name)) return value;
    choices.append(choices.empty() ? "" : ", ").append(name);
  }
  throw ParseError(
      (word.empty() ? "the banner names no " + description : "unsupported " + description + " " + quoteToken(word)) +
      "; expected one of: " + choices);
}

template <class Value, std::size_t Count>
std::string_view findKeyword(Value value, const Keyword<Value> (&keywords)[Count]) {
  return std::find_if(keywords, keywords + Count, [&](const auto& entry) { return entry.second == value; })->first;
}

std::int64_t validateSize(std::int64_t size, const std::string& description) {
  if (size < 0) throw ParseError(description + " is negative");
  if (size > kMaxSize) {
    throw ParseError(description + ", " + std::to_string(size) + ", is over the limit of " + std::to_string(kMaxSize));
  }
  return size;
}

std::int64_t parseSize(Scanner& scanner, const char* description) {
  return validateSize(scanner.readInteger(description), description);
}

std::int64_t countArrayEntries(const Header& header) {
  if (header.symmetry == Symmetry::General) return header.rows * header.cols;
  return header.rows * (header.rows + (header.symmetry == Symmetry::SkewSymmetric ? -1 : 1)) / 2;
}

[[noreturn]] void throwIndexOutOfRange(const char* description, std::int64_t index, std::int64_t size) {
  throw ParseError(std::string(description) + " " + std::to_string(index) + " is out of range 1 to " +
                   std::to_string(size));
}

inline int parseIndex(Scanner& scanner, const char* description, std::int64_t size) {
  const std::int64_t index = scanner.readInteger(description);
  if (index < 1 || index > size) throwIndexOutOfRange(description, index, size);
  return static_cast<int>(index - 1);
}

}  // namespace

std::string_view getKeyword(Field field) { return findKeyword(field, kFields); }
std::string_view getKeyword(Symmetry symmetry) { return findKeyword(symmetry, kSymmetries); }

Header internal::parseBanner(Scanner& scanner) {
  const std::string_view text = scanner.remainingText();
  const bool hasPercentSign = scanner.skipPercentSigns();
  if (!hasPercentSign || !equalsIgnoringCase(scanner.readWord(), "matrixmarket")) {
    rejectUnsupportedFormat(text);
    throw ParseError("not a Matrix Market file: expected '%%MatrixMarket', found " +
                     quoteToken(text.substr(0, text.find_first_of("\r\n"))));
  }
  Header header;
  header.isVector = parseKeyword(scanner, "object", kObjectIsVector);
  header.layout = parseKeyword(scanner, "format", kLayouts);
  header.field = parseKeyword(scanner, "field", kFields);
  header.symmetry = parseKeyword(scanner, "symmetry", kSymmetries);
  if (header.field == Field::Pattern &&
      (header.layout == Layout::Array || header.symmetry == Symmetry::SkewSymmetric)) {
    throw ParseError("a pattern cannot be an array or skew-symmetric");
  }
  if (const std::string_view word = scanner.readWord(); !word.empty()) {
    throw ParseError("unsupported extension " + quoteToken(word) + " in the banner");
  }
  return header;
}

void internal::parseComment(Scanner& scanner, Header& header) {
  scanner.skipPercentSigns();
  const std::string_view program = scanner.readWord();
  if (equalsIgnoringCase(program, "amgx") || equalsIgnoringCase(program, "nvamg")) {
    for (std::string_view word = scanner.readWord(); !word.empty(); word = scanner.readWord()) {
      if (equalsIgnoringCase(word, "diagonal") || equalsIgnoringCase(word, "base0"))
        throw ParseError("unsupported AMGX option " + quoteToken(word));
      header.hasRhs |= equalsIgnoringCase(word, "rhs");
      header.hasGuess |= equalsIgnoringCase(word, "solution");
    }
  }
  scanner.skipLine();
}

void internal::parseSizes(Scanner& scanner, Header& header) {
  header.rows = parseSize(scanner, "the number of rows");
  header.cols = header.isVector ? 1 : parseSize(scanner, "the number of columns");
  if (header.symmetry != Symmetry::General && header.rows != header.cols) {
    throw ParseError("a " + std::string(getKeyword(header.symmetry)) + " matrix must be square, but this one is " +
                     std::to_string(header.rows) + " x " + std::to_string(header.cols));
  }
  const char* description = "the number of entries";
  header.entries = header.layout == Layout::Array ? validateSize(countArrayEntries(header), description)
                                                  : parseSize(scanner, description);
  scanner.finishLine("the sizes");
}

internal::Entries internal::parseEntries(Scanner& scanner, const Header& header, std::int64_t maxEntryCount) {
  const int indexCount = header.indicesPerEntry();
  const int valueCount = header.valuesPerEntry();
  constexpr const char* kDescriptionByValueCount[] = {"a pattern entry", "a real entry", "a complex entry"};
  Entries entries;
  for (; scanner.skipComments(); ++entries.count) {
    if (entries.count == maxEntryCount) {
      if (header.hasTrailer()) break;
      throw ParseError("more entries than the " + std::to_string(header.entries) + " that the header promises");
    }
    if (indexCount > 0) {
      const int row = parseIndex(scanner, "the row index", header.rows);
      const int col = indexCount > 1 ? parseIndex(scanner, "the column index", header.cols) : 0;
      entries.positions.push_back({row, col});
    }
    for (int part = 0; part < valueCount; ++part) {
      entries.values.push_back(scanner.readReal(part == 0 ? "a value" : "an imaginary part"));
    }
    if (header.symmetry == Symmetry::SkewSymmetric && indexCount == 2) {
      const auto [row, col] = entries.positions.back();
      const auto isZero = [](double part) { return part == 0; };
      if (row == col && !std::all_of(entries.values.end() - valueCount, entries.values.end(), isZero))
        throw ParseError("the diagonal of a skew-symmetric matrix must be zero");
    }
    scanner.finishLine(kDescriptionByValueCount[valueCount]);
  }
  return entries;
}

void internal::parseTrailer(Scanner& scanner, const Header& header, std::vector<double>& numbers) {
  while (scanner.skipComments()) {
    // The trailer holds at most two complex vectors, each preceded by two sizes.
    if (static_cast<std::int64_t>(numbers.size()) == 4 * header.rows + 4)
      throw ParseError("more numbers follow the entries than two vectors hold");
    numbers.push_back(scanner.readReal("a value of the vectors that follow the entries"));
  }
}

std::size_t internal::findRhsOffset(const Header& header, const std::vector<double>& numbers) {
  const auto valueCount = static_cast<std::size_t>(header.rows * std::max(header.valuesPerEntry(), 1));
  for (const std::size_t offset : {std::size_t{1}, std::size_t{2}, std::size_t{0}}) {
    if (numbers.size() < offset + valueCount) continue;
    const bool sizesMatch =
        offset == 0 || (numbers[0] == static_cast<double>(header.rows) && (offset == 1 || numbers[1] == 1));
    const std::size_t remainingCount = numbers.size() - offset - valueCount;
    const bool hasEmptyGuess = remainingCount == 1 && offset == 1 && numbers.back() == 0;
    if (sizesMatch &&
        (remainingCount == 0 || (header.hasGuess && (remainingCount == offset + valueCount || hasEmptyGuess))))
      return offset;
  }
  throw ParseError("the header announces a right-hand side of " + std::to_string(header.rows) + " values, but " +
                   std::to_string(numbers.size()) + " numbers follow the entries");
}

}  // namespace matrix_market
