# shellcheck shell=bash
# Finds and installs the packages that ./run and .ci/run need. Package names are Debian's.

has_command() {
  command -v "$1" >/dev/null
}

has_header() {
  local prefix prefixes
  IFS=: read -ra prefixes <<<"${CMAKE_PREFIX_PATH:-}:${CONDA_PREFIX:-}:/usr:/usr/local:/opt/homebrew"
  for prefix in "${prefixes[@]}"; do
    if [[ -e $prefix/include/$1 ]]; then return 0; fi
  done
  return 1
}

# Checks for the files that a package provides, so that an installation from another source is accepted.
has_package() {
  case $1 in
    g++) has_command "${CXX:-c++}" ;;
    cmake | make | pkg-config | git | gmsh) has_command "$1" ;;
    mpi-default-bin) has_command mpirun ;;
    libeigen3-dev) has_header eigen3/Eigen/Core ;;
    doctest-dev) has_header doctest/doctest.h ;;
    libboost-graph-dev) has_header boost/graph/cuthill_mckee_ordering.hpp ;;
    libcli11-dev) has_header CLI/CLI.hpp ;;
    libfast-float-dev) has_header fast_float/fast_float.h ;;
    libfmt-dev) has_header fmt/format.h ;;
    libgmsh-dev) has_header gmsh.h ;;
    libspectra-dev) has_header Spectra/SymGEigsShiftSolver.h ;;
    libstb-dev) has_header stb/stb_image_write.h ;;
    nlohmann-json3-dev) has_header nlohmann/json.hpp ;;
    zlib1g-dev) has_header zlib.h ;;
    libpetsc-real-dev) pkg-config --exists PETSc 2>/dev/null ;;
    meshio-tools) has_command meshio ;;
    *) [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
  esac
}

# Installs the given packages if they are missing. Without apt-get or root access, prints their names and exits.
require_packages() {
  local package missing=() root_prefix=(env DEBIAN_FRONTEND=noninteractive)
  for package; do
    has_package "$package" || missing+=("$package")
  done
  if ((${#missing[@]} == 0)); then return; fi

  if ! has_command apt-get || { ((EUID != 0)) && ! has_command sudo; }; then
    echo "Please install these packages (Debian's names) and try again: ${missing[*]}" >&2
    exit 1
  fi
  if ((EUID != 0)); then root_prefix=(sudo "${root_prefix[@]}"); fi
  echo "Installing ${missing[*]}" >&2
  "${root_prefix[@]}" apt-get update >&2
  "${root_prefix[@]}" apt-get install --yes --no-install-recommends "${missing[@]}" >&2
}
