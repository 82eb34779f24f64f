// SPDX-License-Identifier: MPL-2.0

#include <Eigen_extras/Multigrid>

#include "Problem.h"

namespace hpcg {
namespace {

class OptimizedKernels : public Kernels {
 public:
  explicit OptimizedKernels(const Problem& problem) {
    m_multigrid.setLevels(problem.injections, problem.coarseMatrices)
        .setSweep(Eigen_extras::Sweep::Symmetric)
        .setCoarsestSweeps(1);
    if (m_multigrid.compute(problem.A).info() != Eigen::Success)
      throw std::runtime_error(m_multigrid.lastErrorMessage());
  }
  void multiply(const Vector& x, Vector& y) override { m_multigrid.multiply(x, y); }
  void applyVCycle(const Vector& r, Vector& z) override { z = m_multigrid.solve(r); }

 private:
  Eigen_extras::MultigridPreconditioner<double> m_multigrid;
};

}  // namespace

std::unique_ptr<Kernels> makeOptimizedKernels(const Problem& problem) {
  return std::make_unique<OptimizedKernels>(problem);
}

}  // namespace hpcg
