// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Lazy.h"
#include "PivotStrategy.h"
#include "ScaledFactor.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Factors by the fallback strategies, for right-hand sides on which refinement with the main factors stagnates. Each
 * is computed when a solve first needs it. Every solve starts from the main factors, so its result does not depend on
 * earlier solves. */
template <class Scalar>
class FallbackFactors {
 public:
  /** Null if the factorisation overflows or does not fit in memory. `main` gives the order. */
  EIGEN_EXTRAS_COLD const ScaledFactor<Scalar>* getFactors(std::size_t strategyIndex, const ScaledFactor<Scalar>& main,
                                                           const CsrView<Scalar>& A) const {
    const Entry& entry = m_entries[strategyIndex].get([&](Entry& computed) {
      const bool hermitian = main.factor.hermitian;
      if (!isMemoryAvailable(static_cast<double>(main.bytes()))) return;
      computed.factors.factor = {main.factor.tree, hermitian};
      computed.factors.permutations = main.permutations;
      const CsrMatrix<Scalar> adjoint = hermitian ? CsrMatrix<Scalar>() : computeAdjoint(A);
      computed.isUsable = !computed.factors
                               .factorize(A, hermitian ? A : adjoint.view(),
                                          computeFallbackScales(A, hermitian, kFallbackStrategies[strategyIndex]),
                                          PivotMode::Threshold, getStrictThreshold(hermitian))
                               .hasBrokenDown();
    });
    return entry.isUsable ? &entry.factors : nullptr;
  }

  void clear() {
    for (Lazy<Entry>& entry : m_entries) entry.clear();
  }

  std::size_t bytes() const {
    std::size_t sum = 0;
    for (const Lazy<Entry>& entry : m_entries) {
      if (const Entry* computed = entry.peek()) sum += computed->factors.bytes();
    }
    return sum;
  }

 private:
  struct Entry {
    ScaledFactor<Scalar> factors;
    bool isUsable = false;
  };
  std::array<Lazy<Entry>, kFallbackStrategies.size()> m_entries;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
