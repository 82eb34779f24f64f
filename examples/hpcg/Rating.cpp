// SPDX-License-Identifier: MPL-2.0

#include "Rating.h"

#include <cmath>
#include <cstdio>
#include <map>

#include "Problem.h"
#include "support/Stopwatch.h"

namespace hpcg {
namespace {

constexpr int kRatedIterations = 50;

/// Sums `body(begin, length)` over fixed-size chunks in parallel. The result is independent of the thread count.
template <class Body>
double sumOverChunks(Eigen::Index size, const Body& body) {
  constexpr Eigen::Index kChunkSize = 8192;
  Vector sums((size + kChunkSize - 1) / kChunkSize);
#ifdef _OPENMP
#pragma omp parallel for
#endif
  for (Eigen::Index k = 0; k < sums.size(); ++k)
    sums[k] = body(k * kChunkSize, std::min(kChunkSize, size - k * kChunkSize));
  return sums.sum();
}

double dot(const Vector& u, const Vector& v) {
  return sumOverChunks(u.size(),
                       [&](auto begin, auto length) { return u.segment(begin, length).dot(v.segment(begin, length)); });
}

struct CgResult {
  int iterations = 0;
  double residual = 1;
  double seconds = 0;
};

/// HPCG's CG loop, from x = 0. Both implementations run it unchanged.
CgResult runConjugateGradient(Kernels& kernels, const Vector& b, int maxIterations, double tolerance,
                              bool isPreconditioned = true) {
  Vector x = Vector::Zero(b.size());
  Vector r = b;
  Vector p = x;
  Vector z = x;
  Vector Ap = x;
  const support::Stopwatch stopwatch;
  const double initialNorm = std::sqrt(dot(r, r));
  CgResult result;
  for (double rho = 0; result.iterations < maxIterations && result.residual > tolerance; ++result.iterations) {
    if (isPreconditioned)
      kernels.applyVCycle(r, z);
    else
      z = r;
    const double previousRho = rho;
    rho = dot(r, z);
    const double beta = result.iterations == 0 ? 0 : rho / previousRho;
    sumOverChunks(b.size(), [&](auto begin, auto length) {
      p.segment(begin, length) = z.segment(begin, length) + beta * p.segment(begin, length);
      return 0.0;
    });
    kernels.multiply(p, Ap);
    const double alpha = rho / dot(p, Ap);
    const double squaredResidualNorm = sumOverChunks(b.size(), [&](auto begin, auto length) {
      x.segment(begin, length) += alpha * p.segment(begin, length);
      r.segment(begin, length) -= alpha * Ap.segment(begin, length);
      return r.segment(begin, length).squaredNorm();
    });
    result.residual = std::sqrt(squaredResidualNorm) / initialNorm;
  }
  result.seconds = stopwatch.seconds();
  return result;
}

class Validator {
 public:
  void checkAtMost(const char* name, double value, double limit) {
    std::printf("  %-52s %11.5g  (at most %g)  %s\n", name, value, limit, value <= limit ? "ok" : "FAILED");
    m_isValid = m_isValid && value <= limit;
  }
  bool isValid() const { return m_isValid; }

 private:
  bool m_isValid = true;
};

void checkSymmetry(Kernels& kernels, const Problem& problem, Validator& validator) {
  const Vector x = support::makeRandomVector(problem.b.size(), 1);
  const Vector y = support::makeRandomVector(problem.b.size(), 2);
  const double roundOff = 2 * 52 * x.norm() * y.norm() * std::numeric_limits<double>::epsilon();  // ‖A‖ is 52.
  const auto computeAsymmetry = [&](void (Kernels::*apply)(const Vector&, Vector&)) {
    Vector appliedToX(x.size()), appliedToY(x.size());
    (kernels.*apply)(x, appliedToX);
    (kernels.*apply)(y, appliedToY);
    return std::abs(dot(y, appliedToX) - dot(x, appliedToY)) / roundOff;
  };
  validator.checkAtMost("departure from symmetry of the product", computeAsymmetry(&Kernels::multiply), 1);
  validator.checkAtMost("departure from symmetry of the V-cycle", computeAsymmetry(&Kernels::applyVCycle), 1);
}

/// With a strongly dominant diagonal of ten distinct values, CG must converge as on a matrix with ten eigenvalues.
void checkSpectrum(Problem problem, Validator& validator) {
  for (int row = 0; row < problem.A.rows(); ++row) {
    const double scale = row < 9 ? (row + 2) * 1e6 : 1e6;
    problem.A.coeffRef(row, row) *= scale;
    problem.b[row] *= scale;
  }
  const auto kernels = makeOptimizedKernels(problem);
  validator.checkAtMost("spectral test: iterations, plain",
                        runConjugateGradient(*kernels, problem.b, 50, 1e-12, false).iterations, 12);
  validator.checkAtMost("spectral test: iterations, preconditioned",
                        runConjugateGradient(*kernels, problem.b, 50, 1e-12).iterations, 2);
}

}  // namespace

bool runBenchmark(int size) {
  std::printf("HPCG on %d^3 points, %d threads. This is not an official HPCG submission.\n", size, Eigen::nbThreads());
  std::puts("It departs from the rules by reusing each sweep's partial sums, and by fusing CG's vector steps.");
  support::Stopwatch stopwatch;
  const Problem problem(size);
  const double generationSeconds = stopwatch.seconds();
  Validator validator;
  const auto computeRating = [&](double setupSeconds, const CgResult& result) {
    return kRatedIterations * problem.countFlopsPerIteration() /
           (result.seconds + (generationSeconds + setupSeconds) / 10) / 1e9;
  };

  stopwatch = {};
  const auto reference = makeReferenceKernels(problem);
  const double referenceSetupSeconds = stopwatch.seconds();
  const CgResult referenceRun = runConjugateGradient(*reference, problem.b, kRatedIterations, 0);
  const std::map<int, double> officialResiduals{{64, 1.13589e-11}, {104, 4.99963e-08}};
  if (const auto expected = officialResiduals.find(size); expected != officialResiduals.end()) {
    validator.checkAtMost("reference: departure from the official residual",
                          std::abs(referenceRun.residual / expected->second - 1), 1e-5);
  }

  checkSpectrum(problem, validator);
  stopwatch = {};
  const auto optimized = makeOptimizedKernels(problem);
  const double setupSeconds = stopwatch.seconds();
  checkSymmetry(*optimized, problem, validator);
  const CgResult calibrationRun =
      runConjugateGradient(*optimized, problem.b, 10 * kRatedIterations, referenceRun.residual);
  const int iterations = std::max(calibrationRun.iterations, kRatedIterations);
  const CgResult ratedRun = runConjugateGradient(*optimized, problem.b, iterations, 0);
  const CgResult repeatedRun = runConjugateGradient(*optimized, problem.b, iterations, 0);
  validator.checkAtMost("residual, against the reference's", calibrationRun.residual / referenceRun.residual, 1);
  validator.checkAtMost("difference between the residuals of two runs",
                        std::abs(ratedRun.residual - repeatedRun.residual), 0);

  const auto printResult = [](const char* name, double setupSeconds, const CgResult& result) {
    std::printf("%-13s set-up %.3f s, %d iterations in %.3f s, residual %.5e\n", name, setupSeconds, result.iterations,
                result.seconds, result.residual);
  };
  printResult("Reference:", referenceSetupSeconds, referenceRun);
  printResult("Eigen_extras:", setupSeconds, ratedRun);
  std::printf("The result is %s.\n", validator.isValid() ? "valid" : "NOT VALID");
  std::printf("rating %.2f GFLOP/s, reference %.2f GFLOP/s\n", computeRating(setupSeconds, ratedRun),
              computeRating(referenceSetupSeconds, referenceRun));
  return validator.isValid();
}

}  // namespace hpcg
