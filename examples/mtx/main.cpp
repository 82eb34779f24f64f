// SPDX-License-Identifier: MPL-2.0
// mtx: inspects, reorders and solves the matrix of a Matrix Market file.
#include <CLI/CLI.hpp>
#include <iostream>

#include "Commands.h"
#include "OutputFiles.h"

namespace {

constexpr int kFailure = 1;
constexpr int kUsageError = 2;

constexpr const char* kExamples = R"(Examples:
  mtx info A.mtx.gz
  mtx reorder A.mtx --output banded.mtx --permutation p.mtx --spy spy.png
  mtx solve A.mtx --rhs b.mtx --output x.mtx
  mtx solve A.mtx --compare --json)";

using Command = mtx::Report (*)(const mtx::Options&, mtx::Progress&);

struct Invocation {
  Command command = nullptr;
  mtx::Options options;
  bool json = false;
};

void declareArguments(CLI::App& app, Invocation& invocation) {
  mtx::Options& options = invocation.options;
  const auto addCommand = [&](const char* name, const char* description, Command command) {
    CLI::App* subcommand = app.add_subcommand(name, description);
    subcommand->add_option("FILE", options.input, "Matrix Market file or pipe, plain or gzipped")->required();
    subcommand->add_flag("--json", invocation.json, "Print one JSON object");
    return subcommand->callback([&invocation, command] { invocation.command = command; });
  };
  app.footer(kExamples)->require_subcommand(1);

  addCommand("info", "Show size, symmetry, components, bandwidth, profile and colours", mtx::runInfo);

  CLI::App* reorder = addCommand("reorder", "Reduce the bandwidth by reverse Cuthill-McKee", mtx::runReorder);
  reorder->add_option("-o,--output", options.output,
                      "Write the permuted matrix (*.gz is gzipped; - is standard output)");
  reorder->add_option("-p,--permutation", options.permutation, "Write each row's new index, starting at 1");
  reorder->add_option("--spy", options.spy, "Draw the pattern before and after, as a PNG image");
  reorder->add_flag("--thorough", options.thorough, "Search longer for a smaller bandwidth");

  CLI::App* solve = addCommand("solve", "Solve A x = b by the method that AutoSolver selects", mtx::runSolve);
  solve->add_option("-b,--rhs", options.rhs,
                    "Matrix Market file with b, of any number of columns; by default the b of an AMGX file, "
                    "or else A (1, 2, ..., n) / n");
  solve->add_option("--coordinates", options.coordinates, "Matrix Market file with a row for each mesh node");
  solve->add_option("--modes", options.modes,
                    "Matrix Market file with the near null space of A, one vector per column");
  solve->add_option("--memory-limit", options.limits.memoryBytes, "Skip methods that need more memory, for example 8GB")
      ->transform(CLI::AsSizeValue(false));
  solve->add_option("-o,--output", options.output,
                    "Write x, if the system is solved (*.gz is gzipped; - is standard output)");
  solve->add_option("--tolerance", options.limits.tolerance, "Largest |b - A x| / |b| to accept, in (0, 1)")
      ->capture_default_str();
  solve->add_option("--max-iterations", options.limits.maxIterations, "Maximum number of iterations for each method")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()))
      ->capture_default_str();
  solve->add_flag("--compare", options.compare, "Also run and time each solver of Eigen_extras and of Eigen");

  app.callback([&limits = options.limits] {
    if (limits.tolerance > 0 && limits.tolerance < 1) return;
    throw CLI::ValidationError("--tolerance", "must be above 0 and below 1");
  });
}

mtx::Report runCommand(const Invocation& invocation) {
  try {
    mtx::Progress progress;
    return invocation.command(invocation.options, progress);
  } catch (const std::bad_alloc&) {
    return {{"error", invocation.options.input + ": out of memory"}};
  } catch (const std::exception& error) {
    return {{"error", error.what()}};
  }
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Inspect, reorder and solve sparse matrices in Matrix Market files.", "mtx");
  Invocation invocation;
  declareArguments(app, invocation);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }

  const mtx::Report report = runCommand(invocation);
  const mtx::Options& options = invocation.options;
  const bool writesFileToStdout = options.output == mtx::kStandardOutput ||
                                  options.permutation == mtx::kStandardOutput || options.spy == mtx::kStandardOutput;
  std::ostream& out = writesFileToStdout ? std::cerr : std::cout;
  if (invocation.json) {
    // File names need not be valid UTF-8, which JSON requires.
    out << report.dump(2, ' ', false, mtx::Report::error_handler_t::replace) + "\n";
  } else {
    out << mtx::formatReport(report);
  }
  if (!out.flush()) throw std::runtime_error("cannot write to standard output");
  for (const mtx::Report& note : report.value("notes", mtx::Report::array())) {
    if (!invocation.json) std::cerr << "mtx: note: " << note.get<std::string>() << '\n';
  }
  if (report.contains("error")) throw std::runtime_error(report["error"].get<std::string>());
  return 0;
} catch (const std::exception& error) {
  std::cerr << "mtx: " << error.what() << '\n';
  return kFailure;
}
