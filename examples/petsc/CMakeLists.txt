add_executable(petsc_poisson poisson.cpp)
target_link_libraries(petsc_poisson PRIVATE Eigen_extras::precompiled PkgConfig::PETSc eigen_extras_warnings)
