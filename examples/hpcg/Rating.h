// SPDX-License-Identifier: MPL-2.0
#pragma once

namespace hpcg {

/// Validates and rates both implementations on a grid of \p size cubed, and prints the results. Returns true if valid.
bool runBenchmark(int size);

}  // namespace hpcg
