# SPDX-License-Identifier: MPL-2.0
find_package(FastFloat REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

add_executable(test_matrix_market ReaderTest.cpp)
target_link_libraries(test_matrix_market PRIVATE matrix_market ZLIB::ZLIB doctest_main eigen_extras_warnings)
add_test(NAME matrix_market COMMAND test_matrix_market)

add_executable(test_mtx ToolTest.cpp)
target_compile_definitions(test_mtx PRIVATE MTX_PROGRAM="$<TARGET_FILE:mtx>")
target_link_libraries(test_mtx PRIVATE
  matrix_market nlohmann_json::nlohmann_json PkgConfig::stb doctest_main eigen_extras_warnings)
add_dependencies(test_mtx mtx)
add_test(NAME mtx COMMAND test_mtx)

# These tests compile for far longer than they run.
set_source_files_properties(ReaderTest.cpp ToolTest.cpp PROPERTIES COMPILE_OPTIONS "${EIGEN_EXTRAS_QUICK_TO_COMPILE}")

option(EIGEN_EXTRAS_FUZZ "Build the libFuzzer harness of the Matrix Market reader (needs clang)" OFF)
if(EIGEN_EXTRAS_FUZZ)
  # The harness gets its own instrumented copy of the reader.
  get_target_property(sourceDirectory matrix_market SOURCE_DIR)
  get_target_property(sources matrix_market SOURCES)
  list(TRANSFORM sources PREPEND ${sourceDirectory}/)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  add_executable(fuzz_matrix_market Fuzz.cpp ${sources})
  target_compile_options(fuzz_matrix_market PRIVATE ${sanitizers})
  target_link_options(fuzz_matrix_market PRIVATE ${sanitizers})
  target_link_libraries(fuzz_matrix_market PRIVATE matrix_market FastFloat::fast_float eigen_extras_warnings)
else()
  # Never built by default; gives clang-tidy the harness's compile command.
  add_library(fuzz_matrix_market OBJECT EXCLUDE_FROM_ALL Fuzz.cpp)
  target_link_libraries(fuzz_matrix_market PRIVATE matrix_market eigen_extras_warnings)
endif()
