# Builds truelabel with cargo, and installs it for C, C++ and Fortran. See docs/c-and-cpp.md.
cmake_minimum_required(VERSION 3.21)

file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Cargo.toml)
project(truelabel VERSION ${version} DESCRIPTION "Finds the true labels behind noisy ones" LANGUAGES C)

option(TRUELABEL_CLI "Build and install the command line" ${PROJECT_IS_TOP_LEVEL})
set(TRUELABEL_PREBUILT "$ENV{TRUELABEL_PREBUILT}" CACHE PATH
  "A folder with the output of `cargo build --release`, to use in place of running cargo")

# The names of the shared library. The SONAME is the one that build.rs gives it.
if(APPLE)
  set(truelabel_link_name libtruelabel.dylib)
  set(truelabel_soname libtruelabel.0.dylib)
  set(truelabel_real_name libtruelabel.${PROJECT_VERSION}.dylib)
  set(truelabel_system_libraries "")
elseif(UNIX)
  set(truelabel_link_name libtruelabel.so)
  set(truelabel_soname libtruelabel.so.0)
  set(truelabel_real_name libtruelabel.so.${PROJECT_VERSION})
  set(truelabel_system_libraries pthread dl m)
else()
  message(FATAL_ERROR "truelabel's CMake build is for Linux and macOS. Elsewhere, run `cargo build --release`.")
endif()

set(truelabel_include_dir "${PROJECT_SOURCE_DIR}/include")
set(truelabel_library_dir "${PROJECT_BINARY_DIR}/lib")
set(truelabel_program_dir "${PROJECT_BINARY_DIR}/bin")
set(truelabel_has_cli ${TRUELABEL_CLI})

include(cmake/cargo.cmake)
include(cmake/truelabelTargets.cmake)
foreach(target IN LISTS truelabel_targets)
  set_target_properties(${target} PROPERTIES IMPORTED_GLOBAL TRUE)
  add_dependencies(${target} truelabel_build)
endforeach()
include(cmake/install.cmake)
