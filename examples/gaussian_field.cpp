// SPDX-License-Identifier: MPL-2.0
// A Gaussian Markov random field x ~ N(0, Q^-1) on a grid: a sample, its log-likelihood and the marginal variances, all
// from one sparse Cholesky factorisation P Q P^T = L L^T.
#include <Eigen/Cholesky>
#include <Eigen_extras/Direct>
#include <cstdio>
#include <random>
#include <stdexcept>

namespace {

using Matrix = Eigen::SparseMatrix<double>;
using Cholesky = Eigen_extras::SupernodalLLT<Matrix>;

/// The precision matrix (kappa^2 - Δ)^2 of a Matérn field. Its correlation range is about 2.8 / kappa grid cells.
Matrix assemblePrecision(int side, double kappa) {
  std::vector<Eigen::Triplet<double>> entries;
  const auto addEdge = [&](int i, int j) {
    entries.insert(entries.end(), {{i, i, 1}, {j, j, 1}, {i, j, -1}, {j, i, -1}});
  };
  for (int i = 0; i < side * side; ++i) {
    entries.emplace_back(i, i, kappa * kappa);
    if (i % side > 0) addEdge(i, i - 1);
    if (i >= side) addEdge(i, i - side);
  }
  Matrix K(side * side, side * side);
  K.setFromTriplets(entries.begin(), entries.end());
  return K * K;
}

/// P^T L^-T z has the covariance Q^-1 if z is standard normal.
Eigen::VectorXd computeSample(const Cholesky& llt, const Eigen::VectorXd& z) {
  return llt.permutationPinv() * llt.matrixU().solve(z);
}

double computeLogLikelihood(const Matrix& Q, double logDeterminant, const Eigen::VectorXd& x) {
  return (logDeterminant - x.dot(Q * x) - static_cast<double>(x.size()) * std::log(2 * static_cast<double>(EIGEN_PI))) /
         2;
}

void requireClose(const char* quantity, double relativeError) {
  std::printf("%s: relative difference %.1e from the dense result\n", quantity, relativeError);
  if (!(relativeError < 1e-9)) throw std::runtime_error(std::string("wrong result: ") + quantity);
}

void checkAgainstDense(const Matrix& Q, const Cholesky& llt, const Eigen::VectorXd& z) {
  const Eigen::LLT<Eigen::MatrixXd> dense(llt.permutationP() * Q.toDense() * llt.permutationPinv());
  const Eigen::VectorXd sample = llt.permutationPinv() * dense.matrixU().solve(z);
  requireClose("Sample", (computeSample(llt, z) - sample).norm() / sample.norm());
  const double logLikelihood = computeLogLikelihood(Q, 2 * dense.matrixLLT().diagonal().array().log().sum(), sample);
  requireClose("Log-likelihood",
               std::abs(computeLogLikelihood(Q, llt.logAbsDeterminant(), sample) / logLikelihood - 1));
  const Eigen::MatrixXd covariance = dense.solve(Eigen::MatrixXd::Identity(Q.rows(), Q.rows()));
  const Eigen::VectorXd variances = llt.permutationPinv() * covariance.diagonal();
  requireClose("Variances", (llt.computeInverseDiagonal() - variances).norm() / variances.norm());
}

}  // namespace

int main() try {
  std::mt19937_64 random(1);
  std::normal_distribution<double> normal;
  for (const int side : {16, 300}) {
    const Matrix Q = assemblePrecision(side, 0.3);
    const Cholesky llt(Q);
    if (llt.info() != Eigen::Success) throw std::runtime_error(llt.lastErrorMessage());

    const Eigen::VectorXd z = Eigen::VectorXd::NullaryExpr(Q.rows(), [&] { return normal(random); });
    const Eigen::VectorXd sample = computeSample(llt, z);
    const Eigen::VectorXd variances = llt.computeInverseDiagonal();
    std::printf("%d x %d grid: log-likelihood %.1f; variances from %.3f to %.3f; mean square of the sample %.3f\n",
                side, side, computeLogLikelihood(Q, llt.logAbsDeterminant(), sample), variances.minCoeff(),
                variances.maxCoeff(), sample.array().square().mean());
    if (Q.rows() < 1000) checkAgainstDense(Q, llt, z);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "gaussian_field: %s\n", error.what());
  return 1;
}
