// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/SparseCore>
#include <complex>
#include <memory>
#include <string>
#include <vector>

#include "support/matrix_market/Format.h"

namespace matrix_market {

template <class Scalar>
using SparseMatrix = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;

/// Bounds the memory that a small file can make the reader allocate.
struct Limits {
  /// The maximum number of rows or columns beyond twice the entry count. These are necessarily empty, but use memory.
  std::int64_t maxEmptyRows = 10'000'000;
  /// The size of the text buffer, and so the maximum line length.
  std::size_t blockBytes = std::size_t{4} << 20U;
};

/// Reads a Matrix Market file, plain or gzipped, from disk or a pipe. Throws Error, or std::bad_alloc.
/// \code
/// matrix_market::Reader reader("A.mtx.gz");
/// if (reader.isComplex()) use(reader.read<std::complex<double>>());
/// else use(reader.read<double>());
/// \endcode
class Reader {
 public:
  /// Reads the header, up to and including the size line.
  explicit Reader(const std::string& path, const Limits& limits = {});
  ~Reader();

  const Header& header() const;
  bool isComplex() const { return header().field == Field::Complex; }

  /// Reads the entries, once, on Eigen::nbThreads() threads. The result is compressed and sorted and has both
  /// triangles. Duplicates are summed, a pattern's entries are 1, and zeros are kept, except those of a dense array.
  /// \tparam Scalar std::complex<double>, or double if the file is not complex.
  template <class Scalar>
  SparseMatrix<Scalar> read();

  /// After read(): the right-hand side that an AMGX file holds; otherwise empty.
  const Eigen::VectorXcd& rhs() const;

  /// After read(): non-fatal warnings about the file. Each includes its path.
  const std::vector<std::string>& notes() const;

 private:
  class Stream;
  std::unique_ptr<Stream> m_stream;
};

/// Reads a file whose scalar type is known.
template <class Scalar = double>
SparseMatrix<Scalar> read(const std::string& path) {
  return Reader(path).read<Scalar>();
}

}  // namespace matrix_market
