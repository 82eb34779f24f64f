// SPDX-License-Identifier: MPL-2.0
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <Eigen_extras/AutoSolver>
#include <Eigen_extras/Direct>

#include "Sections.h"
#include "Table.h"

namespace bench {
namespace {

/// Solves A x = b for a known x, and compares the error of each of our solvers with the smallest error of Eigen's.
template <class Scalar>
class AccuracyComparison {
 public:
  using Sparse = Eigen::SparseMatrix<Scalar>;
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

  AccuracyComparison(std::string name, const Sparse& A)
      : m_name(std::move(name)),
        m_A(A),
        m_x(Vector::LinSpaced(A.rows(), 1, static_cast<double>(A.rows()))
                .array()
                .sin()
                .matrix()
                .template cast<Scalar>()),
        m_b(A * m_x) {}

  void addRow(Table& table) {
    using namespace Eigen_extras;
    const bool isHermitian = Sparse(m_A.adjoint()).isApprox(m_A, 1e-15);
    const bool hasPositiveDiagonal = (Dense(m_A.diagonal()).real().array() > 0).all();
    const Eigen::SparseMatrix<double> magnitudes = m_A.cwiseAbs();
    const double flops = SupernodalLDLT<Matrix>()
                             .analyzePattern(magnitudes + Eigen::SparseMatrix<double>(magnitudes.transpose()))
                             .flops();
    if (isHermitian && flops < kMaxEigenFlops) m_eigenError = computeError<Eigen::SimplicialLDLT<Sparse>>();
    // Without pivoting, only a definite matrix is solved stably.
    const bool needsLu = !isHermitian || !hasPositiveDiagonal || !(m_eigenError < kMaxSolvedError);
    if (flops < (needsLu ? kMaxEigenFlops : kMaxEigenFlops / 100))
      m_eigenError = std::fmin(m_eigenError, computeError<Eigen::SparseLU<Sparse>>());

    table.addRow(m_name,
                 {std::log10(m_eigenError + kRoundingError),
                  isHermitian ? computeErrorRatio<SupernodalLDLT<Sparse>>("SupernodalLDLT") : kMissing,
                  computeErrorRatio<SupernodalLU<Sparse>>("SupernodalLU"),
                  computeErrorRatio<Eigen::SparseLU<Sparse, AutoOrdering<int>>>("SparseLU"),
                  computeErrorRatio<AutoSolver<Sparse>>("AutoSolver")},
                 m_eigenError < kMaxSolvedError);
  }

 private:
  static constexpr double kMaxEigenFlops = 1e11;
  static constexpr double kMaxSolvedError = 0.1;
  static constexpr double kRoundingError = std::numeric_limits<double>::epsilon();
  static constexpr double kMaxErrorRatio = 100;

  /// NaN unless the solver reports `Success`.
  template <class Solver>
  double computeError() const {
    const Solver solver(m_A);
    if (solver.info() != Eigen::Success) return kMissing;
    const Dense x = solver.solve(m_b);
    return solver.info() == Eigen::Success ? (x - m_x).norm() / m_x.norm() : kMissing;
  }

  /// Returns the error of \p Solver divided by Eigen's, after adding kRoundingError to both.
  template <class Solver>
  double computeErrorRatio(const std::string& solver) const {
    const double error = computeError<Solver>();
    const double ratio = (error + kRoundingError) / (m_eigenError + kRoundingError);
    if (m_eigenError < kMaxSolvedError) {
      verify(!std::isnan(error), m_name + ": " + solver + " refuses a system that Eigen solves");
      verify(!(ratio > kMaxErrorRatio), m_name + ": " + solver + " has over 100 times Eigen's error");
    }
    return ratio;
  }

  std::string m_name;
  const Sparse& m_A;
  Dense m_x;
  Dense m_b;
  double m_eigenError = kMissing;
};

}  // namespace

void benchAccuracy(const Inputs& inputs) {
  Table table("Error of x relative to the most accurate of Eigen's direct solvers; in brackets where those fail",
              {"log10 of Eigen's", "SupernodalLDLT*", "SupernodalLU*", "SparseLU*", "AutoSolver*"});
  inputs.forEachFile([&](const Problem& problem) {
    if (problem.isComplex()) {
      AccuracyComparison<std::complex<double>>(problem.name, problem.complexA).addRow(table);
    } else {
      AccuracyComparison<double>(problem.name, problem.A).addRow(table);
    }
  });
}

}  // namespace bench
