// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/IterativeLinearSolvers>
#include <fstream>
#include <string>

#include "support/Stencils.h"

namespace bench {

using Matrix = support::RowMatrix;
using ComplexMatrix = Eigen::SparseMatrix<std::complex<double>, Eigen::RowMajor>;
using Vector = Eigen::VectorXd;

inline constexpr double kTolerance = 1e-8;
inline constexpr int kBothTriangles = Eigen::Lower | Eigen::Upper;

template <class Preconditioner>
using Cg = Eigen::ConjugateGradient<Matrix, kBothTriangles, Preconditioner>;

/// A x = b, to be solved from x = 0 to a true relative residual of kTolerance.
struct Problem {
  std::string name;
  Matrix A;
  Vector b{};
  Eigen::MatrixXd modes{};  ///< The near null space, such as the rigid-body modes of an elasticity problem.

  int blockSize = 1;
  /// Set only for a complex system; A and b then hold the real parts.
  ComplexMatrix complexA{};
  Eigen::VectorXcd complexB{};

  bool isComplex() const { return complexA.size() > 0; }
  bool isSymmetric() const { return Matrix(A.transpose()).isApprox(A, 1e-14); }
  double matrixBytes() const { return 12.0 * static_cast<double>(A.nonZeros()) + 4.0 * static_cast<double>(A.rows()); }
};

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

/// The measurements of a direct solver other than its total time.
struct PhaseMeasurements {
  double factorizeSeconds = kMissing;  ///< The fastest numeric factorisation, which may be a repeated one.
  double solveSeconds = kMissing;
  double peakBytes = kMissing;
};

struct RunResult {
  double seconds = kMissing;  ///< NaN if there is no result.
  double iterations = kMissing;
  Vector x{};
  bool reportedFailure = false;  ///< The solver's info() reported a failure.
  PhaseMeasurements phases{};
};

/// Reads or writes problems and results in raw binary form, for exchange with the peer programs.
class BinaryArchive {
 public:
  BinaryArchive(const std::string& path, std::ios::openmode mode)
      : m_file(path, mode | std::ios::binary), m_isReading(mode == std::ios::in) {
    m_file.exceptions(std::ios::failbit | std::ios::badbit);
  }

  void serialize(Problem& problem) {
    Eigen::Index rowCount = problem.A.rows();
    Eigen::Index nonZeroCount = problem.A.nonZeros();
    Eigen::Index modeCount = problem.modes.cols();
    serializeArray(&rowCount, 1);
    serializeArray(&nonZeroCount, 1);
    serializeArray(&modeCount, 1);
    serializeArray(&problem.blockSize, 1);
    if (m_isReading) {
      problem.A.resize(rowCount, rowCount);
      problem.A.resizeNonZeros(nonZeroCount);
      problem.b.resize(rowCount);
      problem.modes.resize(rowCount, modeCount);
    }
    serializeArray(problem.A.outerIndexPtr(), rowCount + 1);
    serializeArray(problem.A.innerIndexPtr(), nonZeroCount);
    serializeArray(problem.A.valuePtr(), nonZeroCount);
    serializeArray(problem.b.data(), rowCount);
    serializeArray(problem.modes.data(), problem.modes.size());
  }

  void serialize(RunResult& result) {
    Eigen::Index size = result.x.size();
    serializeArray(&size, 1);
    result.x.resize(size);
    serializeArray(&result.seconds, 1);
    serializeArray(&result.iterations, 1);
    serializeArray(&result.phases, 1);
    serializeArray(result.x.data(), size);
  }

 private:
  template <class T>
  void serializeArray(T* data, Eigen::Index count) {
    const auto bytes = count * static_cast<std::streamsize>(sizeof(T));
    if (m_isReading)
      m_file.read(reinterpret_cast<char*>(data), bytes);
    else
      m_file.write(reinterpret_cast<char*>(data), bytes);
  }

  std::fstream m_file;
  bool m_isReading;
};

/// A peer program is called as `PEER PROBLEM_FILE RESULT_FILE [OPTIONS]`.
inline Problem readProblem(const std::string& path) {
  Problem problem;
  BinaryArchive(path, std::ios::in).serialize(problem);
  return problem;
}

inline void writeResult(const std::string& path, RunResult result) {
  BinaryArchive(path, std::ios::out).serialize(result);
}

}  // namespace bench
