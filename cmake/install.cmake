# What is installed. Every path in it is relative, so an installed tree or an archive can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(DIRECTORY "${truelabel_library_dir}/" DESTINATION "${CMAKE_INSTALL_LIBDIR}" USE_SOURCE_PERMISSIONS)
install(DIRECTORY "${truelabel_include_dir}/" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES LICENSE-APACHE LICENSE-MIT DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/truelabel")
if(TRUELABEL_CLI)
  install(PROGRAMS "${truelabel_program_dir}/truelabel" DESTINATION "${CMAKE_INSTALL_BINDIR}")
endif()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/truelabel")
set(generated "${PROJECT_BINARY_DIR}/package")
configure_package_config_file(cmake/truelabelConfig.cmake.in "${generated}/truelabelConfig.cmake"
  INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file("${generated}/truelabelConfigVersion.cmake" COMPATIBILITY SameMajorVersion)
install(FILES "${generated}/truelabelConfig.cmake" "${generated}/truelabelConfigVersion.cmake" cmake/truelabelTargets.cmake
  DESTINATION "${package_dir}")

file(RELATIVE_PATH pc_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
string(REGEX REPLACE "/$" "" pc_prefix "${pc_prefix}")
file(RELATIVE_PATH pc_libdir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM truelabel_system_libraries PREPEND -l OUTPUT_VARIABLE pc_system_libraries)
list(JOIN pc_system_libraries " " pc_system_libraries)
configure_file(cmake/truelabel.pc.in "${generated}/truelabel.pc" @ONLY)
install(FILES "${generated}/truelabel.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "truelabel-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git" "${PROJECT_SOURCE_DIR}/target/" "${PROJECT_BINARY_DIR}/")
  set(CPACK_VERBATIM_VARIABLES TRUE)
  include(CPack)
endif()
