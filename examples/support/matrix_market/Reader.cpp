// SPDX-License-Identifier: MPL-2.0
#include "support/matrix_market/Reader.h"

#include <limits>
#include <optional>
#include <vector>

#include "support/matrix_market/Assembly.h"
#include "support/matrix_market/Parser.h"
#include "support/matrix_market/TextFile.h"

namespace matrix_market {

using internal::Entries;
using internal::ParseError;
using internal::Scanner;

namespace {

std::vector<std::string_view> splitIntoChunks(std::string_view text, std::size_t chunkBytes) {
  std::vector<std::string_view> chunks;
  while (!text.empty()) {
    const std::size_t length =
        text.size() > chunkBytes ? internal::getCompleteLinesLength(text.substr(0, chunkBytes)) : 0;
    chunks.push_back(text.substr(0, length > 0 ? length : text.size()));
    text.remove_prefix(chunks.back().size());
  }
  return chunks;
}

struct ParsedChunk {
  Entries entries;
  std::int64_t lineCount;
};

/// A chunk that fails to parse is left empty: its line numbers are not known yet, and no exception may leave the
/// parallel region.
std::vector<std::optional<ParsedChunk>> parseInParallel(const std::vector<std::string_view>& chunks,
                                                        const Header& header) {
  std::vector<std::optional<ParsedChunk>> parsed(chunks.size());
#ifdef _OPENMP
#pragma omp parallel for schedule(dynamic) num_threads(Eigen::nbThreads()) if (chunks.size() > 2)
#endif
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    try {
      Scanner scanner(chunks[index]);
      Entries entries = internal::parseEntries(scanner, header, std::numeric_limits<std::int64_t>::max());
      parsed[index] = ParsedChunk{std::move(entries), scanner.consumedLineCount()};
    } catch (const std::exception&) {
      parsed[index].reset();
    }
  }
  return parsed;
}

}  // namespace

/// Reads the file sequentially and tracks the line number.
class Reader::Stream {
 public:
  Stream(const std::string& path, const Limits& limits)
      : m_path(path), m_limits(limits), m_file(path, limits.blockBytes) {
    try {
      while (!m_scanner.skipBlankLines()) {
        if (!loadBlock()) throw ParseError("the file is empty");
      }
      m_bannerLine = currentLine();
      m_header = internal::parseBanner(m_scanner);
      for (;;) {
        while (!m_scanner.skipBlankLines()) {
          if (!loadBlock()) throw ParseError("the file is truncated: it ends before the size line");
        }
        if (m_scanner.remainingText().front() != '%') break;
        internal::parseComment(m_scanner, m_header);
      }
      const std::int64_t sizeLine = currentLine();
      internal::parseSizes(m_scanner, m_header);
      validateDeclaredSizes(sizeLine);
    } catch (const ParseError& error) {
      throwError(currentLine(), error.what());
    }
  }

  const Header& header() const { return m_header; }
  const Eigen::VectorXcd& rhs() const { return m_rhs; }
  const std::vector<std::string>& notes() const { return m_notes; }

  template <class Scalar>
  SparseMatrix<Scalar> read() {
    if (m_header.field == Field::Complex && !Eigen::NumTraits<Scalar>::IsComplex) {
      throwError(m_bannerLine, "the values are complex, but real ones are needed");
    }
    const std::vector<Entries> entries = readEntries();
    try {
      return internal::assemble<Scalar>(m_header, entries);
    } catch (const ParseError& error) {
      throwError(m_bannerLine, error.what());
    }
  }

 private:
  std::int64_t currentLine() const { return m_firstLine + m_scanner.consumedLineCount(); }

  [[noreturn]] void throwError(std::int64_t line, const std::string& message) const {
    throw Error(m_path + ":" + std::to_string(line) + ": " + message);
  }

  void resetScanner(std::string_view text) {
    m_firstLine = currentLine();
    m_scanner = Scanner(text);
  }

  bool loadBlock() {
    resetScanner(m_file.readBlock());
    return !m_scanner.remainingText().empty();
  }

  void validateDeclaredSizes(std::int64_t sizeLine) const {
    const std::string entries = std::to_string(m_header.entries) + " entries";
    const int minEntryBytes = 2 * (m_header.indicesPerEntry() + m_header.valuesPerEntry());
    if (static_cast<std::uintmax_t>(m_header.entries * minEntryBytes) > m_file.getMaxTextBytes()) {
      throwError(sizeLine, "the header promises " + entries + ", more than the file can hold; is it truncated?");
    }
    if (std::max(m_header.rows, m_header.cols) - 2 * m_header.entries > m_limits.maxEmptyRows) {
      throwError(sizeLine, "a " + std::to_string(m_header.rows) + " x " + std::to_string(m_header.cols) +
                               " matrix with " + entries + " is over the limit of " +
                               std::to_string(m_limits.maxEmptyRows) + " empty rows or columns");
    }
  }

  /// Memory use is proportional to the entries read, not to the count that the header declares.
  std::vector<Entries> readEntries() {
    constexpr std::size_t kChunksPerBlock = 64;
    std::vector<Entries> entryChunks;
    std::vector<double> trailer;
    const std::int64_t optionalCount = m_header.optionalEntryCount();
    std::int64_t missingCount = m_header.entries + optionalCount;
    try {
      do {
        const auto chunks = splitIntoChunks(m_scanner.remainingText(), m_limits.blockBytes / kChunksPerBlock);
        auto parsed = parseInParallel(chunks, m_header);
        for (std::size_t index = 0; index < chunks.size(); ++index) {
          std::optional<ParsedChunk>& chunk = parsed[index];
          if (chunk && chunk->entries.count <= missingCount) {
            m_firstLine += chunk->lineCount;
            entryChunks.push_back(std::move(chunk->entries));
          } else {
            resetScanner(chunks[index]);  // Parse again, to report the correct line or to stop at the trailer.
            entryChunks.push_back(internal::parseEntries(m_scanner, m_header, missingCount));
            internal::parseTrailer(m_scanner, m_header, trailer);
          }
          missingCount -= entryChunks.back().count;
        }
      } while (loadBlock());
      if (missingCount == 0 && m_header.hasRhs) extractRhs(trailer);
    } catch (const ParseError& error) {
      throwError(currentLine(), error.what());
    }
    const std::string entryCountText = std::to_string(m_header.entries + optionalCount - missingCount);
    if (missingCount > optionalCount)
      throwError(currentLine(), "the file is truncated: it ends after " + entryCountText + " of " +
                                    std::to_string(m_header.entries) + " entries");
    if (missingCount > 0 && missingCount < optionalCount)
      throwError(currentLine(),
                 entryCountText + " entries fit a skew-symmetric array neither with its diagonal nor without");
    m_header.storesDiagonal = missingCount < optionalCount;
    if (m_file.lacksFinalNewline())
      m_notes.push_back(m_path + ": the last line has no end, so the file may be cut short");
    return entryChunks;
  }

  void extractRhs(const std::vector<double>& trailer) {
    const double* const values = trailer.data() + internal::findRhsOffset(m_header, trailer);
    const bool isComplex = m_header.field == Field::Complex;
    m_rhs.resize(m_header.rows);
    for (Eigen::Index i = 0; i < m_rhs.size(); ++i)
      m_rhs[i] = isComplex ? std::complex(values[2 * i], values[2 * i + 1]) : values[i];
    if (values == trailer.data() && m_header.rows > 0 && values[0] == static_cast<double>(m_header.rows)) {
      m_notes.push_back(m_path + ": the right-hand side begins with its own length, so the file may be cut short");
    }
  }

  Eigen::VectorXcd m_rhs;
  std::vector<std::string> m_notes;
  std::string m_path;
  Limits m_limits;
  internal::TextFile m_file;
  Scanner m_scanner;
  std::int64_t m_firstLine = 1;  // The line at which the scanner's text starts.
  std::int64_t m_bannerLine = 1;
  Header m_header;
};

Reader::Reader(const std::string& path, const Limits& limits) : m_stream(std::make_unique<Stream>(path, limits)) {}
Reader::~Reader() = default;

const Header& Reader::header() const { return m_stream->header(); }

const Eigen::VectorXcd& Reader::rhs() const { return m_stream->rhs(); }
const std::vector<std::string>& Reader::notes() const { return m_stream->notes(); }

template <class Scalar>
SparseMatrix<Scalar> Reader::read() {
  return m_stream->read<Scalar>();
}

template SparseMatrix<double> Reader::read();
template SparseMatrix<std::complex<double>> Reader::read();

}  // namespace matrix_market
