// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/Ordering>

#include "PeakMemory.h"
#include "Peers.h"
#include "Sections.h"
#include "Solvers.h"
#include "Table.h"
#include "Timing.h"
#include "support/BoostOrderings.h"

namespace bench {
namespace {

using Eigen_extras::RCMAlgorithm;
using Eigen_extras::RCMEffort;
using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic>;

struct TimedOrdering {
  double milliseconds;
  Permutation P;  ///< Maps old to new indices. bandwidth() and profile() throw if it is invalid.
};

template <class Functor, class MatrixType>
TimedOrdering timeFunctor(const MatrixType& A) {
  Permutation order;
  const double seconds = measureMinSeconds([&] { Functor()(A, order); }, A.nonZeros() > 1000000 ? 0.6 : 0.1);
  return {1e3 * seconds, order.inverse()};
}

template <RCMAlgorithm Algorithm = RCMAlgorithm::Auto>
TimedOrdering timeRcm(const Matrix& A) {
  return timeFunctor<Eigen_extras::ParallelRCMOrdering<int, Algorithm>>(A);
}

template <class Function>
TimedOrdering timeCall(const Function& computePermutation) {
  Permutation P;
  return {1e3 * measureMinSeconds([&] { P = computePermutation(); }, 0.1), P};
}

double computeBandwidth(const Matrix& A, const TimedOrdering& ordering) {
  return static_cast<double>(Eigen_extras::bandwidth(A, ordering.P));
}

/// Returns the lower triangle of \p A if \p keepsLowerOnly; otherwise \p A without a tenth of its upper entries.
Matrix makeUnsymmetric(Matrix A, bool keepsLowerOnly) {
  A.prune([=](Eigen::Index i, Eigen::Index j, double) { return j <= i || (!keepsLowerOnly && (i + 3 * j) % 10 != 0); });
  return A;
}

double measurePermuteSpeedUp(const Problem& problem, const Permutation& P) {
  Matrix actual;
  Matrix expected;
  const double ourSeconds = measureMinSeconds([&] { Eigen_extras::permuteSymmetric(problem.A, P).swap(actual); });
  const double eigenSeconds = measureMinSeconds([&] {
    Matrix result;
    result = problem.A.twistedBy(P);
    result.swap(expected);
  });
  verify((actual * problem.b - expected * problem.b).norm() <= 1e-12 * (expected * problem.b).norm(),
         problem.name + ": permuteSymmetric");
  return eigenSeconds / ourSeconds;
}

}  // namespace

void benchOrdering(const Inputs& inputs) {
  struct Row {
    std::string name;
    std::vector<double> ratios, otherCosts;
  };
  std::vector<Row> rows;
  {
    Table timeTable("Ordering time by algorithm and threads (ms)",
                    {"Boost", "PETSc", "Serial", "Leveled 1", "Leveled", "Bucket 1", "Bucket", "Unordered 1",
                     "Unordered", "Auto 1", "Auto"});
    inputs.forEachWorkload([&](const Problem& problem) {
      const Matrix& A = problem.A;
      const TimedOrdering boost = [&] {
        support::BoostGraph graph(A);
        return timeCall([&] { return graph.computeRcmPermutation(); });
      }();
      const RunResult petsc = PeerRunner(problem).run("petsc", 1, "-rcm");
      // Throws if PETSc's result is not a permutation.
      if (petsc.x.size() > 0) computeBandwidth(A, {0, Permutation(Eigen::VectorXi(petsc.x.cast<int>()))});
      const TimedOrdering ourResult = timeRcm(A);
      const auto verifyAndGetMilliseconds = [&](const TimedOrdering& other) {
        verify(other.P.indices() == ourResult.P.indices(), problem.name + ": the permutations differ");
        return other.milliseconds;
      };
      const double petscMs = 1e3 * petsc.seconds;
      std::vector<double> milliseconds{boost.milliseconds, petscMs,
                                       verifyAndGetMilliseconds(timeRcm<RCMAlgorithm::Serial>(A))};
      // Appends the times on one thread and on all threads, and returns both.
      const auto appendTimes = [&](TimedOrdering (*timeAlgorithm)(const Matrix&)) {
        const double oneThreadMs = verifyAndGetMilliseconds(runWithThreads(1, [&] { return timeAlgorithm(A); }));
        const double allThreadsMs = verifyAndGetMilliseconds(timeAlgorithm(A));
        milliseconds.insert(milliseconds.end(), {oneThreadMs, allThreadsMs});
        return std::pair(oneThreadMs, allThreadsMs);
      };
      const double leveledMs = appendTimes(timeRcm<RCMAlgorithm::Leveled>).second;
      const double bucketMs = appendTimes(timeRcm<RCMAlgorithm::Bucket>).second;
      const double unorderedMs = appendTimes(timeRcm<RCMAlgorithm::Unordered>).second;
      const auto [autoOneThreadMs, autoMs] = appendTimes(timeRcm<RCMAlgorithm::Auto>);
      timeTable.addRow(problem.name, milliseconds);
      Permutation order;
      const double extraBytes = measurePeakBytes([&] { Eigen_extras::ParallelRCMOrdering<int>()(A, order); });
      rows.push_back({problem.name,
                      {boost.milliseconds / autoMs, petscMs / autoMs, autoOneThreadMs / autoMs,
                       boost.milliseconds / leveledMs, boost.milliseconds / bucketMs, boost.milliseconds / unorderedMs,
                       computeBandwidth(A, ourResult) / computeBandwidth(A, boost)},
                      {verifyAndGetMilliseconds(timeRcm(makeUnsymmetric(A, true))) / autoMs,
                       verifyAndGetMilliseconds(timeRcm(makeUnsymmetric(A, false))) / autoMs,
                       extraBytes / static_cast<double>(A.rows()), measurePermuteSpeedUp(problem, ourResult.P)}});
    });
  }
  {
    Table ratioTable("Ordering ratios", {"Auto vs Boost*", "vs PETSc*", "vs 1 thread*", "Leveled vs Boost*", "Bucket*",
                                         "Unordered*", "bandwidth / Boost's*"});
    for (const Row& row : rows) ratioTable.addRow(row.name, row.ratios);
  }
  Table otherCostTable("Other costs of ordering", {"one triangle / symmetric*", "unsymmetric / symmetric*",
                                                   "peak bytes per row", "permuteSymmetric vs twistedBy*"});
  for (const Row& row : rows) otherCostTable.addRow(row.name, row.otherCosts);
}

void benchBandwidth(const Inputs& inputs) {
  Table table("Bandwidth of rcmPermutation",
              {"input", "Boost", "Fast", "Thorough", "Fast / Boost*", "Thorough / Boost*", "Fast vs Boost*",
               "Thorough time / Fast*", "one triangle time / Fast*"});
  inputs.forEachFile([&](const Problem& problem) {
    const Matrix& A = problem.A;
    if (Eigen_extras::bandwidth(A) == 0) return;
    support::BoostGraph graph(A);
    const Matrix triangle = makeUnsymmetric(A + Matrix(A.transpose()), true);
    const TimedOrdering boost = timeCall([&] { return graph.computeRcmPermutation(); });
    const TimedOrdering fast = timeCall([&] { return Eigen_extras::rcmPermutation(A); });
    const TimedOrdering thorough = timeCall([&] {
      return Eigen_extras::rcmPermutation(A, {RCMAlgorithm::Auto, RCMEffort::Thorough});
    });
    const TimedOrdering fromTriangle = timeCall([&] { return Eigen_extras::rcmPermutation(triangle); });
    verify(fromTriangle.P.indices() == fast.P.indices(), problem.name + ": one triangle gives another permutation");
    table.addRow(
        problem.name,
        {static_cast<double>(Eigen_extras::bandwidth(A)), computeBandwidth(A, boost), computeBandwidth(A, fast),
         computeBandwidth(A, thorough), computeBandwidth(A, fast) / computeBandwidth(A, boost),
         computeBandwidth(A, thorough) / computeBandwidth(A, boost), boost.milliseconds / fast.milliseconds,
         thorough.milliseconds / fast.milliseconds, fromTriangle.milliseconds / fast.milliseconds});
  });
}

void benchSloan(const Inputs& inputs) {
  Table table("SloanOrdering, on connected graphs (which Boost's implementation requires)",
              {"profile", "profile / Boost's*", "profile / RCM's*", "vs Boost*"});
  const auto addRow = [&](const Problem& problem) {
    support::BoostGraph graph(problem.A);
    if (graph.countComponents() > 1) return;
    const auto computeProfile = [&](const TimedOrdering& ordering) {
      return static_cast<double>(Eigen_extras::profile(problem.A, ordering.P));
    };
    const TimedOrdering boost = timeCall([&] { return graph.computeSloanPermutation(); });
    const TimedOrdering ourResult = timeFunctor<Eigen_extras::SloanOrdering<int>>(problem.A);
    table.addRow(problem.name, {computeProfile(ourResult), computeProfile(ourResult) / computeProfile(boost),
                                computeProfile(ourResult) / computeProfile(timeRcm(problem.A)),
                                boost.milliseconds / ourResult.milliseconds});
  };
  // Boost's queue is a list that it sorts at every step, so the large workloads would take hours.
  if (inputs.isSelected("small-plate")) addRow(makeProblem("small-plate", makePoissonMatrix("plate", "0.01")));
  if (inputs.isSelected("small-block")) addRow(makeProblem("small-block", makePoissonMatrix("block", "0.05")));
  inputs.forEachFile(addRow);
}

}  // namespace bench
