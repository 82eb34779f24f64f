// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "Panel.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Tuned for AMD's processors, GCC would load a value again for each use, which costs a product a third of its speed.
 */
template <class Packet>
EIGEN_ALWAYS_INLINE Packet keepInRegister(Packet packet) {
#if defined(__GNUC__) && !defined(__clang__) && defined(__AVX__)
  __asm__("" : "+v"(packet));
#endif
  return packet;
}

/** c -= a b^T for two strips of `depth` columns, or c = -a b^T if `overwrite`. Only `outputColumns` of the 8 x 8
 * result are written, and `c` points at the first of them.
 *
 * Nearly all of a factorisation's time is spent here. It is written on Eigen's packets and keeps eight accumulators,
 * which hides the latency of a multiply-add. Complex numbers are multiplied as pairs of reals, and joined at the end.
 */
template <class Scalar>
EIGEN_ALWAYS_INLINE void subtractStripProduct(const Scalar* a, const Scalar* b, int depth, Scalar* c, Index stride,
                                              Interval outputColumns, bool overwrite = false) {
  namespace simd = Eigen::internal;
  using Real = RealOf<Scalar>;
  constexpr int kLanes = kStripRows * kReals<Scalar>;
  using BestPacket = typename simd::find_best_packet<Real, kLanes>::type;
  // A packet that cannot be halved may be wider than a strip. The compiler then vectorises the scalar code.
  using Packet = std::conditional_t<kLanes % simd::unpacket_traits<BestPacket>::size == 0, BestPacket, Real>;
  constexpr int kSize = simd::unpacket_traits<Packet>::size;
  constexpr int kPackets = kLanes / kSize;
  constexpr int kGroup = std::max(8 / kPackets, kReals<Scalar>);
  constexpr int kColumns = kGroup / kReals<Scalar>;

  for (int first = outputColumns.begin / kColumns * kColumns; first < outputColumns.end; first += kColumns) {
    Packet accumulators[kGroup][kPackets];
    EIGEN_EXTRAS_UNROLL
    for (auto& column : accumulators) {
      EIGEN_EXTRAS_UNROLL
      for (Packet& sum : column) sum = simd::pset1<Packet>(0);
    }
    const Real* left = asReals(a);
    const Real* right = asReals(b + first);
    for (const Real* const end = left + Index{depth} * kLanes; left != end; left += kLanes, right += kLanes) {
      Packet rows[kPackets];
      EIGEN_EXTRAS_UNROLL
      for (int p = 0; p < kPackets; ++p) rows[p] = keepInRegister(simd::ploadu<Packet>(left + p * kSize));
      EIGEN_EXTRAS_UNROLL
      for (int j = 0; j < kGroup; ++j) {
        const Packet factor = simd::pset1<Packet>(right[j]);
        EIGEN_EXTRAS_UNROLL
        for (int p = 0; p < kPackets; ++p) accumulators[j][p] = simd::pmadd(rows[p], factor, accumulators[j][p]);
      }
    }

    EIGEN_EXTRAS_UNROLL
    for (int j = 0; j < kColumns; ++j) {
      if (first + j < outputColumns.begin || first + j >= outputColumns.end) continue;
      Real* const out = asReals(c + (first + j - outputColumns.begin) * stride);
      [[maybe_unused]] Real imaginaryProducts[kLanes];
      EIGEN_EXTRAS_UNROLL
      for (int p = 0; p < kPackets; ++p) {
        const Packet previous = overwrite ? simd::pset1<Packet>(0) : simd::ploadu<Packet>(out + p * kSize);
        simd::pstoreu(out + p * kSize, simd::psub(previous, accumulators[j * kReals<Scalar>][p]));
        if constexpr (kIsComplex<Scalar>) simd::pstoreu(imaginaryProducts + p * kSize, accumulators[2 * j + 1][p]);
      }
      for (int i = 0; kIsComplex<Scalar> && i < kLanes; i += 2) {
        out[i] += imaginaryProducts[i + 1];
        out[i + 1] -= imaginaryProducts[i];
      }
    }
  }
}

/** target -= left(:, depth) right(:, depth)^T, in some strips and columns, from the diagonal blocks down. */
template <class Scalar, class Target>
EIGEN_EXTRAS_KERNEL void subtractPanelProduct(const Panel<Scalar> left, const Panel<Scalar> right, Interval depth,
                                              const Target target, Interval strips, Interval columns,
                                              bool overwrite = false) {
  constexpr int kMaxDepth = 1536 / sizeof(Scalar);  // A strip of `right` stays in the L1 cache, a tile of `left` in L2.
  const int steps = std::max(depth.countChunks(kMaxDepth), 1);
  for (int step = 0; step < steps; ++step) {
    const Interval k = depth.getChunk(step, (depth.size() + steps - 1) / steps);
    for (int block = columns.strips().begin; block < std::min(columns.strips().end, strips.end); ++block) {
      const Interval blockColumns = columns.intersectStrip(block);
      const Interval outputColumns{blockColumns.begin - block * kStripRows, blockColumns.end - block * kStripRows};
      const Scalar* const b = right.at(block, k.begin);
      for (int s = std::max(block, strips.begin); s < strips.end; ++s) {
        subtractStripProduct(left.at(s, k.begin), b, k.size(), target.at(s, blockColumns.begin),
                             target.columnStride(blockColumns.begin), outputColumns, overwrite && step == 0);
      }
    }
  }
}

/** The work of rows * columns * depth multiply-adds, in the units of ThreadPolicy. */
template <class Scalar>
std::int64_t estimateProductWork(Index rows, Index columns, Index depth) {
  constexpr int kMultiplyAddsPerWorkUnit = 16;
  return rows * columns * depth * kReals<Scalar> * kReals<Scalar> / kMultiplyAddsPerWorkUnit;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
