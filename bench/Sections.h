// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Workloads.h"

namespace bench {

void benchOrdering(const Inputs& inputs);   ///< RCM against Boost and PETSc, by algorithm and thread count.
void benchBandwidth(const Inputs& inputs);  ///< Bandwidth and time of the Fast and Thorough efforts, on the files.
void benchSloan(const Inputs& inputs);
void benchOrderingEffect(const Inputs& inputs);    ///< The effect of RCM on products and on Eigen's solvers.
void benchCg(const Inputs& inputs);                ///< Gauss-Seidel against Eigen and PETSc, and as a PETSc plug-in.
void benchMultigrid(const Inputs& inputs);         ///< Against GAMG and BoomerAMG.
void benchMultigridOnFiles(const Inputs& inputs);  ///< With each file's near null space.
void benchCgOnFiles(const Inputs& inputs);         ///< On the definite files.
void benchLdlt(const Inputs& inputs);              ///< SupernodalLDLT on the symmetric files.
void benchSimplicial(const Inputs& inputs);
void benchFactors(const Inputs& inputs);
void benchLu(const Inputs& inputs);          ///< SupernodalLU and SparseLU on the files.
void benchDissection(const Inputs& inputs);  ///< Against METIS, on the files.
void benchIncomplete(const Inputs& inputs);  ///< OrderedIncompleteLUT on the files that are not definite.
void benchAccuracy(const Inputs& inputs);    ///< The errors of the direct solvers and AutoSolver, against Eigen's.
void benchSweep(const Inputs& inputs);       ///< The costs of the smoother's functions.
void benchVariants(const Inputs& inputs);    ///< Storage orders, triangles, scalars and indices.
void benchFunctions(const Inputs& inputs);   ///< The remaining functions and solvers, on each graph family.
void benchScaling(const Inputs& inputs);     ///< From one to ten million rows.
void benchThreads(const Inputs& inputs);     ///< Small inputs, and contention for one core.
void benchAuto(const Inputs& inputs);        ///< AutoSolver on the files, against our other solvers and Eigen's.
void benchInterfaces(const Inputs& inputs);  ///< Variants and functions of the direct solvers, ILU and AutoSolver.
void benchLargest(const Inputs& inputs);     ///< The same solvers at the largest sizes that fit in memory.
void benchCores(const Inputs& inputs);       ///< Simulated speed-ups on 16 and 64 threads.
void benchReader(const Inputs& inputs);

}  // namespace bench
