// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../Dense/Interval.h"
#include "../Parallel/TaskPool.h"
#include "SymbolicAnalysis.h"

namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL {

/** The assembly tree: the symbolic structure of a multifrontal factorisation. Rows are numbered in elimination
 * order. Each node is a front (frontal matrix). It eliminates the consecutive rows of one supernode, and also holds
 * the later rows in their structure: the contribution rows. The Schur complement on those, the contribution block,
 * is assembled into the parent, whose rows include them all. */
class AssemblyTree {
 public:
  AssemblyTree() = default;
  EIGEN_EXTRAS_SHARED explicit AssemblyTree(const SymbolicAnalysis& analysis) : m_size(analysis.tree().size) {
    const EliminationTree& tree = analysis.tree();
    int fronts = 0;
    const Buffer<int> nodeToFront = amalgamate(analysis, fronts);
    Groups members = groupByKey(nodeToFront.data(), nodeToFront.size(), fronts);

    m_parents.resize(fronts);
    m_contributionStart.resize(fronts + 1);
    m_supernodeStart = Buffer<int>(fronts + 1, 0);
    Buffer<int> vertexToFront(nodeToFront.size());
    forEachIndex(fronts, [&](int f) {
      const int topNode = members.end(f)[-1];
      m_parents[f] = tree.parent[topNode] == nodeToFront.size() ? fronts : nodeToFront[tree.parent[topNode]];
      m_contributionStart[f] = tree.columnCounts[topNode];
      for (int k = members.start[f]; k < members.start[f + 1]; ++k) {
        const int vertex = tree.order[members.items[k]];
        members.items[k] = vertex;
        vertexToFront[vertex] = f;
        m_supernodeStart[f] += analysis.graph().weights[vertex];
      }
    });
    countsToOffsets(m_supernodeStart.data(), fronts);
    countsToOffsets(m_contributionStart.data(), fronts);
    m_children = groupByKey(m_parents.data(), fronts, fronts + 1);
    m_order = analysis.rowsOf(members.items);
    computeRowStructures(analysis.graph(), members, vertexToFront);
    partitionIntoTasks();
  }

  int getFrontCount() const { return static_cast<int>(m_parents.size()); }
  /** order[new] = old. */
  const Buffer<int>& order() const { return m_order; }
  /** Excludes the explicit zeros that amalgamation introduces. */
  FactorSize size() const { return m_size; }
  /** The work of a Hermitian factorisation, in the units of ThreadPolicy. */
  std::int64_t work() const { return m_work; }

  Interval getSupernode(int front) const { return {m_supernodeStart[front], m_supernodeStart[front + 1]}; }
  int getContributionSize(int front) const {
    return static_cast<int>(m_contributionStart[front + 1] - m_contributionStart[front]);
  }
  int rows(int front) const { return getSupernode(front).size() + getContributionSize(front); }
  /** The global indices of the contribution rows, in increasing order. */
  const int* getContributionRows(int front) const { return m_contributionRows.data() + m_contributionStart[front]; }
  /** The parent's local index of each contribution row, as used by the extend-add. */
  const int* getRelativeIndices(int front) const { return m_relativeIndices.data() + m_contributionStart[front]; }
  /** fronts(), for a root. */
  int parent(int front) const { return m_parents[front]; }
  const Groups& children() const { return m_children; }

  /** Calls `visit(front, thread)` for each front, after its children. */
  template <class Visit>
  void traverseBottomUp(std::int64_t work, const Visit& visit) const {
    m_tasks.runBottomUp(work, [&](int task, int thread) {
      for (int f = m_taskStart[task]; f < m_taskStart[task + 1]; ++f) visit(f, thread);
    });
  }
  /** Calls `visit(front, thread)` for each front, after its parent. */
  template <class Visit>
  void traverseTopDown(std::int64_t work, const Visit& visit) const {
    m_tasks.runTopDown(work, [&](int task, int thread) {
      for (int f = m_taskStart[task + 1] - 1; f >= m_taskStart[task]; --f) visit(f, thread);
    });
  }

  EIGEN_EXTRAS_COLD std::size_t bytes() const {
    return m_order.bytes() + m_supernodeStart.bytes() + m_parents.bytes() + m_children.bytes() +
           m_contributionStart.bytes() + m_contributionRows.bytes() + m_relativeIndices.bytes() + m_taskStart.bytes() +
           m_tasks.bytes();
  }

 private:
  /** Relaxed supernode amalgamation. Returns the front of each node of the elimination tree, and counts them in
   * `fronts`. A child is merged into its parent while their explicit zeros cost less than a separate front. This
   * also turns a band, whose columns all differ in structure, into wide panels. */
  static Buffer<int> amalgamate(const SymbolicAnalysis& analysis, int& fronts) {
    const EliminationTree& tree = analysis.tree();
    const auto n = static_cast<int>(tree.order.size());
    Buffer<int> columns(n), mergedInto(n);
    Buffer<double> unpaddedTime(n);
    forEachIndex(n, [&](int k) {
      columns[k] = analysis.graph().weights[tree.order[k]];
      unpaddedTime[k] = FactorizationCost().estimateTime(FactorSize::fromSupernode(columns[k], tree.columnCounts[k]));
      mergedInto[k] = k;
    });
    int lastRoot = -1;
    Subtrees(n, tree.firstDescendant).traverse(16 * Index{n}, [&](Interval nodes) {
      for (int k = nodes.begin; k < nodes.end; ++k) {
        const int parent = tree.parent[k];
        if (parent == n) {  // Tiny components share a strip.
          if (lastRoot >= 0 && columns[lastRoot] + columns[k] <= kStripRows) {
            mergedInto[lastRoot] = k;
            columns[k] += columns[lastRoot];
          }
          lastRoot = k;
          continue;
        }
        const double paddingTime = FactorizationCost().estimateTime(FactorSize::fromSupernode(
                                       columns[k] + columns[parent], tree.columnCounts[parent])) -
                                   unpaddedTime[k] - unpaddedTime[parent];
        if (tree.columnCounts[k] < columns[parent] + tree.columnCounts[parent] &&
            paddingTime > estimateFrontOverhead(tree.columnCounts[k]))
          continue;
        mergedInto[k] = parent;
        columns[parent] += columns[k];
        unpaddedTime[parent] += unpaddedTime[k];
      }
    });
    for (int k = 0; k < n; ++k) fronts += mergedInto[k] == k;
    for (int k = n - 1, front = fronts; k >= 0; --k)
      mergedInto[k] = mergedInto[k] == k ? --front : mergedInto[mergedInto[k]];
    return mergedInto;
  }

  /** Row `row` and the next `weight` - 1 have an entry in the supernode of `front`, and are pivots of `pivotFront`. */
  struct RowEntry {
    int row;
    int weight;
    int pivotFront;
    int front;
  };

  /** The contribution rows of one front so far. */
  struct RowCursor {
    int count = 0;
    int lastRow = -1;
  };

  /** Appends the rows to each front on the path from `entry.front` up to, but excluding, their own. The path ends at
   * `lastFront`, whose relative indices are not written. */
  EIGEN_ALWAYS_INLINE void addRowToPath(RowEntry entry, int lastFront, RowCursor* cursors) {
    for (int f = entry.front; f < entry.pivotFront && std::exchange(cursors[f].lastRow, entry.row) != entry.row;
         f = m_parents[f]) {
      const Index offset = m_contributionStart[f] + cursors[f].count;
      cursors[f].count += entry.weight;
      if (f == lastFront) return;
      const int parent = m_parents[f];
      const int relativeIndex = parent == entry.pivotFront
                                    ? entry.row - m_supernodeStart[parent]
                                    : getSupernode(parent).size() + cursors[parent].count -
                                          (cursors[parent].lastRow == entry.row ? entry.weight : 0);
      for (int w = 0; w < entry.weight; ++w) {
        m_contributionRows[offset + w] = entry.row + w;
        m_relativeIndices[offset + w] = relativeIndex + w;
      }
    }
  }

  /** Symbolic factorisation. `members` are the vertices of each front. The rows above the subtrees are added first,
   * from each subtree's root on; the subtree then adds its own rows, followed by those. */
  void computeRowStructures(const WeightedGraph& weighted, const Groups& members, const Buffer<int>& vertexToFront) {
    const Pattern<int> graph = weighted.edges.view();
    const int frontCount = getFrontCount();
    m_contributionRows.resize(m_contributionStart.back());
    m_relativeIndices.resize(m_contributionStart.back());
    Buffer<RowCursor> cursors(frontCount, RowCursor());
    const auto forEachEntry = [&](Interval fronts, const auto& visit) {
      for (int f = fronts.begin; f < fronts.end; ++f) {
        for (int k = members.start[f], row = m_supernodeStart[f]; k < members.start[f + 1]; ++k) {
          prefetchRows(graph, members.items.data(), k, graph.rows);
          const int weight = weighted.weights[members.items[k]];
          graph.forEachColumn(members.items[k], [&](int neighbor) {
            if (vertexToFront[neighbor] < f) visit(RowEntry{row, weight, f, vertexToFront[neighbor]});
          });
          row += weight;
        }
      }
    };

    Buffer<int> firstDescendant = identityOrder(frontCount + 1);
    for (int f = 0; f < frontCount; ++f)
      firstDescendant[m_parents[f]] = std::min(firstDescendant[m_parents[f]], firstDescendant[f]);
    firstDescendant.resize(frontCount);
    const Subtrees subtrees(frontCount, firstDescendant);
    Buffer<int> taskOfFront(frontCount, -1);
    for (int task = 0; task < subtrees.size(); ++task)
      std::fill_n(&taskOfFront[subtrees[task].begin], subtrees[task].size() + 1, task);

    Slots<Buffer<RowEntry>> boundaryEntries(subtrees.size());
    subtrees.forEachTopRange([&](Interval fronts, int) {
      forEachEntry(fronts, [&](RowEntry entry) {
        if (const int task = taskOfFront[entry.front]; task >= 0) {
          boundaryEntries[task].push_back(entry);
          entry.front = subtrees[task].end;
        }
        addRowToPath(entry, frontCount, cursors.data());
      });
    });
    parallelFor(subtrees.size(), 4 * graph.work(), [&](int task, int) {
      const int root = subtrees[task].end;
      cursors[root] = {};
      forEachEntry(subtrees[task], [&](RowEntry entry) { addRowToPath(entry, root, cursors.data()); });
      for (const RowEntry& entry : boundaryEntries[task]) addRowToPath(entry, root, cursors.data());
    });
  }

  /** Partitions the tree into tasks of consecutive fronts: small sibling subtrees, or a chain of large fronts. */
  void partitionIntoTasks() {
    Buffer<double> subtreeWork(getFrontCount() + 1, 0);
    for (int f = 0; f < getFrontCount(); ++f) {
      subtreeWork[f] +=
          FactorizationCost().estimateTime(FactorSize::fromSupernode(getSupernode(f).size(), getContributionSize(f))) +
          estimateFrontOverhead(getContributionSize(f));
      subtreeWork[m_parents[f]] += subtreeWork[f];
    }
    m_work = static_cast<std::int64_t>(subtreeWork.back());
    constexpr double kTargetTaskCount = 512;
    constexpr double kMinTaskWorkFactor = 20;
    const double maxTaskWork = std::max(subtreeWork.back() / kTargetTaskCount,
                                        kMinTaskWorkFactor * static_cast<double>(threadPolicy().minWorkPerThread));

    m_taskStart = Buffer<int>(1, 0);
    double batchWork = 0;  // The work of the last task, if it is made of small subtrees.
    for (int f = 0; f < getFrontCount(); ++f) {
      const bool isLarge = subtreeWork[f] > maxTaskWork;
      if (!isLarge && m_parents[f] < getFrontCount() && subtreeWork[m_parents[f]] <= maxTaskWork) continue;
      const Index last = m_taskStart.size() - 1;
      const bool extendsLastTask =
          last > 0 && (isLarge ? m_children.size(f) > 0 && *m_children.begin(f) >= m_taskStart[last - 1]
                               : batchWork > 0 && batchWork + subtreeWork[f] <= maxTaskWork &&
                                     m_parents[m_taskStart[last] - 1] == m_parents[f]);
      if (extendsLastTask) {
        m_taskStart[last] = f + 1;
      } else {
        m_taskStart.push_back(f + 1);
      }
      batchWork = isLarge ? 0 : subtreeWork[f] + (extendsLastTask ? batchWork : 0);
    }
    Buffer<int> parents(m_taskStart.size() - 1);
    for (int task = 0; task < parents.size(); ++task) {
      const int* const after =
          std::upper_bound(m_taskStart.begin(), m_taskStart.end(), m_parents[m_taskStart[task + 1] - 1]);
      parents[task] = static_cast<int>(after - m_taskStart.begin()) - 1;
    }
    m_tasks = TaskTree(std::move(parents));
  }

  FactorSize m_size;
  std::int64_t m_work = 0;
  Buffer<int> m_order;
  Buffer<int> m_supernodeStart;
  Buffer<int> m_parents;
  Groups m_children;
  Buffer<Index> m_contributionStart;
  Buffer<int> m_contributionRows;
  Buffer<int> m_relativeIndices;
  Buffer<int> m_taskStart;
  TaskTree m_tasks;
};

}  // namespace Eigen_extras::EIGEN_EXTRAS_INTERNAL
