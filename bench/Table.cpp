// SPDX-License-Identifier: MPL-2.0

#include "Table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace bench {
namespace {

int failureCount = 0;
int printedRowCount = 0;

std::string formatValue(double value) {
  if (std::isnan(value)) return "-";
  return value >= 100 || value == std::floor(value) ? fmt::format("{:.0f}", value) : fmt::format("{:#.3g}", value);
}

}  // namespace

Table::Table(const std::string& title, const std::vector<std::string>& columns)
    : m_title(title), m_columns(columns), m_ratios(columns.size()) {}

void Table::printRow(const std::string& name, const std::vector<std::string>& cells) const {
  std::printf("| %-24s |", name.c_str());
  for (std::size_t columnIndex = 0; columnIndex < cells.size(); ++columnIndex) {
    std::printf(" %*s |", std::max(static_cast<int>(m_columns[columnIndex].size()), 8), cells[columnIndex].c_str());
  }
  std::puts("");
  std::fflush(stdout);
}

void Table::addRow(const std::string& name, const std::vector<double>& values, bool isInSummary) {
  if (!m_hasPrintedHeader) {
    m_hasPrintedHeader = true;
    std::printf("\n### %s\n\n", m_title.c_str());
    std::vector<std::string> names;
    names.reserve(m_columns.size());
    for (const std::string& column : m_columns) names.push_back(column.substr(0, column.find('*')));
    printRow("", names);
    printRow("---", std::vector<std::string>(names.size(), "---:"));
  }
  std::vector<std::string> cells;
  for (std::size_t columnIndex = 0; columnIndex < values.size(); ++columnIndex) {
    cells.push_back(formatValue(values[columnIndex]));
    if (isInSummary && m_columns[columnIndex].back() == '*' && std::isfinite(values[columnIndex]) &&
        values[columnIndex] > 0)
      m_ratios[columnIndex].push_back(values[columnIndex]);
  }
  ++printedRowCount;
  printRow(isInSummary ? name : "(" + name + ")", cells);
}

Table::~Table() {  // NOLINT(bugprone-exception-escape): formatting a number
  std::vector<std::string> means(m_ratios.size()), minima(means), maxima(means);
  bool hasSummary = false;
  for (std::size_t columnIndex = 0; columnIndex < m_ratios.size(); ++columnIndex) {
    const std::vector<double>& ratios = m_ratios[columnIndex];
    if (ratios.size() < 2) continue;
    double logSum = 0;
    for (const double ratio : ratios) logSum += std::log(ratio);
    means[columnIndex] = formatValue(std::exp(logSum / static_cast<double>(ratios.size())));
    minima[columnIndex] = formatValue(*std::min_element(ratios.begin(), ratios.end()));
    maxima[columnIndex] = formatValue(*std::max_element(ratios.begin(), ratios.end()));
    hasSummary = true;
  }
  if (!hasSummary) return;
  printRow("**geometric mean**", means);
  printRow("least", minima);
  printRow("greatest", maxima);
}

void verify(bool condition, const std::string& message) {
  if (condition) return;
  std::fprintf(stderr, "WRONG ANSWER: %s\n", message.c_str());
  ++failureCount;
}

int getFailureCount() { return failureCount; }
int getPrintedRowCount() { return printedRowCount; }

}  // namespace bench
