// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "CallerMatrix.h"
#include "CopyRows.h"
#include "Diagnosis.h"
#include "Fingerprint.h"
#include "Residual.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Scalar, class StorageIndex>
class StoredCallerMatrix final : public CallerMatrix<Scalar> {
 public:
  explicit StoredCallerMatrix(const StoredMatrix<Scalar, StorageIndex>& stored)
      : m_stored(stored), m_outerAreRows(stored.rowMajor && stored.triangles.whole()) {}

  int rows() const override { return m_stored.pattern.rows; }
  std::int64_t work() const override { return m_stored.pattern.work(); }
  std::uint64_t fingerprint() const override { return internal::fingerprint(m_stored); }

  CsrRows<Scalar> getRows() const override { return readRows(m_stored); }
  CsrMatrix<Scalar> copyToCsr() const override { return copyRows(m_stored); }
  void assumeRowsInPlace() override { m_outerAreRows = true; }

  void computeTrueResidual(const Scalar* b, const Scalar* x, Scalar* residual, Scalar* terms,
                           bool precise) const override {
    using DefaultSum = InPrecision<Scalar, double>;
    using ExtendedSum =
        std::conditional_t<std::is_same_v<Scalar, DefaultSum>, InPrecision<Scalar, long double>, DefaultSum>;
    const auto compute = [this](const auto& kernel) {
      if (m_outerAreRows) {
        kernel.computeByRows();
      } else {
        kernel.computeByScatter();
      }
    };
    if (precise) {
      compute(ResidualKernel<ExtendedSum, Scalar, StorageIndex>(m_stored, b, x, residual, terms));
    } else {
      compute(ResidualKernel<DefaultSum, Scalar, StorageIndex>(m_stored, b, x, residual, terms));
    }
  }

 private:
  StoredMatrix<Scalar, StorageIndex> m_stored;
  bool m_outerAreRows;
};

template <class Scalar, class StorageIndex>
std::unique_ptr<CallerMatrix<Scalar>> callerMatrix(const StoredMatrix<Scalar, StorageIndex>& stored) {
  return std::make_unique<StoredCallerMatrix<Scalar, StorageIndex>>(stored);
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
