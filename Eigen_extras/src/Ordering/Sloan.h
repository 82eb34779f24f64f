// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Graph/BreadthFirstSearch.h"
#include "../Sparse/Permute.h"
#include "../Sparse/Transpose.h"
#include "BucketPriorityQueue.h"
#include "Rcm/CuthillMcKee.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** Sloan's profile and wavefront reduction (Int. J. Numer. Meth. Engng 23, 1986). It numbers a component from a start
 * vertex to an end vertex. A vertex's priority rises with its distance from the end, and falls with the number of
 * vertices that it would add to the wavefront. */
class SloanNumbering {
 public:
  struct Weights {
    int distance;
    int frontGrowth;
  };

  /** The graph has no loops, its components are ranges of vertices, and `distance` is each vertex's from its
   * component's end. */
  SloanNumbering(const Graph<int>& graph, const Buffer<int>& distance, Weights weights)
      : m_graph(graph), m_distance(distance), m_weights(weights), m_vertices(graph.rows), m_queue(graph.rows) {}

  /** Writes the vertices [begin, end) to the same range of `order`, and returns their profile. `start` is one of those
   * farthest from the end. */
  std::int64_t numberComponent(int begin, int end, int start, int* order) {
    int maxGrowth = 0;
    for (int v = begin; v < end; ++v) maxGrowth = std::max(maxGrowth, m_graph.length(v) + 1);
    m_queue.reset(Index{m_weights.distance} * m_distance[start] + Index{m_weights.frontGrowth} * maxGrowth + 1);
    for (int v = begin; v < end; ++v) {
      const int growth = m_graph.degree(v) + 1;
      m_vertices[v] = {m_weights.distance * m_distance[v] + m_weights.frontGrowth * (maxGrowth - growth), kInactive};
    }
    m_wavefrontSize = 0;
    std::int64_t profile = 0;
    for (int position = begin, vertex = start; vertex >= 0; vertex = m_queue.pop()) {
      const bool isActive = m_vertices[vertex].state == kActive;
      m_vertices[vertex].state = kPostactive;
      order[position++] = vertex;
      if (!isActive) activateVertex(vertex);
      m_graph.forEachColumn(vertex, [&](int neighbor) {
        if (m_vertices[neighbor].state >= kActive) return;
        increasePriority(neighbor);
        m_vertices[neighbor].state = kActive;
        activateVertex(neighbor);
      });
      --m_wavefrontSize;
      profile += m_wavefrontSize;
    }
    return profile;
  }

 private:
  enum State : int { kInactive, kPreactive, kActive, kPostactive };
  struct Vertex {
    int priority;
    State state;
  };

  /** Adds `vertex` to the wavefront, which lowers the current degree of each of its neighbours by one. */
  void activateVertex(int vertex) {
    ++m_wavefrontSize;
    m_graph.forEachColumn(vertex, [&](int neighbor) {
      if (m_vertices[neighbor].state != kPostactive) increasePriority(neighbor);
    });
  }

  void increasePriority(int vertex) {
    Vertex& v = m_vertices[vertex];
    if (v.state == kInactive) {
      v.state = kPreactive;
    } else {
      m_queue.remove(vertex);
    }
    v.priority += m_weights.frontGrowth;
    m_queue.insert(vertex, v.priority);
  }

  const Graph<int>& m_graph;
  const Buffer<int>& m_distance;
  Weights m_weights;
  Buffer<Vertex> m_vertices;
  BucketPriorityQueue m_queue;
  int m_wavefrontSize = 0;
};

/** A component's vertex range and start vertex, for a graph whose components are contiguous ranges. */
struct SloanComponent {
  int begin;
  int end;
  int start;
};

/** Takes each component's last vertex as its end vertex, and computes `distance` from it. The start vertex has minimum
 * degree in the last level. */
inline Buffer<SloanComponent> findSloanComponents(const Graph<int>& graph, Buffer<int>& distance) {
  distance = filledBuffer(graph.rows, -1);
  Buffer<SloanComponent> components;
  Buffer<int> queue(graph.rows + 1);
  for (int end = graph.rows; end > 0; end = components.back().begin) {
    queue[0] = end - 1;
    distance[end - 1] = 0;
    const int size = breadthFirstSearch(
        graph, queue.data(), 0, 1, [out = distance.data()](int v, int level) { return visitAtLevel(out[v], level); });
    int lastLevel = size - 1;
    while (lastLevel > 0 && distance[queue[lastLevel - 1]] == distance[queue[size - 1]]) --lastLevel;
    components.push_back(
        {end - size, end, findMinDegreeVertex(graph, size - lastLevel, [&](int k) { return queue[lastLevel + k]; })});
  }
  return components;
}

/** order[new] = old. No single pair of weights suits all graphs, so several run in parallel and each component keeps
 * the order with the smallest profile. */
template <class StorageIndex>
Buffer<int> computeSloanOrder(const Graph<StorageIndex>& input) {
  constexpr std::array<SloanNumbering::Weights, 2> kWeights{{{1, 2}, {1, 16}}};
  // Renumbering by Cuthill-McKee improves cache locality. Transposing sorts the rows, so that tie-breaking does not
  // depend on how the input was stored.
  const Buffer<int> cuthillMcKeeOrder = cuthillMcKee(input, RCMEffort::Fast).order;
  const OwnedPattern sorted = mergeWithTranspose(
      permutePattern(input, cuthillMcKeeOrder, inversePermutation(cuthillMcKeeOrder)).view(), kNoEntry, kOffDiagonal);
  const Graph<int> graph{sorted.view()};
  Buffer<int> distance;
  const Buffer<SloanComponent> components = findSloanComponents(graph, distance);

  struct Trial {
    Buffer<int> order;
    Buffer<std::int64_t> profiles;
  };
  Slots<Trial> trials(kWeights.size());
  parallelFor(trials.size(), 8 * graph.work(), [&](int t, int) {
    SloanNumbering numbering(graph, distance, kWeights[static_cast<std::size_t>(t)]);
    trials[t].order.resize(graph.rows);
    for (const SloanComponent& c : components) {
      trials[t].profiles.push_back(numbering.numberComponent(c.begin, c.end, c.start, trials[t].order.data()));
    }
  });
  Buffer<int> order(graph.rows);
  for (Index c = 0; c < components.size(); ++c) {
    Index best = 0;
    for (Index t = 1; t < trials.size(); ++t) {
      if (trials[t].profiles[c] < trials[best].profiles[c]) best = t;
    }
    for (int k = components[c].begin; k < components[c].end; ++k) order[k] = cuthillMcKeeOrder[trials[best].order[k]];
  }
  return order;
}

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
