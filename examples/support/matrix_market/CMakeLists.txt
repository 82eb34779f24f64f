# SPDX-License-Identifier: MPL-2.0
find_package(FastFloat REQUIRED)
find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)

add_library(matrix_market STATIC Parser.cpp Reader.cpp Scanner.cpp TextFile.cpp)
target_include_directories(matrix_market PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/../..)
target_link_libraries(matrix_market
  PUBLIC Eigen_extras::Eigen_extras fmt::fmt
  PRIVATE FastFloat::fast_float ZLIB::ZLIB eigen_extras_warnings)
