// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <algorithm>
#include <cmath>

#include "../Triangular/Product.h"
#include "../Triangular/SinglePrecisionMatrix.h"
#include "EisenstatCg.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Eisenstat CG in single precision, which halves the memory traffic, with residual replacement in double precision.
 * Vectors are stored divided by `m_vectorScale`, which keeps their entries near 1. */
template <class Scalar>
class MixedPrecisionEisenstatCgSteps final : public MixedPrecisionCgSteps<Scalar> {
 public:
  explicit MixedPrecisionEisenstatCgSteps(EisenstatCgSteps<Scalar>& fullPrecision)
      : m_fullPrecision(fullPrecision),
        m_order(fullPrecision.m_system.order()),
        m_matrix(fullPrecision.m_matrix),
        m_diagonalScale(fullPrecision.m_system.getTypicalRowNorm()),
        m_rho(fullPrecision.m_rho) {}

  /** Returns false if the system is not representable in single precision. */
  EIGEN_EXTRAS_COLD bool initialize() {
    constexpr double kMaxDiagonalRange = 1e9;
    const SweepMatrix<Scalar>& matrix = m_fullPrecision.m_matrix;
    if (!(convertToSingle(matrix.inverseDiagonal, m_d, m_diagonalScale) < kMaxDiagonalRange &&
          convertToSingle(matrix.diagonal, m_d, 1 / m_diagonalScale) < kMaxDiagonalRange))
      return false;
    m_vectorScale = computeVectorScale(m_rho);
    if (!isInvertible(m_vectorScale) || !m_matrix.build()) return false;
    for (Buffer<Single>* vector : {&m_r, &m_p}) vector->resize(m_order.rows);
    m_t = filledBuffer(m_matrix.vectorSize(), Single(0));
    m_trueResidual.resize(m_order.rows);
    m_kernels = {static_cast<float>(m_fullPrecision.m_kernels.omega), m_d.data(), m_r.data(), m_p.data(),
                 m_fullPrecision.m_t.data()};
    m_order.forEachTile([this](Tile tile) {
      std::copy_n(m_fullPrecision.m_kernels.r + tile.first, tile.count, m_trueResidual.data() + tile.first);
      std::fill_n(m_kernels.e + tile.first, tile.count, Scalar(0));
      convertTileToSingle(tile, m_trueResidual, m_r, m_vectorScale);
      convertTileToSingle(tile, m_fullPrecision.m_p, m_p, m_vectorScale);
    });
    return true;
  }

  double precondition() override { return m_rho; }

  double updateDirection(double beta) override {
    return sweep(Direction::Backward, [&](int tile, Single* t) {
      return m_kernels.updateDirection(m_matrix.triangles(), tile, static_cast<float>(beta), t);
    });
  }

  double updateIterate(double alpha) override {
    m_rho = sweep(Direction::Forward, [&](int tile, Single* t) {
      return m_kernels.updateSolution(m_matrix.triangles(), tile, static_cast<float>(alpha), t);
    });
    return m_rho;
  }

  void exportResidual() override {
    m_order.forEachTile(
        [this](Tile tile) { convertTileToDouble(tile, m_r, m_fullPrecision.m_kernels.r + tile.first); });
  }

  double estimateDrift() const override {
    const double squares = m_fullPrecision.sumTiles(std::nullopt, [this](int index) {
      const Tile tile = m_order.tile(index);
      return m_fullPrecision.m_matrix.D().weightedDot(tile.first, tile.count, m_kernels.e + tile.first,
                                                      m_kernels.e + tile.first);
    });
    return kEpsilon<float> * m_vectorScale * std::sqrt(std::abs(squares / m_rho));
  }

  void addCorrection() override {
    m_order.forEachTile([this](Tile tile) {
      axpby(m_fullPrecision.m_kernels.e + tile.first, 1.0, m_vectorScale, m_kernels.e + tile.first, tile.count);
    });
  }

  /** Residual replacement. A correction c changes the residual by c + E^-1 (omega U c + (omega - 1) c), which takes one
   * pass over the matrix. */
  EIGEN_EXTRAS_COLD double replaceResidual() override {
    addCorrection();
    const double omega = m_fullPrecision.m_kernels.omega;
    const double scale = isInvertible(computeVectorScale(m_rho)) ? computeVectorScale(m_rho) : m_vectorScale;
    Scalar* const correction = m_kernels.e;
    Scalar* const solved = m_fullPrecision.m_p.data();
    const BlockDiagonal<Scalar> D = m_fullPrecision.m_matrix.D();
    TileSums<double> squaredGap(m_order, 1);
    m_rho = m_fullPrecision.sumTiles(Direction::Forward, [&](int index) {
      const Tile tile = m_order.tile(index);
      Scalar* const r = m_trueResidual.data() + tile.first;
      Scalar* const gap = m_fullPrecision.m_kernels.r + tile.first;
      multiplyTriangle<Direction::Backward>(m_fullPrecision.m_matrix, index, correction, solved + tile.first);
      axpby(solved + tile.first, omega, omega - 1, correction + tile.first, tile.count);
      solveScaled<Direction::Forward>(m_fullPrecision.m_matrix, index, omega, 1.0, solved, solved);
      axpby(r, 1.0, -m_vectorScale, correction + tile.first, -m_vectorScale, solved + tile.first, tile.count);
      std::fill_n(correction + tile.first, tile.count, Scalar(0));  // Only earlier tiles read it.
      convertTileToDouble(tile, m_r, gap);
      axpby(gap, 1.0, -1.0, r, tile.count);
      squaredGap(tile) = D.weightedDot(tile.first, tile.count, gap, gap);
      convertTileToSingle(tile, m_trueResidual, m_r, scale);
      Single* const p = m_p.data() + tile.first;
      for (Index k = 0; k < tile.count; ++k) p[k] *= static_cast<float>(m_vectorScale / scale);
      return D.weightedDot(tile.first, tile.count, r, r);
    });
    m_vectorScale = scale;
    return std::sqrt(std::abs(squaredGap.total() / m_rho));
  }

  void resumeFullPrecision(bool keepDirection) override {
    m_fullPrecision.m_rho = m_rho;
    m_order.forEachTile([&](Tile tile) {
      std::copy_n(m_trueResidual.data() + tile.first, tile.count, m_fullPrecision.m_kernels.r + tile.first);
      if (keepDirection) convertTileToDouble(tile, m_p, m_fullPrecision.m_p.data() + tile.first);
    });
  }

 private:
  using Single = SingleOf<Scalar>;

  double computeVectorScale(double rho) const { return std::sqrt(std::abs(rho) / m_diagonalScale / m_order.rows); }

  double sweep(Direction direction, FunctionRef<double(int tile, Single* t)> body) {
    const double total = m_fullPrecision.sumTiles(
        direction, [&](int tile) { return body(tile, m_matrix.gatherHalo(direction, tile, m_t.data())); });
    return total * m_vectorScale * m_diagonalScale * m_vectorScale;
  }

  /** Far from a point source, values would decay into the slow subnormal range, so nonzeros get a small offset. */
  EIGEN_EXTRAS_SHARED static void convertTileToSingle(Tile tile, const Buffer<Scalar>& from, Buffer<Single>& to,
                                                      double scale) {
    constexpr double kUnderflowOffset = 1e-11;
    const double* const in = asReals(from.data() + tile.first);
    float* const out = asReals(to.data() + tile.first);
    const double factor = 1 / scale;
    for (Index k = 0; k < tile.count * kReals<Scalar>; ++k)
      out[k] = static_cast<float>(factor * in[k] + (in[k] != 0 ? kUnderflowOffset : 0.0));
  }

  EIGEN_EXTRAS_SHARED void convertTileToDouble(Tile tile, const Buffer<Single>& from, Scalar* rows) const {
    const float* const in = asReals(from.data() + tile.first);
    const double scale = m_vectorScale;
    for (Index k = 0; k < tile.count * kReals<Scalar>; ++k) asReals(rows)[k] = scale * in[k];
  }

  EisenstatCgSteps<Scalar>& m_fullPrecision;
  StoredOrder m_order;
  SinglePrecisionMatrix<Scalar> m_matrix;
  double m_diagonalScale;
  double m_vectorScale = 1;
  double m_rho;
  Buffer<Single> m_d, m_r, m_p, m_t;
  Buffer<Scalar> m_trueResidual;  ///< At the last residual replacement.
  /** Their correction is accumulated in full precision, in the t of m_fullPrecision. */
  EisenstatCgKernels<Single, Scalar> m_kernels{};
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
