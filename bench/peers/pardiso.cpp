// SPDX-License-Identifier: MPL-2.0
// MKL's Pardiso on a symmetric matrix. The option `definite` selects Cholesky. The ordering is parallel nested
// dissection, or minimum degree if the option `degree` follows.

#include <mkl_service.h>

#include <Eigen/PardisoSupport>

#include "TimedDirect.h"

namespace {

template <class Solver, int Ordering>
struct WithOrdering : Solver {
  WithOrdering() { this->pardisoParameterArray()[1] = Ordering; }
};

template <class Solver>
bench::RunResult timePardiso(const bench::Problem& problem, bool usesMinimumDegree) {
  return usesMinimumDegree ? bench::timeDirect<WithOrdering<Solver, 0>>(problem.A, problem.b)
                           : bench::timeDirect<WithOrdering<Solver, 3>>(problem.A, problem.b);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the benchmark reports a failed peer
  if (argc < 4) return 2;
  mkl_set_threading_layer(MKL_THREADING_GNU);
  const bench::Problem problem = bench::readProblem(argv[1]);
  const bool isDefinite = std::string(argv[3]) == "definite";
  const bool usesMinimumDegree = argc > 4;
  if (isDefinite) {
    bench::writeResult(argv[2], timePardiso<Eigen::PardisoLLT<bench::Matrix>>(problem, usesMinimumDegree));
  } else {
    bench::writeResult(argv[2], timePardiso<Eigen::PardisoLDLT<bench::Matrix>>(problem, usesMinimumDegree));
  }
}
