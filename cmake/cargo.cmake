# The target truelabel_build: runs cargo, and lays out its output in the build tree as it will be installed.

if(TRUELABEL_PREBUILT)
  set(built "${TRUELABEL_PREBUILT}")
  set(run_cargo "")
elseif(CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "To cross-compile truelabel, run `cargo build --release --target TRIPLE`, "
                      "and set TRUELABEL_PREBUILT to target/TRIPLE/release.")
else()
  find_program(TRUELABEL_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin")
  if(NOT TRUELABEL_CARGO)
    message(FATAL_ERROR "truelabel is built by cargo, which was not found. Install Rust, or set TRUELABEL_CARGO.")
  endif()
  set(target_dir "${PROJECT_BINARY_DIR}/cargo")
  if(NOT "$ENV{CARGO_TARGET_DIR}" STREQUAL "")
    get_filename_component(target_dir "$ENV{CARGO_TARGET_DIR}" ABSOLUTE)
  endif()
  set(TRUELABEL_CARGO_TARGET_DIR "${target_dir}" CACHE PATH "Where cargo builds")
  set(built "${TRUELABEL_CARGO_TARGET_DIR}/release")
  set(run_cargo COMMAND "${TRUELABEL_CARGO}" build --release --locked --target-dir "${TRUELABEL_CARGO_TARGET_DIR}")
  if(NOT TRUELABEL_CLI)
    list(APPEND run_cargo --lib --no-default-features)
  endif()
endif()

set(lib "${truelabel_library_dir}")
set(copy COMMAND "${CMAKE_COMMAND}" -E copy_if_different)
set(link COMMAND "${CMAKE_COMMAND}" -E create_symlink)
set(outputs "${lib}/${truelabel_real_name}" "${lib}/libtruelabel.a")
set(copy_program "")
if(TRUELABEL_CLI)
  set(copy_program ${copy} "${built}/truelabel" "${truelabel_program_dir}/truelabel")
  list(APPEND outputs "${truelabel_program_dir}/truelabel")
endif()

# It runs in every build, since only cargo knows what is out of date.
add_custom_target(truelabel_build ALL
  ${run_cargo}
  ${copy} "${built}/${truelabel_link_name}" "${lib}/${truelabel_real_name}"
  ${copy} "${built}/libtruelabel.a" "${lib}/libtruelabel.a"
  ${copy_program}
  ${link} ${truelabel_real_name} "${lib}/${truelabel_soname}"
  ${link} ${truelabel_soname} "${lib}/${truelabel_link_name}"
  BYPRODUCTS ${outputs}
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  USES_TERMINAL VERBATIM)
