// SPDX-License-Identifier: MPL-2.0

#include <CLI/CLI.hpp>
#include <cstdio>
#include <filesystem>

#include "Sections.h"
#include "Table.h"

int main(int argc, char** argv) try {
  using namespace bench;
  const std::vector<std::pair<std::string, void (*)(const Inputs&)>> sections{{"ordering", benchOrdering},
                                                                              {"bandwidth", benchBandwidth},
                                                                              {"sloan", benchSloan},
                                                                              {"payoff", benchOrderingEffect},
                                                                              {"cg", benchCg},
                                                                              {"multigrid", benchMultigrid},
                                                                              {"jobs", benchMultigridOnFiles},
                                                                              {"files", benchCgOnFiles},
                                                                              {"ldlt", benchLdlt},
                                                                              {"simplicial", benchSimplicial},
                                                                              {"factors", benchFactors},
                                                                              {"lu", benchLu},
                                                                              {"dissection", benchDissection},
                                                                              {"ilu", benchIncomplete},
                                                                              {"auto", benchAuto},
                                                                              {"accuracy", benchAccuracy},
                                                                              {"sweep", benchSweep},
                                                                              {"interfaces", benchInterfaces},
                                                                              {"largest", benchLargest},
                                                                              {"variants", benchVariants},
                                                                              {"functions", benchFunctions},
                                                                              {"scaling", benchScaling},
                                                                              {"threads", benchThreads},
                                                                              {"cores", benchCores},
                                                                              {"reader", benchReader}};
  std::string sectionNames;
  for (const auto& section : sections) sectionNames += " " + section.first;

  CLI::App app("Times Eigen_extras and its peers side by side, and verifies every answer.");
  std::vector<std::string> arguments;
  Inputs inputs;
  app.add_option("filter", arguments,
                 "Sections to run, and substrings of the names of inputs. The sections:" + sectionNames);
  app.add_option("--matrices", inputs.matrixDirectory, "A directory of Matrix Market files")
      ->envname("EIGEN_EXTRAS_MATRICES")
      ->check(CLI::ExistingDirectory);
  CLI11_PARSE(app, argc, argv);

  std::vector<void (*)(const Inputs&)> selectedSections;
  for (const std::string& argument : arguments) {
    const auto section =
        std::find_if(sections.begin(), sections.end(), [&](const auto& entry) { return entry.first == argument; });
    if (section != sections.end()) {
      selectedSections.push_back(section->second);
    } else {
      inputs.filters.push_back(argument);
    }
  }
  if (selectedSections.empty()) {
    for (const auto& section : sections) {
      // benchLargest needs 13 GB of memory, so it runs only when named.
      if (section.second != benchLargest) selectedSections.push_back(section.second);
    }
  }

  std::filesystem::create_directories(BENCH_CACHE_DIR);
  std::printf(
      "%d threads. \"vs X\" is X's time divided by ours. A dash is a peer that is not installed or did not converge.\n",
      Eigen::nbThreads());
  for (const auto section : selectedSections) section(inputs);
  if (getPrintedRowCount() == 0)
    throw std::invalid_argument("nothing matches the filter, or the section needs --matrices. The sections:" +
                                sectionNames);
  return getFailureCount() == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 2;
}
