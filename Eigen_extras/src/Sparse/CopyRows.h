// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Support/Hash.h"
#include "CsrView.h"
#include "StoredMatrix.h"
#include "Symmetry.h"
#include "Transpose.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

template <class Scalar>
CsrMatrix<Scalar> computeAdjoint(const CsrView<Scalar>& A) {
  CsrMatrix<Scalar> result{{}, {}, A.width, A.height};
  const auto allocate = [&](Index entries) { result.values.resize(entries * A.area()); };
  result.pattern = mergeWithTranspose<int>(A, true, kNoEntry, kEveryEntry, allocate, [&](Index to, Index from, bool) {
    if (A.area() == 1) {
      result.values[to] = Eigen::numext::conj(A.values[from]);
      return;
    }
    for (int i = 0; i < A.height; ++i) {
      for (int j = 0; j < A.width; ++j) {
        result.values[to * A.area() + j * A.height + i] = Eigen::numext::conj(A.block(from)[i * A.width + j]);
      }
    }
  });
  return result;
}

/** mergeWithTranspose() with values. */
template <class Scalar, class StorageIndex, class KeepFilter, class TransposeFilter>
CsrMatrix<Scalar> mergeValuesWithTranspose(const StoredMatrix<Scalar, StorageIndex>& stored, const KeepFilter& keep,
                                           bool conjugateKept, const TransposeFilter& transpose,
                                           bool conjugateTransposed) {
  CsrMatrix<Scalar> result;
  result.pattern = mergeWithTranspose(
      stored.pattern, stored.triangles.before, keep, transpose, [&](Index entries) { result.values.resize(entries); },
      [=, in = stored.values, &out = result.values](int to, Index from, bool isTransposed) {
        const Scalar value = in[from];
        out[to] = (isTransposed ? conjugateTransposed : conjugateKept) ? Eigen::numext::conj(value) : value;
      });
  return result;
}

/** The self-adjoint matrix that one stored triangle defines, by rows if `byRows` and else by columns. */
template <class Scalar, class StorageIndex>
CsrMatrix<Scalar> completeTriangle(const StoredMatrix<Scalar, StorageIndex>& stored, bool byRows) {
  const Triangles triangles = stored.triangles;
  const bool conjugateKept = stored.rowMajor != byRows;
  return mergeValuesWithTranspose(
      stored, [triangles](int i, int j) { return triangles.contains(i, j); }, conjugateKept,
      [triangles](int i, int j) { return triangles.contains(i, j) & (i != j); }, !conjugateKept);
}

template <class Scalar, class StorageIndex>
EIGEN_EXTRAS_SHARED CsrMatrix<Scalar> copyRows(const StoredMatrix<Scalar, StorageIndex>& stored) {
  if (!stored.triangles.whole()) return completeTriangle(stored, true);
  return stored.rowMajor ? mergeValuesWithTranspose(stored, kEveryEntry, false, kNoEntry, false)
                         : mergeValuesWithTranspose(stored, kNoEntry, false, kEveryEntry, false);
}

/** Whether a sample of the rows has entries outside the triangle to be read. Many callers pass the whole matrix. */
inline bool storesOtherTriangle(const StoredPattern<int>& stored) {
  constexpr int kSampleCount = 16;
  bool isFound = false;
  for (int s = 0; s < std::min(kSampleCount, stored.pattern.rows) && !isFound; ++s) {
    const int row = sampleIndex(s, stored.pattern.rows);
    stored.pattern.forEachColumn(row,
                                 [&](int column) { isFound = isFound || !stored.triangles.contains(row, column); });
  }
  return isFound;
}

/** Gives any stored matrix by rows: in place where it can, else from a copy. */
template <class Scalar, class StorageIndex>
CsrRows<Scalar> readRows(const StoredMatrix<Scalar, StorageIndex>& stored) {
  CsrRows<Scalar> rows;
  if constexpr (std::is_same_v<StorageIndex, int>) {
    rows.view = {stored.pattern, stored.values};
    const bool areRowsStored = stored.triangles.whole() && stored.rowMajor;
    const bool mayBeSymmetric = stored.triangles.whole() || (!kIsComplex<Scalar> && storesOtherTriangle(stored));
    rows.view.isKnownSymmetric = !areRowsStored && mayBeSymmetric && isNumericallySymmetric(rows.view);
    rows.isInPlace = areRowsStored || rows.view.isKnownSymmetric;
    if (rows.isInPlace) return rows;
  }
  rows.copy = copyRows(stored);
  rows.view = rows.copy.view();
  rows.view.isKnownSymmetric = !stored.triangles.whole() && !kIsComplex<Scalar>;
  return rows;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
