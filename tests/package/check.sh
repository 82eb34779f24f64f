#!/usr/bin/env bash
# Builds and runs a consumer program in each way that the library can be obtained.
set -euo pipefail

script_directory=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$script_directory/../.." && pwd)
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
warnings=(-Wall -Wextra -Wconversion -Werror)

# The thread count shows that the OpenMP flags propagate to the consumer.
run_consumer() {
  OMP_NUM_THREADS=2 "$1" | grep 'threads 2$'
}

check_with_cmake() {
  local method=$1
  shift
  echo "$method"
  cmake -S "$script_directory" -B "$work_directory/$method" -DCMAKE_CXX_FLAGS="${warnings[*]}" "$@" >/dev/null
  cmake --build "$work_directory/$method" >/dev/null
  run_consumer "$work_directory/$method/consumer"
}

# The build directory is removed and the installation moved, so a path to either would break.
cmake -S "$root" -B "$work_directory/build" -DCMAKE_INSTALL_PREFIX="$work_directory/installed" >/dev/null
cmake --install "$work_directory/build" >/dev/null
cpack --config "$work_directory/build/CPackConfig.cmake" -B "$work_directory/archive" >/dev/null
rm -r "$work_directory/build"
mv "$work_directory/installed" "$work_directory/moved"

check_with_cmake find_package -DCMAKE_PREFIX_PATH="$work_directory/moved"
check_with_cmake precompiled -DCMAKE_PREFIX_PATH="$work_directory/moved" -DLIBRARY=precompiled \
  -DEIGEN_EXTRAS_PRECOMPILED_SCALARS=
check_with_cmake add_subdirectory -DSOURCE="$root"
check_with_cmake FetchContent -DGIT_URL="file://$root" -DGIT_TAG="$(git -C "$root" rev-parse HEAD)"

echo "pkg-config, from CPack's archive"
mkdir "$work_directory/unpacked"
tar -xzf "$work_directory"/archive/Eigen_extras-*.tar.gz -C "$work_directory/unpacked" --strip-components=1
diff -r "$work_directory/moved" "$work_directory/unpacked"
flags=$(PKG_CONFIG_PATH="$work_directory/unpacked/share/pkgconfig" pkg-config --cflags --libs Eigen_extras)
read -ra flags <<<"$flags"
"${CXX:-c++}" -std=c++17 "${warnings[@]}" "$script_directory/main.cpp" "${flags[@]}" -o "$work_directory/consumer"
run_consumer "$work_directory/consumer"
