// SPDX-License-Identifier: MPL-2.0
#include <Eigen/SparseCholesky>
#include <Eigen_extras/Direct>

#include "Sections.h"
#include "Table.h"
#include "TimedDirect.h"
#include "support/Stencils.h"

namespace bench {
namespace {

using ColumnMatrix = Eigen::SparseMatrix<double>;
using Llt = Eigen_extras::SupernodalLLT<ColumnMatrix>;

template <template <class, int, class> class Solver, class Ordering>
using Simplicial = Solver<ColumnMatrix, Eigen::Lower, Ordering>;

/// Visits the positive definite files, each with its factors.
void forEachDefiniteSystem(const Inputs& inputs,
                           const std::function<void(const Problem&, const ColumnMatrix&, Llt&)>& visit) {
  inputs.forEachFile([&](const Problem& problem) {
    if (problem.isComplex() || problem.A.coeffs().isOnes() || !problem.isSymmetric()) return;
    const ColumnMatrix A = problem.A;
    Llt llt(A);
    if (llt.info() == Eigen::Success) visit(problem, A, llt);
  });
}

void verifySolution(const Problem& problem, const Vector& x, const Vector& b, const std::string& subject) {
  const double terms = (problem.A.cwiseAbs() * x.cwiseAbs() + b.cwiseAbs()).maxCoeff();
  verify((b - problem.A * x).cwiseAbs().maxCoeff() < 1e-12 * terms, problem.name + ": " + subject);
}

template <class Solver>
double timeComputeAndSolve(const Problem& problem, const ColumnMatrix& A) {
  Vector x;
  const double seconds = support::measureSeconds([&] {
    const Solver solver(A);
    x = solver.solve(problem.b);
  });
  verifySolution(problem, x, problem.b, "a Cholesky solve");
  return seconds;
}

/// Returns the default solver's time over ours, and ours over that of `OwnClass`. The last two run in turn.
template <template <class, int, class> class Solver, class OwnClass>
std::pair<double, double> compareSimplicial(const Problem& problem, const ColumnMatrix& A, bool includesDefault) {
  constexpr int kRunCount = 3;
  double seconds = kMissing;
  double ownSeconds = kMissing;
  for (int run = 0; run < kRunCount; ++run) {
    seconds = std::fmin(seconds, timeComputeAndSolve<Simplicial<Solver, Eigen_extras::AutoOrdering<int>>>(problem, A));
    ownSeconds = std::fmin(ownSeconds, timeComputeAndSolve<OwnClass>(problem, A));
  }
  double defaultSeconds = kMissing;
  for (int run = 0; run < kRunCount && includesDefault && !(defaultSeconds > 1); ++run)
    defaultSeconds =
        std::fmin(defaultSeconds, timeComputeAndSolve<Simplicial<Solver, Eigen::AMDOrdering<int>>>(problem, A));
  return {defaultSeconds / seconds, seconds / ownSeconds};
}

}  // namespace

void benchSimplicial(const Inputs& inputs) {
  constexpr double kMaxDefaultFlops = 2e10;  // Above this, Eigen's own code takes a minute or more.
  Table table("Eigen's Cholesky solvers with AutoOrdering: analysis, factorisation and one solve",
              {"SimplicialLLT vs its default*", "time / SupernodalLLT's*", "SimplicialLDLT vs its default*",
               "time / SupernodalLDLT's*"});
  forEachDefiniteSystem(inputs, [&](const Problem& problem, const ColumnMatrix& A, Llt& factors) {
    const bool isSmall = factors.flops() < kMaxDefaultFlops;
    factors = Llt();
    const auto llt = compareSimplicial<Eigen::SimplicialLLT, Llt>(problem, A, isSmall);
    const auto ldlt =
        compareSimplicial<Eigen::SimplicialLDLT, Eigen_extras::SupernodalLDLT<ColumnMatrix>>(problem, A, isSmall);
    table.addRow(problem.name, {llt.first, llt.second, ldlt.first, ldlt.second});
  });
}

void benchFactors(const Inputs& inputs) {
  Table table("SupernodalLLT: the selected inverse and the half solves",
              {"factorize, ms", "selected inverse / factorize*", "its peak memory / factorBytes()*",
               "inverse diagonal / factorize*", "L / solve*", "U / solve*", "unit vector / solve*"});
  forEachDefiniteSystem(inputs, [&](const Problem& problem, const ColumnMatrix& A, Llt& llt) {
    const double factorizeSeconds = measureMinSeconds([&] { llt.factorize(A); });
    ColumnMatrix selected;
    const double peakBytes = measurePeakBytes([&] { selected = llt.computeSelectedInverse(); });
    const double selectedSeconds = measureMinSeconds([&] { selected = llt.computeSelectedInverse(); });
    Vector diagonal;
    const double diagonalSeconds = measureMinSeconds([&] { diagonal = llt.computeInverseDiagonal(); });

    constexpr double kSolveBudgetSeconds = 0.15;
    const Vector unit = Vector::Unit(A.rows(), A.rows() / 3);
    Vector column;
    const double unitSeconds = measureMinSeconds([&] { column = llt.solve(unit); }, kSolveBudgetSeconds);
    verifySolution(problem, column, unit, "a column of the inverse");
    double error = 0;
    for (ColumnMatrix::InnerIterator it(selected, A.rows() / 3); it; ++it)
      error += std::abs(it.value() - column[it.row()]);
    verify(selected.nonZeros() >= A.rows() && error < 1e-4 * column.norm() &&
               diagonal.isApprox(Vector(selected.diagonal())),
           problem.name + ": the selected inverse");

    // With a sparse b, the forward solve would skip fronts.
    const Vector b = support::makeRandomVector(A.rows(), 1);
    Vector x;
    const double solveSeconds = measureMinSeconds([&] { x = llt.solve(b); }, kSolveBudgetSeconds);
    const Vector permuted = llt.permutationP() * b;
    Vector half;
    const double lowerSeconds = measureMinSeconds([&] { half = llt.matrixL().solve(permuted); }, kSolveBudgetSeconds);
    const double upperSeconds = measureMinSeconds([&] { x = llt.matrixU().solve(half); }, kSolveBudgetSeconds);
    verifySolution(problem, llt.permutationPinv() * x, b, "two half solves");
    table.addRow(problem.name, {1e3 * factorizeSeconds, selectedSeconds / factorizeSeconds,
                                peakBytes / static_cast<double>(llt.factorBytes()), diagonalSeconds / factorizeSeconds,
                                lowerSeconds / solveSeconds, upperSeconds / solveSeconds, unitSeconds / solveSeconds});
  });
}

}  // namespace bench
