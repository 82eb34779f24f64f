// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <cmath>

#include "support/fem/Mesh.h"

namespace fem {

/// u(p) = sin(k · p + 1), a manufactured solution for any mesh: k is oblique to the axes, and scaled so that less than
/// one period spans the mesh.
class PlaneWave {
 public:
  explicit PlaneWave(const Mesh& mesh) : m_k(Point(3, 2, mesh.dimension() == 3 ? 1 : 0) / computeExtent(mesh).norm()) {}

  double operator()(const Point& p) const { return std::sin(m_k.dot(p) + 1); }
  Point gradient(const Point& p) const { return m_k * std::cos(m_k.dot(p) + 1); }

  /// The eigenvalue λ in -Δu = λ u.
  double eigenvalue() const { return m_k.squaredNorm(); }

 private:
  Point m_k;
};

}  // namespace fem
