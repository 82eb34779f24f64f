// SPDX-License-Identifier: MPL-2.0
// PetscSupport exposes a preconditioner and an ordering, so it must also include their specialisations of Eigen's
// solvers.

#include <Eigen/SparseQR>
#include <Eigen_extras/PetscSupport>

using Matrix = Eigen::SparseMatrix<double>;
using Cg = Eigen::ConjugateGradient<Matrix, Eigen::Lower, Eigen_extras::MulticolorGaussSeidel<double>>;
using Qr = Eigen::SparseQR<Matrix, Eigen_extras::ParallelRCMOrdering<int>>;

static_assert(std::is_member_function_pointer_v<decltype(&Cg::residual)>);
static_assert(!std::is_same_v<Qr::OrderingType, Eigen_extras::ParallelRCMOrdering<int>>);
