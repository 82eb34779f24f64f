// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <optional>

#include "../Sparse/MatrixStatistics.h"
#include "Krylov.h"
#include "RowNorms.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The operator of any product, in the caller's order, with any preconditioner on the right. It serves where the
 * preconditioner holds no copy of this matrix. D holds the row norms. */
template <class Scalar>
class ProductOperator : public Operator<Scalar> {
 public:
  using typename Operator<Scalar>::TileWork;

  /** `work` is that of one product. */
  EIGEN_EXTRAS_COLD ProductOperator(RowNorms<Scalar>&& rowNorms, std::int64_t work, Precondition<Scalar>&& precondition)
      : m_rowNorms(std::move(rowNorms)),
        m_precondition(std::move(precondition)),
        m_identity(identityOrder(m_rowNorms.values.size())) {
    const auto rows = static_cast<int>(m_identity.size());
    partitionIntoTiles(work);
    this->m_order = {rows, rows, m_identity.data(), m_identity.data(), m_tileStart.data(), &m_tasks};
    this->m_D = {m_rowNorms.values.data()};
    this->m_inverseD = {m_rowNorms.inverses.data()};
    this->m_emptyRows = &m_zeroRows;

    for (int row = 0; row < rows; ++row) {
      if (m_rowNorms.values[row] == Scalar(0)) m_zeroRows.push_back(row);
    }
  }

  void apply(const Scalar* v, Scalar* t, Scalar* w, TileWork before, TileWork after) override {
    this->m_order.forEachTile([&](Tile tile) {
      before(tile);
      this->m_D.multiply(tile.first, tile.count, v + tile.first, t + tile.first);
    });
    m_precondition(t, t);
    // A preconditioner returns zero in rows that were empty at its set-up. They may have gained entries since.
    if (!m_annihilatedRows && hasAnnihilatedRow(v, t)) findAnnihilatedRows();
    for (Index k = 0; m_annihilatedRows && k < m_annihilatedRows->size(); ++k) {
      const int row = (*m_annihilatedRows)[k];
      if (t[row] == Scalar(0)) t[row] = v[row];
    }
    multiplyScaled(t, w, after);
  }

 protected:
  /** y = D^-1 A x, with a call of `after` on each tile. */
  virtual void multiplyScaled(const Scalar* x, Scalar* y, TileWork after) const = 0;

  RowNorms<Scalar> m_rowNorms;

 private:
  bool hasAnnihilatedRow(const Scalar* v, const Scalar* t) const {
    const auto count = [=](int begin, int end) {
      int rows = 0;
      for (int row = begin; row < end; ++row) rows += int{t[row] == Scalar(0)} & int{v[row] != Scalar(0)};
      return rows;
    };
    return reduceRanges(m_identity.size(), m_identity.size() / 2, 0, count) > 0;
  }

  EIGEN_EXTRAS_COLD void findAnnihilatedRows() {
    Buffer<Scalar> response(m_identity.size(), Scalar(1));
    m_precondition(response.data(), response.data());
    m_annihilatedRows.emplace();
    for (int row = 0; row < response.size(); ++row) {
      if (response[row] == Scalar(0)) m_annihilatedRows->push_back(row);
    }
  }

  void partitionIntoTiles(std::int64_t work) {
    const Ranges ranges(m_identity.size(), work / 4);
    for (int r = 0; r <= ranges.count; ++r) m_tileStart.push_back(r == 0 ? 0 : ranges.start(r));
    Buffer<int> oneClass(2, 0);
    oneClass[1] = ranges.count;
    m_tasks = {Groups{Buffer<int>(ranges.count + 1, 0), {}},
               Buffer<std::int64_t>(ranges.count, work / std::max(ranges.count, 1)), oneClass};
  }

  Precondition<Scalar> m_precondition;
  Buffer<int> m_identity;
  Buffer<int> m_tileStart;
  TaskGraph m_tasks;

  Buffer<int> m_zeroRows;
  std::optional<Buffer<int>> m_annihilatedRows;
};

template <class Scalar>
class CsrProductOperator final : public ProductOperator<Scalar> {
 public:
  CsrProductOperator(CsrRows<Scalar>&& rows, Precondition<Scalar>&& precondition)
      : ProductOperator<Scalar>(RowNorms<Scalar>(MatrixStatistics<Scalar>(rows.view).rowMaxima), rows.view.work(),
                                std::move(precondition)),
        m_rows(std::move(rows)) {}

 private:
  void multiplyScaled(const Scalar* x, Scalar* y, FunctionRef<void(Tile)> after) const override {
    this->m_order.forEachTile([&](Tile tile) {
      this->m_rowNorms.multiplyScaled(m_rows.view, tile, x, y);
      after(tile);
    });
  }

  CsrRows<Scalar> m_rows;
};

template <class Scalar>
class MatrixFreeOperator final : public ProductOperator<Scalar> {
 public:
  MatrixFreeOperator(const MatrixFree<Scalar>& A, Precondition<Scalar>&& precondition)
      : ProductOperator<Scalar>(RowNorms<Scalar>(A.getRowNorms()), A.rows(), std::move(precondition)), m_A(A) {}

 private:
  void multiplyScaled(const Scalar* x, Scalar* y, FunctionRef<void(Tile)> after) const override {
    m_A.multiply(x, y);
    this->m_order.forEachTile([&](Tile tile) {
      this->m_inverseD.multiply(tile.first, tile.count, y + tile.first, y + tile.first);
      after(tile);
    });
  }

  const MatrixFree<Scalar>& m_A;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
