# The targets that users link, for the build tree and the installed package alike. Each sets the variables first.

add_library(truelabel::truelabel SHARED IMPORTED)
set_target_properties(truelabel::truelabel PROPERTIES
  IMPORTED_LOCATION "${truelabel_library_dir}/${truelabel_real_name}"
  IMPORTED_SONAME "${truelabel_soname}"
  INTERFACE_INCLUDE_DIRECTORIES "${truelabel_include_dir}")
if(APPLE)
  set_target_properties(truelabel::truelabel PROPERTIES IMPORTED_SONAME "@rpath/${truelabel_soname}")
endif()

add_library(truelabel::static STATIC IMPORTED)
set_target_properties(truelabel::static PROPERTIES
  IMPORTED_LOCATION "${truelabel_library_dir}/libtruelabel.a"
  INTERFACE_INCLUDE_DIRECTORIES "${truelabel_include_dir}"
  INTERFACE_LINK_LIBRARIES "${truelabel_system_libraries}")

set(truelabel_targets truelabel::truelabel truelabel::static)
if(truelabel_has_cli)
  add_executable(truelabel::cli IMPORTED)
  set_target_properties(truelabel::cli PROPERTIES IMPORTED_LOCATION "${truelabel_program_dir}/truelabel")
  list(APPEND truelabel_targets truelabel::cli)
endif()
