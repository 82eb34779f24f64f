# Sets Eigen_extras_DEPENDENCIES to the targets to link, or Eigen_extras_NOT_FOUND_MESSAGE on failure.
# The installed package runs this too, so it uses the Eigen and the OpenMP of the project that finds it.
unset(Eigen_extras_NOT_FOUND_MESSAGE)
set(Eigen_extras_DEPENDENCIES Eigen3::Eigen)

if(NOT TARGET Eigen3::Eigen)
  # No version is requested, because Eigen 3.4's package rejects a version range that includes 5.
  find_package(Eigen3 QUIET NO_MODULE)
  if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.4)
    set(Eigen_extras_NOT_FOUND_MESSAGE
        "Eigen_extras needs Eigen 3.4 or later: install it (libeigen3-dev), or add its prefix to CMAKE_PREFIX_PATH.")
  endif()
endif()

if(EIGEN_EXTRAS_OPENMP OR NOT DEFINED EIGEN_EXTRAS_OPENMP)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    list(APPEND Eigen_extras_DEPENDENCIES OpenMP::OpenMP_CXX)
  elseif(NOT Eigen_extras_FIND_QUIETLY)
    message(STATUS "Eigen_extras: OpenMP was not found, so everything runs on one thread")
  endif()
endif()
