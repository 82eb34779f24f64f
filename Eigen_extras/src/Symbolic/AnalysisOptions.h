// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Sparse/Pattern.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Gives order[new] = old for a graph. */
using OrderFunction = Buffer<int> (*)(const Pattern<int>& graph);

/** The order of a symbolic analysis. If none is set, the cheapest is selected. */
struct AnalysisOptions {
  OrderFunction order = nullptr;
  /** Whether the cheapest order replaces that of `order`, where it makes the factorisation several times faster. */
  bool mayReplaceOrder = false;
  /** order[new] = old. It takes precedence, and is never changed. */
  Buffer<int> fixedOrder;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
