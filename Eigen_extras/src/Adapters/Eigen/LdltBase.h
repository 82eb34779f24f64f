// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "CholeskyBase.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** How many eigenvalues of a Hermitian matrix have each sign. */
struct Inertia {
  Eigen::Index positive = 0;
  Eigen::Index negative = 0;
};

/** How SupernodalLDLT chooses its pivots. */
enum class Pivoting {
  Threshold,  ///< It leaves the planned order where stability requires it. Any nonsingular matrix is solved.
  None        ///< It keeps the order, so D is diagonal. That suits definite and quasi-definite matrices.
};

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The members that SupernodalLDLT and `Eigen::SimplicialLDLT` have beyond CholeskyBase. */
template <class Derived, class Matrix, int UpLo, class Ordering>
class LdltBase : public CholeskyBase<Derived, Matrix, UpLo, Ordering, true> {
  using Base = CholeskyBase<Derived, Matrix, UpLo, Ordering, true>;

 public:
  using typename Base::CholMatrixType;
  using typename Base::Scalar;
  using typename Base::VectorType;

  /** Takes effect at the next factorize(). Call it before analyzePattern(): without pivoting, the analysis puts each
   * row with a zero diagonal entry after its neighbours. */
  Derived& setPivoting(Pivoting pivoting) {
    this->m_options.defersZeroDiagonals = pivoting == Pivoting::None;
    this->m_factorizeOptions.pivotMode = pivoting == Pivoting::None ? PivotMode::InOrder : PivotMode::Threshold;
    return this->derived();
  }

  /** D, with blocks of one or two rows. \throws std::logic_error if there are no factors. */
  CholMatrixType matrixD() const { return convertToEigen<CholMatrixType>(this->factors().getBlockDiagonal()); }

  /** The diagonal of D. \throws std::logic_error if there are no factors, or D has 2 x 2 blocks. */
  VectorType vectorD() const {
    if (this->shouldReturnNaN()) return VectorType::Constant(this->rows(), getQuietNaN<Scalar>());
    const CsrMatrix<Scalar> D = this->factors().getBlockDiagonal();
    if (D.values.size() > this->rows()) {
      fail<std::logic_error>({Base::kName, ": D has ", (D.values.size() - this->rows()) / 2,
                              " blocks of 2 x 2, so use matrixD() or setPivoting(Pivoting::None)"});
    }
    return VectorType::Map(D.values.data(), this->rows());
  }

  /** \throws std::logic_error if there are no factors. */
  Inertia inertia() const {
    const Index negative = this->factors().summary().negative;
    return {this->rows() - negative, negative};
  }
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
