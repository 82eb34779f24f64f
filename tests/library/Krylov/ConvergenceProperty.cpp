// SPDX-License-Identifier: MPL-2.0

// A property test on seeded random systems of each SystemKind: if a solver reports `Success`, x must agree with a dense
// solve in `long double`.

#include "../Fixtures/IterativeSolvers.h"

using namespace testing;

namespace {

using ExtendedComplex = std::complex<long double>;
using ExtendedVector = std::vector<ExtendedComplex>;

enum SystemKind { kDefinite, kSingular, kIndefinite, kUnsymmetric, kBadlyScaled, kPenalised, kKindCount };

/// A weighted grid Laplacian, modified according to its SystemKind.
template <class Scalar>
struct GridSystem {
  using Dense = typename AnySolver<Scalar>::Dense;
  typename AnySolver<Scalar>::Sparse A;
  Dense b;
  Dense guess;
  Vector columnScales;  ///< The magnitude of each unknown.

  GridSystem(SystemKind kind, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    const auto drawUniform = [&] { return support::drawUniform(random); };
    const int side = seed % 4 == 0 ? 15 : 3 + static_cast<int>(random() % 7);
    const int size = side * side;
    const Vector weights = support::makeRandomVector(size, seed).array() + 0.5;
    const double velocity = kind == kUnsymmetric ? 2 * drawUniform() : 0;
    Matrix realMatrix = makeRowSumsZero(transformEntries(support::makeStencil5(side, side), [&](int i, int j, double) {
      return -weights[i] * weights[j] + velocity * ((j > i) - (j < i));
    }));
    Vector rhs = support::makeRandomVector(size, seed + 1);
    const double penalty = kind == kPenalised ? std::pow(10.0, 6 + 20 * drawUniform()) : kind == kSingular ? 0 : 1;
    realMatrix.diagonal().head(side).array() += penalty;
    rhs.head(side) *= std::max(penalty, 1.0);
    if (kind == kIndefinite) realMatrix.diagonal().array() -= 0.4 * drawUniform();
    columnScales = ((kind == kBadlyScaled ? 8 : 0) * support::makeRandomVector(size, seed + 2)).array().exp();

    // A unitary diagonal scaling gives a complex matrix of the same kind.
    Dense scale = columnScales.cwiseInverse().cast<Scalar>();
    if constexpr (Eigen::NumTraits<Scalar>::IsComplex) {
      for (Scalar& factor : scale) factor *= Scalar(std::polar(1.0, 0.2 * drawUniform()));
    }
    A = realMatrix.cast<Scalar>();
    for (int i = 0; i < size; ++i) {
      for (typename decltype(A)::InnerIterator it(A, i); it; ++it)
        it.valueRef() *= scale[i] * Eigen::numext::conj(scale[it.index()]);
    }
    b = scale.cwiseProduct(rhs.cast<Scalar>());
    const double guessMagnitude = seed % 3 == 0 ? 0 : std::pow(10.0, 8 * drawUniform() - 2);
    guess =
        (guessMagnitude * columnScales.cwiseProduct(support::makeRandomVector(size, seed + 3))).template cast<Scalar>();
  }

  /// Gaussian elimination with partial pivoting. Zero multipliers are skipped, since the matrix is banded.
  ExtendedVector solveReference() const {
    const auto n = static_cast<std::size_t>(A.rows());
    std::vector<ExtendedVector> rows(n, ExtendedVector(n + 1));
    for (std::size_t i = 0; i < n; ++i) {
      const auto row = static_cast<Eigen::Index>(i);
      for (typename decltype(A)::InnerIterator it(A, row); it; ++it)
        rows[i][static_cast<std::size_t>(it.index())] = it.value();
      rows[i][n] = b[row];
    }
    for (std::size_t k = 0; k < n; ++k) {
      const auto hasSmallerPivot = [k](const ExtendedVector& p, const ExtendedVector& q) {
        return std::norm(p[k]) < std::norm(q[k]);
      };
      rows[k].swap(*std::max_element(rows.begin() + static_cast<std::ptrdiff_t>(k), rows.end(), hasSmallerPivot));
      for (std::size_t i = k + 1; i < n; ++i) {
        if (rows[i][k] == ExtendedComplex(0)) continue;
        const ExtendedComplex factor = rows[i][k] / rows[k][k];
        for (std::size_t j = k; j <= n; ++j) rows[i][j] -= factor * rows[k][j];
      }
    }
    ExtendedVector x(n);
    for (std::size_t k = n; k-- > 0;) {
      x[k] = rows[k][n];
      for (std::size_t j = k + 1; j < n; ++j) x[k] -= rows[k][j] * x[j];
      x[k] /= rows[k][k];
    }
    return x;
  }

  double computeError(const Dense& x, const ExtendedVector& reference) const {
    long double squaredError = 0, squaredNorm = 0;
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      const ExtendedComplex expected = reference[static_cast<std::size_t>(i)];
      squaredError += std::norm(ExtendedComplex(x[i]) - expected) / (columnScales[i] * columnScales[i]);
      squaredNorm += std::norm(expected) / (columnScales[i] * columnScales[i]);
    }
    return static_cast<double>(std::sqrt(squaredError / squaredNorm));
  }
};

}  // namespace

TEST_SUITE_BEGIN("convergence");

TEST_CASE_TEMPLATE("Krylov solvers report Success only if x agrees with a dense solve", Scalar,
                   DOUBLE_AND(float, std::complex<double>)) {
  constexpr bool kIsFloat = std::is_same_v<Scalar, float>;
  const auto solvers = makeAllSolvers<Scalar>();
  for (int kind = 0; kind < kKindCount; ++kind) {
    int successCount = 0;
    int solveCount = 0;
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const GridSystem<Scalar> system(static_cast<SystemKind>(kind), seed);
      const ExtendedVector reference = system.solveReference();
      const double tolerance = seed % 2 == 0 ? 0 : kIsFloat ? 1e-5 : 1e-9;
      for (const auto& solver : solvers) {
        if (kind == kUnsymmetric && solver.requiresHermitian && seed > 2) continue;
        CAPTURE(kind);
        CAPTURE(seed);
        CAPTURE(solver.name);
        solver.compute(system.A);
        const auto result = solver.solveWithGuess(system.b, system.guess, tolerance);
        ++solveCount;
        successCount += result.success;
        if (kind == kSingular) {
          CHECK(!result.success);
        } else if (result.success) {
          CHECK(system.computeError(result.x, reference) < (kIsFloat ? 5e-3 : 1e-6));
        } else {  // Restarts and the limit of 2 n iterations can stop the other methods.
          CHECK((kind == kIndefinite || kind == kUnsymmetric || system.b.size() < 30 ||
                 !contains(solver.name, "CG with")));
        }
      }
    }
    if (kind != kSingular) CHECK(2 * successCount > solveCount);
  }
}

TEST_SUITE_END();
