// SPDX-License-Identifier: MPL-2.0
#pragma once

// What depends on the compiler and its flags.

#include <Eigen/Core>

// Files built with and without OpenMP get different symbols. Otherwise the linker would keep one version for both.
// The internal namespace is not inside the inline one, which Clang leaves out of its symbols where it is reopened.
#ifdef _OPENMP
#define EIGEN_EXTRAS_VARIANT threaded
#define EIGEN_EXTRAS_INTERNAL internal_threaded
#else
#define EIGEN_EXTRAS_VARIANT serial
#define EIGEN_EXTRAS_INTERNAL internal_serial
#endif

namespace Eigen_extras {
namespace EIGEN_EXTRAS_INTERNAL {}
namespace internal = EIGEN_EXTRAS_INTERNAL;
}  // namespace Eigen_extras

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define EIGEN_EXTRAS_EXCEPTIONS
#endif

/** Checks the library's own invariants, where Eigen checks its own. Misuse by callers is checked in every build. */
#ifdef EIGEN_NO_DEBUG
#define EIGEN_EXTRAS_ASSERT(condition) static_cast<void>(0)
#else
#define EIGEN_EXTRAS_ASSERT(condition) eigen_assert(condition)
#endif

// SHARED: compiled once, not again in each caller. COLD: the same, and for size, since it runs once per set-up.
// KERNEL: has everything inlined into it, whatever the optimisation level and the size of the translation unit.
#if defined(__clang__)
#define EIGEN_EXTRAS_SHARED __attribute__((noinline))
#elif defined(__GNUC__)
#define EIGEN_EXTRAS_SHARED __attribute__((noinline, noclone))
#else
#define EIGEN_EXTRAS_SHARED
#endif
#if defined(__GNUC__)
#define EIGEN_EXTRAS_COLD EIGEN_EXTRAS_SHARED __attribute__((cold))
#define EIGEN_EXTRAS_KERNEL EIGEN_EXTRAS_SHARED __attribute__((flatten))
#else
#define EIGEN_EXTRAS_COLD
#define EIGEN_EXTRAS_KERNEL
#endif

// `omp simd` with the given clauses. Clang vectorises these loops unasked, and warns wherever it is asked and cannot.
#if defined(_OPENMP) && defined(__GNUC__) && !defined(__clang__)
#define EIGEN_EXTRAS_PRAGMA(text) _Pragma(#text)
#define EIGEN_EXTRAS_SIMD(...) EIGEN_EXTRAS_PRAGMA(omp simd __VA_ARGS__)
#else
#define EIGEN_EXTRAS_SIMD(...)
#endif

// For loops over a block or a slice. At -O2, GCC would leave them rolled and their sums in memory.
#if defined(__GNUC__) && !defined(__clang__)
#define EIGEN_EXTRAS_UNROLL _Pragma("GCC unroll 8")
#else
#define EIGEN_EXTRAS_UNROLL
#endif

/** Takes the brackets off a macro argument that holds commas. */
#define EIGEN_EXTRAS_LIST(...) __VA_ARGS__
