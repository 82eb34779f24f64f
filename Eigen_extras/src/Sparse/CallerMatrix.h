// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "CsrView.h"
#include "StoredMatrix.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The interface through which a solver computes the true residual of its system. */
template <class Scalar>
class SystemMatrix {
 public:
  virtual ~SystemMatrix() = default;
  virtual int rows() const = 0;

  /** residual = b - A x, and terms = |A| |x|: the size of what was added up in each row. `float` is summed in
   * `double`, and if `precise`, `double` in `long double`. Otherwise `terms` grows with the length of a long row. */
  virtual void computeTrueResidual(const Scalar* b, const Scalar* x, Scalar* residual, Scalar* terms,
                                   bool precise) const = 0;
};

/** A caller's matrix, whatever its storage. Behind this, the numerical code is compiled once per scalar. */
template <class Scalar>
class CallerMatrix : public SystemMatrix<Scalar> {
 public:
  /** The cost of one pass, for Team. */
  virtual std::int64_t work() const = 0;
  /** A hash of the pattern, the values and the storage format. */
  virtual std::uint64_t fingerprint() const = 0;

  /** The whole matrix in CSR form. */
  virtual CsrRows<Scalar> getRows() const = 0;
  virtual CsrMatrix<Scalar> copyToCsr() const = 0;
  /** Declares that the outer vectors are the matrix's rows, so the residual needs no scatter. */
  virtual void assumeRowsInPlace() = 0;
};

template <class Scalar, class StorageIndex>
std::unique_ptr<CallerMatrix<Scalar>> callerMatrix(const StoredMatrix<Scalar, StorageIndex>& stored);

/** A, or its transpose, in place. */
template <class Scalar>
StoredMatrix<Scalar, int> viewAsStored(const CsrView<Scalar>& A, bool transposed = false) {
  return {{A, !transposed, {}, nullptr}, A.values};
}

template <class Scalar>
Status checkPositiveDiagonal(const CsrView<Scalar>& A);

/** A hash of the pattern, which also depends on its storage format. */
template <class StorageIndex>
std::uint64_t fingerprint(const Pattern<StorageIndex>& pattern);

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL

#ifndef EIGEN_EXTRAS_PRECOMPILED
#include "CallerMatrixImpl.h"
#endif
