// SPDX-License-Identifier: MPL-2.0
// A consumer program, which check.sh builds in each way that the library can be obtained. It includes every module but
// calls only an ordering, since a solver would compile far longer and test nothing more of the package.
#include <Eigen_extras/AutoSolver>
#include <Eigen_extras/Direct>
#include <Eigen_extras/GaussSeidel>
#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>
#include <cstdio>
#include <exception>

int main() try {
  const int size = 100;
  const int stride = 7;  // Seven interleaved paths.
  Eigen::SparseMatrix<double> A(size, size);
  for (int i = stride; i < size; ++i) A.insert(i, i - stride) = -1;
  const Eigen::Index bandwidth = Eigen_extras::bandwidth(A, Eigen_extras::rcmPermutation(A));
  std::printf("bandwidth %td, threads %d\n", bandwidth, Eigen::nbThreads());
  return bandwidth == 1 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
