// SPDX-License-Identifier: MPL-2.0
// libFuzzer harness: any input either throws Error or gives a valid matrix that is unchanged by a write-read round
// trip.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>

#include "support/matrix_market/Reader.h"
#include "support/matrix_market/Writer.h"

namespace {

using Complex = std::complex<double>;
using Matrix = matrix_market::SparseMatrix<Complex>;

void require(bool condition) {
  if (!condition) std::abort();
}

std::string writeMemoryFile(std::string_view bytes) {
  static const int descriptor = memfd_create("fuzz", 0);
  require(ftruncate(descriptor, 0) == 0 &&
          pwrite(descriptor, bytes.data(), bytes.size(), 0) == static_cast<ssize_t>(bytes.size()));
  return "/proc/self/fd/" + std::to_string(descriptor);
}

void requireSortedAndInRange(const Matrix& matrix) {
  for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
    Eigen::Index previous = -1;
    for (Matrix::InnerIterator entry(matrix, row); entry; ++entry) {
      require(previous < entry.col() && entry.col() < matrix.cols());
      previous = entry.col();
    }
  }
}

void requireEqual(const Matrix& a, const Matrix& b) {
  const auto isEqual = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  require(a.rows() == b.rows() && a.cols() == b.cols() && a.nonZeros() == b.nonZeros());
  require(std::equal(a.outerIndexPtr(), a.outerIndexPtr() + a.rows(), b.outerIndexPtr()));
  require(std::equal(a.innerIndexPtr(), a.innerIndexPtr() + a.nonZeros(), b.innerIndexPtr()));
  require(std::equal(a.valuePtr(), a.valuePtr() + a.nonZeros(), b.valuePtr(),
                     [&](Complex x, Complex y) { return isEqual(x.real(), y.real()) && isEqual(x.imag(), y.imag()); }));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Eigen::setNbThreads(1);
  matrix_market::Header header;
  Matrix matrix;
  try {
    // A small block size lets short inputs cross block and chunk boundaries.
    matrix_market::Reader reader(writeMemoryFile({reinterpret_cast<const char*>(data), size}), {1000, 512});
    header = reader.header();
    matrix = reader.read<Complex>();
  } catch (const matrix_market::Error&) {
    return 0;
  }
  requireSortedAndInRange(matrix);

  std::string text;
  matrix_market::write([&](std::string_view chunk) { text += chunk; }, matrix, header.field, header.symmetry);
  requireEqual(matrix, matrix_market::Reader(writeMemoryFile(text), {1'000'000, 4096}).read<Complex>());
  return 0;
}
