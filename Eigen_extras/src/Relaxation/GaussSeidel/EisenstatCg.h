// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <memory>
#include <optional>

#include "../../Krylov/Operator.h"
#include "../Triangular/Kernels.h"
#include "../Triangular/SinglePrecision.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

// SSOR-preconditioned CG with Eisenstat's trick (see EisenstatOperator.h). The step length is known after the backward
// solve, so every vector update is fused into one of the two triangular solves.

/** The vectors of CG, and its fused kernels for one tile. */
template <class Scalar, class Correction = Scalar>
struct EisenstatCgKernels {
  using Real = RealOf<Scalar>;

  Real omega;
  const Scalar* d;
  Scalar* r;
  Scalar* p;
  Correction* e;

  /** p = r + beta p and t = F^-1 p. Returns the tile's contribution to <p, B p>. */
  template <class Matrix>
  double updateDirection(const Matrix& matrix, int tile, Real beta, Scalar* t) const {
    return solveTile<Direction::Backward>(
        matrix, tile, omega, t,
        [*this, beta](auto at) {
          at(p) = at(r) + beta * at(p);
          return at(p);
        },
        [*this, kappa = 2 - omega](auto at, const auto& solved, auto& dot) {
          dot.add(solved, at.scale(d, Real(2) * at(p) - kappa * solved));
        });
  }

  /** e += alpha t and r -= alpha B p, which overwrites t. Returns the tile's contribution to <r, r>. */
  template <class Matrix>
  double updateSolution(const Matrix& matrix, int tile, Real alpha, Scalar* t) const {
    const auto rhs = [*this, alpha, t, kappa = 2 - omega](auto at) {
      at.template of<Correction>()(e) += (alpha * at(t)).template cast<RealOf<Correction>>();
      at(r) -= alpha * at(t);
      return at(p) - kappa * at(t);
    };
    return solveTile<Direction::Forward>(matrix, tile, omega, t, rhs,
                                         [*this, alpha](auto at, const auto& solved, auto& dot) {
                                           at(r) -= alpha * solved;
                                           dot.add(at(r), at.scale(d, at(r)));
                                         });
  }
};

template <class Scalar>
class MixedPrecisionEisenstatCgSteps;

template <class Scalar>
class EisenstatCgSteps final : public CgSteps<Scalar> {
 public:
  using Real = RealOf<Scalar>;

  EisenstatCgSteps(const Operator<Scalar>& system, const SweepMatrix<Scalar>& matrix, Real omega, Scalar* r, Scalar* e)
      : m_system(system),
        m_matrix(matrix),
        m_p(system.createVector()),
        m_t(system.createVector()),
        m_kernels{omega, matrix.diagonal.data(), r, m_p.data(), e} {
    m_rho =
        sumTiles(std::nullopt, [&](int tile) { return system.innerProduct(system.order().tile(tile), r, r, nullptr); });
  }

  double precondition() override { return m_rho; }

  double updateDirection(Real beta) override {
    return sumTiles(Direction::Backward,
                    [&](int tile) { return m_kernels.updateDirection(m_matrix, tile, beta, m_t.data()); });
  }

  double updateIterate(Real alpha) override {
    m_rho = sumTiles(Direction::Forward,
                     [&](int tile) { return m_kernels.updateSolution(m_matrix, tile, alpha, m_t.data()); });
    return m_rho;
  }

  std::unique_ptr<MixedPrecisionCgSteps<Scalar>> createMixedPrecisionSteps() override {
    if constexpr (!kIsSingle<Scalar>) {
      if (m_matrix.work() < kMinNonZerosForSinglePrecision || m_matrix.blockSize > 1) return nullptr;
      auto steps = std::make_unique<MixedPrecisionEisenstatCgSteps<Scalar>>(*this);
      if (steps->initialize()) return steps;
    }
    return nullptr;
  }

 private:
  friend class MixedPrecisionEisenstatCgSteps<Scalar>;

  double sumTiles(std::optional<Direction> direction, FunctionRef<double(int tile)> body) const {
    return sumOverTiles<double>(m_matrix.layout.tasks, direction, body);
  }

  const Operator<Scalar>& m_system;
  const SweepMatrix<Scalar>& m_matrix;
  Buffer<Scalar> m_p;
  Buffer<Scalar> m_t;
  EisenstatCgKernels<Scalar> m_kernels;
  double m_rho = 0;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
