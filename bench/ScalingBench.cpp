// SPDX-License-Identifier: MPL-2.0
#include <malloc.h>

#include "Costs.h"
#include "Sections.h"
#include "Table.h"
#include "Timing.h"

namespace bench {
namespace {

/// Flushes the caches and the allocator's free memory before each run, because a large problem benefits from neither.
double measureColdSeconds(const std::function<void()>& work) {
  static Vector cacheFlushBuffer = Vector::Zero(Eigen::Index{32} << 20);
  return findMinSeconds([&] {
    malloc_trim(0);
    cacheFlushBuffer.array() += 1;
    return support::measureSeconds(work);
  });
}

}  // namespace

void benchScaling(const Inputs& inputs) {
  std::vector<std::string> columns;
  for (const std::string& name : kCostNames) columns.insert(columns.end(), {name, "growth*"});
  columns.emplace_back("bytes' growth*");
  Table table("A million rows with cold caches (ms), and the growth to ten million", columns);
  for (const auto& [name, makeMatrix] : listGraphFamilies()) {
    if (!inputs.isSelected(name)) continue;
    const Costs smallCosts = measureCosts(makeProblem(name, makeMatrix(1000000)), measureColdSeconds);
    const Costs growth = measureCosts(makeProblem(name, makeMatrix(10000000)), measureColdSeconds) / smallCosts;
    std::vector<double> values;
    for (int k = 0; k < kSmootherBytes; ++k) values.insert(values.end(), {1e3 * smallCosts[k], growth[k]});
    values.push_back(growth[kSmootherBytes]);
    table.addRow(name, values);
  }
}

}  // namespace bench
