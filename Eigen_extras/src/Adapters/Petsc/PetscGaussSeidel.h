// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <petsc/private/pcimpl.h>
#include <petscksp.h>

#include "../Eigen/MulticolorGaussSeidel.h"
#include "PetscCommon.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The preconditioner `eigen_extras_gs`: each rank sweeps its diagonal block. */
class PetscGaussSeidel {
 public:
  static PetscErrorCode create(PC pc) {
    PetscFunctionBeginUser;
    pc->data = new (std::nothrow) PetscGaussSeidel();
    PetscCheck(pc->data, PETSC_COMM_SELF, PETSC_ERR_MEM, "eigen_extras_gs: out of memory");
    pc->ops->setfromoptions = [](PC self, auto items) { return of(self).readOptions(items); };
    pc->ops->setup = [](PC self) { return of(self).setUp(self); };
    pc->ops->presolve = [](PC self, KSP ksp, Vec, Vec) { return of(self).chooseOmega(self, ksp); };
    pc->ops->apply = [](PC self, Vec b, Vec x) { return of(self).apply(self, b, x); };
    pc->ops->view = [](PC self, PetscViewer viewer) { return of(self).view(viewer); };
    pc->ops->reset = [](PC self) {
      of(self).m_smoother = {};
      of(self).m_analyzed = of(self).m_ready = false;
      return PetscErrorCode{};
    };
    pc->ops->destroy = [](PC self) {
      delete static_cast<PetscGaussSeidel*>(std::exchange(self->data, nullptr));
      return PetscErrorCode{};
    };
    PetscFunctionReturn(PetscErrorCode{});
  }

 private:
  static constexpr const char* kColorings[] = {"auto", "greedy", "jpl", "sequential"};  // In the order of Coloring.

  static PetscGaussSeidel& of(PC pc) { return *static_cast<PetscGaussSeidel*>(pc->data); }

  /** PETSc's macros need the argument to have this name. Its type differs between versions. */
  template <class Items>
  PetscErrorCode readOptions(Items PetscOptionsObject) {
    PetscFunctionBeginUser;
    PetscBool omegaGiven = PETSC_FALSE;
    PetscOptionsHeadBegin(PetscOptionsObject, "Eigen_extras Gauss-Seidel options");
    PetscCall(PetscOptionsReal("-pc_eigen_extras_gs_omega", "Relaxation factor; estimated under CG if not given",
                               nullptr, m_omega, &m_omega, &omegaGiven));
    PetscCall(PetscOptionsInt("-pc_eigen_extras_gs_sweeps", "Symmetric sweeps per application", nullptr, m_sweeps,
                              &m_sweeps, nullptr));
    PetscCall(PetscOptionsEList("-pc_eigen_extras_gs_coloring", "Order of the rows", nullptr, kColorings, 4,
                                kColorings[m_coloring], &m_coloring, nullptr));
    PetscOptionsHeadEnd();
    m_omegaGiven = m_omegaGiven || omegaGiven;
    const std::string error = runForPetsc(1, [&] { applySettings(); });
    PetscCheck(error.empty(), PetscOptionsObject->comm, PETSC_ERR_ARG_OUTOFRANGE, "%s", error.c_str());
    PetscFunctionReturn(PetscErrorCode{});
  }

  void applySettings() {
    m_smoother.setOmega(m_omega)
        .setSweeps(checkedCount(m_sweeps, "sweeps"))
        .setColoring(static_cast<Coloring>(m_coloring));
  }

  PetscErrorCode setUp(PC pc) {
    PetscFunctionBeginUser;
    const MPI_Comm comm = PetscObjectComm(reinterpret_cast<PetscObject>(pc));
    PetscBool isAij = PETSC_FALSE;
    PetscCall(PetscObjectBaseTypeCompareAny(reinterpret_cast<PetscObject>(pc->pmat), &isAij, MATSEQAIJ, MATMPIAIJ, ""));
    PetscCheck(isAij, comm, PETSC_ERR_SUP, "eigen_extras_gs needs an AIJ matrix");
    PetscBool assembled = PETSC_FALSE;
    PetscCall(MatAssembled(pc->pmat, &assembled));
    PetscCheck(assembled, comm, PETSC_ERR_ARG_WRONGSTATE, "Not for unassembled matrix");
    PetscCall(threadsPerRank(m_threads));
    Mat block = nullptr;
    PetscCall(MatGetDiagonalBlock(pc->pmat, &block));
    std::string thrown;
    PetscCall(withRowsOf(block, true, [&](const PetscRows& A) {
      thrown = runForPetsc(m_threads, [&] {
        applySettings();
        std::exchange(m_analyzed, true) ? m_smoother.factorize(A) : m_smoother.compute(A);
      });
    }));
    m_estimatedOmega.reset();
    m_failure = thrown.empty() ? m_smoother.lastErrorMessage() : thrown;

    // All ranks must take the same path from here, or some would wait for the others for ever.
    const bool numerical = thrown.empty() && m_smoother.info() == Eigen::NumericalIssue;
    int worst = m_failure.empty() ? 0 : numerical ? 1 : 2;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_INT, MPI_MAX, comm));
    m_ready = worst == 0;
    pc->failedreason = m_ready ? PC_NOERROR : PC_FACTOR_NUMERIC_ZEROPIVOT;
    if (m_ready) PetscFunctionReturn(PetscErrorCode{});
    PetscCall(shareFailure(comm));
    PetscCall(PetscInfo(pc, "%s\n", m_failure.c_str()));
    PetscCheck(worst == 1 && !pc->erroriffailure, comm, worst == 1 ? PETSC_ERR_MAT_LU_ZRPVT : PETSC_ERR_LIB,
               "eigen_extras_gs: %s", m_failure.c_str());
    PetscFunctionReturn(PetscErrorCode{});
  }

  /** Gives every rank the message of the first one that failed, since only rank 0 prints. */
  PetscErrorCode shareFailure(MPI_Comm comm) {
    PetscFunctionBeginUser;
    int rank = 0;
    PetscCallMPI(MPI_Comm_rank(comm, &rank));
    int first = m_failure.empty() ? std::numeric_limits<int>::max() : rank;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm));
    char text[256] = {};
    PetscCall(PetscSNPrintf(text, sizeof text, "in the block of rank %d, %s", first, m_failure.c_str()));
    PetscCallMPI(MPI_Bcast(text, sizeof text, MPI_CHAR, first, comm));
    m_failure = text;
    PetscFunctionReturn(PetscErrorCode{});
  }

  /** Over-relaxation speeds up CG and spoils a smoother. Chebyshev lends its preconditioner to a CG that estimates
   * eigenvalues; that one has another prefix, and must see the smoother as it is. */
  PetscErrorCode chooseOmega(PC pc, KSP ksp) {
    PetscFunctionBeginUser;
    PetscBool isCg = PETSC_FALSE;
    PetscBool isOwner = PETSC_FALSE;
    const auto solver = reinterpret_cast<PetscObject>(ksp);
    PetscCall(PetscObjectTypeCompareAny(solver, &isCg, KSPCG, KSPPIPECG, KSPGROPPCG, KSPFCG, ""));
    PetscCall(PetscStrcmp(solver->prefix, reinterpret_cast<PetscObject>(pc)->prefix, &isOwner));
    if (m_ready && !m_omegaGiven) {
      runForPetsc(m_threads, [&] {  // If memory runs out, the omega in use is as right as any.
        if (isCg && isOwner && !m_estimatedOmega) m_estimatedOmega = m_smoother._bestOmega();
        if (isOwner) m_smoother.setOmega(isCg ? *m_estimatedOmega : m_omega);
      });
    }
    PetscFunctionReturn(PetscErrorCode{});
  }

  PetscErrorCode apply(PC pc, Vec b, Vec x) {
    PetscFunctionBeginUser;
    using Vector = Eigen::Matrix<PetscScalar, Eigen::Dynamic, 1>;
    PetscInt rows = 0;
    const PetscScalar* in = nullptr;
    PetscScalar* out = nullptr;
    PetscCall(VecGetLocalSize(b, &rows));
    PetscCall(VecGetArrayRead(b, &in));
    PetscCall(VecGetArrayWrite(x, &out));
    const auto sweep = [&] { Vector::Map(out, rows) = m_smoother.solve(Vector::Map(in, rows)); };
    if (!m_ready || !runForPetsc(m_threads, sweep).empty()) {
      // The solver's next norm carries this to all ranks.
      std::fill_n(out, rows, std::numeric_limits<PetscReal>::infinity());
      if (m_ready) pc->failedreason = PC_FACTOR_OUTMEMORY;
    }
    PetscCall(VecRestoreArrayWrite(x, &out));
    PetscCall(VecRestoreArrayRead(b, &in));
    PetscFunctionReturn(PetscErrorCode{});
  }

  PetscErrorCode view(PetscViewer viewer) const {
    PetscFunctionBeginUser;
    PetscBool isText = PETSC_FALSE;
    PetscCall(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(viewer), PETSCVIEWERASCII, &isText));
    if (!isText) PetscFunctionReturn(PetscErrorCode{});
    PetscCall(PetscViewerASCIIPrintf(
        viewer, "  omega = %g%s, sweeps = %" PetscInt_FMT ", coloring = %s, threads per rank = %d\n",
        static_cast<double>(m_ready ? m_smoother.omega() : m_omega),
        m_estimatedOmega ? " (estimated on each rank)" : "", m_sweeps, kColorings[m_coloring], m_threads));
    if (!m_failure.empty()) PetscCall(PetscViewerASCIIPrintf(viewer, "  failed: %s\n", m_failure.c_str()));
    PetscFunctionReturn(PetscErrorCode{});
  }

  MulticolorGaussSeidel<PetscScalar> m_smoother;
  PetscReal m_omega = 1;
  bool m_omegaGiven = false;
  std::optional<PetscReal> m_estimatedOmega;
  PetscInt m_sweeps = 1;
  PetscInt m_coloring = 0;
  int m_threads = 1;
  bool m_analyzed = false;
  bool m_ready = false;  ///< On all ranks.
  std::string m_failure;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
