// SPDX-License-Identifier: MPL-2.0

// Times each public solver and ordering of two versions of the library in turn, in one process.

#include <CLI/CLI.hpp>
#include <cstdio>
#include <filesystem>

#include "Subject.h"
#include "Table.h"
#include "Workloads.h"
#include "support/Graphs.h"
#include "support/Stopwatch.h"

namespace bench {
namespace {

Matrix addConvection(Matrix&& A) {
  for (int i = 0; i < A.rows(); ++i) {
    for (Matrix::InnerIterator it(A, i); it; ++it) it.valueRef() += 0.4 * ((it.index() > i) - (it.index() < i));
  }
  return A;
}

std::vector<Problem> makeProblems(const Inputs& inputs) {
  std::vector<Problem> problems;
  inputs.forEachFile([&](const Problem& problem) {
    if (!problem.isComplex() && !problem.A.coeffs().isOnes()) problems.push_back(problem);
  });
  if (!inputs.matrixDirectory.empty()) return problems;
  const std::pair<std::string, Matrix (*)()> generators[] = {
      {"small-grid", [] { return support::makeStencil5(30, 30); }},
      {"shuffled-cube", [] { return support::permuteRandomly(support::makeStencil27(36, 36, 36), 1); }},
      {"triangles", [] { return makePoissonMatrix("plate", "0.005"); }},
      {"tetrahedra", [] { return makePoissonMatrix("block", "0.035"); }},
      {"network", [] { return support::makeLaplacian(10000, support::makePowerLawEdges(10000, 2, 1)); }},
      {"small-convection", [] { return addConvection(support::makeStencil5(30, 30)); }},
      {"convection-2d", [] { return addConvection(support::makeStencil5(300, 300)); }},
      {"convection-3d", [] { return addConvection(support::makeStencil7(36, 36, 36)); }}};
  for (const auto& [name, generate] : generators) {
    if (inputs.isSelected(name)) problems.push_back(makeProblem(name, generate()));
  }
  return problems;
}

bool isSuitable(Subject::Kind kind, const Problem& problem) {
  if (kind == Subject::Kind::Ordering || kind == Subject::Kind::AnySolver) return true;
  if (kind == Subject::Kind::SymmetricSolver) return problem.isSymmetric();
  const bool mayBeDefinite = problem.isSymmetric() && (Vector(problem.A.diagonal()).array() > 0).all();
  return mayBeDefinite == (kind == Subject::Kind::DefiniteSolver);
}

bool isCorrect(Subject::Kind kind, const Problem& problem, Vector result) {
  if (result.size() != problem.b.size()) return false;
  if (kind == Subject::Kind::Ordering) {
    std::sort(result.begin(), result.end());
    return result == Vector::LinSpaced(result.size(), 0, static_cast<double>(result.size() - 1));
  }
  const double roundingError = 100 * 0x1p-52 * (problem.A.cwiseAbs() * result.cwiseAbs()).norm();
  return (problem.b - problem.A * result).norm() <= 1.01 * kTolerance * problem.b.norm() + roundingError;
}

double computeMedian(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

/// Runs the versions in adjacent pairs, each first in every other pair, so that system noise affects both equally.
void compareOnProblem(const Subject& current, const Subject& baseline, const Problem& problem, double seconds,
                      Table& table) {
  const Subject::Run runs[] = {current.prepare(problem), baseline.prepare(problem)};
  const Vector result = runs[0]();
  const bool isSolved = isCorrect(current.kind, problem, result);
  const bool isSolvedByBaseline = isCorrect(current.kind, problem, runs[1]());
  verify(isSolved || (result.size() == 0 && !isSolvedByBaseline), problem.name + ": " + current.name);
  if (!isSolved || !isSolvedByBaseline) return;

  std::vector<double> times;
  std::vector<double> ratios;
  for (const support::Stopwatch stopwatch; ratios.size() < 3 || stopwatch.seconds() < seconds;) {
    double pairSeconds[2];
    for (const std::size_t runIndex : {ratios.size(), ratios.size() + 1})
      pairSeconds[runIndex % 2] = support::measureSeconds(runs[runIndex % 2]);
    times.push_back(pairSeconds[0]);
    ratios.push_back(pairSeconds[0] / pairSeconds[1]);
  }
  table.addRow(problem.name, {1e3 * computeMedian(times), computeMedian(ratios)});
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  using namespace bench;
  CLI::App app("Times this version of Eigen_extras against a baseline. A ratio above 1 is a slowdown.");
  Inputs inputs;
  std::string subjectFilter;
  double seconds = 1.5;
  app.add_option("filter", inputs.filters, "Substrings of the names of inputs");
  app.add_option("--matrices", inputs.matrixDirectory,
                 "A directory of Matrix Market files, instead of the built-in inputs")
      ->check(CLI::ExistingDirectory);
  app.add_option("--subject", subjectFilter, "A substring of the names of solvers and orderings");
  app.add_option("--seconds", seconds, "The time for each comparison")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);

  std::filesystem::create_directories(BENCH_CACHE_DIR);
  const std::vector<Problem> problems = makeProblems(inputs);
  const std::vector<Subject> subjects = listCurrentSubjects();
  for (const Subject& baseline : listBaselineSubjects()) {
    if (baseline.name.find(subjectFilter) == std::string::npos) continue;
    const auto current = std::find_if(subjects.begin(), subjects.end(),
                                      [&](const Subject& subject) { return subject.name == baseline.name; });
    if (current == subjects.end()) throw std::invalid_argument("this version lacks " + baseline.name);
    Table table(current->name, {"ms", "time / baseline's*"});
    for (const Problem& problem : problems) {
      if (isSuitable(current->kind, problem)) compareOnProblem(*current, baseline, problem, seconds, table);
    }
  }
  if (getPrintedRowCount() == 0) throw std::invalid_argument("no input or subject matches the filters");
  return getFailureCount() == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "bench: %s\n", error.what());
  return 2;
}
