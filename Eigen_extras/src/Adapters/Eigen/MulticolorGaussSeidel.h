// SPDX-License-Identifier: MPL-2.0
#pragma once

#include <tuple>

#include "../../Relaxation/GaussSeidel/Smoother.h"
#include "KrylovSolver.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** A parallel Gauss-Seidel (SOR) smoother, and symmetric Gauss-Seidel as a preconditioner for Eigen's iterative
 * solvers. Inside them it needs no separate product with the matrix, and chooses omega.
 *
 * Results are the same, bit for bit, on any number of threads. `const` functions may be called concurrently.
 *
 * \tparam Scalar_ `float`, `double`, or `std::complex` of either.
 * \tparam UpLo the stored triangle of a self-adjoint matrix, or `Lower | Upper` for any matrix. Inside
 * `ConjugateGradient` and `MINRES`, the solver's `UpLo` decides.
 * \code
 * Eigen::ConjugateGradient<Matrix, Eigen::Lower | Eigen::Upper, Eigen_extras::MulticolorGaussSeidel<double>> cg(A);
 * x = cg.solve(b);
 * \endcode
 */
template <class Scalar_, int UpLo = Eigen::Lower | Eigen::Upper>
class MulticolorGaussSeidel final : public internal::PreconditionerBase<MulticolorGaussSeidel<Scalar_, UpLo>, Scalar_> {
  using Base = internal::PreconditionerBase<MulticolorGaussSeidel, Scalar_>;

 public:
  using typename Base::RealScalar;
  using typename Base::Scalar;

  MulticolorGaussSeidel() : Base(UpLo) {}

  /** Calls compute(). */
  template <class Matrix, class = internal::IfMatrix<Matrix>>
  explicit MulticolorGaussSeidel(const Matrix& A) : Base(UpLo) {
    this->compute(A);
  }

  /** The order of the rows, from the next compute() on. The default is Coloring::Auto. */
  MulticolorGaussSeidel& setColoring(Coloring coloring) {
    m_coloring = coloring;
    return *this;
  }

  /** The relaxation factor, at once. \throws std::invalid_argument outside (0, 2). */
  MulticolorGaussSeidel& setOmega(RealScalar omega) {
    if (!(internal::isFinite(omega) && omega > 0 && omega < 2)) {
      internal::fail<std::invalid_argument>({kName, ": omega must lie in (0, 2), but is ", std::to_string(omega)});
    }
    m_omega = omega;
    return *this;
  }

  /** The symmetric sweeps that solve() makes, at once. The default, 1, is the fastest inside CG. */
  MulticolorGaussSeidel& setSweeps(int sweeps) {
    m_sweeps = internal::checkedPositive(kName, "the number of sweeps", sweeps);
    return *this;
  }

  /** Relaxes each `size` consecutive rows together, by inverting their diagonal block, from the next compute() on. */
  MulticolorGaussSeidel& setBlockSize(int size) {
    m_blockSize = internal::checkedPositive(kName, "the block size", size);
    return *this;
  }

  /** Asks for tiles enough to keep this many threads busy, where the default has fewer, from the next compute() on.
   * More tiles cost iterations. */
  MulticolorGaussSeidel& setParallelism(int threads) {
    m_parallelism = internal::checkedPositive(kName, "the parallelism", threads);
    return *this;
  }

  /** Improves x, a guess for A x = b, by `sweeps` sweeps. Several columns share each pass over the matrix.
   * \throws std::logic_error before compute(), and std::invalid_argument for wrong sizes or a negative count. */
  template <class Rhs, class Dest>
  void smooth(const Rhs& b, Dest&& x, Sweep sweep = Sweep::Symmetric, int sweeps = 1) const {
    this->requireRows(b.rows(), "the right-hand side");
    internal::requireSameShape(kName, x, "x", b, "the right-hand side");
    if (this->fillNaNOnFailure(x) || sweeps == 0) return;
    internal::checkedPositive(kName, "the number of sweeps", sweeps);
    if constexpr (Base::template acceptsScalar<typename Rhs::Scalar>()) run({omega(), sweeps, false, sweep}, b, x);
  }

  /** The relaxation factor in use: the one that was set, else the solver's choice, else 1. */
  RealScalar omega() const { return m_omega.value_or(m_estimatedOmega); }

  /** The groups that run one after another: colours of rows, or for `Auto` and `Sequential` of tiles. */
  Eigen::Index colors() const { return smoother().colors(); }

  /** `indices()[row]` is the row's position in a forward sweep. */
  Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, int> permutation() const {
    Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, int> P(this->rows());
    smoother().writeSweepPermutation(P.indices().data());
    return P;
  }

  /** The parallelism that the analysis found. */
  SweepSchedule schedule() const { return smoother().schedule(); }

  /** The memory held, including the working vectors that are kept between calls. */
  std::size_t bytes() const { return m_smoother.bytes(); }

  /** \internal For PETSc's solvers, which the preconditioner meets only after its set-up. */
  RealScalar _bestOmega() const { return smoother().estimateOptimalOmega(internal::KrylovMethod::Cg); }

 private:
  friend Base;
  friend typename Base::Concept;
  static constexpr const char* kName = "MulticolorGaussSeidel";

  using Smoother = internal::Smoother<Scalar>;

  const Smoother& smoother() const {
    if (!m_smoother || m_analyzedRows != this->rows())
      internal::fail<std::logic_error>({kName, ": no pattern has been analysed"});
    return m_smoother;
  }

  bool hasState() const { return static_cast<bool>(m_smoother); }
  bool isAnalyzed() const { return m_smoother && m_analyzedWith == std::tuple(m_coloring, m_blockSize, m_parallelism); }

  internal::Status analyze(const internal::Pattern<int>& pattern) {
    m_smoother = {};
    internal::Status status = internal::checkBlockSize(pattern.rows, m_blockSize);
    if (status.ok()) m_smoother = Smoother(pattern, m_coloring, m_blockSize, m_parallelism);
    m_analyzedWith = {m_coloring, m_blockSize, m_parallelism};
    m_analyzedRows = pattern.rows;
    return status;
  }

  internal::Status load(const internal::CsrView<Scalar>& A) {
    internal::Status status = m_smoother.load(A);
    const std::optional<internal::KrylovMethod> method = this->context().method;
    m_estimatedOmega = status.ok() && method && !m_omega ? m_smoother.estimateOptimalOmega(*method) : RealScalar(1);
    return status;
  }

  /** Vector types compile the one-column kernels only. */
  template <class Rhs, class Dest>
  void run(const typename Smoother::Job& job, const Rhs& b, Dest& x) const {
    constexpr int kWidth =
        Rhs::ColsAtCompileTime == 1 || Dest::ColsAtCompileTime == 1 ? 1 : internal::kPanelWidth<Scalar>;
    internal::forColumnGroups(b, x, kWidth, [&](auto from, auto to) {
      if constexpr (kWidth > 1) {
        if (from.count > 1 + kWidth / 4) return m_smoother.sweepPanel(job, from, to);
      }
      for (int c = 0; c < from.count; ++c) m_smoother.sweepColumn(job, &from(0, c), &to(0, c));
    });
  }

  template <class Rhs, class Dest>
  void apply(const Rhs& b, Dest& x) const {
    run({omega(), m_sweeps}, b, x);
  }
  void applyToColumn(const Scalar* b, Scalar* x) const { m_smoother.sweepColumn({omega(), m_sweeps}, b, x); }
  internal::OperatorPointer<Scalar> createOwnOperator() const {
    return m_smoother.createOperator({omega(), m_sweeps}, this->context().method.value_or(internal::KrylovMethod::Cg));
  }

  Coloring m_coloring = Coloring::Auto;
  std::optional<RealScalar> m_omega;
  RealScalar m_estimatedOmega = 1;
  int m_sweeps = 1;
  int m_blockSize = 1;
  int m_parallelism = 1;
  std::tuple<Coloring, int, int> m_analyzedWith{m_coloring, m_blockSize, m_parallelism};
  Eigen::Index m_analyzedRows = 0;
  Smoother m_smoother;
};

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras

EIGEN_EXTRAS_SPECIALIZE_ITERATIVE_SOLVERS((class Value, int OwnUpLo),
                                          Eigen_extras::MulticolorGaussSeidel<Value, OwnUpLo>)
