file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(
  OUTPUT Snippets.inc
  COMMAND ${CMAKE_COMMAND} "-DPAGES=${pages}" -DOUTPUT=Snippets.inc -P ${CMAKE_CURRENT_SOURCE_DIR}/ExtractSnippets.cmake
  DEPENDS ${pages} ExtractSnippets.cmake
  VERBATIM)
add_custom_target(manual_snippets DEPENDS Snippets.inc)

add_executable(manual_tests Manual.cpp)
add_dependencies(manual_tests manual_snippets)
target_include_directories(manual_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(manual_tests PRIVATE Eigen_extras::precompiled fem doctest_main eigen_extras_warnings)
# A snippet may declare a variable only for illustration.
target_compile_options(manual_tests PRIVATE ${EIGEN_EXTRAS_QUICK_TO_COMPILE} -Wno-unused-variable
                                            -Wno-unused-but-set-variable -Wno-unused-local-typedefs)
add_test(NAME manual COMMAND manual_tests)
set_tests_properties(manual PROPERTIES LABELS manual)
