// SPDX-License-Identifier: MPL-2.0

// Solves -Δu = f on the unit cube, distributed by PETSc and preconditioned by Eigen_extras.
// The solution u = x(1-x) y(1-y) z(1-z) is one that the 7-point stencil reproduces exactly.
// Any PETSc option applies, such as -ksp_view or -pc_type gamg -mg_levels_pc_type eigen_extras_gs.

#include <petscdmda.h>
#include <petscksp.h>

#include <Eigen_extras/PetscSupport>

namespace {

double evaluateParabola(double t) { return t * (1 - t); }

PetscErrorCode assembleSystem(DM grid, Mat A, Vec b, Vec exact) {
  PetscFunctionBeginUser;
  DMDALocalInfo subdomain;
  PetscCall(DMDAGetLocalInfo(grid, &subdomain));
  const double h = 1 / static_cast<double>(subdomain.mx + 1);
  PetscScalar*** load = nullptr;
  PetscScalar*** u = nullptr;
  PetscCall(DMDAVecGetArray(grid, b, &load));
  PetscCall(DMDAVecGetArray(grid, exact, &u));
  for (PetscInt k = subdomain.zs; k < subdomain.zs + subdomain.zm; ++k) {
    for (PetscInt j = subdomain.ys; j < subdomain.ys + subdomain.ym; ++j) {
      for (PetscInt i = subdomain.xs; i < subdomain.xs + subdomain.xm; ++i) {
        const double x = evaluateParabola(h * (i + 1));
        const double y = evaluateParabola(h * (j + 1));
        const double z = evaluateParabola(h * (k + 1));
        u[k][j][i] = x * y * z;
        load[k][j][i] = 2 * h * h * (x * y + y * z + z * x);
        const MatStencil row{k, j, i, 0};
        const MatStencil neighbors[] = {{k - 1, j, i, 0}, {k + 1, j, i, 0}, {k, j - 1, i, 0},
                                        {k, j + 1, i, 0}, {k, j, i - 1, 0}, {k, j, i + 1, 0}};
        const PetscScalar diagonal = 6;
        const PetscScalar offDiagonal = -1;
        PetscCall(MatSetValuesStencil(A, 1, &row, 1, &row, &diagonal, INSERT_VALUES));
        for (const MatStencil& neighbor : neighbors) {
          if (std::min({neighbor.i, neighbor.j, neighbor.k}) < 0 ||
              std::max({neighbor.i, neighbor.j, neighbor.k}) >= subdomain.mx)
            continue;
          PetscCall(MatSetValuesStencil(A, 1, &row, 1, &neighbor, &offDiagonal, INSERT_VALUES));
        }
      }
    }
  }
  PetscCall(DMDAVecRestoreArray(grid, b, &load));
  PetscCall(DMDAVecRestoreArray(grid, exact, &u));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PetscErrorCode{});
}

}  // namespace

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, nullptr, "3D Poisson on -size N points per side (default 64).\n"));
  PetscCall(Eigen_extras::registerWithPetsc());

  PetscInt size = 64;
  PetscCall(PetscOptionsGetInt(nullptr, nullptr, "-size", &size, nullptr));
  DM grid = nullptr;
  PetscCall(DMDACreate3d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DM_BOUNDARY_NONE, DMDA_STENCIL_STAR,
                         size, size, size, PETSC_DECIDE, PETSC_DECIDE, PETSC_DECIDE, 1, 1, nullptr, nullptr, nullptr,
                         &grid));
  PetscCall(DMSetUp(grid));
  Mat A = nullptr;
  Vec b = nullptr;
  Vec x = nullptr;
  Vec exact = nullptr;
  PetscCall(DMCreateMatrix(grid, &A));
  for (Vec* vector : {&b, &x, &exact}) PetscCall(DMCreateGlobalVector(grid, vector));
  PetscCall(assembleSystem(grid, A, b, exact));

  KSP ksp = nullptr;
  PC pc = nullptr;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetType(ksp, KSPCG));
  PetscCall(KSPSetTolerances(ksp, 1e-10, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, "eigen_extras_gs"));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSolve(ksp, b, x));

  PetscInt iterations = 0;
  PetscReal error = 0;
  PetscReal norm = 0;
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(VecAXPY(x, -1, exact));
  PetscCall(VecNorm(x, NORM_2, &error));
  PetscCall(VecNorm(exact, NORM_2, &norm));
  const bool isCorrect = error <= 1e-7 * norm;
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "%" PetscInt_FMT "^3 unknowns, %" PetscInt_FMT " iterations, relative error %.1e: %s\n", size,
                        iterations, static_cast<double>(error / norm), isCorrect ? "right" : "WRONG"));

  PetscCall(KSPDestroy(&ksp));
  for (Vec* vector : {&b, &x, &exact}) PetscCall(VecDestroy(vector));
  PetscCall(MatDestroy(&A));
  PetscCall(DMDestroy(&grid));
  PetscCall(PetscFinalize());
  return isCorrect ? 0 : 1;
}
