# Adds Eigen_extras::precompiled: the numerical code as a static library. It is built in the project that links it, and
# only then, so it has that project's compiler, flags and Eigen.
function(eigen_extras_add_precompiled)
  set(EIGEN_EXTRAS_PRECOMPILED_SCALARS "double;float;std::complex<double>;std::complex<float>"
      CACHE STRING "The scalars that Eigen_extras::precompiled serves")
  set(sourceDirectory ${CMAKE_CURRENT_BINARY_DIR}/Eigen_extras_precompiled)
  set(sources "")
  # The module that compiles slowest comes first, which shortens a parallel build.
  foreach(module Iterative Factorizations Adaptive)
    foreach(scalar IN LISTS EIGEN_EXTRAS_PRECOMPILED_SCALARS)
      string(MAKE_C_IDENTIFIER ${scalar} name)
      list(APPEND sources ${sourceDirectory}/${module}_${name}.cpp)
      file(CONFIGURE OUTPUT ${sourceDirectory}/${module}_${name}.cpp
           CONTENT "#define EIGEN_EXTRAS_SCALAR @scalar@\n#include <Eigen_extras/src/Precompiled/@module@.h>\n")
    endforeach()
  endforeach()
  list(APPEND sources ${sourceDirectory}/Orderings.cpp)
  file(CONFIGURE OUTPUT ${sourceDirectory}/Orderings.cpp CONTENT "#include <Eigen_extras/src/Precompiled/Orderings.h>\n")

  add_library(Eigen_extras_precompiled STATIC EXCLUDE_FROM_ALL ${sources})
  add_library(Eigen_extras::precompiled ALIAS Eigen_extras_precompiled)
  target_link_libraries(Eigen_extras_precompiled PUBLIC Eigen_extras::Eigen_extras)
  target_compile_definitions(Eigen_extras_precompiled PUBLIC EIGEN_EXTRAS_PRECOMPILED)
  # Without optimisation, these files have more sections than a plain Windows object file can hold.
  target_compile_options(Eigen_extras_precompiled PRIVATE $<$<BOOL:${MINGW}>:-Wa,-mbig-obj> $<$<BOOL:${MSVC}>:/bigobj>)
  # A unity build would read each module's header once, and so compile only the first scalar.
  set_target_properties(Eigen_extras_precompiled PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
endfunction()
