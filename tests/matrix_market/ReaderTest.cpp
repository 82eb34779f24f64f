// SPDX-License-Identifier: MPL-2.0
#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <random>

#include "Fixtures.h"
#include "support/matrix_market/Reader.h"
#include "support/matrix_market/Writer.h"

namespace {

using Complex = std::complex<double>;
using Dense = Eigen::MatrixXcd;
using matrix_market::Field;
using matrix_market::Limits;
using matrix_market::Reader;
using matrix_market::SparseMatrix;

constexpr Complex i(0, 1);

std::string makeGeneralFile(const std::string& body) { return makeBanner("coordinate real general") + body; }

SparseMatrix<Complex> parseMatrix(const std::string& bytes, const Limits& limits = {}) {
  const TemporaryDirectory directory;
  return Reader(directory.writeFile("A.mtx", bytes), limits).read<Complex>();
}

void checkParsesTo(const std::string& bytes, const Dense& expected) {
  CAPTURE(bytes);
  const Dense actual = parseMatrix(bytes);
  CHECK((actual.rows() == expected.rows() && actual.cols() == expected.cols() && actual == expected));
}

void checkFileRejected(const std::string& path, int line, const std::string& cause, const Limits& limits = {}) {
  std::string message;
  try {
    Reader(path, limits).read<double>();
  } catch (const matrix_market::Error& error) {
    message = error.what();
  }
  checkContains(message, path + (line > 0 ? ":" + std::to_string(line) + ": " : ":"));
  checkContains(message, cause);
}

void checkRejected(const std::string& bytes, int line, const std::string& cause, const Limits& limits = {}) {
  const TemporaryDirectory directory;
  checkFileRejected(directory.writeFile("A.mtx", bytes), line, cause, limits);
}

std::string compressGzip(const std::string& text) {
  const TemporaryDirectory directory;
  gzFile file = gzopen(directory.getPath("z").c_str(), "wb");
  gzfwrite(text.data(), 1, text.size(), file);
  gzclose(file);
  return directory.readFile("z");
}

/// A pipe that is prefilled with `bytes`, which must fit in its buffer.
class Pipe {
 public:
  explicit Pipe(const std::string& bytes) {
    REQUIRE(pipe(m_descriptors) == 0);
    REQUIRE(write(m_descriptors[1], bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size()));
    close(m_descriptors[1]);
  }
  ~Pipe() { close(m_descriptors[0]); }
  std::string getPath() const { return "/dev/fd/" + std::to_string(m_descriptors[0]); }

 private:
  int m_descriptors[2] = {};
};

template <class... Arguments>
std::string writeToString(const Arguments&... arguments) {
  std::string text;
  matrix_market::write([&](std::string_view chunk) { text += chunk; }, arguments...);
  return text;
}

std::vector<std::filesystem::path> listMatrixFiles(const char* environmentVariable) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(std::getenv(environmentVariable))) {
    if (entry.path().extension() == ".mtx" || entry.path().extension() == ".gz") files.push_back(entry.path());
  }
  return files;
}

}  // namespace

TEST_CASE("Reader reads every format and field and symmetry") {
  checkParsesTo(makeGeneralFile("2 3 2\n2 3 -1.5\n1 1 2\n"), Dense{{2, 0, 0}, {0, 0, -1.5}});
  checkParsesTo(makeBanner("coordinate integer symmetric") + "2 2 2\n1 1 4\n2 1 -3\n", Dense{{4, -3}, {-3, 0}});
  checkParsesTo(makeBanner("coordinate real symmetric") + "2 2 1\n1 2 7\n", Dense{{0, 7}, {7, 0}});
  checkParsesTo(makeBanner("coordinate real skew-symmetric") + "2 2 1\n2 1 7\n", Dense{{0, -7}, {7, 0}});
  checkParsesTo(makeBanner("coordinate complex hermitian") + "2 2 2\n1 1 3 0\n2 1 0 1\n", Dense{{3, -i}, {i, 0}});
  checkParsesTo(makeBanner("coordinate complex symmetric") + "2 2 1\n2 1 0 1\n", Dense{{0, i}, {i, 0}});
  checkParsesTo(makeBanner("coordinate pattern symmetric") + "2 2 3\n2 1\n2 2\n2 1\n", Dense{{0, 1}, {1, 1}});
  checkParsesTo(makeBanner("array real general") + "2 3\n1\n2\n3\n4\n5\n6\n", Dense{{1, 3, 5}, {2, 4, 6}});
  checkParsesTo(makeBanner("array integer symmetric") + "2 2\n1\n2\n3\n", Dense{{1, 2}, {2, 3}});
  checkParsesTo(makeBanner("array real skew-symmetric") + "3 3\n1\n2\n3\n", Dense{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}});
  checkParsesTo(makeBanner("array complex hermitian") + "2 2\n1 0\n0 1\n3 0\n", Dense{{1, -i}, {i, 3}});
  checkParsesTo("%%MatrixMarket vector coordinate real general\n3 1\n2 5\n", Dense{{0, 5, 0}}.transpose());
  checkParsesTo("%%MatrixMarket vector array real general\n3\n4\n0\n6\n", Dense{{4, 0, 6}}.transpose());
  checkParsesTo(makeGeneralFile("0 0 0\n"), Dense(0, 0));
  checkParsesTo(makeGeneralFile("2 2 0"), Dense::Zero(2, 2));
}

TEST_CASE("Reader accepts gzip data and a byte-order mark and variations of case and whitespace and number syntax") {
  const Dense expected{{150, 0}, {0, -0.25}};
  const std::string uncompressed = makeGeneralFile("2 2 2\n1 1 150\n2 2 -.25\n");
  checkParsesTo(compressGzip(uncompressed), expected);
  checkParsesTo(compressGzip(uncompressed.substr(0, 55)) + compressGzip(uncompressed.substr(55)), expected);
  checkParsesTo("\xEF\xBB\xBF" + uncompressed, expected);
  checkParsesTo("\n %matrixmarket MATRIX Coordinate\tREAL General\r\n%\xE9\r\n\r\n2\t2 2 \r\n1 1 150\r2 2 -.25",
                expected);
  checkParsesTo(makeGeneralFile("2 2 2\n+1 01 +1.5D+02 % note\n\n% note\n  2 2 -2.5d-1\n\n"), expected);
  checkParsesTo(makeGeneralFile("2 2 4\n1 1 100.\n2 2 -25E-2\n1 1 50\n1 2 1e-999\n"), expected);
  CHECK(matrix_market::read(Pipe(compressGzip(uncompressed)).getPath()).coeff(0, 0) == 150);
}

TEST_CASE("Reader stores explicit zeros in coordinate format but not in array format") {
  CHECK(parseMatrix(makeGeneralFile("2 2 3\n1 1 0\n2 1 1\n2 1 -1\n")).nonZeros() == 2);
  CHECK(parseMatrix(makeBanner("array real general") + "2 1\n0\n1\n").nonZeros() == 1);
}

TEST_CASE("Reader rejects an invalid header with the line number and cause") {
  checkRejected("", 1, "empty");
  checkRejected("1 1 1\n", 1, "not a Matrix Market file");
  checkRejected("BZh91AY", 1, "bzip2");
  checkRejected("\xFF\xFE%", 1, "UTF-16");
  checkRejected("A.mtx" + std::string(252, '\0') + "ustar", 1, "tar archives");
  checkRejected(makeBanner("coordinate quaternion general"), 1, "unsupported field 'quaternion'");
  checkRejected(makeBanner("coordinate real"), 1, "names no symmetry");
  checkRejected(makeBanner("coordinate real general base-0"), 1, "unsupported extension 'base-0'");
  checkRejected(makeBanner("array pattern general"), 1, "pattern cannot be");
  checkRejected(makeGeneralFile("% note\n"), 3, "before the size line");
  checkRejected(makeGeneralFile("2 2\n"), 2, "the number of entries");
  checkRejected(makeGeneralFile("-2 2 0\n"), 2, "negative");
  checkRejected(makeBanner("coordinate real symmetric") + "2 3 0\n", 2, "must be square");
  checkRejected(makeBanner("coordinate complex general") + "1 1 0\n", 1, "complex");
  const TemporaryDirectory directory;
  checkFileRejected(directory.getPath("absent"), 0, "cannot open");
  checkFileRejected(directory.getPath("."), 1, "cannot read");
}

TEST_CASE("Reader rejects an invalid entry with the line number and cause") {
  checkRejected(makeGeneralFile("2 2 1\n0 1 1\n"), 3, "row index 0 is out of range 1 to 2");
  checkRejected(makeGeneralFile("2 2 1\n\n1 4294967297 1\n"), 4, "column index 4294967297 is out of range");
  checkRejected(makeGeneralFile("2 2 1\n1 99999999999999999999 1\n"), 3, "out of range");
  checkRejected(makeGeneralFile("2 2 1\n1 1.5 1\n"), 3, "found '1.5'");
  checkRejected(makeGeneralFile("2 2 1\n1 1 1,5\n"), 3, "found '1,5'");
  checkRejected(makeGeneralFile("2 2 1\n1 1 +-5\n"), 3, "found '+-5'");
  checkRejected(makeGeneralFile("2 2 1\n1 1 \033[0m\n"), 3, "found '?[0m'");
  checkRejected(makeGeneralFile("2 2 1\n1 1\n1\n"), 3, "expected a value, found the end of the line");
  checkRejected(makeGeneralFile("2 2 1\n1 1 1 2\n"), 3, "after a real entry, found '2'");
  checkRejected(makeGeneralFile("2 2 1\n1 1 1E310\n"), 3, "extended precision");
  checkRejected(makeGeneralFile("2 2 1\n1 1 1\n2 2 1\n"), 4, "more entries than the 1");
  checkRejected(makeGeneralFile("2 2 2\n1 1 1\n"), 4, "ends after 1 of 2 entries");
  checkRejected(makeBanner("coordinate real symmetric") + "2 2 2\n1 2 1\n2 1 1\n", 1, "both (2, 1) and (1, 2)");
}

TEST_CASE("Reader does not allocate memory for the unverified sizes in a header") {
  const std::string oversized = makeGeneralFile("2000000000 2000000000 2000000000\n1 1 1\n");
  checkRejected(oversized, 2, "more than the file can hold");
  checkRejected(compressGzip(oversized), 2, "more than the file can hold");
  checkFileRejected(Pipe(oversized).getPath(), 4, "ends after 1 of 2000000000 entries");
  checkRejected(makeGeneralFile("2000000000 2000000000 1\n1 1 1\n"), 2, "limit of 10000000 empty rows");
  checkRejected(makeGeneralFile("1 1 3000000000\n"), 2, "over the limit of 2147483646");
  checkRejected(makeBanner("array real general") + "65536 65536\n", 2, "over the limit of 2147483646");
  checkRejected(makeGeneralFile(std::string(600, '%')), 2, "limit of 512 bytes", {0, 512});
}

TEST_CASE("Reader rejects truncated and corrupt gzip data") {
  std::string bytes = compressGzip(makeGeneralFile("1 1 1\n1 1 12345\n"));
  for (std::size_t size = 2; size < bytes.size(); ++size) checkRejected(bytes.substr(0, size), 0, "truncated");
  bytes[bytes.size() - 5] ^= 1;  // The checksum.
  checkRejected(bytes, 0, "corrupt");
}

TEST_CASE("Reader accepts Fortran exponents and real-valued indices and skew-symmetric arrays with a zero diagonal") {
  checkParsesTo(makeGeneralFile("2.0 2 2\n1.0 2.000000e+00 0.1234-100\n2 1 -.5+101\n"),
                Dense{{0, 0.1234e-100}, {-0.5e101, 0}});
  checkRejected(makeGeneralFile("1 1 1\n1 1 12-100\n"), 3, "12-100");
  const std::string skew = makeBanner("array real skew-symmetric") + "3 3\n";
  checkParsesTo(skew + "0\n1\n2\n0\n3\n0\n", Dense{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}});
  checkRejected(skew + "0\n1\n2\n7\n3\n0\n", 1, "must be zero");
  checkRejected(makeBanner("coordinate real skew-symmetric") + "2 2 3\n1 1 0\n2 1 7\n2 2 3\n", 5, "must be zero");
  checkRejected(skew + "0\n1\n2\n0\n", 7, "neither");
}

TEST_CASE("Reader reads the right-hand side of an AMGX file with or without a length and an initial guess") {
  const auto makeAmgxFile = [](const std::string& options, const std::string& trailer) {
    return makeGeneralFile("%%AMGX " + options + "\n3 3 1\n1 1 5\n" + trailer);
  };
  for (const std::string& text :
       {makeAmgxFile("rhs", "7\n8\n9\n"), makeAmgxFile("rhs", "3\n7\n8\n9\n"), makeAmgxFile("rhs", "3 1\n7\n8\n9\n"),
        makeAmgxFile("rhs solution", "3\n7\n8\n9\n3\n0\n0\n0\n"), makeAmgxFile("solution rhs", "7 8 9\n0 0 0\n")}) {
    for (const std::size_t blockBytes : {std::size_t{64}, Limits().blockBytes}) {
      const TemporaryDirectory directory;
      Reader reader(directory.writeFile("A.mtx", text), {10, blockBytes});
      CHECK(reader.read<double>().sum() == 5);
      CHECK(reader.rhs() == Eigen::Vector3cd(7, 8, 9));
      CHECK(reader.notes().empty());
    }
  }
  checkRejected(makeAmgxFile("rhs", "7\n8\n"), 7, "2 numbers follow");
  checkRejected(makeAmgxFile("diagonal rhs", "1 2 3\n7 8 9\n"), 2, "unsupported AMGX option");
}

TEST_CASE("Reader returns the same values and line numbers for any block size and thread count") {
  constexpr int kSize = 30;
  constexpr int kEntryCount = 3000;
  std::mt19937 random(1);
  for (const std::string lineEnd : {"\n", "\r\n", "\r"}) {
    Dense expected = Dense::Zero(kSize, kSize);
    std::string text = makeGeneralFile(fmt::format("{0} {0} {1}\n", kSize, kEntryCount));
    for (int entry = 0; entry < kEntryCount; ++entry) {
      const int row = static_cast<int>(random() % kSize);
      const int col = static_cast<int>(random() % kSize);
      const double value = std::normal_distribution<double>()(random);
      expected(row, col) += value;
      text += fmt::format("{} {} {}{}", row + 1, col + 1, value, lineEnd);
    }
    for (const std::size_t blockBytes : {64U, 65U, 4096U, 30000U}) {
      Eigen::setNbThreads(1 + static_cast<int>(blockBytes % 3));
      const SparseMatrix<Complex> A = parseMatrix(text, {0, blockBytes});
      CHECK(Dense(A) == expected);
      CHECK(A.nonZeros() == expected.cwiseAbs2().count());
      checkRejected(text + "1 1 1", kEntryCount + 3, "more entries", {0, blockBytes});
    }
  }
  Eigen::setNbThreads(0);
}

TEST_CASE("matrix_market::write round-trips values bitwise") {
  std::mt19937_64 random(2);
  Eigen::VectorXd values(5000);
  for (double& value : values) {
    const std::uint64_t bits = random();
    std::memcpy(&value, &bits, sizeof(value));
    if (std::isnan(value)) value = -std::numeric_limits<double>::infinity();
  }
  const SparseMatrix<Complex> column = parseMatrix(writeToString(values));
  CHECK(Dense(column).real() == values);
  const SparseMatrix<Complex> rotated =
      parseMatrix(makeGeneralFile("1 2 2\n1 1 0.1\n1 2 1e-310\n")) * Complex(1.0 / 3, 0.7);
  CHECK(Dense(parseMatrix(writeToString(rotated, Field::Complex))) == Dense(rotated));
}

TEST_CASE("matrix_market::write preserves the field and symmetry") {
  for (const std::string& text : {makeBanner("coordinate pattern symmetric") + "2 2 2\n1 1\n2 1\n",
                                  makeBanner("coordinate integer skew-symmetric") + "2 2 1\n2 1 -1000000000000000\n",
                                  makeBanner("coordinate complex hermitian") + "2 2 1\n2 1 0.5 -2\n"}) {
    Reader reader(Pipe(text).getPath());
    CHECK(writeToString(reader.read<Complex>(), reader.header().field, reader.header().symmetry) == text);
  }
  CHECK(writeToString(parseMatrix(makeGeneralFile("1 1 1\n1 1 0.5\n")), Field::Integer) ==
        makeGeneralFile("1 1 1\n1 1 0.5\n"));
}

TEST_CASE("matrix_market::read reads the format samples in EIGEN_EXTRAS_MMFORMAT" *
          doctest::skip(std::getenv("EIGEN_EXTRAS_MMFORMAT") == nullptr)) {
  for (const auto& file : listMatrixFiles("EIGEN_EXTRAS_MMFORMAT")) {
    CAPTURE(file);
    if (file.parent_path().filename() == "long_double") {
      CHECK_THROWS_AS(matrix_market::read<Complex>(file), matrix_market::Error);
      continue;
    }
    const Dense actual = matrix_market::read<Complex>(file);
    const auto generalFile = file.parent_path() / (file.stem().string() + "_general.mtx");
    if (exists(generalFile)) CHECK(actual == Dense(matrix_market::read<Complex>(generalFile)));
  }
}

TEST_CASE("matrix_market::write round-trips the matrices in EIGEN_EXTRAS_MATRICES" *
          doctest::skip(std::getenv("EIGEN_EXTRAS_MATRICES") == nullptr)) {
  for (const auto& file : listMatrixFiles("EIGEN_EXTRAS_MATRICES")) {
    CAPTURE(file);
    Reader reader(file);
    const SparseMatrix<Complex> A = reader.read<Complex>();
    const SparseMatrix<Complex> roundTripped =
        parseMatrix(writeToString(A, reader.header().field, reader.header().symmetry));
    CHECK(roundTripped.nonZeros() == A.nonZeros());
    CHECK((roundTripped - A).norm() == 0);
  }
}
