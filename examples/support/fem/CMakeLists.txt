add_library(fem STATIC Assembly.cpp BoxMesh.cpp Dirichlet.cpp Mesh.cpp Vtu.cpp)
target_include_directories(fem PUBLIC ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(fem PUBLIC Eigen_extras::Eigen_extras PRIVATE eigen_extras_warnings)

if(TARGET Gmsh::Gmsh)
  target_sources(fem PRIVATE LoadMesh.cpp)
  target_link_libraries(fem PRIVATE Gmsh::Gmsh)
else()
  target_sources(fem PRIVATE LoadMeshWithoutGmsh.cpp)
endif()

# Separate from fem, so that the demo does not need CLI11.
if(EIGEN_EXTRAS_BUILD_EXAMPLES)
  find_package(CLI11 REQUIRED)
  add_library(fem_example STATIC Example.cpp)
  target_link_libraries(fem_example PUBLIC fem PRIVATE CLI11::CLI11 eigen_extras_warnings)
  target_compile_options(fem_example PRIVATE ${EIGEN_EXTRAS_QUICK_TO_COMPILE})
endif()
