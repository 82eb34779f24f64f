# SPDX-License-Identifier: MPL-2.0
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

add_executable(mtx main.cpp Methods.cpp OutputFiles.cpp Progress.cpp Solve.cpp Spy.cpp Structure.cpp Text.cpp)
target_link_libraries(mtx PRIVATE
  Eigen_extras::precompiled matrix_market CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::stb Threads::Threads ZLIB::ZLIB
  eigen_extras_warnings)

# Argument parsing and report formatting are slow to optimise, and their run time is negligible.
set_source_files_properties(main.cpp Text.cpp PROPERTIES COMPILE_OPTIONS "${EIGEN_EXTRAS_QUICK_TO_COMPILE}")
