// SPDX-License-Identifier: MPL-2.0

// LIST_SUBJECTS names the function to define. The baseline is compiled with a macro that renames its namespace.

#include <Eigen/SparseLU>
#include <Eigen_extras/GaussSeidel>
#include <Eigen_extras/Multigrid>
#include <Eigen_extras/Ordering>
#include <memory>
#if __has_include(<Eigen_extras/AutoSolver>)
#include <Eigen_extras/AutoSolver>
#include <Eigen_extras/Direct>
#define HAS_AUTO_SOLVER
#endif

#include "Subject.h"

namespace bench {
namespace {

template <class Ordering>
Subject makeOrderingSubject(const std::string& name) {
  return {name, Subject::Kind::Ordering, [](const Problem& problem) {
            return [&problem] {
              Eigen::PermutationMatrix<Eigen::Dynamic> P;
              Ordering()(problem.A, P);
              return Vector(P.indices().cast<double>());
            };
          }};
}

template <class Solver>
Vector solveOrReturnEmpty(const Solver& solver, const Vector& b) {
  Vector x = solver.solve(b);
  return solver.info() == Eigen::Success ? x : Vector();
}

template <class Solver>
Subject makeIterativeSubject(const std::string& name, Subject::Kind kind) {
  return {name, kind, [](const Problem& problem) {
            return [&problem] {
              constexpr int kMaxIterations = 2000;
              Solver solver;
              solver.setTolerance(kTolerance).setMaxIterations(kMaxIterations).compute(problem.A);
              return solveOrReturnEmpty(solver, problem.b);
            };
          }};
}

template <class Solver>
Subject makeDefaultSubject(const std::string& name, Subject::Kind kind) {
  return {name, kind, [](const Problem& problem) {
            return [&problem, A = typename Solver::MatrixType(problem.A)] {
              return solveOrReturnEmpty(Solver(A), problem.b);
            };
          }};
}

template <class Solver>
Subject makeRefactorizationSubject(const std::string& name, Subject::Kind kind) {
  return {name + ", factorize and solve", kind, [](const Problem& problem) {
            return [&problem, solver = std::make_shared<Solver>(problem.A)] {
              return solveOrReturnEmpty(solver->factorize(problem.A), problem.b);
            };
          }};
}

}  // namespace

std::vector<Subject> LIST_SUBJECTS() {
  using namespace Eigen_extras;
  using Kind = Subject::Kind;
  return {
      makeOrderingSubject<ParallelRCMOrdering<int>>("ParallelRCMOrdering"),
      makeOrderingSubject<SloanOrdering<int>>("SloanOrdering"),
      makeIterativeSubject<Cg<MulticolorGaussSeidel<double>>>("MulticolorGaussSeidel", Kind::DefiniteSolver),
      makeIterativeSubject<Cg<MultigridPreconditioner<double>>>("MultigridPreconditioner", Kind::DefiniteSolver),
      makeIterativeSubject<Eigen::BiCGSTAB<Matrix, OrderedIncompleteLUT<double>>>("OrderedIncompleteLUT",
                                                                                  Kind::UnsymmetricSolver),
      makeDefaultSubject<Eigen::SparseLU<Eigen::SparseMatrix<double>, ParallelRCMOrdering<int>>>(
          "SparseLU", Kind::UnsymmetricSolver),
#ifdef HAS_AUTO_SOLVER
      makeOrderingSubject<NestedDissectionOrdering<int>>("NestedDissectionOrdering"),
      makeOrderingSubject<AutoOrdering<int>>("AutoOrdering"),
      makeDefaultSubject<SupernodalLDLT<Matrix>>("SupernodalLDLT", Kind::SymmetricSolver),
      makeRefactorizationSubject<SupernodalLDLT<Matrix>>("SupernodalLDLT", Kind::SymmetricSolver),
      makeDefaultSubject<SupernodalLU<Matrix>>("SupernodalLU", Kind::UnsymmetricSolver),
      makeRefactorizationSubject<SupernodalLU<Matrix>>("SupernodalLU", Kind::UnsymmetricSolver),
      makeIterativeSubject<AutoSolver<Matrix>>("AutoSolver", Kind::AnySolver),
      makeDefaultSubject<AutoSolver<Matrix>>("AutoSolver without a tolerance", Kind::AnySolver),
#endif
  };
}

}  // namespace bench
