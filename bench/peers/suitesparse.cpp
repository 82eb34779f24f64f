// SPDX-License-Identifier: MPL-2.0
// The option selects what is timed: `amd` or `metis`, CHOLMOD with that ordering; `umfpack`, UMFPACK; `order`, only
// METIS's ordering.

#include <metis.h>

#include <Eigen/CholmodSupport>
#include <Eigen/UmfPackSupport>

#include "TimedDirect.h"

namespace {

using ColMajorMatrix = Eigen::SparseMatrix<double>;

/// CHOLMOD chooses between its supernodal and its simplicial method, and is fastest on the upper triangle.
template <int Ordering>
struct Cholmod : Eigen::CholmodDecomposition<ColMajorMatrix, Eigen::Upper> {
  Cholmod() {
    cholmod().print = 0;
    cholmod().nmethods = 1;
    cholmod().method[0].ordering = Ordering;
  }
};

bench::RunResult timeMetisOrdering(ColMajorMatrix A) {
  A = A.cwiseAbs() + ColMajorMatrix(A.cwiseAbs().transpose());
  A.prune([](Eigen::Index row, Eigen::Index column, double) { return row != column; });
  auto rowCount = static_cast<idx_t>(A.rows());
  Eigen::VectorXi order(rowCount), inverseOrder(rowCount);
  bench::RunResult result;
  result.seconds = bench::measureMinSeconds(
      [&] {
        METIS_NodeND(&rowCount, A.outerIndexPtr(), A.innerIndexPtr(), nullptr, nullptr, order.data(),
                     inverseOrder.data());
      },
      0.1);
  result.x = order.cast<double>();
  return result;
}

bench::RunResult timeMethod(const std::string& method, const ColMajorMatrix& A, const bench::Vector& b) {
  if (method == "amd") return bench::timeDirect<Cholmod<CHOLMOD_AMD>>(A, b);
  if (method == "metis") return bench::timeDirect<Cholmod<CHOLMOD_METIS>>(A, b);
  if (method == "umfpack") return bench::timeDirect<Eigen::UmfPackLU<ColMajorMatrix>>(A, b);
  return timeMetisOrdering(A);
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): the benchmark reports a failed peer
  if (argc < 4) return 2;
  const bench::Problem problem = bench::readProblem(argv[1]);
  const ColMajorMatrix A = problem.A;
  bench::writeResult(argv[2], timeMethod(argv[3], A, problem.b));
}
