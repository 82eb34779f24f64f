cmake_minimum_required(VERSION 3.21)
project(Eigen_extras VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Parallel sparse solvers, preconditioners and orderings for Eigen")

option(EIGEN_EXTRAS_OPENMP "Use OpenMP if the compiler has it" ON)
option(EIGEN_EXTRAS_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})

add_library(Eigen_extras INTERFACE)
add_library(Eigen_extras::Eigen_extras ALIAS Eigen_extras)
target_compile_features(Eigen_extras INTERFACE cxx_std_17)
target_include_directories(Eigen_extras INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)

include(cmake/Eigen_extrasDependencies.cmake)
if(Eigen_extras_NOT_FOUND_MESSAGE)
  message(FATAL_ERROR "${Eigen_extras_NOT_FOUND_MESSAGE}")
endif()
target_link_libraries(Eigen_extras INTERFACE "$<BUILD_INTERFACE:${Eigen_extras_DEPENDENCIES}>")

include(cmake/Eigen_extrasPrecompiled.cmake)
eigen_extras_add_precompiled()

if(EIGEN_EXTRAS_INSTALL)
  include(cmake/Install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Programs.cmake)
endif()
