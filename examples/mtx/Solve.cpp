// SPDX-License-Identifier: MPL-2.0
// The solve command: reads the input files, runs the solvers and selects the result to report.
#include <fmt/format.h>
#include <Eigen_extras/Multigrid>

#include <algorithm>
#include <optional>
#include <vector>

#include "Commands.h"
#include "OutputFiles.h"
#include "Properties.h"
#include "support/matrix_market/Writer.h"

namespace mtx {
namespace {

template <class Scalar>
void requireFinite(const SparseMatrix<Scalar>& matrix, const std::string& path) {
  for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
    for (typename SparseMatrix<Scalar>::InnerIterator entry(matrix, row); entry; ++entry) {
      if (std::isfinite(std::abs(entry.value()))) continue;
      throw std::runtime_error(fmt::format("{}: entry ({}, {}) is not finite", path, row + 1, entry.col() + 1));
    }
  }
}

/// The files of one system. Their sizes are checked before any is read.
struct InputFiles {
  explicit InputFiles(const Options& options) : matrix(options.input) {
    requireSquare(matrix.header(), options.input);
    const std::int64_t rowCount = matrix.header().rows;
    if (rowCount == 0) throw std::runtime_error(options.input + ": the matrix has no rows");
    const auto openReader = [](std::optional<matrix_market::Reader>& reader, const std::string& path,
                               const std::string& requirement, const auto& isValidShape) {
      constexpr std::int64_t kMaxValueCount = std::int64_t{1} << 28;
      if (path.empty()) return;
      const matrix_market::Header& header = reader.emplace(path).header();
      const std::string shape = fmt::format("{} x {}", header.rows, header.cols);
      if (header.rows * header.cols == 0 || !isValidShape(header.rows, header.cols))
        throw std::runtime_error(path + ": " + requirement + ", but the file is " + shape);
      if (header.rows * header.cols > kMaxValueCount)
        throw std::runtime_error(fmt::format("{}: {} is over the limit of {} values", path, shape, kMaxValueCount));
    };
    openReader(rhs, options.rhs, fmt::format("the right-hand sides need {} rows", rowCount),
               [rowCount](auto rows, auto cols) { return rows == rowCount || (rows == 1 && cols == rowCount); });
    openReader(modes, options.modes, fmt::format("the modes need {} rows, and at most 32 columns", rowCount),
               [rowCount](auto rows, auto cols) { return rows == rowCount && cols <= 32; });
    openReader(coordinates, options.coordinates,
               fmt::format("the coordinates need 2 or 3 columns, and rows that divide {}", rowCount),
               [rowCount](auto rows, auto cols) { return rowCount % rows == 0 && (cols == 2 || cols == 3); });
  }

  bool isComplex() const { return matrix.isComplex() || (rhs && rhs->isComplex()) || (modes && modes->isComplex()); }

  matrix_market::Reader matrix;
  std::optional<matrix_market::Reader> rhs, coordinates, modes;
};

template <class Scalar>
Dense<Scalar> readDense(matrix_market::Reader& reader, const std::string& path) {
  const SparseMatrix<Scalar> sparse = reader.read<Scalar>();
  requireFinite(sparse, path);
  return sparse.toDense();
}

/// Returns \p embeddedRhs if it is not empty; otherwise a vector in the range of A, so that a singular system is
/// consistent.
template <class Scalar>
Dense<Scalar> makeDefaultRhs(const SparseMatrix<Scalar>& A, const Eigen::VectorXcd& embeddedRhs,
                             const std::string& path) {
  if (!embeddedRhs.allFinite()) throw std::runtime_error(path + ": the right-hand side is not finite");
  Dense<Scalar> v(A.cols(), 1);
  for (Eigen::Index i = 0; i < v.size(); ++i) v(i) = static_cast<double>(i + 1) / static_cast<double>(v.size());
  if (embeddedRhs.size() == 0) return A * v;
  if constexpr (Eigen::NumTraits<Scalar>::IsComplex) {
    return embeddedRhs;
  } else {
    return embeddedRhs.real();
  }
}

template <class Scalar>
void readSystem(InputFiles& files, const Options& options, LinearSystem<Scalar>& system) {
  files.matrix.read<Scalar>().swap(system.A);
  requireFinite(system.A, options.input);
  system.b = files.rhs ? readDense<Scalar>(*files.rhs, options.rhs)
                       : makeDefaultRhs(system.A, files.matrix.rhs(), options.input);
  if (system.b.rows() != system.A.rows()) system.b.transposeInPlace();
  if (files.coordinates) {
    const Eigen::MatrixXd points = readDense<double>(*files.coordinates, options.coordinates);
    system.blockSize = static_cast<int>(system.A.rows() / points.rows());
    if (system.blockSize == points.cols()) system.modes = Eigen_extras::rigidBodyModes(points);
  }
  if (files.modes) system.modes = readDense<Scalar>(*files.modes, options.modes);
}

/// For each column, a power of two near its largest magnitude. Dividing by it is exact, and keeps squared norms from
/// overflowing or underflowing.
template <class Scalar>
Eigen::VectorXd computeColumnScales(const Dense<Scalar>& b) {
  return b.cwiseAbs().colwise().maxCoeff().unaryExpr(
      [](double maxMagnitude) { return std::ldexp(1.0, std::clamp(std::ilogb(maxMagnitude), -1022, 1022)); });
}

template <class Scalar>
Report summarizeResult(const SolveResult<Scalar>& result) {
  return {{"method", result.name},
          {"iterations", result.iterations},
          {"residual", std::isfinite(result.residual) ? Report(result.residual) : Report()},
          {"seconds", result.seconds},
          {"outcome", result.isSolved() ? "solved" : result.errorMessage}};
}

template <class Scalar>
Report solveSystem(InputFiles& files, const Options& options, Progress& progress) {
  LinearSystem<Scalar> system;
  readSystem(files, options, system);
  const Eigen::VectorXd columnScales = computeColumnScales(system.b);
  system.b = system.b * columnScales.cwiseInverse().asDiagonal();

  Report attempts = Report::array();
  SolveResult<Scalar> best;
  runSolvers<Scalar>(system, options.limits, options.compare, progress, [&](SolveResult<Scalar> result) {
    if (result.isSolved()) result.x = result.x * columnScales.asDiagonal();
    if (result.isSolved() && !result.x.allFinite()) result.errorMessage = "the solution overflows";
    attempts.push_back(summarizeResult(result));
    if (attempts.size() == 1 || (result.isSolved() && (!best.isSolved() || result.seconds < best.seconds)))
      best = std::move(result);
  });

  Report report = {{"rows", system.A.rows()}, {"nonzeros", system.A.nonZeros()}, {"attempts", attempts}};
  report.update(summarizeResult(best));
  addNotes(report, files.matrix);
  for (const auto* file : {&files.rhs, &files.coordinates, &files.modes}) {
    if (*file) addNotes(report, **file);
  }
  if (system.blockSize > 1 && system.modes.size() == 0)
    report["notes"].push_back("the coordinates give no modes, since a point's unknowns are not one for each axis");
  if (!best.isSolved()) {
    report["error"] = options.input + ": not solved: " + best.errorMessage;
    return report;
  }
  if (best.residual > options.limits.tolerance)
    report["notes"].push_back("rounding x to double alone leaves a residual above the tolerance");
  report["code"] = best.declaration;
  progress.beginStage("writing");
  writeAtomically({{options.output, [&](const Sink& sink) { matrix_market::write(sink, best.x); }}});
  return report;
}

}  // namespace

Report runSolve(const Options& options, Progress& progress) {
  validateOutputPaths({options.output}, {options.input, options.rhs, options.coordinates, options.modes});
  progress.beginStage("reading");
  InputFiles files(options);
  return files.isComplex() ? solveSystem<Complex>(files, options, progress)
                           : solveSystem<double>(files, options, progress);
}

}  // namespace mtx
