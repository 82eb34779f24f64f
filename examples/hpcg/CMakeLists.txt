find_package(CLI11 REQUIRED)
add_executable(hpcg main.cpp Optimized.cpp Rating.cpp Reference.cpp)
target_include_directories(hpcg PRIVATE ..)
target_link_libraries(hpcg PRIVATE Eigen_extras::precompiled CLI11::CLI11 eigen_extras_warnings)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1)

if(EIGEN_EXTRAS_BUILD_TESTS)
  # At 64 the program also checks its reference against the official residual.
  add_test(NAME hpcg COMMAND hpcg --size 64)
  add_test(NAME hpcg_refuses_size COMMAND hpcg --size 20)
  set_tests_properties(hpcg_refuses_size PROPERTIES PASS_REGULAR_EXPRESSION "multiple of 8")
endif()
