// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <string>
#include <vector>

namespace mtx {

/// The CSR pattern of a square matrix, and the caption to draw above it.
struct SpyPanel {
  std::string caption;
  std::ptrdiff_t rows;
  const int* rowStarts;
  const int* columns;
};

/// Returns a PNG image of \p panels side by side, each of fixed size. A pixel that covers more entries is darker.
std::string renderSpyImage(const std::vector<SpyPanel>& panels);

}  // namespace mtx
