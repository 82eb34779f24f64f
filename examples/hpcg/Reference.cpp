// SPDX-License-Identifier: MPL-2.0

#include "Problem.h"

namespace hpcg {
namespace {

class ReferenceKernels : public Kernels {
 public:
  explicit ReferenceKernels(const Problem& problem) {
    addLevel(problem.A);
    for (std::size_t levelIndex = 0; levelIndex < problem.coarseMatrices.size(); ++levelIndex) {
      m_levels.back().injection = &problem.injections[levelIndex];
      addLevel(problem.coarseMatrices[levelIndex]);
    }
  }
  void multiply(const Vector& x, Vector& y) override { y.noalias() = *m_levels.front().A * x; }
  void applyVCycle(const Vector& r, Vector& z) override { applyCycle(0, r, z); }

 private:
  struct Level {
    const Matrix* A;
    Vector diagonal;
    const Matrix* injection = nullptr;
    Vector residual{}, coarseResidual{}, correction{};
  };

  void addLevel(const Matrix& A) { m_levels.push_back({&A, A.diagonal()}); }

  static void applySymmetricSweep(const Level& level, const Vector& r, Vector& x) {
    const auto relaxRow = [&](Eigen::Index row) {
      double sum = r[row];
      for (Matrix::InnerIterator it(*level.A, row); it; ++it) sum -= it.value() * x[it.index()];
      x[row] += sum / level.diagonal[row];
    };
    for (Eigen::Index row = 0; row < r.size(); ++row) relaxRow(row);
    for (Eigen::Index row = r.size() - 1; row >= 0; --row) relaxRow(row);
  }

  void applyCycle(std::size_t levelIndex, const Vector& r, Vector& x) {
    Level& level = m_levels[levelIndex];
    x.setZero(r.size());
    applySymmetricSweep(level, r, x);
    if (level.injection == nullptr) return;
    level.residual.noalias() = *level.A * x;
    level.residual = r - level.residual;
    level.coarseResidual.noalias() = level.injection->transpose() * level.residual;
    applyCycle(levelIndex + 1, level.coarseResidual, level.correction);
    x.noalias() += *level.injection * level.correction;
    applySymmetricSweep(level, r, x);
  }

  std::vector<Level> m_levels;
};

}  // namespace

std::unique_ptr<Kernels> makeReferenceKernels(const Problem& problem) {
  return std::make_unique<ReferenceKernels>(problem);
}

}  // namespace hpcg
