// SPDX-License-Identifier: MPL-2.0
// Matrices of continuous, piecewise linear (P1) elements, before any boundary condition. φ_i is the function that is
// one at node i and zero at the others. All matrices are compressed and sorted, and the scalar ones share one pattern.
// A cell of zero volume throws std::runtime_error.
#pragma once

#include <Eigen/SparseCore>
#include <functional>
#include <vector>

#include "support/fem/Mesh.h"

namespace fem {

using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using ScalarFunction = std::function<double(const Point&)>;
using VectorFunction = std::function<Point(const Point&)>;

/// ∫ k ∇φ_i · ∇φ_j. The \p coefficient k is evaluated at each cell's centroid, and is 1 by default.
Matrix assembleStiffness(const Mesh& mesh, const ScalarFunction& coefficient = {});

/// ∫ φ_i φ_j.
Matrix assembleMass(const Mesh& mesh);

/// ∫ φ_i v · ∇φ_j. The \p velocity v is evaluated at each cell's centroid.
Matrix assembleConvection(const Mesh& mesh, const VectorFunction& velocity);

/// Isotropic linear elasticity with the Lamé parameters \p lambda and \p mu; plane strain in 2D.
/// The displacement of a node along an axis has the index node * dimension + axis.
Matrix assembleElasticity(const Mesh& mesh, double lambda, double mu);

/// Appends the node-by-node matrix \p block to \p entries, as the coupling of component \p row to component \p column
/// in a system with \p unknownsPerNode unknowns at each node.
void addBlock(std::vector<Eigen::Triplet<double>>& entries, const Matrix& block, int unknownsPerNode, int row,
              int column);

/// The values of \p function at the nodes. The load vector of a source f is assembleMass(mesh) * interpolate(mesh, f).
Eigen::VectorXd interpolate(const Mesh& mesh, const ScalarFunction& function);

/// ‖u - exact‖ / ‖exact‖ in the L2 norm, given the mass matrix \p M.
double computeRelativeError(const Matrix& M, const Eigen::VectorXd& u, const Eigen::VectorXd& exact);

}  // namespace fem
