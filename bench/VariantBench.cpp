// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>

#include "Sections.h"
#include "Solvers.h"
#include "Table.h"
#include "TimedCg.h"
#include "support/fem/Dirichlet.h"

namespace bench {
namespace {

/// Returns the times of Gauss-Seidel CG, multigrid CG and the ordering, in seconds.
template <int UpLo = kBothTriangles, class MatrixType>
Eigen::Array3d timeVariant(const Problem& problem, const MatrixType& A, double tolerance = kTolerance) {
  using Scalar = typename MatrixType::Scalar;
  const Eigen::Matrix<Scalar, Eigen::Dynamic, 1> b = problem.b.cast<Scalar>();
  const auto getVerifiedSeconds = [&](const RunResult& result) {
    return verifyResidual(problem, result, true, tolerance,
                          Eigen::NumTraits<typename MatrixType::RealScalar>::epsilon())
        .seconds;
  };
  Eigen::PermutationMatrix<Eigen::Dynamic> order;
  const double orderingSeconds = measureMinSeconds([&] { Eigen_extras::ParallelRCMOrdering<int>()(A, order); });
  verify(Eigen_extras::bandwidth(problem.A, order.inverse()) <= Eigen_extras::bandwidth(problem.A),
         problem.name + ": the band grew");
  return {
      getVerifiedSeconds(timeCg<Eigen_extras::MulticolorGaussSeidel<Scalar>, UpLo>(A, b, tolerance, kKeepDefaults)),
      getVerifiedSeconds(timeCg<Eigen_extras::MultigridPreconditioner<Scalar>, UpLo>(A, b, tolerance, kKeepDefaults)),
      orderingSeconds};
}

void compareVariants(const Problem& problem) {
  using ColMajorMatrix = Eigen::SparseMatrix<double>;
  Table table("Time relative to row-major with both triangles: " + problem.name,
              {"Gauss-Seidel CG", "multigrid CG", "ordering"});
  const Matrix& A = problem.A;
  Eigen::Array3d baseline = timeVariant(problem, A);
  const auto addRow = [&](const char* name, const Eigen::Array3d& seconds) {
    table.addRow(name, {seconds[0] / baseline[0], seconds[1] / baseline[1], seconds[2] / baseline[2]});
  };
  addRow("column-major", timeVariant(problem, ColMajorMatrix(A)));
  addRow("column-major, Lower", timeVariant<Eigen::Lower>(problem, ColMajorMatrix(A.triangularView<Eigen::Lower>())));
  addRow("row-major, Lower", timeVariant<Eigen::Lower>(problem, Matrix(A.triangularView<Eigen::Lower>())));
  addRow("row-major, Upper", timeVariant<Eigen::Upper>(problem, Matrix(A.triangularView<Eigen::Upper>())));
  addRow("both stored, Lower", timeVariant<Eigen::Lower>(problem, ColMajorMatrix(A)));
  addRow("Map", timeVariant(problem, Eigen::Map<const Matrix>(A.rows(), A.cols(), A.nonZeros(), A.outerIndexPtr(),
                                                              A.innerIndexPtr(), A.valuePtr())));
  Matrix uncompressed = A;
  uncompressed.reserve(Eigen::VectorXi::Constant(A.rows(), 3));
  addRow("uncompressed", timeVariant(problem, uncompressed));
  addRow("64-bit indices", timeVariant(problem, Eigen::SparseMatrix<double, Eigen::RowMajor, std::int64_t>(A)));
  addRow(
      "complex",
      timeVariant(problem, Eigen::SparseMatrix<std::complex<double>, Eigen::RowMajor>(A.cast<std::complex<double>>())));
  baseline = timeVariant(problem, A, 1e-4);
  addRow("float, both to 1e-4",
         timeVariant(problem, Eigen::SparseMatrix<float, Eigen::RowMajor>(A.cast<float>()), 1e-4));
}

}  // namespace

void benchVariants(const Inputs& inputs) {
  if (inputs.isSelected("box-mesh")) {
    const fem::Mesh mesh = fem::makeBoxMesh({1, 1, 1}, 0.018);
    compareVariants(
        makeProblem("box-mesh", fem::Dirichlet(fem::findLeftmostNodes(mesh)).reduce(fem::assembleStiffness(mesh))));
  }
  if (inputs.isSelected("square-grid")) compareVariants(makeProblem("square-grid", support::makeStencil5(500, 400)));
}

}  // namespace bench
