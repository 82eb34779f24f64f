// SPDX-License-Identifier: MPL-2.0
#include <fmt/format.h>

#include <algorithm>

#include "Commands.h"

namespace mtx {
namespace {

std::string formatValue(const Report& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:.3g}", value.get<double>());
  return value.is_null() ? "-" : value.dump();
}

std::string formatAttemptTable(const Report& attempts) {
  const auto formatRow = [](const auto&... cells) { return fmt::format("{:<48}{:>10}{:>10}{:>10}  {}\n", cells...); };
  std::string table = formatRow("method", "iterations", "residual", "seconds", "outcome");
  for (const Report& attempt : attempts) {
    table +=
        formatRow(formatValue(attempt["method"]), formatValue(attempt["iterations"]), formatValue(attempt["residual"]),
                  formatValue(attempt["seconds"]), formatValue(attempt["outcome"]));
  }
  return table;
}

}  // namespace

std::string formatReport(const Report& report) {
  std::string text;
  for (const auto& item : report.items()) {
    std::string label = item.key();
    std::replace(label.begin(), label.end(), '_', ' ');
    if (label == "attempts") {
      if (item.value().size() > 1) text += "\n" + formatAttemptTable(item.value()) + "\n";
    } else if (label != "error" && label != "notes") {
      text += fmt::format("{:<19}{}\n", label, formatValue(item.value()));
    }
  }
  return text;
}

}  // namespace mtx
