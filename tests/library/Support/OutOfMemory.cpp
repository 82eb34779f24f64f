// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/AutoSolver>
#include <Eigen_extras/Direct>
#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>

#include "../Fixtures/Common.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

/// The number of allocations that succeed before one fails. A negative value disables the failure.
std::atomic<long> allocationsUntilFailure{-1};

/// Repeats \p operation with one failing allocation, whose index grows by an eighth each time, until it completes.
/// Calls \p afterFailure after each failure.
template <class Operation, class AfterFailure>
void injectAllocationFailures(const Operation& operation, const AfterFailure& afterFailure) {
  int failureCount = 0;
  for (long allocationIndex = 0;; allocationIndex += 1 + allocationIndex / 8) {
    try {
      const struct FailureScope {
        explicit FailureScope(long count) { allocationsUntilFailure = count; }
        ~FailureScope() { allocationsUntilFailure = -1; }
      } failureScope(allocationIndex);
      operation();
      break;
    } catch (const std::bad_alloc&) {
      ++failureCount;
      afterFailure();
    }
  }
  CHECK(failureCount > 3);
}

}  // namespace

// The linker redirects operator new to this wrapper. Replacing the operator would conflict with the sanitizers.
extern "C" void* __real__Znwm(std::size_t bytes);
extern "C" void* __wrap__Znwm(std::size_t bytes) {
  if (allocationsUntilFailure >= 0 && allocationsUntilFailure.fetch_sub(1) == 0) throw std::bad_alloc();
  return __real__Znwm(bytes);
}

TEST_SUITE_BEGIN("resources");

TEST_CASE_TEMPLATE("Preconditioners and direct solvers throw bad_alloc on allocation failure and remain usable",
                   Preconditioner, MulticolorGaussSeidel<double>, MultigridPreconditioner<double>,
                   SupernodalLDLT<Matrix>, SupernodalLU<Matrix>, OrderedIncompleteLUT<double>) {
  const Matrix A = support::permuteRandomly(support::makeStencil7(10, 9, 8), 1);
  const Vector b = support::makeRandomVector(A.rows(), 1);
  const Vector expected = Preconditioner(A).solve(b);
  const ForcedThreads forcedThreads(3);
  Preconditioner preconditioner(A);
  const auto checkRecovery = [&] { CHECK(Vector(preconditioner.factorize(A).solve(b)) == expected); };
  injectAllocationFailures([&] { Vector(preconditioner.compute(A).solve(b)); }, checkRecovery);
  injectAllocationFailures([&] { preconditioner.factorize(A); }, checkRecovery);
}

TEST_CASE("AutoSolver remains usable after an allocation failure in any of its methods") {
  // On this matrix AutoSolver starts with Gauss-Seidel and switches to a factorisation.
  const Matrix A = (makeRowSumsZero(support::makeStencil5(400, 4)) + support::makeLaplacian(1600, {}, 1e-3)).cwiseAbs();
  const Vector b = support::makeRandomVector(A.rows(), 1);
  const ForcedThreads forcedThreads(3);
  AutoSolver<Matrix> solver(A);
  injectAllocationFailures([&] { Vector(solver.compute(A).solve(b)); },
                           [&] { CHECK(computeRelativeResidual(A, Vector(solver.factorize(A).solve(b)), b) < 1e-12); });
}

TEST_CASE("rcmPermutation throws bad_alloc on allocation failure") {
  const Matrix A = support::permuteRandomly(support::makeStencil7(10, 9, 8), 1);
  const Permutation expected = rcmPermutation(A);
  const ForcedThreads forcedThreads(3);
  for (const RCMAlgorithm algorithm :
       {RCMAlgorithm::Auto, RCMAlgorithm::Leveled, RCMAlgorithm::Bucket, RCMAlgorithm::Unordered}) {
    injectAllocationFailures([&] { rcmPermutation(A, {algorithm}); },
                             [&] { CHECK(rcmPermutation(A, {algorithm}).indices() == expected.indices()); });
  }
}

TEST_CASE_TEMPLATE("Fill-reducing orderings throw bad_alloc on allocation failure", Ordering,
                   NestedDissectionOrdering<>, AutoOrdering<>) {
  const Matrix A = support::permuteRandomly(support::makeStencil7(10, 9, 8), 1);
  Permutation expected;
  Permutation order;
  Ordering()(A, expected);
  const ForcedThreads forcedThreads(3);
  injectAllocationFailures([&] { Ordering()(A, order); },
                           [&] {
                             Ordering()(A, order);
                             CHECK(order.indices() == expected.indices());
                           });
}

TEST_SUITE_END();
