// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Peers.h"
#include "Solvers.h"
#include "Workloads.h"

namespace bench {

/// Runs PETSc with one rank per thread, on a matrix that is already ordered for a small bandwidth.
class PetscRunner {
 public:
  explicit PetscRunner(const Problem& problem) : m_problem(reorderByRcm(problem)), m_runner(m_problem) {}
  RunResult solve(const std::string& options) const {
    const bool isOurSolver = options.find("eigen_extras") != std::string::npos;
    RunResult result = verifyResidual(m_problem, m_runner.run("petsc", Eigen::nbThreads(), options), isOurSolver);
    if (!isOurSolver) recordPeerSeconds(m_problem.name, result.seconds);
    return result;
  }

 private:
  Problem m_problem;
  PeerRunner m_runner;
};

}  // namespace bench
