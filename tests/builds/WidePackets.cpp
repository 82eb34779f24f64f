// SPDX-License-Identifier: MPL-2.0
// The dense kernel of the direct solvers in `float`, on an architecture without half-size packets.

#include <Eigen_extras/src/Direct/Multifrontal/PanelProduct.h>

int main() {
  using Block = Eigen::Matrix<float, 8, 8>;
  const Block a = Block::Random();
  const Block b = Block::Random();
  Block c = Block::Zero();
  Eigen_extras::internal::subtractStripProduct(a.data(), b.data(), 8, c.data(), 8, {0, 8});
  return c.isApprox(-a.lazyProduct(b.transpose())) ? 0 : 1;
}
