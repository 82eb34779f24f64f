find_package(Boost REQUIRED)
set(EIGEN_EXTRAS_TESTS "" CACHE STRING "The library test files to build, such as Ordering/Rcm; empty for all")
set(EIGEN_EXTRAS_SUITES "" CACHE STRING "The suites in those files; empty for all")
# Ordering/Functors checks an include order, so it must be the first file of its unity batch.
set(files
    Ordering/Functors Ordering/DenseRows Ordering/Rcm Ordering/StorageFormats
    Support/Environment Support/OutOfMemory
    Parallel/Threads
    Relaxation/MixedPrecisionCg Relaxation/Refactorization Relaxation/Smoother
    Krylov/ConjugateGradient Krylov/ConvergenceCriterion Krylov/ConvergenceProperty Krylov/KrylovSolvers
    Krylov/MatrixFree
    Multigrid/MixedPrecisionCycle Multigrid/Multigrid Multigrid/Robustness
    Incomplete/IncompleteLut
    Auto/AutoAccuracy Auto/AutoSolver
    Direct/AccuracyProperty Direct/Cholesky Direct/DirectAccuracy Direct/DirectSolvers
    Adapters/EigenInterface Adapters/MatrixFiles Adapters/Ownership)
set(suites slow accuracy convergence ordering direct incomplete gauss-seidel krylov multigrid auto mixed-precision
           adapters resources environment threads files)
set(hasAllScalars OFF)
if("std::complex<float>" IN_LIST EIGEN_EXTRAS_PRECOMPILED_SCALARS)
  set(hasAllScalars ON)
  list(APPEND files Direct/DirectScalars Adapters/ScalarTypes Adapters/Storage)
endif()
if(EIGEN_EXTRAS_TESTS)
  set(files ${EIGEN_EXTRAS_TESTS})
endif()
if(EIGEN_EXTRAS_SUITES)
  set(suites ${EIGEN_EXTRAS_SUITES})
endif()
list(TRANSFORM files APPEND .cpp)
add_executable(library_tests ${files})
target_compile_definitions(library_tests PRIVATE $<$<BOOL:${hasAllScalars}>:HAS_ALL_SCALARS>)
# Eigen's templates dominate the compile time, and a unity batch instantiates them once. File-private names must
# therefore be unique across files.
set_target_properties(library_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")  # GCC's time grows faster than the number of instantiations.
  set_target_properties(library_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 4)
endif()
add_library(dense_inverse STATIC Fixtures/DenseInverse.cpp)
target_link_libraries(dense_inverse PRIVATE Eigen_extras::Eigen_extras eigen_extras_warnings)
target_link_libraries(library_tests PRIVATE Eigen_extras::precompiled doctest_main dense_inverse fem matrix_market
                                            Boost::boost eigen_extras_warnings)
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # The precompiled library is optimised separately. Optimising the test code would take longer than running it.
  target_compile_options(library_tests PRIVATE $<IF:$<CONFIG:Debug>,-O0,-Og> -UNDEBUG)
endif()

# Support/OutOfMemory.cpp injects failures into operator new, which requires the linker option --wrap.
include(CheckLinkerFlag)
check_linker_flag(CXX LINKER:--wrap=_Znwm linkerSupportsWrap)
if(linkerSupportsWrap AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SIZEOF_VOID_P EQUAL 8
   AND Support/OutOfMemory.cpp IN_LIST files)
  target_link_options(library_tests PRIVATE LINKER:--wrap=_Znwm)
else()
  set_source_files_properties(Support/OutOfMemory.cpp PROPERTIES HEADER_FILE_ONLY ON)
endif()

foreach(suite IN LISTS suites)
  set(emptySuiteResult FAIL)
  if(suite STREQUAL "files")
    set(emptySuiteResult SKIP)  # This suite needs EIGEN_EXTRAS_MATRICES.
  endif()
  add_test(NAME ${suite} COMMAND library_tests --test-suite=${suite})
  set_tests_properties(${suite} PROPERTIES LABELS library TIMEOUT 600
                                           ${emptySuiteResult}_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()
