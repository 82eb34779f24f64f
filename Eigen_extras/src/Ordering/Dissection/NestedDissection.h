// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <memory>

#include "../../Parallel/TaskPool.h"
#include "../../Parallel/ThreadTables.h"
#include "../MinimumDegree.h"
#include "Bisection.h"
#include "HaloMinimumDegree.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The cost of a nested dissection, in passes over the graph. */
inline constexpr int kOrderingPassCount = 50;

struct DissectionOrder {
  Buffer<int> order;  ///< order[new] = old.
  /** At the last position of each dissected part, its first; elsewhere 0. A part has no neighbour before itself. */
  Buffer<int> partStart;
};

/** Nested dissection (George, 1973): a vertex separator is numbered last, and the two parts are ordered recursively, as
 * independent tasks. Each part owns a fixed range of the order, so the result does not depend on the thread count. */
class Dissection {
 public:
  /** `graph` should have a small bandwidth and no DenseRows. `nanosecondsPerFlop` is the speed of the subsequent
   * factorisation. */
  EIGEN_EXTRAS_SHARED static DissectionOrder computeOrder(const WeightedGraph& graph, double nanosecondsPerFlop) {
    Dissection dissection(graph, nanosecondsPerFlop);
    dissection.run();
    return {std::move(dissection.m_order), std::move(dissection.m_partStart)};
  }

 private:
  /** A range of the order, and the subgraph that its vertices induce. */
  struct Part {
    int first = 0;
    WeightedGraph graph;
  };

  Dissection(const WeightedGraph& graph, double nanosecondsPerFlop)
      : m_graph(graph),
        m_nanosecondsPerFlop(nanosecondsPerFlop),
        m_order(identityOrder(graph.size())),
        m_partStart(filledBuffer(graph.size(), 0)),
        m_tasks(graph.size() / kMinTaskVertices + 2),
        m_localIndices(graph.size()) {}

  /** Below this size, minimum degree is faster than further dissection, and gives as little fill. */
  static constexpr int kLeafSize = 200;
  static_assert(kLeafSize <= HaloMinimumDegree::kMaxVertices);
  /** Smaller parts are ordered by the thread that created them. */
  static constexpr int kMinTaskVertices = 1024;

  void run() {
    m_pool.add(0);
    m_pool.run(kOrderingPassCount * m_graph.edges.view().work(), [this](int task, int thread) {
      if (task == 0) return dissect(m_graph, 0, 0, thread);
      const Part part = std::move(m_tasks[task % m_tasks.size()]);
      dissect(part.graph, part.first, task, thread);
    });
  }

  void dissect(const WeightedGraph& graph, int first, int task, int thread) {
    if (graph.size() <= kLeafSize) return orderLeaf(first, graph.size(), thread);
    m_partStart[first + graph.size() - 1] = first;
    const VertexSeparator cut = bisect(graph, m_nanosecondsPerFlop);
    if (cut.separator.empty() ? cut.weights[0] > 0 && cut.weights[1] > 0
                              : cut.cost() < VertexSeparator::kInfeasibleCost) {
      return split(graph, cut, first, task, thread);
    }
    // No balanced separator was found.
    Buffer<int> order = computeMinimumDegreeOrder(graph.edges.view());
    for (int& vertex : order) vertex = m_order[first + vertex];
    std::copy(order.begin(), order.end(), m_order.data() + first);
  }

  void orderLeaf(int first, int size, int thread) {
    m_leafOrderings[thread](m_graph.edges.view(), m_order.data() + first, size, m_localIndices[thread]);
  }

  void split(const WeightedGraph& graph, const VertexSeparator& cut, int first, int task, int thread) {
    const Pattern<int> edges = graph.edges.view();
    const Groups members = groupBy(graph.size(), 3, [side = cut.side.data()](int v) { return side[v]; });
    Buffer<int> globalIndex(graph.size());
    Buffer<int> localIndex(graph.size());
    Buffer<int> lengths(graph.size());
    int* const order = m_order.data() + first;
    forEachIndex(graph.size(), [&, leftSize = members.size(0)](int k) {
      const int v = members.items[k];
      globalIndex[k] = order[v];
      localIndex[v] = k < leftSize ? k : k - leftSize;
      lengths[v] = edges.length(v);
    });
    copyInParallel(globalIndex.data(), graph.size(), order);
    for (const int v : cut.separator) {
      localIndex[v] = -1;
      edges.forEachColumn(v, [&](int neighbor) { --lengths[neighbor]; });
    }

    std::array<Part, 2> parts{Part{first, {}}, Part{first + members.size(0), {}}};
    for (int s = 0; s < 2; ++s) {
      if (members.size(s) <= kLeafSize) continue;
      parts[static_cast<std::size_t>(s)].graph =
          extractSubgraph(graph, members.begin(s), members.size(s), localIndex, lengths);
    }
    for (std::size_t s = 0; s < 2; ++s) {
      const int size = members.size(static_cast<int>(s));
      if (size <= kLeafSize) {
        orderLeaf(parts[s].first, size, thread);
      } else if (size < kMinTaskVertices) {
        dissect(parts[s].graph, parts[s].first, task, thread);
      } else {
        addTask(std::move(parts[s]), task);
      }
    }
  }

  /** Pending parts are disjoint and have at least kMinTaskVertices vertices, so each has its own slot. A part may reuse
   * its parent's slot, so a task's index is `depth * slots + slot`. */
  void addTask(Part part, int parent) {
    const auto slots = static_cast<int>(m_tasks.size());
    const int slot = part.first / kMinTaskVertices;
    const int task = (parent / slots + 1) * slots + slot;
    m_tasks[slot] = std::move(part);
    linkTasks(parent, task);
    m_pool.add(task);
  }

  const WeightedGraph& m_graph;
  double m_nanosecondsPerFlop;
  Buffer<int> m_order;
  Buffer<int> m_partStart;
  TaskPool m_pool;
  Slots<Part> m_tasks;
  Slots<HaloMinimumDegree> m_leafOrderings;
  ThreadTables<int> m_localIndices;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
