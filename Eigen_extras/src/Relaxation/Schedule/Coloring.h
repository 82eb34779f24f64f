// SPDX-License-Identifier: MPL-2.0
#pragma once

namespace Eigen_extras {

/** The order in which a Gauss-Seidel sweep visits the rows. None depends on the number of threads. */
enum class Coloring {
  Auto,                ///< Coloured tiles with a balanced order inside: the fewest iterations, and cache-friendly.
  Greedy,              ///< First-fit in row order; colours are swept in increasing order.
  JonesPlassmannLuby,  ///< Independent sets by hashed priorities, found in parallel.
  Sequential           ///< The matrix's own row order.
};

}  // namespace Eigen_extras
