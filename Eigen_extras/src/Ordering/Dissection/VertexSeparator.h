// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <array>

#include "../../Graph/WeightedGraph.h"
#include "../BucketPriorityQueue.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** A partition into two parts that no edge joins, and the vertex separator between them. */
struct VertexSeparator {
  enum Side : std::uint8_t { kLeft, kRight, kSeparator };
  using Weights = std::array<std::int64_t, 3>;
  static constexpr double kInfeasibleCost = 1e300;

  Buffer<Side> side;
  Weights weights{};
  Buffer<int> separator;

  VertexSeparator() = default;
  template <class SideOf>
  VertexSeparator(const WeightedGraph& graph, const SideOf& sideOf) : side(graph.size()) {
    std::int64_t right = 0;
    std::int64_t total = 0;
    for (int v = 0; v < graph.size(); ++v) {
      const Side vertexSide = sideOf(v);
      side[v] = vertexSide;
      total += graph.weights[v];
      right += vertexSide == kRight ? graph.weights[v] : 0;
      if (vertexSide != kSeparator) continue;
      separator.push_back(v);
      weights[kSeparator] += graph.weights[v];
    }
    weights = {total - right - weights[kSeparator], right, weights[kSeparator]};
  }

  /** The separator's weight over the product of the parts' weights, which trades its size against imbalance. */
  static double computeCost(const Weights& weights) {
    constexpr int kMaxImbalanceRatio = 20;
    if (kMaxImbalanceRatio * std::min(weights[kLeft], weights[kRight]) <= std::max(weights[kLeft], weights[kRight]))
      return kInfeasibleCost;
    return static_cast<double>(weights[kSeparator]) / static_cast<double>(weights[kLeft] * weights[kRight]);
  }
  double cost() const { return computeCost(weights); }
};

/** Fiduccia-Mattheyses (FM) refinement of a vertex separator (Ashcraft and Liu, 1994). A move takes a vertex from the
 * separator to one side, and its neighbours on the other side into the separator. Each pass is one-sided: it makes
 * moves by decreasing gain, negative gains included, and then rolls back to its best state. */
class SeparatorRefiner {
 public:
  explicit SeparatorRefiner(const WeightedGraph& graph)
      : m_graph(graph.edges.view()), m_weights(graph.weights.data()), m_gain(graph.size()), m_queue(graph.size()) {}

  /** A pass stops after `stagnationFactor` moves per separator vertex without improvement. */
  EIGEN_EXTRAS_SHARED void refine(VertexSeparator& cut, double stagnationFactor, int maxPasses) {
    if (cut.separator.empty()) return;
    m_bucketsPerUnitGain = kBucketsPerMeanWeight * static_cast<float>(cut.separator.size()) /
                           static_cast<float>(cut.weights[VertexSeparator::kSeparator]);
    bool toRight = cut.weights[VertexSeparator::kRight] < cut.weights[VertexSeparator::kLeft];
    for (int pass = 0, stagnantPasses = 0; pass < maxPasses && stagnantPasses < kMaxStagnantPasses; ++pass) {
      const double previousCost = cut.cost();
      runPass(cut, toRight ? VertexSeparator::kRight : VertexSeparator::kLeft,
              static_cast<Index>(stagnationFactor * static_cast<double>(cut.separator.size())) + kMinStagnationMoves);
      if (cut.cost() < kStagnationCostRatio * previousCost) {
        stagnantPasses = 0;
      } else {
        ++stagnantPasses;
      }
      toRight = !toRight;
    }
  }

 private:
  using Side = VertexSeparator::Side;
  static constexpr int kBucketCount = 64;
  static constexpr float kBucketsPerMeanWeight = 4;  ///< The mean is over the separator's vertices.
  static constexpr float kZeroGainBucket = 48;       ///< Above the middle, since most gains are negative.
  static constexpr int kMinStagnationMoves = 4;
  static constexpr int kMaxStagnantPasses = 2;
  static constexpr double kStagnationCostRatio = 0.99;

  /** The gain bucket of `vertex`. */
  int getGainBucket(int vertex) const {
    return static_cast<int>(
        std::clamp(static_cast<float>(m_gain[vertex]) * m_bucketsPerUnitGain + (kZeroGainBucket + 0.5F), 0.0F,
                   kBucketCount - 1.0F));
  }

  /** One FM pass. It stops `maxStagnationMoves` moves after its best state, and rolls back to that state. */
  void runPass(VertexSeparator& cut, Side to, Index maxStagnationMoves) {
    const Side from = to == VertexSeparator::kLeft ? VertexSeparator::kRight : VertexSeparator::kLeft;
    Side* const side = cut.side.data();
    m_queue.reset(kBucketCount);
    for (const int v : cut.separator) {
      int gain = m_weights[v];
      m_graph.forEachColumn(v, [&](int neighbor) { gain -= side[neighbor] == from ? m_weights[neighbor] : 0; });
      m_gain[v] = gain;
      m_queue.insert(v, getGainBucket(v));
    }

    VertexSeparator::Weights weights = cut.weights;
    double bestCost = cut.cost();
    Index bestMoveCount = 0;
    Index bestSeparatorEnd = cut.separator.size();
    m_moved.clear();
    while (m_moved.size() - bestMoveCount < maxStagnationMoves) {
      const int v = m_queue.pop();
      if (v < 0) break;
      m_moved.push_back(v);
      side[v] = to;
      weights[to] += m_weights[v];
      weights[VertexSeparator::kSeparator] -= m_weights[v];
      m_graph.forEachColumn(v, [&](int neighbor) {
        if (side[neighbor] != from) return;
        weights[from] -= m_weights[neighbor];
        weights[VertexSeparator::kSeparator] += m_weights[neighbor];
        cut.separator.push_back(neighbor);
        moveToSeparator(neighbor, side, from);
      });
      if (const double cost = VertexSeparator::computeCost(weights); cost < bestCost) {
        bestCost = cost;
        cut.weights = weights;
        bestMoveCount = m_moved.size();
        bestSeparatorEnd = cut.separator.size();
      }
    }

    for (Index k = bestMoveCount; k < m_moved.size(); ++k) side[m_moved[k]] = VertexSeparator::kSeparator;
    for (Index k = bestSeparatorEnd; k < cut.separator.size(); ++k) side[cut.separator[k]] = from;
    const auto isOutsideSeparator = [side](int v) { return side[v] != VertexSeparator::kSeparator; };
    cut.separator.resize(std::remove_if(cut.separator.begin(), cut.separator.end(), isOutsideSeparator) -
                         cut.separator.begin());
  }

  /** Takes `vertex` from side `from` into the separator, which raises the gains of its neighbours there. */
  void moveToSeparator(int vertex, Side* side, Side from) {
    int gain = m_weights[vertex];
    m_graph.forEachColumn(vertex, [&](int neighbor) {
      gain -= side[neighbor] == from && neighbor != vertex ? m_weights[neighbor] : 0;
      if (side[neighbor] != VertexSeparator::kSeparator) return;
      m_gain[neighbor] += m_weights[vertex];
      m_queue.remove(neighbor);
      m_queue.insert(neighbor, getGainBucket(neighbor));
    });
    side[vertex] = VertexSeparator::kSeparator;
    m_gain[vertex] = gain;
    m_queue.insert(vertex, getGainBucket(vertex));
  }

  Pattern<int> m_graph;
  const int* m_weights;
  Buffer<int> m_gain;  ///< The decrease in separator weight if the vertex is moved.
  BucketPriorityQueue m_queue;
  float m_bucketsPerUnitGain = 0;
  Buffer<int> m_moved;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
