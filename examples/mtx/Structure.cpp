// SPDX-License-Identifier: MPL-2.0
// The commands that use the sparsity pattern: info and reorder.
#include <Eigen_extras/Ordering>

#include "Commands.h"
#include "OutputFiles.h"
#include "Properties.h"
#include "Spy.h"
#include "support/matrix_market/Writer.h"

namespace mtx {
namespace {

/// The pattern of \p A as ones, plus the identity, so that Gauss-Seidel's colouring cannot fail on a zero diagonal.
template <class Scalar>
SparseMatrix<double> makePatternWithDiagonal(const SparseMatrix<Scalar>& A) {
  SparseMatrix<double> identity(A.rows(), A.cols());
  identity.setIdentity();
  return A.unaryExpr([](const Scalar&) { return 1.0; }) + identity;
}

template <class Scalar>
Report analyzeMatrix(const SparseMatrix<Scalar>& A, const matrix_market::Header& header, Progress& progress) {
  progress.beginStage("analysing");
  Report report = {{"rows", A.rows()},
                   {"columns", A.cols()},
                   {"nonzeros", A.nonZeros()},
                   {"field", getKeyword(header.field)},
                   {"declared_symmetry", getKeyword(header.symmetry)}};
  if (A.rows() != A.cols()) return report;
  report["symmetry"] = getKeyword(detectSymmetry(A));
  report["zero_diagonals"] = countZeroDiagonals(A);
  report["components"] = Eigen_extras::components(A);
  report["bandwidth"] = Eigen_extras::bandwidth(A);
  report["profile"] = Eigen_extras::profile(A);
  report["colors"] = countGreedyColors(makePatternWithDiagonal(A));
  return report;
}

template <class Scalar>
SpyPanel makeSpyPanel(const std::string& title, const SparseMatrix<Scalar>& A, Eigen::Index bandwidth) {
  return {title + ": bandwidth " + std::to_string(bandwidth), A.rows(), A.outerIndexPtr(), A.innerIndexPtr()};
}

template <class Scalar>
Report reorderMatrix(const SparseMatrix<Scalar>& A, const matrix_market::Header& header, const Options& options,
                     Progress& progress) {
  progress.beginStage("ordering");
  Eigen_extras::RCMOptions rcmOptions;
  if (options.thorough) rcmOptions.effort = Eigen_extras::RCMEffort::Thorough;
  const Stopwatch stopwatch;
  const auto P = Eigen_extras::rcmPermutation(A, rcmOptions);
  const double seconds = stopwatch.seconds();

  const SparseMatrix<Scalar> permuted = Eigen_extras::permuteSymmetric(A, P);
  const Eigen::Index bandwidthBefore = Eigen_extras::bandwidth(A);
  const Eigen::Index bandwidthAfter = Eigen_extras::bandwidth(permuted);
  Report report = {{"rows", A.rows()},
                   {"nonzeros", A.nonZeros()},
                   {"bandwidth_before", bandwidthBefore},
                   {"bandwidth_after", bandwidthAfter},
                   {"profile_before", Eigen_extras::profile(A)},
                   {"profile_after", Eigen_extras::profile(permuted)},
                   {"seconds", seconds}};

  progress.beginStage("writing");
  const auto writeMatrix = [&](const Sink& sink) {
    matrix_market::write(sink, permuted, header.field, header.symmetry);
  };
  const auto writePermutation = [&](const Sink& sink) {
    matrix_market::write(sink, Eigen::VectorXi(P.indices().array() + 1));
  };
  const auto writeSpyImage = [&](const Sink& sink) {
    sink(renderSpyImage({makeSpyPanel("Before", A, bandwidthBefore), makeSpyPanel("After", permuted, bandwidthAfter)}));
  };
  writeAtomically(
      {{options.output, writeMatrix}, {options.permutation, writePermutation}, {options.spy, writeSpyImage}});
  return report;
}

}  // namespace

Report runInfo(const Options& options, Progress& progress) {
  progress.beginStage("reading");
  matrix_market::Reader reader(options.input);
  Report report = reader.isComplex() ? analyzeMatrix(reader.read<Complex>(), reader.header(), progress)
                                     : analyzeMatrix(reader.read<double>(), reader.header(), progress);
  addNotes(report, reader);
  return report;
}

Report runReorder(const Options& options, Progress& progress) {
  validateOutputPaths({options.output, options.permutation, options.spy}, {options.input});
  progress.beginStage("reading");
  matrix_market::Reader reader(options.input);
  requireSquare(reader.header(), options.input);
  Report report = reader.isComplex() ? reorderMatrix(reader.read<Complex>(), reader.header(), options, progress)
                                     : reorderMatrix(reader.read<double>(), reader.header(), options, progress);
  addNotes(report, reader);
  return report;
}

}  // namespace mtx
