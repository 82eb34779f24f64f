// SPDX-License-Identifier: MPL-2.0
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <Eigen_extras/AutoSolver>
#include <Eigen_extras/Direct>
#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>

#include "Peers.h"
#include "Sections.h"
#include "Table.h"
#include "Timing.h"

namespace bench {
namespace {

using namespace Eigen_extras;

/// Times solvers on one system. A solver that cannot beat the best time so far is stopped early or skipped.
template <class Scalar>
class SolverComparison {
 public:
  using RowMajorMatrix = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;
  using ColMajorMatrix = Eigen::SparseMatrix<Scalar>;
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;

  SolverComparison(const Problem& problem, const RowMajorMatrix& A, const Dense& b)
      : m_problem(problem), m_A(A), m_b(b), m_x(b), m_isHermitian(RowMajorMatrix(A.adjoint()).isApprox(A, 1e-14)) {
    m_productSeconds = measureMinSeconds([&] { m_x.noalias() = A * b; }, 0.01);
    m_factorizationFlops = SupernodalLDLT<RowMajorMatrix>().analyzePattern(A + RowMajorMatrix(A.adjoint())).flops() *
                           (m_isHermitian ? 1 : 2) * (Eigen::NumTraits<Scalar>::IsComplex ? 4 : 1);
  }

  double timeAutoSolver(std::string& method) {
    m_bestSeconds = kMissing;
    runSolver([&] {
      AutoSolver<RowMajorMatrix> solver;
      m_x = setNearNullspace(solver).setTolerance(kTolerance).compute(m_A).solve(m_b);
      method = solver.method();
      return solver.info() == Eigen::Success;
    });
    return m_bestSeconds;
  }

  /// \p expectedSeconds is the approximate time of at least one of our solvers, and sets the time limit.
  double timeOurBestSolver(double expectedSeconds) {
    m_bestSeconds = kMissing;
    m_limitSeconds = std::fmin(2 * expectedSeconds, kMaxSeconds);
    if (canBeFastest(m_factorizationFlops / 2e11)) {
      if (m_isHermitian) {
        runDirect<SupernodalLDLT<RowMajorMatrix>>(m_A);
      } else {
        runDirect<SupernodalLU<RowMajorMatrix>>(m_A);
      }
    }
    runWithPreconditioner<MultigridPreconditioner<Scalar>>(2);
    runWithPreconditioner<MulticolorGaussSeidel<Scalar>>(0.3);
    runIterative<Eigen::BiCGSTAB<RowMajorMatrix, OrderedIncompleteLUT<Scalar>>>(2);
    return m_bestSeconds;
  }

  /// The flop limits assume that Eigen's factorisations stay well below 5 GFLOP/s. The flops are counted for our
  /// ordering, which has less fill than Eigen's.
  double timeBestEigenSolver() {
    using NaturalCholesky = Eigen::IncompleteCholesky<Scalar, Eigen::Lower, Eigen::NaturalOrdering<int>>;
    m_bestSeconds = kMissing;
    m_limitSeconds = kMaxSeconds;
    const ColMajorMatrix colMajorA = m_A;
    const bool mayBeDefinite = m_isHermitian && (Dense(m_A.diagonal()).real().array() > 0).all();
    const bool isSmall = m_factorizationFlops < 2e10;
    if (mayBeDefinite && isSmall) runDirect<Eigen::SimplicialLDLT<ColMajorMatrix>>(colMajorA);
    if (!mayBeDefinite && isSmall) runDirect<Eigen::SparseLU<ColMajorMatrix>>(colMajorA);
    runWithPreconditioner<Eigen::DiagonalPreconditioner<Scalar>>(1);
    if (mayBeDefinite) runIterative<Cg<NaturalCholesky>>(3);
    if (!mayBeDefinite && isSmall && canBeFastest(m_factorizationFlops / 1e10))
      runIterative<Eigen::BiCGSTAB<RowMajorMatrix, Eigen::IncompleteLUT<Scalar>>>(10);
    return m_bestSeconds;
  }

 private:
  static constexpr double kMaxSeconds = 20;
  template <class Preconditioner>
  using Cg = Eigen::ConjugateGradient<RowMajorMatrix, kBothTriangles, Preconditioner>;

  bool canBeFastest(double seconds) const { return seconds < std::fmin(m_bestSeconds, m_limitSeconds); }

  template <class Solver>
  Solver& setNearNullspace(Solver& solver) const {
    if (m_problem.blockSize > 1) solver.setBlockSize(m_problem.blockSize);
    return solver.setNearNullspace(m_problem.modes);
  }

  /// Also tests the residual with each row scaled by its 1-norm, because penalty rows can dominate the plain norm.
  bool isSolved() const {
    const Vector residual = (m_b - m_A * m_x).cwiseAbs();
    const Vector terms = m_A.cwiseAbs() * m_x.cwiseAbs();
    const Vector rhs = m_b.cwiseAbs();
    const auto meetsTolerance = [&](const Vector& weights, double tolerance) {
      const auto computeNorm = [&](const Vector& v) { return v.cwiseProduct(weights).norm(); };
      return computeNorm(residual) <=
             tolerance * computeNorm(rhs) + std::min(30 * 0x1p-52 * computeNorm(terms), 1e-3 * computeNorm(rhs));
    };
    const Vector ones = Vector::Ones(rhs.size());
    return meetsTolerance(ones, 2 * kTolerance) && meetsTolerance(Vector(m_A.cwiseAbs() * ones).cwiseInverse(), 1e-4);
  }

  /// \p solve returns true if one of our solvers reports success. A short run close to the best time is repeated.
  void runSolver(const std::function<bool()>& solve) {
    bool reportedSuccess = false;
    double seconds = support::measureSeconds([&] { reportedSuccess = solve(); });
    const bool isCorrect = isSolved();
    verify(isCorrect || !reportedSuccess, m_problem.name + ": a solver of ours");
    if (!isCorrect) return;
    if (seconds < 1.5 && !(seconds > 1.5 * m_bestSeconds)) {
      const support::Stopwatch stopwatch;
      do {
        seconds = std::min(seconds, support::measureSeconds(solve));
      } while (stopwatch.seconds() < 0.05);
    }
    m_bestSeconds = std::fmin(m_bestSeconds, seconds);
  }

  template <class Solver, class MatrixType>
  void runDirect(const MatrixType& A) {
    runSolver([&] {
      const Solver solver(A);
      m_x = solver.info() == Eigen::Success ? Dense(solver.solve(m_b)) : m_b;
      constexpr bool kIsOurSolver = std::is_same_v<MatrixType, RowMajorMatrix>;
      return kIsOurSolver && solver.info() == Eigen::Success;
    });
  }

  template <class Preconditioner>
  void runWithPreconditioner(double productsPerIteration) {
    if (m_isHermitian) {
      runIterative<Cg<Preconditioner>>(productsPerIteration);
    } else {
      runIterative<Eigen::BiCGSTAB<RowMajorMatrix, Preconditioner>>(2 * productsPerIteration);
    }
  }

  /// \p productsPerIteration is a lower bound on the cost of an iteration, in matrix-vector products.
  template <class Solver>
  void runIterative(double productsPerIteration) {
    using Preconditioner = typename Solver::Preconditioner;
    runSolver([&] {
      Solver solver;
      const double budgetSeconds = std::fmin(m_bestSeconds, m_limitSeconds);
      solver.setTolerance(kTolerance)
          .setMaxIterations(20 + static_cast<Eigen::Index>(budgetSeconds / (productsPerIteration * m_productSeconds)));
      if constexpr (std::is_same_v<Preconditioner, MultigridPreconditioner<Scalar>>)
        setNearNullspace(solver.preconditioner());
      m_x = solver.compute(m_A).info() == Eigen::Success ? Dense(solver.solve(m_b)) : m_b;
      constexpr bool kIsOurSolver = std::is_final_v<Preconditioner>;
      return kIsOurSolver && solver.info() == Eigen::Success;
    });
  }

  const Problem& m_problem;
  const RowMajorMatrix& m_A;
  const Dense& m_b;
  Dense m_x;
  bool m_isHermitian;
  double m_productSeconds = 0;
  double m_factorizationFlops = 0;
  double m_bestSeconds = kMissing;
  double m_limitSeconds = kMaxSeconds;
};

template <class Scalar>
void addComparisonRow(Table& table, const Problem& problem, SolverComparison<Scalar> comparison) {
  std::string method;
  const double autoSeconds = comparison.timeAutoSolver(method);
  const double ourSeconds = comparison.timeOurBestSolver(autoSeconds);
  const double eigenSeconds = comparison.timeBestEigenSolver();
  verify(!std::isnan(autoSeconds) || std::isnan(ourSeconds),
         problem.name + ": AutoSolver fails where another of ours solves");
  table.addRow(problem.name + ": " + method,
               {1e3 * autoSeconds, ourSeconds / autoSeconds, eigenSeconds / autoSeconds,
                std::fmin(eigenSeconds, getBestPeerSeconds(problem.name)) / autoSeconds},
               problem.A.rows() >= 1000);
}

}  // namespace

void benchAuto(const Inputs& inputs) {
  Table table("AutoSolver against the fastest solver of each group; in brackets under 1,000 rows",
              {"ms", "vs ours*", "vs stock Eigen*", "vs that and the peers of earlier sections*"});
  inputs.forEachFile([&](const Problem& problem) {
    if (problem.A.coeffs().isOnes()) return;
    if (problem.isComplex()) {
      addComparisonRow(table, problem,
                       SolverComparison<std::complex<double>>(problem, problem.complexA, problem.complexB));
    } else {
      addComparisonRow(table, problem, SolverComparison<double>(problem, problem.A, problem.b));
    }
  });
}

}  // namespace bench
