// SPDX-License-Identifier: MPL-2.0

#define DOCTEST_CONFIG_IMPLEMENT
#include "support/Petsc.h"

#include <doctest/doctest.h>

#include <Eigen_extras/Ordering>
#include <Eigen_extras/PetscSupport>

#define REQUIRE_PETSC_SUCCESS(call) REQUIRE((call) == 0)

namespace {

/// A distributed system whose solution is all ones, and a solver that reads the options under the prefix "t_".
struct DistributedSystem {
  Mat A = nullptr;
  Vec b = nullptr;
  Vec x = nullptr;
  KSP ksp = nullptr;

  DistributedSystem(const support::RowMatrix& matrix, const char* options, bool emptyFirstRank = false,
                    PetscInt blockSize = 1) {
    int rank = 0;
    int rankCount = 1;
    MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
    MPI_Comm_size(PETSC_COMM_WORLD, &rankCount);
    const int emptyRankCount = emptyFirstRank && rankCount > 1 ? 1 : 0;
    const auto getFirstRow = [&](int r) {
      return static_cast<PetscInt>(matrix.rows()) * std::max(r - emptyRankCount, 0) / (rankCount - emptyRankCount);
    };
    REQUIRE_PETSC_SUCCESS(
        support::distributeMatrix(PETSC_COMM_WORLD, matrix, getFirstRow(rank + 1) - getFirstRow(rank), blockSize, &A));
    REQUIRE_PETSC_SUCCESS(MatCreateVecs(A, &x, &b));
    REQUIRE_PETSC_SUCCESS(VecSet(x, 1));
    REQUIRE_PETSC_SUCCESS(MatMult(A, x, b));
    REQUIRE_PETSC_SUCCESS(PetscOptionsClear(nullptr));
    REQUIRE_PETSC_SUCCESS(
        PetscOptionsInsertString(nullptr, (std::string("-t_ksp_type cg -t_ksp_rtol 1e-10 ") + options).c_str()));
    REQUIRE_PETSC_SUCCESS(KSPCreate(PETSC_COMM_WORLD, &ksp));
    REQUIRE_PETSC_SUCCESS(KSPSetOptionsPrefix(ksp, "t_"));
    REQUIRE_PETSC_SUCCESS(KSPSetOperators(ksp, A, A));
  }
  DistributedSystem(const DistributedSystem&) = delete;
  ~DistributedSystem() {
    PetscCallVoid(KSPDestroy(&ksp));
    PetscCallVoid(VecDestroy(&x));
    PetscCallVoid(VecDestroy(&b));
    PetscCallVoid(MatDestroy(&A));
  }

  /// Checks that every entry of the solution equals \p expected, and returns the iteration count.
  PetscInt solve(double expected = 1) const {
    REQUIRE_PETSC_SUCCESS(KSPSetFromOptions(ksp));
    REQUIRE_PETSC_SUCCESS(KSPSolve(ksp, b, x));
    PetscReal error = 0;
    PetscInt iterations = 0;
    REQUIRE_PETSC_SUCCESS(VecShift(x, -expected));
    REQUIRE_PETSC_SUCCESS(VecNorm(x, NORM_INFINITY, &error));
    CHECK(error < 1e-7);
    REQUIRE_PETSC_SUCCESS(KSPGetIterationNumber(ksp, &iterations));
    return iterations;
  }
};

const support::RowMatrix& getLaplacian() {
  static const support::RowMatrix A = support::makeStencil7(14, 12, 18);
  return A;
}

PetscInt countIterations(const char* options) { return DistributedSystem(getLaplacian(), options).solve(); }

}  // namespace

TEST_CASE("eigen_extras_gs with sequential colouring needs as many iterations as PETSc's SOR") {
  const char* const options =
      "-t_pc_type eigen_extras_gs -t_pc_eigen_extras_gs_coloring sequential -t_pc_eigen_extras_gs_omega 1.3 "
      "-t_pc_eigen_extras_gs_sweeps 2";
  CHECK(countIterations(options) == countIterations("-t_pc_type sor -t_pc_sor_omega 1.3 -t_pc_sor_lits 2"));
}

TEST_CASE("eigen_extras_gs selects omega under KSPCG") {
  CHECK(countIterations("-t_pc_type eigen_extras_gs") <
        countIterations("-t_pc_type eigen_extras_gs -t_pc_eigen_extras_gs_omega 1"));
}

TEST_CASE("eigen_extras_gs works inside block Jacobi and additive Schwarz and GAMG") {
  const PetscInt jacobiIterations = countIterations("-t_pc_type jacobi");
  CHECK(countIterations("-t_pc_type bjacobi -t_sub_pc_type eigen_extras_gs") < jacobiIterations);
  CHECK(countIterations("-t_ksp_type gmres -t_pc_type asm -t_sub_pc_type eigen_extras_gs") < jacobiIterations);
  CHECK(countIterations("-t_pc_type gamg -t_mg_levels_pc_type eigen_extras_gs") <= countIterations("-t_pc_type gamg"));
  CHECK(countIterations("-t_pc_type gamg -t_mg_levels_pc_type eigen_extras_gs -t_mg_levels_ksp_type richardson") <
        jacobiIterations / 3);
}

TEST_CASE("eigen_extras_gs handles a rank without rows and modified values") {
  const DistributedSystem system(getLaplacian(), "-t_pc_type eigen_extras_gs", true);
  const PetscInt initialIterations = system.solve();
  REQUIRE_PETSC_SUCCESS(MatShift(system.A, 1000));
  REQUIRE_PETSC_SUCCESS(VecShift(system.b, 1000));
  CHECK(system.solve() < initialIterations / 4);
}

TEST_CASE("eigen_extras_gs fails the solve on all ranks if one rank has a zero diagonal") {
  support::RowMatrix zeroDiagonal = getLaplacian();
  zeroDiagonal.coeffRef(zeroDiagonal.rows() - 1, zeroDiagonal.rows() - 1) = 0;
  for (const char* options : {"-t_pc_type eigen_extras_gs", "-t_pc_type bjacobi -t_sub_pc_type eigen_extras_gs"}) {
    const DistributedSystem system(zeroDiagonal, options);
    KSPConvergedReason reason{};
    REQUIRE_PETSC_SUCCESS(KSPSetFromOptions(system.ksp));
    REQUIRE_PETSC_SUCCESS(KSPSolve(system.ksp, system.b, system.x));
    REQUIRE_PETSC_SUCCESS(KSPGetConvergedReason(system.ksp, &reason));
    CHECK(reason == KSP_DIVERGED_PC_FAILED);
  }
  const DistributedSystem strictSystem(zeroDiagonal, "-t_pc_type eigen_extras_gs -t_ksp_error_if_not_converged");
  REQUIRE_PETSC_SUCCESS(KSPSetFromOptions(strictSystem.ksp));
  CHECK(KSPSolve(strictSystem.ksp, strictSystem.b, strictSystem.x) == PETSC_ERR_MAT_LU_ZRPVT);
}

TEST_CASE("eigen_extras_gs returns a PETSc error for an out-of-range option") {
  const DistributedSystem system(getLaplacian(), "-t_pc_type eigen_extras_gs -t_pc_eigen_extras_gs_omega 2");
  CHECK(KSPSetFromOptions(system.ksp) == PETSC_ERR_ARG_OUTOFRANGE);
}

TEST_CASE("eigen_extras_rcm returns a new-to-old permutation that PETSc's factorisations accept") {
  const support::RowMatrix shuffled = support::permuteRandomly(support::makeStencil5(20, 20), 1);
  Mat A = nullptr;
  IS rows = nullptr;
  IS columns = nullptr;
  const PetscInt* order = nullptr;
  REQUIRE_PETSC_SUCCESS(support::distributeMatrix(PETSC_COMM_SELF, shuffled, 400, 1, &A));
  REQUIRE_PETSC_SUCCESS(MatGetOrdering(A, "eigen_extras_rcm", &rows, &columns));
  REQUIRE_PETSC_SUCCESS(ISGetIndices(rows, &order));
  const Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, PetscInt> P(
      Eigen::Matrix<PetscInt, Eigen::Dynamic, 1>::Map(order, 400));
  CHECK(Eigen_extras::bandwidth(shuffled, P.inverse()) == 20);
  REQUIRE_PETSC_SUCCESS(ISRestoreIndices(rows, &order));
  CHECK(ISDestroy(&rows) + ISDestroy(&columns) + MatDestroy(&A) == 0);
  DistributedSystem(shuffled,
                    "-t_pc_type bjacobi -t_sub_pc_type lu -t_sub_pc_factor_mat_ordering_type eigen_extras_rcm", true)
      .solve();
}

TEST_CASE("eigen_extras_rcm orders AIJ and BAIJ matrices with a block size for LU and ILU") {
  for (const char* type : {MATAIJ, MATBAIJ}) {
    for (const char* factorization : {"lu", "ilu"}) {
      CAPTURE(type);
      CAPTURE(factorization);
      const std::string options =
          std::string("-t_pc_type bjacobi -t_sub_pc_factor_mat_ordering_type eigen_extras_rcm -t_sub_pc_type ") +
          factorization;
      DistributedSystem system(support::permuteRandomly(support::makeStencil5(18, 12), 1), options.c_str(), false, 3);
      REQUIRE_PETSC_SUCCESS(MatConvert(system.A, type, MAT_INPLACE_MATRIX, &system.A));
      system.solve();
    }
  }
}

TEST_CASE("eigen_extras_gs returns PETSC_ERR_ARG_WRONGSTATE for an unassembled matrix") {
  Mat A = nullptr;
  PC pc = nullptr;
  REQUIRE_PETSC_SUCCESS(MatCreateSeqAIJ(PETSC_COMM_SELF, 4, 4, 1, nullptr, &A));
  REQUIRE_PETSC_SUCCESS(PCCreate(PETSC_COMM_SELF, &pc));
  REQUIRE_PETSC_SUCCESS(PCSetType(pc, "eigen_extras_gs"));
  REQUIRE_PETSC_SUCCESS(PCSetOperators(pc, A, A));
  CHECK(PCSetUp(pc) == PETSC_ERR_ARG_WRONGSTATE);
  CHECK(PCDestroy(&pc) + MatDestroy(&A) == 0);
}

int main(int argc, char** argv) {
  PetscCall(PetscInitializeNoArguments());
  PetscCall(Eigen_extras::registerWithPetsc());
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  const int exitCode = doctest::Context(argc, argv).run();
  PetscCall(PetscFinalize());
  return exitCode;
}
