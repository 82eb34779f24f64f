// SPDX-License-Identifier: MPL-2.0

#include "BackgroundLoad.h"
#include "Costs.h"
#include "Sections.h"
#include "Solvers.h"
#include "Table.h"
#include "Timing.h"

namespace bench {
namespace {

/// For each of our operations, the time on all threads divided by the time on one.
class ThreadsTable {
 public:
  ThreadsTable(const std::string& title, Timer timer) : m_table(title, makeColumnNames()), m_timer(std::move(timer)) {}

  void addRow(const Problem& problem) {
    const Costs ratios =
        measureCosts(problem, m_timer) / runWithThreads(1, [&] { return measureCosts(problem, m_timer); });
    m_table.addRow(problem.name, {ratios.data(), ratios.data() + kColumnCount});
  }

 private:
  static constexpr int kColumnCount = kProductSeconds;  // Excludes Eigen's product.
  static std::vector<std::string> makeColumnNames() {
    std::vector<std::string> names(kCostNames.begin(), kCostNames.begin() + kColumnCount);
    for (std::string& name : names) name += '*';
    return names;
  }

  Table m_table;
  Timer m_timer;
};

}  // namespace

void benchThreads(const Inputs& inputs) {
  const auto addIfSelected = [&](ThreadsTable& table, const std::string& family, int rowCount,
                                 Matrix (*makeMatrix)(int)) {
    const std::string name = family + " " + std::to_string(rowCount);
    if (inputs.isSelected(name)) table.addRow(makeProblem(name, makeMatrix(rowCount)));
  };
  const auto makeSquareMatrix = [](int rowCount) {
    const auto side = static_cast<int>(std::sqrt(rowCount));
    return support::makeStencil5(side, side);
  };
  {
    ThreadsTable idleTable("Time on all threads / on one, on an idle machine",
                           [](const auto& work) { return measureMinSeconds(work, 0.3); });
    for (const int rowCount : {100, 1000, 3000, 6000, 10000, 15000, 30000, 100000, 1000000}) {
      addIfSelected(idleTable, "square", rowCount, makeSquareMatrix);
      addIfSelected(idleTable, "shuffled cube", rowCount, makeShuffledCubeMatrix);
    }
  }
  ThreadsTable contendedTable("Mean time on all threads / on one, with a background load on one core",
                              measureMeanSeconds);
  const BackgroundLoad backgroundLoad;
  for (const int rowCount : {30000, 200000}) addIfSelected(contendedTable, "cube", rowCount, makeCubeMatrix);
  inputs.forEachWorkload([&](const Problem& problem) { contendedTable.addRow(problem); });
}

}  // namespace bench
