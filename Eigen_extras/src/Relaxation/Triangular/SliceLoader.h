// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Sparse/RowStream.h"
#include "LoadTarget.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Copies the rows of one slice into the two triangles, in three steps: scatter each row's entries to a scratch buffer
 * with the slice's layout, invert the diagonal, and store the entries times that inverse.
 *
 *     scratch:  | lower: `capacity` entries | upper: `capacity` entries | diagonal: one entry per row |
 *
 * `capacity` suffices for whole rows, so the scatter needs no branch and no bounds check. */
template <class Scalar, class Entry>
class SliceLoader {
 public:
  template <int Rows>
  EIGEN_EXTRAS_KERNEL void load(LoadTarget<Scalar, Entry>& target, const SliceLocation& location) {
    SweepMatrix<Scalar, Entry>& matrix = *target.matrix;
    const bool isMapped = matrix.entryMap.stage == EntryMap::Recorded;
    const Index capacity = isMapped ? scatterMappedValues<Rows>(target, location) : scatterRows<Rows>(target, location);
    const Lanes<Rows> inverse = invertDiagonal<Rows>(target, location.row, m_values.data() + 2 * capacity);
    const auto store = [&](Index from, SliceLocation::Span span, Buffer<int>& columns, Buffer<Entry>& entries) {
      using Entries = Eigen::Array<Entry, Rows, 1>;
      int* const columnsOut = columns.data() + span.start;
      Entry* const entriesOut = entries.data() + span.start;
      for (Index e = 0; e < span.entries; e += Rows) {
        Entries::Map(entriesOut + e) = (Lanes<Rows>::Map(m_values.data() + from + e) * inverse).template cast<Entry>();
        if (!isMapped) std::memcpy(columnsOut + e, m_columns.data() + from + e, Rows * sizeof(int));
      }
    };
    store(0, location.lower, matrix.columns.lower, matrix.lower.entries);
    store(capacity, location.upper, matrix.columns.upper, matrix.upper.entries);
  }

 private:
  template <int Rows>
  using Lanes = Eigen::Array<Scalar, Rows, 1>;

  /** Like scatterRows(), for the values only, with the offsets of the EntryMap. */
  template <int Rows>
  Index scatterMappedValues(const LoadTarget<Scalar, Entry>& target, const SliceLocation& location) {
    constexpr Index kCapacity = Index{EntryMap::kMaxRowLength} * Rows;
    constexpr int kRowStartPrefetchDistance = 32;  // In rows.
    constexpr int kOffsetPrefetchDistance = 12;
    const CsrView<Scalar> A = target.A;
    const int* const source = target.matrix->layout.source.data();
    const std::uint8_t* const offsets = target.matrix->entryMap.offsets.data();
    m_values.resize(2 * kCapacity + Rows);
    Scalar* const values = m_values.data();
    for (Index e = 0; e < location.lower.entries; e += Rows) Lanes<Rows>::Map(values + e).setZero();
    for (Index e = 0; e < location.upper.entries; e += Rows) Lanes<Rows>::Map(values + kCapacity + e).setZero();
    Lanes<Rows>::Map(values + 2 * kCapacity).setZero();
    for (int lane = 0; lane < Rows; ++lane) {
      const int row = location.row + lane;
      prefetch(A.starts + source[std::min(row + kRowStartPrefetchDistance, location.tileEnd - 1)]);
      prefetch(offsets + A.begin(source[std::min(row + kOffsetPrefetchDistance, location.tileEnd - 1)]));
      prefetchValues(A, A.values, source, row, location.tileEnd);
      for (Index e = A.begin(source[row]), end = A.end(source[row]); e < end; ++e)
        values[Index{offsets[e]} * Rows + lane] = A.values[e];
    }
    return kCapacity;
  }

  /** Writes the offsets of a scattered row to the EntryMap. */
  static EIGEN_EXTRAS_SHARED void recordOffsets(const LoadTarget<Scalar, Entry>& target, int row) {
    const SweepLayout& layout = target.matrix->layout;
    int next[3] = {0, 2 * EntryMap::kMaxRowLength, EntryMap::kMaxRowLength};  // Lower, diagonal and upper.
    for (int e = target.A.begin(layout.source[row]); e < target.A.end(layout.source[row]); ++e) {
      const int column = layout.position[target.A.columns[e]];
      target.matrix->entryMap.offsets[e] = static_cast<std::uint8_t>(next[int{column >= row} + int{column > row}]++);
    }
  }

  /** Fills the scratch buffer, and returns its `capacity`. */
  template <int Rows>
  Index scatterRows(LoadTarget<Scalar, Entry>& target, const SliceLocation& location) {
    const CsrView<Scalar> A = target.A;
    const SweepLayout& layout = target.matrix->layout;
    const int* const position = layout.position.data();
    Index capacity = std::max({location.lower.entries, location.upper.entries, Index{Rows}});
    for (int lane = 0; lane < Rows; ++lane)
      capacity = std::max(capacity, Index{A.length(layout.source[location.row + lane])} * Rows);
    m_columns.resize(2 * capacity + Rows);
    m_values.resize(2 * capacity + Rows);
    int* const columns = m_columns.data();
    Scalar* const values = m_values.data();
    const auto pad = [&](Index from, Index entries) {
      for (Index e = from; e < from + entries; e += Rows) {
        Eigen::Array<int, Rows, 1>::Map(columns + e).setConstant(layout.rows);
        Lanes<Rows>::Map(values + e).setZero();
      }
    };
    pad(0, location.lower.entries);
    pad(capacity, location.upper.entries);
    pad(2 * capacity, Rows);

    for (int lane = 0; lane < Rows; ++lane) {
      const int row = location.row + lane;
      prefetchRows(A, layout.source.data(), row, location.tileEnd);
      prefetchValues(A, A.values, layout.source.data(), row, location.tileEnd);
      const Index diagonal = 2 * capacity + lane;
      Index lower = lane;
      Index upper = capacity + lane;
      const int* const columnsIn = A.columns + A.begin(layout.source[row]);
      const Scalar* const valuesIn = A.values + A.begin(layout.source[row]);
      const int length = A.length(layout.source[row]);
      for (int e = 0; e < length; ++e) {
        const int column = position[columnsIn[e]];
        const Index isLower = -Index{column < row};  // Masks of all ones, or zero.
        const Index isUpper = -Index{column > row};
        const Index slot = diagonal + (isLower & (lower - diagonal)) + (isUpper & (upper - diagonal));
        columns[slot] = column;
        values[slot] = valuesIn[e];
        lower += isLower & Rows;
        upper += isUpper & Rows;
      }
      if (target.matrix->entryMap.stage == EntryMap::Recording) recordOffsets(target, row);
      // Only a duplicate column index makes a row overflow its slice, or hit the diagonal more than once.
      lower -= lane;
      upper -= capacity + lane;
      if (lower > location.lower.entries || upper > location.upper.entries || lower + upper < Index{length - 1} * Rows)
        target.markInvalid(row);
    }
    return capacity;
  }

  template <int Rows>
  static Lanes<Rows> invertDiagonal(LoadTarget<Scalar, Entry>& target, int row, const Scalar* diagonal) {
    Lanes<Rows> inverse;
    if constexpr (!kIsComplex<Scalar>) {
      if (allFinite(diagonal, Rows) &&
          Lanes<Rows>::Map(diagonal).abs().minCoeff() >= std::numeric_limits<Scalar>::min()) {
        Lanes<Rows>::Map(target.matrix->diagonal.data() + row) = Lanes<Rows>::Map(diagonal);
        Lanes<Rows>::Map(target.matrix->inverseDiagonal.data() + row) = Lanes<Rows>::Map(diagonal).inverse();
        return Lanes<Rows>::Map(target.matrix->inverseDiagonal.data() + row);
      }
    }
    for (int lane = 0; lane < Rows; ++lane) inverse[lane] = target.setDiagonal(row + lane, diagonal[lane]);
    return inverse;
  }

  Buffer<int> m_columns;
  Buffer<Scalar> m_values;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
