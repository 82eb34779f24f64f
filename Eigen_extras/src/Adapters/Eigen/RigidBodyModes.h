// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Support/Errors.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** The motions that strain no elastic body, for MultigridPreconditioner::setNearNullspace(): the translations, then the
 * rotations about the centroid.
 *
 * \param coordinates one node per row, with 2 or 3 columns.
 * \returns 3 or 6 columns, with one row per unknown in node-major order.
 * \throws std::invalid_argument for any other number of columns.
 */
template <class Derived>
Eigen::Matrix<typename Derived::Scalar, Eigen::Dynamic, Eigen::Dynamic> rigidBodyModes(
    const Eigen::DenseBase<Derived>& coordinates) {
  using Dense = Eigen::Matrix<typename Derived::Scalar, Eigen::Dynamic, Eigen::Dynamic>;
  const Eigen::Index dimension = coordinates.cols();
  if (dimension != 2 && dimension != 3) {
    internal::fail<std::invalid_argument>(
        {"rigidBodyModes: the coordinates need one node per row and 2 or 3 columns, but are ", coordinates.rows(),
         " x ", dimension});
  }
  const Eigen::Index rotations = dimension == 2 ? 1 : 3;
  Dense points = coordinates.derived();
  if (points.rows() > 0) points.rowwise() -= points.colwise().mean().eval();
  Dense modes = Dense::Zero(points.rows() * dimension, dimension + rotations);
  for (Eigen::Index node = 0; node < points.rows(); ++node) {
    const Eigen::Index first = node * dimension;
    for (Eigen::Index axis = 0; axis < dimension; ++axis) modes(first + axis, axis) = 1;
    for (Eigen::Index from = 0; from < rotations; ++from) {
      const Eigen::Index to = (from + 1) % dimension;
      modes(first + from, dimension + from) = -points(node, to);
      modes(first + to, dimension + from) = points(node, from);
    }
  }
  return modes;
}

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras
