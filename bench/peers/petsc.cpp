// SPDX-License-Identifier: MPL-2.0

// Times PETSc's CG, or the solver and preconditioner that the options select; or, with -rcm, its ordering.

#include <Eigen_extras/PetscSupport>

#include "Problem.h"
#include "Timing.h"
#include "support/Petsc.h"

#define CHECK(call) PetscCallAbort(PETSC_COMM_WORLD, call)

namespace {

bench::RunResult timeOrdering(Mat A) {
  IS rows = nullptr;
  IS columns = nullptr;
  bench::RunResult result;
  result.seconds = bench::measureMinSeconds([&] {
    CHECK(ISDestroy(&rows));
    CHECK(ISDestroy(&columns));
    CHECK(MatGetOrdering(A, MATORDERINGRCM, &rows, &columns));
  });
  PetscInt size = 0;
  const PetscInt* indices = nullptr;
  CHECK(ISGetSize(rows, &size));
  CHECK(ISGetIndices(rows, &indices));
  result.x = Eigen::Matrix<PetscInt, Eigen::Dynamic, 1>::Map(indices, size).cast<double>();
  return result;
}

Vec distributeVector(Mat A, const bench::Vector& values) {
  Vec vector = nullptr;
  PetscInt first = 0;
  PetscInt last = 0;
  PetscScalar* local = nullptr;
  CHECK(MatCreateVecs(A, &vector, nullptr));
  CHECK(VecGetOwnershipRange(vector, &first, &last));
  CHECK(VecGetArray(vector, &local));
  std::copy(values.data() + first, values.data() + last, local);
  CHECK(VecRestoreArray(vector, &local));
  return vector;
}

void setNearNullspace(Mat A, Eigen::MatrixXd modes) {
  std::vector<Vec> basis;
  for (Eigen::Index j = 0; j < modes.cols(); ++j) {
    for (Eigen::Index k = 0; k < j; ++k) modes.col(j) -= modes.col(k).dot(modes.col(j)) * modes.col(k);
    modes.col(j).normalize();
    basis.push_back(distributeVector(A, modes.col(j)));
  }
  MatNullSpace space = nullptr;
  CHECK(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, static_cast<PetscInt>(basis.size()), basis.data(), &space));
  CHECK(MatSetNearNullSpace(A, space));
}

bench::RunResult timeSolver(Mat A, const bench::Problem& problem) {
  PetscBool hasKspType = PETSC_FALSE;
  CHECK(PetscOptionsHasName(nullptr, nullptr, "-ksp_type", &hasKspType));
  if (!hasKspType) CHECK(MatSetOption(A, MAT_SPD, PETSC_TRUE));
  if (problem.modes.size() > 0) setNearNullspace(A, problem.modes);
  Vec b = distributeVector(A, problem.b);
  Vec x = distributeVector(A, problem.b);
  bench::RunResult result;
  // totalSeconds sums the maximum time over the ranks, so every rank makes the same number of runs.
  const double budgetSeconds = problem.A.nonZeros() > 3000000 ? 3 : 0.3;
  double totalSeconds = 0;
  for (int runCount = 0; runCount < 50 && totalSeconds < (runCount < 2 ? 3 : budgetSeconds); ++runCount) {
    KSP ksp = nullptr;
    CHECK(KSPCreate(PETSC_COMM_WORLD, &ksp));
    CHECK(KSPSetOperators(ksp, A, A));
    CHECK(KSPSetType(ksp, KSPCG));
    CHECK(KSPSetNormType(ksp, KSP_NORM_UNPRECONDITIONED));
    CHECK(KSPSetTolerances(ksp, bench::kTolerance, PETSC_DEFAULT, 1e12, 100000));
    CHECK(KSPSetFromOptions(ksp));
    MPI_Barrier(PETSC_COMM_WORLD);
    double seconds = support::measureSeconds([&] { CHECK(KSPSolve(ksp, b, x)); });
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, PETSC_COMM_WORLD);
    PetscInt iterations = 0;
    CHECK(KSPGetIterationNumber(ksp, &iterations));
    CHECK(KSPDestroy(&ksp));
    result = {std::fmin(result.seconds, seconds), static_cast<double>(iterations)};
    totalSeconds += seconds;
  }
  VecScatter scatter = nullptr;
  Vec gathered = nullptr;
  const PetscScalar* values = nullptr;
  CHECK(VecScatterCreateToAll(x, &scatter, &gathered));
  CHECK(VecScatterBegin(scatter, x, gathered, INSERT_VALUES, SCATTER_FORWARD));
  CHECK(VecScatterEnd(scatter, x, gathered, INSERT_VALUES, SCATTER_FORWARD));
  CHECK(VecGetArrayRead(gathered, &values));
  result.x = bench::Vector::Map(values, problem.b.size());
  return result;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the benchmark reports a failed peer
  if (argc < 3) return 2;
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  CHECK(Eigen_extras::registerWithPetsc());
  const bench::Problem problem = bench::readProblem(argv[1]);
  PetscInt localRows = PETSC_DECIDE;
  auto rows = static_cast<PetscInt>(problem.A.rows());
  CHECK(PetscSplitOwnershipBlock(PETSC_COMM_WORLD, problem.blockSize, &localRows, &rows));
  Mat A = nullptr;
  CHECK(support::distributeMatrix(PETSC_COMM_WORLD, problem.A, localRows, problem.blockSize, &A));
  PetscBool hasRcmOption = PETSC_FALSE;
  CHECK(PetscOptionsHasName(nullptr, nullptr, "-rcm", &hasRcmOption));
  const bench::RunResult result = hasRcmOption ? timeOrdering(A) : timeSolver(A, problem);
  int rank = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  if (rank == 0) bench::writeResult(argv[2], result);
  return PetscFinalize();
}
