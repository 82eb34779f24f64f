// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <memory>

#include "../Dense/BlockDiagonal.h"
#include "ConvergenceCriterion.h"
#include "StoredOrder.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The Euclidean norm, computed in parallel. */
template <class Scalar>
EIGEN_EXTRAS_SHARED double computeNorm(const Scalar* vector, Index size) {
  return reduceRanges(
      size, size, 0.0, [=](int begin, int end) { return norm(vector + begin, end - begin); },
      [](double a, double b) { return std::hypot(a, b); });
}

template <class Scalar>
class MixedPrecisionCgSteps;

/** One CG iteration, split at its global reductions. The residual and the correction are given at construction. */
template <class Scalar>
class CgSteps {
 public:
  virtual ~CgSteps() = default;
  /** Returns <r, r>. */
  virtual double precondition() = 0;
  /** p = r + beta p. Returns <p, B p>. */
  virtual double updateDirection(RealOf<Scalar> beta) = 0;
  /** e += alpha R p and r -= alpha B p. Returns a squared norm of r. */
  virtual double updateIterate(RealOf<Scalar> alpha) = 0;
  /** Mixed-precision steps that continue from the current state; null if unsupported. */
  virtual std::unique_ptr<MixedPrecisionCgSteps<Scalar>> createMixedPrecisionSteps() { return nullptr; }
};

/** CG steps on low-precision copies of the matrix and vectors. Their residual drifts from the full-precision one. */
template <class Scalar>
class MixedPrecisionCgSteps : public CgSteps<Scalar> {
 public:
  /** Copies the low-precision residual to the full-precision vector. */
  virtual void exportResidual() = 0;
  /** An estimate of what replaceResidual() would return. */
  virtual double estimateDrift() const = 0;
  /** Adds the low-precision correction to the full-precision one. */
  virtual void addCorrection() = 0;
  /** Calls addCorrection() and recomputes the residual in full precision. Returns the relative drift. */
  virtual double replaceResidual() = 0;
  /** Returns control to the full-precision steps. Call after replaceResidual(). */
  virtual void resumeFullPrecision(bool keepDirection) = 0;
};

/** A preconditioned system B = S A R on vectors in stored order: all that a Krylov loop sees.
 *
 * Loops keep the residual multiplied by S, and R turns their directions into changes of x. There are two forms, where
 * D is the diagonal of A, or something of its size:
 *
 *     on the right:  S = D^-1,        R = M^-1 D,   <u, v> = u^H D R v
 *     split:         S = E^-1 D^-1,   R = F^-1,     <u, v> = u^H D v,     for M = D E F
 *
 * For Hermitian A and M, B is self-adjoint in that inner product. */
template <class Scalar>
class Operator {
 public:
  using Real = RealOf<Scalar>;
  using TileWork = FunctionRef<void(Tile)>;

  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;
  virtual ~Operator() = default;

  /** t = R v and w = B v. The loop's vector updates are fused in while each tile is in cache: `before` may read the
   * tile's old t and w and must finalise its v, and `after` sees its new t and w. */
  virtual void apply(const Scalar* v, Scalar* t, Scalar* w, TileWork before, TileWork after) = 0;

  /** CG's steps fused into the operator's own kernels, if it has such. */
  virtual std::unique_ptr<CgSteps<Scalar>> createFusedCgSteps(Scalar* /*residual*/, Scalar* /*correction*/) {
    return nullptr;
  }

  const StoredOrder& order() const { return m_order; }
  bool isSplit() const { return m_split; }

  /** A vector of zeros, with the padding that sweeps need. */
  EIGEN_EXTRAS_SHARED Buffer<Scalar> createVector() const {
    Buffer<Scalar> vector(m_order.rows + m_padding);
    m_order.forEachTile([&](Tile tile) { std::fill_n(vector.data() + tile.first, tile.count, Scalar(0)); });
    std::fill_n(vector.data() + m_order.rows, m_padding, Scalar(0));
    return vector;
  }

  /** One tile's partial sum of Re <u, v>, where `Rv` is R v. */
  double innerProduct(Tile tile, const Scalar* u, const Scalar* v, const Scalar* Rv) const {
    return m_D.weightedDot(tile.first, tile.count, u + tile.first, (m_split ? v : Rv) + tile.first);
  }

  /** u = factor S r, for r in the caller's order. */
  void importResidual(const Scalar* r, Real factor, Scalar* u) const {
    applyLeftPreconditioner(u, [&](Tile tile) {
      Scalar* const rows = u + tile.first;
      m_order.importTile(tile, r, rows);
      axpby(rows, factor, Real(0), rows, tile.count);
      m_inverseD.multiply(tile.first, tile.count, rows, rows);
    });
  }

  /** x += factor e, for x in the caller's order. */
  void addCorrection(const Scalar* e, Real factor, Scalar* x) const {
    StoredOrder order = m_order;
    if (m_solutionPosition != nullptr) order.position = m_solutionPosition;
    order.forEachCallerRow<1>(e, [=](int row, Index index) { x[row] += factor * e[index]; });
  }

  /** The norms of a vector in the caller's order. */
  EIGEN_EXTRAS_SHARED Norms computeNorms(const Scalar* vector) const {
    return reduceNorms([&](Tile tile, Scalar* rows) {
      m_order.importTile(tile, vector, rows);
      const double unscaled = norm(rows, tile.count);
      m_inverseD.multiply(tile.first, tile.count, rows, rows);
      return Norms{unscaled, norm(rows, tile.count)};
    });
  }

  /** The norms of the residual S^-1 u. */
  EIGEN_EXTRAS_SHARED Norms computeResidualNorms(const Scalar* u) const {
    return reduceNorms([&](Tile tile, Scalar* rows) {
      undoLeftPreconditioner(tile, u, rows);
      const double scaled = norm(rows, tile.count);
      m_D.multiply(tile.first, tile.count, rows, rows);
      return Norms{norm(rows, tile.count), scaled};
    });
  }

  double getTypicalRowNorm() const {
    return computeTypicalRowSize(
        m_order.rows, [this](Index row) { return magnitude(m_D.values[row * m_D.blockSize + row % m_D.blockSize]); });
  }

  /** The norm of r, in the caller's order, on the rows that are all zero. No x changes it, and S drops it. */
  double computeZeroRowNorm(const Scalar* r) const {
    double zeroRowNorm = 0;
    for (const int row : *m_emptyRows) {
      if (m_order.source[row] >= 0) zeroRowNorm = std::hypot(zeroRowNorm, double{std::abs(r[m_order.source[row]])});
    }
    return zeroRowNorm;
  }

 protected:
  Operator() = default;

  /** Multiplies u by S D. `fill` must first be called on each tile. */
  virtual void applyLeftPreconditioner(Scalar* /*u*/, TileWork fill) const { m_order.forEachTile(fill); }
  /** Writes one tile of (S D)^-1 u to `rows`. */
  virtual void undoLeftPreconditioner(Tile tile, const Scalar* u, Scalar* rows) const {
    std::copy_n(u + tile.first, tile.count, rows);
  }

  StoredOrder m_order;
  const int* m_solutionPosition = nullptr;  ///< Where unknowns are stored in another order than equations.
  int m_padding = 0;
  BlockDiagonal<Scalar> m_D;
  BlockDiagonal<Scalar> m_inverseD;
  const Buffer<int>* m_emptyRows = nullptr;
  bool m_split = false;

 private:
  EIGEN_EXTRAS_SHARED Norms reduceNorms(FunctionRef<Norms(Tile, Scalar* scratch)> computeTileNorms) const {
    Buffer<double> unscaled(m_order.tiles());
    Buffer<double> scaled(m_order.tiles());
    m_order.forEachTile([&](Tile tile) {
      Buffer<Scalar> scratch(tile.count);
      const Norms norms = computeTileNorms(tile, scratch.data());
      unscaled[tile.index] = norms.unscaled;
      scaled[tile.index] = norms.scaled;
    });
    return {norm(unscaled.data(), unscaled.size()), norm(scaled.data(), scaled.size())};
  }
};

template <class Scalar>
using OperatorPointer = std::unique_ptr<Operator<Scalar>>;

/** Reductions over tiles. The partial sums are added in a fixed order, for reproducibility. */
template <class Sum>
class TileSums {
 public:
  TileSums(const StoredOrder& order, Index sums)
      : m_tiles(order.tiles()), m_stride(ceilDiv(sums, 8) * 8), m_partialSums(m_tiles * m_stride) {}

  Sum& operator()(Tile tile, Index sum = 0) { return m_partialSums[tile.index * m_stride + sum]; }
  EIGEN_EXTRAS_SHARED Sum total(Index sum = 0) const {
    Sum result(0);
    for (Index tile = 0; tile < m_tiles; ++tile) result += m_partialSums[tile * m_stride + sum];
    return result;
  }

 private:
  Index m_tiles;
  Index m_stride;  ///< A multiple of the cache line, against false sharing.
  Buffer<Sum> m_partialSums;
};

inline constexpr auto kNoTileWork = [](Tile) {};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
