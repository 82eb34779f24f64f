// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <string>
#include <vector>

namespace bench {

/// Prints a Markdown table row by row. NaN prints as a dash.
class Table {
 public:
  /// A column whose name ends in '*' holds ratios, and is summarised by its geometric mean and its extremes.
  Table(const std::string& title, const std::vector<std::string>& columns);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table();

  /// The row is excluded from the summary unless \p isInSummary.
  void addRow(const std::string& name, const std::vector<double>& values, bool isInSummary = true);

 private:
  void printRow(const std::string& name, const std::vector<std::string>& cells) const;

  std::string m_title;
  std::vector<std::string> m_columns;
  std::vector<std::vector<double>> m_ratios;
  bool m_hasPrintedHeader = false;
};

/// Prints \p message and records a failure unless \p condition holds. The run continues, and exits with status 1.
void verify(bool condition, const std::string& message);
int getFailureCount();
int getPrintedRowCount();

}  // namespace bench
