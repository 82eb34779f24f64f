// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Vectors.h"
#include "../Sparse/CallerMatrix.h"
#include "../Support/Hash.h"
#include "RowNorms.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Scalar>
RowNorms<Scalar> estimateRowNorms(int rows, FunctionRef<void(const Scalar* x, Scalar* y)> product) {
  constexpr int kProbeCount = 4;
  Buffer<RealOf<Scalar>> rowMaxima(rows, 0);
  Buffer<Scalar> probe(rows);
  Buffer<Scalar> response(rows);
  for (int p = 0; p < kProbeCount; ++p) {
    forEachIndex(rows, [&](int i) { probe[i] = getRandomEntry<RealOf<Scalar>>(i, p); });
    product(probe.data(), response.data());
    forEachIndex(rows, [&](int i) { rowMaxima[i] = std::max(rowMaxima[i], magnitude(response[i])); });
  }
  return RowNorms<Scalar>(rowMaxima);
}

/** A matrix that is known only by its products. Its row norms are estimated from pseudo-random probe vectors. */
template <class Scalar>
class MatrixFree final : public SystemMatrix<Scalar> {
 public:
  using Product = FunctionRef<void(const Scalar* x, Scalar* y)>;

  MatrixFree(int rows, Product product) : m_product(product), m_rowNorms(estimateRowNorms<Scalar>(rows, product)) {}

  int rows() const override { return static_cast<int>(m_rowNorms.values.size()); }
  const RowNorms<Scalar>& getRowNorms() const { return m_rowNorms; }

  /** Approximates |A| |x| by assuming that the unknowns coupled to row i have the magnitude of x[i]. */
  void computeTrueResidual(const Scalar* b, const Scalar* x, Scalar* residual, Scalar* terms,
                           bool /*precise*/) const override {
    m_product(x, residual);
    forEachIndex(rows(), [&](int i) {
      residual[i] = b[i] - residual[i];
      terms[i] = 2 * magnitude(x[i]) * m_rowNorms.values[i];
    });
  }

  void multiply(const Scalar* x, Scalar* y) const { m_product(x, y); }

 private:
  Product m_product;
  RowNorms<Scalar> m_rowNorms;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
