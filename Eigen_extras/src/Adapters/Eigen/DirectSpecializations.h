// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <Eigen/SparseCholesky>
#include <Eigen/SparseLU>

#include "../Orders.h"
#include "LdltBase.h"
#include "Permutations.h"
#include "SupernodalLU.h"

// A declaration suffices, so that users compile the solver only if they include it.
namespace Eigen {
template <class Matrix, class Ordering>
class SparseQR;
}  // namespace Eigen

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** Turns an ordering that writes `indices()[new] = old` into one that writes `indices()[old] = new`, which is what
 * `SparseLU` and `SparseQR` read. Our own orderings get this by themselves; wrap any other, `AMDOrdering` included.
 *
 * \code
 * Eigen::SparseLU<Matrix, Eigen_extras::InverseOrdering<Eigen::AMDOrdering<int>>> lu(A);
 * \endcode
 */
template <class Ordering>
class InverseOrdering {
 public:
  using PermutationType = typename Ordering::PermutationType;

  /** Writes the inverse of what `Ordering` writes. */
  template <class Matrix>
  void operator()(const Matrix& A, PermutationType& P) const {
    PermutationType newToOld;
    Ordering()(A, newToOld);
    P = newToOld.inverse();
  }
};

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Orders columns by the pattern of A^T A even where A is square: the fill of R does not depend on the row order. */
template <class Ordering>
struct ColumnOrdering {
  using PermutationType = typename Ordering::PermutationType;

  template <class Matrix>
  void operator()(const Matrix& A, PermutationType& P) const {
    const auto stored = storedMatrix(A);
    const OwnedPattern graph = makeOrderings(stored).buildColumnGraph(stored);
    Ordering()(asMatrix(graph.view()), P);
  }
};

/** Whether `Solver`, one of Eigen's with its default ordering, factorises A. */
template <class Solver, class Scalar>
EIGEN_EXTRAS_COLD bool factorizeByEigen(const CsrView<Scalar>& A, [[maybe_unused]] Buffer<int>& order) {
  using Rows = Eigen::SparseMatrix<Scalar, Eigen::RowMajor>;
  const Solver solver(Eigen::Map<const Rows>(A.rows, A.rows, A.storageEnd(), A.starts, A.columns, A.values, A.lengths));
  if constexpr (std::is_base_of_v<Eigen::SimplicialCholeskyBase<Solver>, Solver>)
    order = checkedIndices(solver.permutationPinv(), A.rows, "the ordering");
  return solver.info() == Eigen::Success;
}

/** `Eigen::SparseLU` with one of our orderings. A user who names a band ordering there wants a faster solve, so an
 * order that would take several times as long as AutoOrdering's gives way to that. */
template <class Matrix, class Ordering>
class SupernodalSparseLU : public LuBase<Eigen::SparseLU<Matrix, Ordering>, Matrix, Ordering> {
 public:
  using Scalar = typename CheckedMatrix<Matrix>::Type::Scalar;
  using StorageIndex = IndexOf<Matrix>;
  using NCMatrix = Eigen::SparseMatrix<Scalar, Eigen::ColMajor, StorageIndex>;
  using SCMatrix = Eigen::internal::MappedSuperNodalMatrix<Scalar, StorageIndex>;
  using ScalarVector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  using IndexVector = Eigen::Matrix<StorageIndex, Eigen::Dynamic, 1>;
  using Base = Eigen::internal::SparseLUImpl<Scalar, StorageIndex>;

  SupernodalSparseLU() {
    this->m_options.mayReplaceOrder = true;
    this->m_factorizeOptions.checksSingularity = false;
    this->m_factorizeByEigen =
        &factorizeByEigen<Eigen::SparseLU<Eigen::SparseMatrix<Scalar>, Eigen::COLAMDOrdering<int>>, Scalar>;
  }
  template <class Input, class = IfMatrix<Input, Matrix>>
  explicit SupernodalSparseLU(const Input& A) : SupernodalSparseLU() {
    this->compute(A);
  }
};

/** `Eigen::SimplicialLDLT` or `SimplicialLLT`, on the same terms. `Members` is LdltBase or CholeskyBase. */
template <class Members, template <class, int, class> class EigenSolver>
class SupernodalSimplicial : public Members {
 public:
  using typename Members::Scalar;
  using Base = Members;
  using DiagonalScalar = RealOf<Scalar>;
  using ConstCholMatrixPtr = const typename Members::CholMatrixType*;
  using VectorI = Eigen::Matrix<typename Members::StorageIndex, Eigen::Dynamic, 1>;
  using Traits = Members;

  SupernodalSimplicial() {
    this->m_options.mayReplaceOrder = true;
    this->m_factorizeOptions.checksSingularity = false;
    if (this->m_factorizeOptions.pivotMode == PivotMode::Threshold) {
      this->m_factorizeOptions.pivotMode = PivotMode::InOrder;
      this->m_options.defersZeroDiagonals = true;
    }
    this->m_factorizeByEigen =
        &factorizeByEigen<EigenSolver<Eigen::SparseMatrix<Scalar>, Eigen::Lower, Eigen::AMDOrdering<int>>, Scalar>;
  }
  template <class Input, class = IfMatrix<Input, typename Members::MatrixType>>
  explicit SupernodalSimplicial(const Input& A) : SupernodalSimplicial() {
    this->compute(A);
  }

  /** Writes the memory that is held, in mebibytes. */
  template <class Stream>
  void dumpMemory(Stream& stream) const {
    stream << "  L:        " << (this->factorBytes() >> 20) << "Mb\n  TOTAL:    " << (this->bytes() >> 20) << "Mb\n";
  }
};

/** Hides an ordering from the specialisations, so that Eigen's own code runs on it. */
template <class Ordering>
struct OpaqueOrdering {
  using PermutationType = typename Ordering::PermutationType;

  template <class Matrix>
  void operator()(const Matrix& A, PermutationType& P) const {
    Ordering()(A, P);
  }
};

// What each of Eigen's solvers is with one of our orderings.
template <class Matrix>
inline constexpr bool kRunsOnOurEngine = kIsSupportedScalar<typename CheckedMatrix<Matrix>::Type::Scalar>;

template <class Matrix, class Ordering>
using SparseLUWith = std::conditional_t<kRunsOnOurEngine<Matrix>, SupernodalSparseLU<Matrix, Ordering>,
                                        Eigen::SparseLU<Matrix, InverseOrdering<Ordering>>>;

template <class Matrix, class Ordering>
using SparseQRWith = Eigen::SparseQR<Matrix, InverseOrdering<ColumnOrdering<Ordering>>>;

template <class Matrix, int UpLo, class Ordering>
using SimplicialLLTWith = std::conditional_t<
    kRunsOnOurEngine<Matrix>,
    SupernodalSimplicial<CholeskyBase<Eigen::SimplicialLLT<Matrix, UpLo, Ordering>, Matrix, UpLo, Ordering, false>,
                         Eigen::SimplicialLLT>,
    Eigen::SimplicialLLT<Matrix, UpLo, OpaqueOrdering<Ordering>>>;

template <class Matrix, int UpLo, class Ordering>
using SimplicialLDLTWith = std::conditional_t<
    kRunsOnOurEngine<Matrix>,
    SupernodalSimplicial<LdltBase<Eigen::SimplicialLDLT<Matrix, UpLo, Ordering>, Matrix, UpLo, Ordering>,
                         Eigen::SimplicialLDLT>,
    Eigen::SimplicialLDLT<Matrix, UpLo, OpaqueOrdering<Ordering>>>;

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

// Eigen's LU and QR pass a functor the same arguments as its Cholesky solvers, but read the result in the opposite
// direction, and the wrong one only shows as fill. Functors write what the Cholesky solvers read. Each functor's header
// applies this to it, and functors are final, so that no use of one can miss it.
#define EIGEN_EXTRAS_SPECIALIZE_DIRECT_SOLVERS(Parameters, ...)                                                     \
  EIGEN_EXTRAS_SPECIALIZE_DIRECT_SOLVER(SparseLU, Parameters, __VA_ARGS__)                                          \
  EIGEN_EXTRAS_SPECIALIZE_DIRECT_SOLVER(SparseQR, Parameters, __VA_ARGS__)                                          \
  EIGEN_EXTRAS_SPECIALIZE_DIRECT_SOLVER(SimplicialLLT, (int SolverUpLo, EIGEN_EXTRAS_LIST Parameters), SolverUpLo,  \
                                        __VA_ARGS__)                                                                \
  EIGEN_EXTRAS_SPECIALIZE_DIRECT_SOLVER(SimplicialLDLT, (int SolverUpLo, EIGEN_EXTRAS_LIST Parameters), SolverUpLo, \
                                        __VA_ARGS__)

#define EIGEN_EXTRAS_SPECIALIZE_DIRECT_SOLVER(Solver, Parameters, ...)                                          \
  template <class Stored, EIGEN_EXTRAS_LIST Parameters>                                                         \
  class Eigen::Solver<Stored, __VA_ARGS__> : public Eigen_extras::internal::Solver##With<Stored, __VA_ARGS__> { \
    using Implementation = Eigen_extras::internal::Solver##With<Stored, __VA_ARGS__>;                           \
                                                                                                                \
   public:                                                                                                      \
    using Implementation::Implementation;                                                                       \
  };
