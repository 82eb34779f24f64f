// SPDX-License-Identifier: MPL-2.0
#pragma once

// Generators of ill-conditioned, singular and badly scaled systems, and error measures.

#include "Common.h"

namespace testing {

using Triplets = std::vector<Eigen::Triplet<double>>;

inline Matrix assembleMatrix(Eigen::Index size, const Triplets& entries) {
  Matrix A(size, size);
  A.setFromTriplets(entries.begin(), entries.end());
  return A;
}

inline Triplets listEntries(const Matrix& A) {
  Triplets entries;
  for (int i = 0; i < A.rows(); ++i) {
    for (Matrix::InnerIterator it(A, i); it; ++it) entries.emplace_back(i, it.index(), it.value());
  }
  return entries;
}

inline void addSymmetricEntry(Triplets& entries, int row, int column, double value) {
  entries.emplace_back(row, column, value);
  entries.emplace_back(column, row, value);
}

/// x[i] = sin(i + 1).
inline Vector makeSineVector(Eigen::Index size) {
  return Vector::LinSpaced(size, 1, static_cast<double>(size)).array().sin();
}

inline double computeRelativeError(const Vector& x, const Vector& expected) {
  return (x - expected).norm() / expected.norm();
}

/// The largest |b - A x|_i / (|A| |x| + |b|)_i.
inline double computeComponentwiseError(const Matrix& A, const Vector& x, const Vector& b) {
  const Vector magnitudes = A.cwiseAbs() * x.cwiseAbs() + b.cwiseAbs();
  return ((b - A * x).array().abs() / (magnitudes.array() + std::numeric_limits<double>::min())).maxCoeff();
}

/// [delta I, G; G^T, -delta I] for the incidence matrix G of a square grid. Its condition number is about 1 / delta.
inline Matrix makeIncidenceSystem(int side, double delta) {
  const int edgeCount = 2 * side * (side - 1);
  Triplets entries;
  int edge = 0;
  for (const auto& entry : listEntries(support::makeStencil5(side, side))) {
    if (entry.col() <= entry.row()) continue;
    addSymmetricEntry(entries, edge, edgeCount + entry.row(), 1);
    addSymmetricEntry(entries, edge, edgeCount + entry.col(), -1);
    ++edge;
  }
  for (int i = 0; i < edgeCount + side * side; ++i) entries.emplace_back(i, i, i < edgeCount ? delta : -delta);
  return assembleMatrix(edgeCount + side * side, entries);
}

/// The transposed generator of a birth-death chain. It is singular, and its null vector is graded, so no pivot is
/// small.
inline Matrix makeBirthDeathChain(int stateCount, double birthRate) {
  Triplets entries;
  for (int i = 0; i + 1 < stateCount; ++i) {
    const double deathRate = 1 - birthRate;
    entries.insert(entries.end(),
                   {{i + 1, i, birthRate}, {i, i, -birthRate}, {i, i + 1, deathRate}, {i + 1, i + 1, -deathRate}});
  }
  return assembleMatrix(stateCount, entries);
}

/// A with the equation `row` replaced by sum(x) = 1.
inline Matrix replaceRowByOnes(const Matrix& A, int row) {
  Triplets entries;
  for (const auto& entry : listEntries(A)) {
    if (entry.row() != row) entries.push_back(entry);
  }
  for (int j = 0; j < A.cols(); ++j) entries.emplace_back(row, j, 1);
  return assembleMatrix(A.rows(), entries);
}

/// The transposed generator of two queues in tandem, each with `capacity` states.
inline Matrix makeTandemQueues(int capacity) {
  Triplets entries;
  const auto addTransition = [&](int from, int to, double rate) {
    entries.insert(entries.end(), {{to, from, rate}, {from, from, -rate}});
  };
  for (int state = 0; state < capacity * capacity; ++state) {
    const int firstLength = state / capacity;
    const int secondLength = state % capacity;
    if (firstLength + 1 < capacity) addTransition(state, state + capacity, 1);
    if (firstLength > 0 && secondLength + 1 < capacity) addTransition(state, state - capacity + 1, 1.3);
    if (secondLength > 0) addTransition(state, state - 1, 1.5);
  }
  return assembleMatrix(capacity * capacity, entries);
}

/// A with one additional unknown for each of `ranges`, coupled to the rows in that range.
inline Matrix addBorder(const Matrix& A, const std::vector<std::pair<int, int>>& ranges) {
  Triplets entries = listEntries(A);
  auto row = static_cast<int>(A.rows());
  for (const auto& [begin, end] : ranges) {
    for (int j = begin; j < end; ++j) addSymmetricEntry(entries, row, j, 1);
    ++row;
  }
  return assembleMatrix(row, entries);
}

/// Powers of two from 2^-maxExponent to 2^maxExponent.
inline Vector makeRandomScales(Eigen::Index size, int maxExponent, std::uint64_t seed) {
  return support::makeRandomVector(size, seed).unaryExpr([=](double u) {
    return std::exp2(std::round(maxExponent * (2 * u - 1)));
  });
}

}  // namespace testing
