// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "Methods.h"

namespace mtx {

/// The parsed command line. An empty path means that the option was not given.
struct Options {
  std::string input;
  std::string output;
  std::string permutation;
  std::string spy;
  std::string rhs;
  std::string coordinates;
  std::string modes;
  bool thorough = false;
  bool compare = false;
  SolverLimits limits;
};

/// A command's results, in display order. The key "error" marks a failed command.
using Report = nlohmann::ordered_json;

/// Appends the warnings of \p reader to \p report, under the key "notes".
inline void addNotes(Report& report, const matrix_market::Reader& reader) {
  for (const std::string& note : reader.notes()) report["notes"].push_back(note);
}

Report runInfo(const Options& options, Progress& progress);
Report runReorder(const Options& options, Progress& progress);
Report runSolve(const Options& options, Progress& progress);

/// Formats \p report as text: one line for each value, and a table for a list.
std::string formatReport(const Report& report);

}  // namespace mtx
