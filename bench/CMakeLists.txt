find_package(CLI11 REQUIRED)
find_package(Boost REQUIRED)
find_package(fmt REQUIRED)

add_executable(bench main.cpp Table.cpp Workloads.cpp Peers.cpp Solvers.cpp OrderingBench.cpp OrderingEffectBench.cpp
                     SolveBench.cpp SweepBench.cpp VariantBench.cpp FunctionBench.cpp Costs.cpp ScalingBench.cpp
                     ThreadsBench.cpp ReaderBench.cpp DirectBench.cpp CholeskyBench.cpp IncompleteBench.cpp TaskModel.cpp CoresBench.cpp
                     AutoBench.cpp InterfaceBench.cpp AccuracyBench.cpp)
target_link_libraries(bench PRIVATE Eigen_extras::precompiled fem matrix_market CLI11::CLI11 Boost::boost fmt::fmt eigen_extras_warnings)
set(directoryDefinitions BENCH_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}" BENCH_CACHE_DIR="${CMAKE_CURRENT_BINARY_DIR}/cache"
                         BENCH_PEER_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" BENCH_MPIRUN="${EIGEN_EXTRAS_MPIRUN}")
target_compile_definitions(bench PRIVATE ${directoryDefinitions})

# Times this version against the headers in another directory. A macro renames the baseline's namespace.
set(EIGEN_EXTRAS_BASELINE "" CACHE PATH "The directory that holds the Eigen_extras/ of the version to compare with")
add_executable(against EXCLUDE_FROM_ALL against/main.cpp Table.cpp Workloads.cpp Peers.cpp)
target_link_libraries(against PRIVATE Eigen_extras::Eigen_extras fem matrix_market CLI11::CLI11 fmt::fmt eigen_extras_warnings)
target_include_directories(against PRIVATE .)
target_compile_definitions(against PRIVATE ${directoryDefinitions})
foreach(version Current Baseline)
  add_library(subjects${version} OBJECT EXCLUDE_FROM_ALL against/Subjects.cpp)
  target_link_libraries(subjects${version} PRIVATE Eigen_extras::Eigen_extras)
  target_include_directories(subjects${version} PRIVATE . ${PROJECT_SOURCE_DIR}/examples)
  target_compile_definitions(subjects${version} PRIVATE LIST_SUBJECTS=list${version}Subjects)
  target_link_libraries(against PRIVATE subjects${version})
endforeach()
target_include_directories(subjectsBaseline BEFORE PRIVATE ${EIGEN_EXTRAS_BASELINE})
target_compile_definitions(subjectsBaseline PRIVATE Eigen_extras=Eigen_extras_baseline)
set_target_properties(subjectsBaseline PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# Peers that need MPI, another OpenMP runtime or other compiler flags are separate executables.
function(add_peer name)
  add_executable(${name}_peer peers/${name}.cpp)
  target_include_directories(${name}_peer PRIVATE ${PROJECT_SOURCE_DIR}/examples .)
  target_link_libraries(${name}_peer PRIVATE Eigen_extras::Eigen_extras eigen_extras_warnings ${ARGN})
  add_dependencies(bench ${name}_peer)
endfunction()

add_peer(portable)
target_compile_options(portable_peer PRIVATE -O2 $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:-march=x86-64>)

if(TARGET PkgConfig::PETSc)
  add_peer(petsc PkgConfig::PETSc)
endif()

find_path(MKL_INCLUDE_DIR mkl_spblas.h HINTS ENV MKLROOT PATH_SUFFIXES include)
find_library(MKL_LIBRARY mkl_rt HINTS ENV MKLROOT PATH_SUFFIXES lib)
if(MKL_INCLUDE_DIR AND MKL_LIBRARY)
  add_peer(mkl ${MKL_LIBRARY})
  target_include_directories(mkl_peer SYSTEM PRIVATE ${MKL_INCLUDE_DIR})
  add_peer(pardiso ${MKL_LIBRARY})
  target_include_directories(pardiso_peer SYSTEM PRIVATE ${MKL_INCLUDE_DIR})
endif()

find_path(SUITESPARSE_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse)
find_library(METIS_LIBRARY metis)
if(SUITESPARSE_INCLUDE_DIR AND METIS_LIBRARY)
  add_peer(suitesparse cholmod umfpack ${METIS_LIBRARY})
  target_include_directories(suitesparse_peer SYSTEM PRIVATE ${SUITESPARSE_INCLUDE_DIR})
endif()
