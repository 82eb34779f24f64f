// SPDX-License-Identifier: MPL-2.0
#pragma once

#include "../../Multigrid/MultigridSolver.h"
#include "../../Relaxation/GaussSeidel/Sweep.h"
#include "KrylovSolver.h"

namespace Eigen_extras {
inline namespace EIGEN_EXTRAS_VARIANT {

/** Algebraic multigrid: one cycle, smoothed by multicolor Gauss-Seidel. It is made for Hermitian definite or
 * semidefinite matrices, and also takes convection-diffusion and complex symmetric ones. It builds its levels by
 * smoothed aggregation, unless you give it yours. A later factorize() reuses the aggregates while they fit the values.
 *
 * Results are the same, bit for bit, on any number of threads. `const` functions may be called concurrently. Settings
 * that shape the levels take effect at the next compute() or factorize(), which reports sizes that do not fit the
 * matrix as `InvalidInput`.
 *
 * \tparam Scalar_ `float`, `double`, or `std::complex` of either.
 * \tparam UpLo the stored triangle, or `Lower | Upper`. Inside `ConjugateGradient` and `MINRES`, the solver's decides.
 * \code
 * Eigen::ConjugateGradient<Matrix, Eigen::Lower | Eigen::Upper, Eigen_extras::MultigridPreconditioner<double>> cg(A);
 * x = cg.solve(b);
 * \endcode
 */
template <class Scalar_, int UpLo = Eigen::Lower | Eigen::Upper>
class MultigridPreconditioner final
    : public internal::PreconditionerBase<MultigridPreconditioner<Scalar_, UpLo>, Scalar_> {
  using Base = internal::PreconditionerBase<MultigridPreconditioner, Scalar_>;

 public:
  using typename Base::Scalar;

  MultigridPreconditioner() : Base(UpLo) {}

  /** Calls compute(). */
  template <class Matrix, class = internal::IfMatrix<Matrix>>
  explicit MultigridPreconditioner(const Matrix& A) : Base(UpLo) {
    this->compute(A);
  }

  /** The unknowns per mesh node, which are consecutive. By default it is 1, unless the pattern consists of full blocks
   * of 2, 3 or 6. */
  MultigridPreconditioner& setBlockSize(int size) {
    edit().blockSize = internal::checkedPositive(kName, "the block size", size);
    return *this;
  }

  /** Each unknown's mesh node, in place of a block size, where constraints have removed some of a node's unknowns.
   * Any numbers will do as names. No node may have over eight times the average number of unknowns. */
  MultigridPreconditioner& setNodes(const Eigen::VectorXi& nodeOfUnknown) {
    edit().nodeOf.clear();
    edit().nodeOf.append(nodeOfUnknown.data(), nodeOfUnknown.size());
    return *this;
  }

  /** The vectors that A nearly annihilates, one per column, such as rigidBodyModes(). By default there is a constant
   * for each unknown of a node. \throws std::invalid_argument if they are not finite. */
  template <class Derived>
  MultigridPreconditioner& setNearNullspace(const Eigen::DenseBase<Derived>& modes) {
    edit().setModes(kName, modes.derived().template cast<Scalar>());
    return *this;
  }

  /** Uses your levels instead of aggregation. `prolongations[l]` maps level l + 1 to level l, where level 0 is A, and
   * its adjoint restricts. `coarseOperators[l]` is the whole matrix of level l + 1; where the list ends, Galerkin
   * products take over. Both are copied. */
  template <class Matrix = Eigen::SparseMatrix<Scalar>>
  MultigridPreconditioner& setLevels(const std::vector<Matrix>& prolongations,
                                     const std::vector<Matrix>& coarseOperators = {}) {
    const auto copies = [](const std::vector<Matrix>& matrices) {
      std::vector<internal::CsrMatrix<Scalar>> result;
      result.reserve(matrices.size());
      for (const Matrix& matrix : matrices)
        result.push_back(internal::callerMatrix(internal::storedMatrix(matrix))->copyToCsr());
      return result;
    };
    auto operators = copies(coarseOperators);
    edit().prolongations = copies(prolongations);
    edit().coarseOperators = std::move(operators);
    return *this;
  }

  /** Two nodes may share an aggregate if their coupling exceeds this share of the row's strongest. By default it is
   * about a quarter, and more for oblique anisotropy and thin solids. \throws std::invalid_argument outside [0, 1). */
  MultigridPreconditioner& setStrengthThreshold(double threshold) {
    if (!(internal::isFinite(threshold) && threshold >= 0 && threshold < 1)) {
      internal::fail<std::invalid_argument>(
          {kName, ": the strength threshold must lie in [0, 1), but is ", std::to_string(threshold)});
    }
    edit().threshold = threshold;
    return *this;
  }

  /** The sweeps before each coarse correction, and after it. They alternate in direction. By default there is one, and
   * more on cheap levels and where a sweep does little. */
  MultigridPreconditioner& setSweeps(int sweeps) {
    edit().sweeps = internal::checkedPositive(kName, "the number of sweeps", sweeps);
    return *this;
  }

  /** The default is Cycle::Auto. */
  MultigridPreconditioner& setCycle(Cycle cycle) {
    edit().cycle = cycle;
    return *this;
  }

  /** Asks for tiles enough to keep this many threads busy, where the default has fewer. More tiles cost iterations. */
  MultigridPreconditioner& setParallelism(int threads) {
    edit().parallelism = internal::checkedPositive(kName, "the parallelism", threads);
    return *this;
  }

  /** Coarsening ends at this many rows, 200 by default. They are factorised on one thread, within their band. */
  MultigridPreconditioner& setCoarsestSize(int rows) {
    edit().coarsestRows = internal::checkedPositive(kName, "the coarsest size", rows);
    return *this;
  }

  /** Makes this many symmetric sweeps on the coarsest level, instead of a direct solve. */
  MultigridPreconditioner& setCoarsestSweeps(int sweeps) {
    edit().coarsestSweeps = internal::checkedPositive(kName, "the number of sweeps", sweeps);
    return *this;
  }

  /** The sweep before each coarse correction; its mirror image follows it. The default is Sweep::Forward.
   * \throws std::invalid_argument for Sweep::Backward. */
  MultigridPreconditioner& setSweep(Sweep sweep) {
    if (sweep == Sweep::Backward)
      internal::fail<std::invalid_argument>({kName, ": the sweep must be Forward or Symmetric"});
    m_sweep = sweep;
    return *this;
  }

  /** y = A x with the stored copy of A, for loops of your own; NaN if compute() failed. y is resized if it can be.
   * \throws std::logic_error before compute(), and std::invalid_argument for wrong sizes. */
  template <class Rhs, class Dest>
  void multiply(const Eigen::MatrixBase<Rhs>& x, Dest&& y) const {
    this->requireRows(x.rows(), "x");
    using Plain = std::decay_t<Dest>;
    if constexpr (std::is_base_of_v<Eigen::PlainObjectBase<Plain>, Plain>) y.resize(x.rows(), x.cols());
    internal::requireSameShape(kName, y, "y", x, "x");
    if (this->fillNaNOnFailure(y)) return;
    if constexpr (Base::template acceptsScalar<typename Rhs::Scalar>()) {
      internal::forColumnGroups(x.derived(), y, 1, [&](auto from, auto to) { m_solver.multiply(from.data, to.data); });
    }
  }

  /** The number of levels, A's included; 0 before factorize(). */
  Eigen::Index levels() const { return m_solver.levels(); }

  /** The levels, and why there are no more; empty before factorize(). */
  MultigridReport hierarchy() const { return m_solver.report(); }

  /** The memory held, including the working vectors that are kept between calls. */
  std::size_t bytes() const { return m_settings.bytes() + m_solver.bytes(); }

 private:
  friend Base;
  friend typename Base::Concept;
  static constexpr const char* kName = "MultigridPreconditioner";

  internal::HierarchySettings<Scalar>& edit() {
    m_settingsChanged = true;
    return m_settings;
  }

  bool hasState() const { return static_cast<bool>(m_solver); }
  bool isAnalyzed() const { return m_solver && !m_settingsChanged; }

  internal::Status analyze(const internal::Pattern<int>& pattern) {
    m_solver = {};
    internal::Status status = m_settings.check(pattern.rows);
    if (status.ok()) m_solver = internal::MultigridSolver<Scalar>(pattern, m_settings);
    m_settingsChanged = false;
    return status;
  }

  internal::Status load(const internal::CsrView<Scalar>& A) { return m_solver.load(A, m_settings); }

  internal::CycleOptions cycleOptions() const {
    return {m_sweep == Sweep::Symmetric, std::max(m_settings.coarsestSweeps, 1)};
  }

  void applyToColumn(const Scalar* b, Scalar* x) const { m_solver.solve(b, x, cycleOptions()); }
  internal::OperatorPointer<Scalar> createOwnOperator() const { return m_solver.createOperator(cycleOptions()); }

  internal::HierarchySettings<Scalar> m_settings;
  bool m_settingsChanged = false;
  Sweep m_sweep = Sweep::Forward;
  internal::MultigridSolver<Scalar> m_solver;
};

}  // namespace EIGEN_EXTRAS_VARIANT
}  // namespace Eigen_extras

EIGEN_EXTRAS_SPECIALIZE_ITERATIVE_SOLVERS((class Value, int OwnUpLo),
                                          Eigen_extras::MultigridPreconditioner<Value, OwnUpLo>)
