// SPDX-License-Identifier: MPL-2.0

// The HPCG benchmark's problem, validation and rating. This is not an official HPCG submission.

#include <CLI/CLI.hpp>
#include <cstdio>

#include "Rating.h"

int main(int argc, char** argv) try {
  CLI::App app("HPCG with Eigen_extras, against a plain reference. Not an official HPCG submission.");
  int size = 104;
  app.add_option("--size", size, "Grid points per side: a multiple of 8")
      ->capture_default_str()
      ->check(CLI::Range(16, 424));
  CLI11_PARSE(app, argc, argv);
  if (size % 8 != 0) throw std::invalid_argument("--size must be a multiple of 8, so that the grid halves three times");
  return hpcg::runBenchmark(size) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "hpcg: %s\n", error.what());
  return 2;
}
