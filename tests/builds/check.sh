#!/usr/bin/env bash
# Usage: check.sh CHECK...    Builds the library's headers with other compilers, targets and flags than the tests use.
# EIGEN5_PREFIX names an installation of Eigen 5, for the check `blas`.
set -euo pipefail
: "${1:?name at least one check, such as serial}"

script_directory=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$script_directory/../.." && pwd)
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
read -ra eigen_flags <<<"$(pkg-config --cflags-only-I eigen3 | sed 's/-I/-isystem /g')"
flags=(-std=c++17 -Wall -Wextra -Wconversion -Werror -I"$root" -I"$root/examples")
cd "$work_directory"

# The cross compiler does not search the host's include directory, so doctest is linked into a local one.
build_smoke_test() {
  local compiler=$1
  shift
  mkdir -p include
  ln -sfn /usr/include/doctest include/doctest
  "$compiler" "${flags[@]}" "${eigen_flags[@]}" -isystem include -fopenmp "$@" \
    "$script_directory/SmokeTest.cpp" -o smoke_test
}

check_aarch64() {
  build_smoke_test aarch64-linux-gnu-g++ -O1
  qemu-aarch64 -L /usr/aarch64-linux-gnu ./smoke_test
}

# An SVE packet of `float` has more lanes than a strip of the direct solvers has rows.
check_sve() {
  aarch64-linux-gnu-g++ "${flags[@]}" "${eigen_flags[@]}" -march=armv8.2-a+sve -msve-vector-bits=512 \
    -DEIGEN_ARM64_USE_SVE "$script_directory/WidePackets.cpp" -o wide_packets
  qemu-aarch64 -cpu max,sve512=on -L /usr/aarch64-linux-gnu ./wide_packets
}

check_fast_math() {
  build_smoke_test g++ -O2 -ffast-math
  ./smoke_test
}

check_serial() {
  build_smoke_test g++ -fno-openmp
  ./smoke_test
}

check_mingw() {
  x86_64-w64-mingw32-g++-posix "${flags[@]}" "${eigen_flags[@]}" -fopenmp -Wa,-mbig-obj \
    -c "$script_directory/MacroConflicts.cpp"
}

check_no_exceptions() {
  g++ "${flags[@]}" "${eigen_flags[@]}" -fopenmp -fno-exceptions \
    "$script_directory/MacroConflicts.cpp" -o macro_conflicts
  ./macro_conflicts
  if (ulimit -c 0 && ./macro_conflicts wrong_size) 2>message; then
    return 1
  fi
  grep 'the right-hand side has 2 rows' message
}

# Usage: link_mixed_openmp COMPILER FLAGS...
link_mixed_openmp() {
  "$@" "${flags[@]}" -c "$script_directory/MixedOpenMp.cpp" -o serial.o
  "$@" "${flags[@]}" -fopenmp -c "$script_directory/MixedOpenMp.cpp" -o threaded.o
  "$1" -fopenmp serial.o threaded.o -o mixed
  OMP_NUM_THREADS=2 ./mixed
}

check_mixed() {
  link_mixed_openmp g++ "${eigen_flags[@]}"
  link_mixed_openmp clang++ "${eigen_flags[@]}"
}

check_blas() {
  link_mixed_openmp g++ -O2 -isystem "$EIGEN5_PREFIX/include/eigen3" -DEIGEN_USE_BLAS
}

check_refused() {
  local error_case
  for error_case in $(seq "$(grep -c 'ERROR_CASE == ' "$script_directory/CompileErrors.cpp")"); do
    if g++ "${flags[@]}" "${eigen_flags[@]}" -fsyntax-only -DEIGEN_EXTRAS_PRECOMPILED -DERROR_CASE="$error_case" \
      "$script_directory/CompileErrors.cpp" 2>errors; then
      return 1
    fi
    grep -o 'error: .*' errors
    [[ $(grep -c 'error: ' errors) == 1 ]]
    grep -q 'static assertion failed: .*Eigen_extras' errors
  done
}

for check; do
  echo "$check"
  "check_$check"
done
