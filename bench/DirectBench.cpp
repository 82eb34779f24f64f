// SPDX-License-Identifier: MPL-2.0
#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>
#include <Eigen_extras/Direct>

#include "Peers.h"
#include "Sections.h"
#include "Table.h"
#include "TimedDirect.h"
#include "support/Definite.h"

namespace bench {
namespace {

using namespace Eigen_extras;
using ColMajorMatrix = Eigen::SparseMatrix<double>;

/// Above this flop count, Eigen's solvers and the peers' minimum degree orderings take minutes, and are skipped.
constexpr double kMaxEigenDirectFlops = 2e10;

double computeBackwardError(const Problem& problem, const Vector& x) {
  if (x.size() == 0) return kMissing;
  return (problem.b - problem.A * x).cwiseAbs().maxCoeff() /
         (problem.A.cwiseAbs() * x.cwiseAbs() + problem.b.cwiseAbs()).maxCoeff();
}

/// Returns an empty result if the backward error is too large.
RunResult verifyBackwardError(const Problem& problem, const RunResult& result, bool isOurSolver) {
  const bool isCorrect = computeBackwardError(problem, result.x) < (isOurSolver ? 1e-14 : 1e-9);
  verify(isCorrect || !isOurSolver || result.reportedFailure, problem.name + ": a direct solve");
  return isCorrect ? result : RunResult();
}

template <class Solver>
RunResult timeAndVerify(const Problem& problem, bool isOurSolver = true) {
  return verifyBackwardError(problem, timeDirect<Solver>(ColMajorMatrix(problem.A), problem.b), isOurSolver);
}

struct PeerConfiguration {
  int ranks;  ///< See PeerRunner::run.
  std::string options;
};

/// Runs a direct solver of another library.
class DirectPeerRunner {
 public:
  explicit DirectPeerRunner(const Problem& problem) : m_problem(problem), m_runner(problem) {}

  /// Returns the minimum of each measurement over \p configurations.
  RunResult measureBest(const std::string& peer, const std::vector<PeerConfiguration>& configurations) const {
    RunResult best;
    for (const auto& [ranks, options] : configurations) {
      const RunResult result = verifyBackwardError(m_problem, m_runner.run(peer, ranks, options), false);
      recordPeerSeconds(m_problem.name, result.seconds);
      best.seconds = std::fmin(best.seconds, result.seconds);
      if (result.x.size() > 0) best.x = result.x;
      best.phases.factorizeSeconds = std::fmin(best.phases.factorizeSeconds, result.phases.factorizeSeconds);
      best.phases.solveSeconds = std::fmin(best.phases.solveSeconds, result.phases.solveSeconds);
      best.phases.peakBytes = std::fmin(best.phases.peakBytes, result.phases.peakBytes);
    }
    return best;
  }

 private:
  const Problem& m_problem;
  PeerRunner m_runner;
};

/// Visits the files that are neither complex nor pattern-only.
void forEachRealSystem(const Inputs& inputs, const std::function<void(const Problem&)>& visit) {
  inputs.forEachFile([&](const Problem& problem) {
    if (!problem.isComplex() && !problem.A.coeffs().isOnes()) visit(problem);
  });
}

/// An ordering functor that returns a precomputed permutation.
struct PrecomputedOrdering {
  using PermutationType = Eigen::PermutationMatrix<Eigen::Dynamic>;
  static inline Eigen::VectorXi order;
  void operator()(const ColMajorMatrix& /*graph*/, PermutationType& P) const { P.indices() = order; }
};

double countFlops(const Matrix& A, const Eigen::VectorXi& order) {
  PrecomputedOrdering::order = order;
  const Matrix magnitudes = A.cwiseAbs();
  return SupernodalLDLT<Matrix, Eigen::Lower, PrecomputedOrdering>()
      .analyzePattern(magnitudes + Matrix(magnitudes.transpose()))
      .flops();
}

}  // namespace

void benchLdlt(const Inputs& inputs) {
  Table table(
      "SupernodalLDLT: analysis, factorisation and one solve; in brackets under 1,000 rows",
      {"ms", "vs CHOLMOD*", "factorize*", "solve*", "peak memory / CHOLMOD's*", "vs Pardiso*", "vs SimplicialLDLT*"});
  forEachRealSystem(inputs, [&](const Problem& problem) {
    if (!problem.isSymmetric()) return;
    const RunResult ourResult = timeAndVerify<SupernodalLDLT<ColMajorMatrix>>(problem);
    if (std::isnan(ourResult.seconds)) return;
    const SupernodalLDLT<Matrix> ldlt(problem.A);
    const bool isSmall = ldlt.flops() < kMaxEigenDirectFlops;
    const std::string definiteness = ldlt.inertia().negative == 0 ? "definite" : "indefinite";
    const DirectPeerRunner peers(problem);
    const RunResult cholmod = peers.measureBest(
        "suitesparse", {{kOneThread, "metis"}, {isSmall ? kOneThread : 0, isSmall ? "amd" : "metis"}});
    const RunResult pardiso = isSmall ? peers.measureBest("pardiso", {{0, definiteness}, {0, definiteness + " degree"}})
                                      : peers.measureBest("pardiso", {{0, definiteness}});
    const RunResult simplicial = isSmall && (ldlt.inertia().negative == 0 || ldlt.inertia().positive == 0)
                                     ? timeAndVerify<Eigen::SimplicialLDLT<ColMajorMatrix>>(problem, false)
                                     : RunResult();
    table.addRow(problem.name,
                 {1e3 * ourResult.seconds, cholmod.seconds / ourResult.seconds,
                  cholmod.phases.factorizeSeconds / ourResult.phases.factorizeSeconds,
                  cholmod.phases.solveSeconds / ourResult.phases.solveSeconds,
                  ourResult.seconds > 0.05 ? ourResult.phases.peakBytes / cholmod.phases.peakBytes : kMissing,
                  pardiso.seconds / ourResult.seconds, simplicial.seconds / ourResult.seconds},
                 problem.A.rows() >= 1000);
  });
}

void benchLu(const Inputs& inputs) {
  Table table("LU: analysis, factorisation and one solve",
              {"SupernodalLU, ms", "vs UMFPACK*", "backward error / UMFPACK's*", "SparseLU with RCM vs default*",
               "SupernodalLU with RCM vs the same*"});
  forEachRealSystem(inputs, [&](const Problem& problem) {
    using Rcm = ParallelRCMOrdering<int>;
    if (problem.A.rows() > 50000 && support::isDefinite(problem.A)) return;  // Covered by benchLdlt.
    const RunResult ourResult = timeAndVerify<SupernodalLU<ColMajorMatrix>>(problem);
    if (std::isnan(ourResult.seconds)) return;
    const RunResult umfpack = DirectPeerRunner(problem).measureBest("suitesparse", {{kOneThread, "umfpack"}});
    const bool isSmall = SupernodalLU<Matrix>().analyzePattern(problem.A).flops() < kMaxEigenDirectFlops / 2;
    const double eigenSeconds =
        isSmall ? timeAndVerify<Eigen::SparseLU<ColMajorMatrix>>(problem, false).seconds : kMissing;
    table.addRow(
        problem.name,
        {1e3 * ourResult.seconds, umfpack.seconds / ourResult.seconds,
         computeBackwardError(problem, ourResult.x) / computeBackwardError(problem, umfpack.x),
         isSmall ? eigenSeconds / timeAndVerify<Eigen::SparseLU<ColMajorMatrix, Rcm>>(problem).seconds : kMissing,
         isSmall ? eigenSeconds / timeAndVerify<SupernodalLU<ColMajorMatrix, Rcm>>(problem).seconds : kMissing});
  });
}

void benchDissection(const Inputs& inputs) {
  Table table("NestedDissectionOrdering against METIS; in brackets under 1,000 rows",
              {"ms", "flops / METIS's*", "time / METIS's*"});
  inputs.forEachFile([&](const Problem& problem) {
    const RunResult metis = PeerRunner(problem).run("suitesparse", kOneThread, "order");
    if (std::isnan(metis.seconds)) return;
    Eigen::PermutationMatrix<Eigen::Dynamic> P;
    const double seconds = measureMinSeconds([&] { NestedDissectionOrdering<>()(problem.A, P); }, 0.1);
    table.addRow(problem.name,
                 {1e3 * seconds, countFlops(problem.A, P.indices()) / countFlops(problem.A, metis.x.cast<int>()),
                  seconds / metis.seconds},
                 problem.A.rows() >= 1000);
  });
}

}  // namespace bench
