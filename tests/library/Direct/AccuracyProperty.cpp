// SPDX-License-Identifier: MPL-2.0

// A property test of the direct solvers, incomplete LU and AutoSolver on seeded ill-conditioned and badly scaled
// systems. `Success` implies that x agrees with a dense solve in `long double`, and each system that Eigen's SparseLU
// solves accurately must be solved.

#include <Eigen/SparseLU>
#include <Eigen_extras/AutoSolver>
#include <Eigen_extras/Direct>
#include <Eigen_extras/Ordering>

#include "../Fixtures/DenseInverse.h"
#include "../Fixtures/TestSystems.h"

using namespace Eigen_extras;
using namespace testing;

namespace {

enum class Family { Definite, Unsymmetric, QuasiDefinite, Barrier, Underflow, UnsymmetricUnderflow, Singular, Count };

/// Generates real matrices with condition numbers of up to about 10^digits.
class MatrixGenerator {
 public:
  MatrixGenerator(std::uint64_t seed, double digits, double minExponent)
      : m_random(seed), m_seed(seed), m_digits(digits), m_minExponent(minExponent) {}

  Matrix makeMatrix(Family family) {
    switch (family) {
      case Family::Definite:
        return shiftDiagonal(makeWeightedLaplacian(0), drawPowerOfTen(-0.6 * m_digits, 0));
      case Family::Unsymmetric:
        return shiftDiagonal(makeWeightedLaplacian(3), drawPowerOfTen(-0.6 * m_digits, 0));
      case Family::QuasiDefinite:
        return m_seed % 3 == 0 ? makeIncidenceSystem(2 + drawIndex(3), drawPowerOfTen(-0.8 * m_digits, 0)) : makeKkt(0);
      case Family::Barrier:
        return makeKkt(0.6 * m_digits);
      case Family::Underflow:
        return addTinyEntries(makeKkt(0.2 * m_digits), true);
      case Family::UnsymmetricUnderflow:
        return addTinyEntries(makeKkt(0.2 * m_digits), false);
      default:
        return m_seed % 3 == 0 ? makeBirthDeathChain(10 + drawIndex(30), 0.75) : makeWeightedLaplacian(0);
    }
  }

 private:
  int drawIndex(int bound) { return static_cast<int>(m_random() % static_cast<unsigned>(bound)); }
  double drawPowerOfTen(double minExponent, double maxExponent) {
    return std::pow(10, minExponent + (maxExponent - minExponent) * support::drawUniform(m_random));
  }
  double drawCoupling() { return (drawIndex(2) == 0 ? 1 : -1) * (0.5 + support::drawUniform(m_random)); }

  /// The weights are powers of two, so that the rows sum to exactly zero.
  Matrix makeWeightedLaplacian(double velocity) {
    const int side = 3 + drawIndex(4);
    const Vector weights = makeRandomScales(side * side, 3, m_seed);
    return makeRowSumsZero(transformEntries(support::makeStencil5(side, side), [&](int i, int j, double) {
      return -weights[i] * weights[j] + velocity * ((j > i) - (j < i));
    }));
  }

  /// [H, G; G^T, -C] with diagonal H and C. H ranges from 10^-spread to 10^spread, and C may be zero.
  Matrix makeKkt(double spread) {
    const int unknownCount = 2 + drawIndex(24);
    const int constraintCount = 1 + drawIndex(unknownCount);
    const double primal = spread > 0 ? 1 : drawPowerOfTen(-0.7 * m_digits, 0);
    const double dual = drawIndex(3) == 0 ? 0 : drawPowerOfTen(-0.7 * m_digits, 0);
    Triplets entries;
    for (int i = 0; i < unknownCount; ++i) entries.emplace_back(i, i, primal * drawPowerOfTen(-spread, spread));
    for (int c = unknownCount; c < unknownCount + constraintCount; ++c) {
      if (dual > 0) entries.emplace_back(c, c, -dual);
      addSymmetricEntry(entries, c, c - unknownCount, drawCoupling());
      for (int k = drawIndex(4); k > 0; --k) addSymmetricEntry(entries, c, drawIndex(unknownCount), drawCoupling());
    }
    return assembleMatrix(unknownCount + constraintCount, entries);
  }

  /// Adds off-diagonal entries as small as the underflow threshold, and makes some diagonal entries nearly as small.
  Matrix addTinyEntries(const Matrix& A, bool symmetric) {
    const auto size = static_cast<int>(A.rows());
    Triplets entries = listEntries(transformEntries(A, [&](int i, int j, double value) {
      return i == j && drawIndex(6) == 0 ? value * drawPowerOfTen(m_minExponent + 2 * m_digits, 0) : value;
    }));
    for (int k = 0; k < size; ++k) {
      const int i = drawIndex(size);
      const int j = drawIndex(size);
      entries.emplace_back(i, j, drawCoupling() * drawPowerOfTen(m_minExponent, -m_digits));
      if (symmetric) entries.emplace_back(j, i, entries.back().value());
    }
    return assembleMatrix(size, entries);
  }

  std::mt19937_64 m_random;
  std::uint64_t m_seed;
  double m_digits;
  double m_minExponent;
};

/// A system with scaled rows and columns, and its solution in extended precision.
template <class Scalar>
struct ScaledSystem {
  using Real = typename Eigen::NumTraits<Scalar>::Real;
  using Dense = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  using Extended = std::complex<long double>;
  using ExtendedMatrix = DenseInverse<long double>::Dense;
  static constexpr double kEpsilon = std::numeric_limits<Real>::epsilon();

  Eigen::SparseMatrix<Scalar> A;
  Dense b;
  bool isHermitian;
  Vector columnScales;      ///< x times these scales is of order 1.
  ExtendedMatrix solution;  ///< Multiplied by `columnScales`.
  /// The error that a componentwise backward error of epsilon allows (Skeel's condition number).
  double componentwiseBound = 0;
  /// The error that a normwise backward error of epsilon allows after row equilibration.
  double normwiseBound = 0;
  /// An upper bound on epsilon divided by the componentwise distance of A to singularity.
  double scaledCondition = 0;

  ScaledSystem(Family family, std::uint64_t seed) {
    const double digits = -std::log10(kEpsilon);
    const Matrix realMatrix =
        MatrixGenerator(seed, digits, std::log10(std::numeric_limits<Real>::denorm_min())).makeMatrix(family);
    const auto n = realMatrix.rows();
    isHermitian = Matrix(realMatrix.transpose()).isApprox(realMatrix, 0) && family != Family::UnsymmetricUnderflow;
    const bool isRescaled = seed % 4 == 1 && family != Family::Underflow && family != Family::UnsymmetricUnderflow;
    // Under extreme scaling, the residual of an inconsistent system can be negligible in every norm.
    const int maxExponent = family == Family::Singular ? 2 : static_cast<int>(2 * digits);
    columnScales = makeRandomScales(n, isRescaled ? maxExponent : 0, seed);
    const Vector rowScales = isHermitian ? columnScales : Vector(columnScales.reverse());

    // Scaling by powers of i gives a complex matrix of the same family, without rounding errors.
    Dense phases = Dense::Ones(n);
    if constexpr (Eigen::NumTraits<Scalar>::IsComplex) phases(Eigen::seq(0, n - 1, 3)).setConstant(Scalar(0, 1));
    const Eigen::SparseMatrix<Scalar> unscaled =
        phases.asDiagonal() * Eigen::SparseMatrix<Scalar>(realMatrix.cast<Scalar>()) * phases.conjugate().asDiagonal();
    Dense rhs = phases.cwiseProduct(support::makeRandomVector(n, seed).cast<Scalar>());
    if (seed % 8 < 6 && family != Family::Singular) rhs = unscaled * makeSineVector(n).cast<Scalar>();
    A = rowScales.cast<Scalar>().asDiagonal() * unscaled * columnScales.cast<Scalar>().asDiagonal();
    b = rowScales.cast<Scalar>().cwiseProduct(rhs);
    if (family == Family::Singular) return;

    const ExtendedMatrix dense = unscaled.toDense().template cast<Extended>();
    const ExtendedMatrix inverse = DenseInverse<long double>(dense).inverse;
    const ExtendedMatrix extendedRhs = rhs.template cast<Extended>();
    solution = inverse.lazyProduct(extendedRhs);
    const ExtendedMatrix residual = extendedRhs - dense.lazyProduct(solution);
    solution += inverse.lazyProduct(residual);
    const auto amplification = inverse.cwiseAbs().eval().lazyProduct(dense.cwiseAbs().eval()).eval();
    componentwiseBound =
        kEpsilon * static_cast<double>(amplification.lazyProduct(solution.cwiseAbs()).norm() / solution.norm());
    scaledCondition = kEpsilon * static_cast<double>(amplification.rowwise().sum().maxCoeff());
    normwiseBound = isRescaled ? std::numeric_limits<double>::infinity() : scaledCondition;
  }

  double computeError(const Dense& x) const {
    const ExtendedMatrix unscaled = columnScales.cast<Scalar>().cwiseProduct(x).template cast<Extended>();
    return static_cast<double>((unscaled - solution).norm() / solution.norm());
  }
};

template <class Solver, class Scalar>
void checkSolver(const std::string& name, const ScaledSystem<Scalar>& system, double eigenError, double errorBound) {
  constexpr double kEpsilon = ScaledSystem<Scalar>::kEpsilon;
  Solver solver(system.A);
  if constexpr (std::is_base_of_v<Eigen::IterativeSolverBase<Solver>, Solver>) solver.setMaxIterations(100);
  const typename ScaledSystem<Scalar>::Dense x = solver.solve(system.b);
  const bool isSolved = solver.info() == Eigen::Success;
  CAPTURE(name);
  if (system.solution.size() == 0) {
    CHECK(!isSolved);
    return;
  }
  // Skip systems on which the reference solution is unreliable or its squared norm overflows.
  if (!(system.scaledCondition < 100 &&
        system.solution.norm() < std::sqrt(std::numeric_limits<typename Solver::RealScalar>::max())))
    return;
  if (eigenError < std::sqrt(kEpsilon) || system.scaledCondition < 1e-3) CHECK(isSolved);
  if (isSolved) CHECK(system.computeError(x) <= 50 * errorBound);
}

}  // namespace

TEST_SUITE_BEGIN("accuracy");

TEST_CASE_TEMPLATE(
    "Direct solvers and OrderedIncompleteLUT and AutoSolver are accurate on Success and solve what SparseLU solves",
    Scalar, DOUBLE_AND(float, std::complex<double>)) {
  using Sparse = Eigen::SparseMatrix<Scalar>;
  for (int family = 0; family < static_cast<int>(Family::Count); ++family) {
    int solvableCount = 0;
    for (std::uint64_t seed = 0; seed < 16; ++seed) {
      CAPTURE(family);
      CAPTURE(seed);
      const ScaledSystem<Scalar> system(static_cast<Family>(family), seed);
      const Eigen::SparseLU<Sparse> eigenLu(system.A);
      const double eigenError = eigenLu.info() == Eigen::Success && system.solution.size() > 0
                                    ? system.computeError(eigenLu.solve(system.b))
                                    : 1;
      CAPTURE(eigenError);
      CAPTURE(system.scaledCondition);
      solvableCount += system.scaledCondition < 1e-3;
      if (system.isHermitian)
        checkSolver<SupernodalLDLT<Sparse>>("LDLT", system, eigenError, system.componentwiseBound);
      checkSolver<SupernodalLU<Sparse>>("LU", system, eigenError, system.componentwiseBound);
      checkSolver<AutoSolver<Sparse>>("AutoSolver", system, eigenError, system.componentwiseBound);
      checkSolver<Eigen::BiCGSTAB<Sparse, OrderedIncompleteLUT<Scalar>>>("ILU", system, eigenError,
                                                                         system.normwiseBound);
    }
    CHECK(solvableCount > 8);
  }
}

TEST_SUITE_END();
