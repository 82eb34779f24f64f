# The relocatable package: headers, CMake and pkg-config files, and CPack's archive of them.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(DIRECTORY Eigen_extras DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/Eigen_extras)

set(packageDir ${CMAKE_INSTALL_DATADIR}/cmake/Eigen_extras)
install(TARGETS Eigen_extras EXPORT Eigen_extrasTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT Eigen_extrasTargets NAMESPACE Eigen_extras:: DESTINATION ${packageDir})
write_basic_package_version_file(Eigen_extrasConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES cmake/Eigen_extrasConfig.cmake cmake/Eigen_extrasDependencies.cmake cmake/Eigen_extrasPrecompiled.cmake
              ${PROJECT_BINARY_DIR}/Eigen_extrasConfigVersion.cmake
        DESTINATION ${packageDir})

file(RELATIVE_PATH includeFromPkgConfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/Eigen_extras.pc.in Eigen_extras.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/Eigen_extras.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME Eigen_extras-${PROJECT_VERSION})
  include(CPack)
endif()
