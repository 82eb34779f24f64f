find_package(doctest REQUIRED)
add_library(doctest_main STATIC main.cpp)
target_link_libraries(doctest_main PUBLIC doctest::doctest)
target_compile_options(doctest_main PRIVATE ${EIGEN_EXTRAS_QUICK_TO_COMPILE})

add_subdirectory(library)
add_subdirectory(fem)
add_subdirectory(manual)
if(EIGEN_EXTRAS_BUILD_MTX)
  add_subdirectory(matrix_market)
endif()
if(EIGEN_EXTRAS_BUILD_PETSC)
  add_subdirectory(petsc)
endif()

# The check.sh scripts build these files. This target only adds them to the compilation database, for clang-tidy.
add_library(standalone_programs OBJECT EXCLUDE_FROM_ALL
            package/main.cpp builds/CompileErrors.cpp builds/MacroConflicts.cpp builds/MixedOpenMp.cpp
            builds/SmokeTest.cpp builds/WidePackets.cpp)
target_link_libraries(standalone_programs PRIVATE Eigen_extras::precompiled fem eigen_extras_warnings)
set_target_properties(standalone_programs PROPERTIES UNITY_BUILD OFF)
