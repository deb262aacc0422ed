# pherosweep_add_layer(<name> [OBJECT] [DIRECTORIES <directory>...] [EXCLUDE <directory>...] [USES <layer>...]
#                      [PUBLIC <library>...] [PRIVATE <library>...])
#
# Adds the library pherosweep_<name>, of all files under DIRECTORIES (by default <name>) but not under EXCLUDE.
# Those files may include only their own layer, the layers in USES, and the layers that those use.
# tests/structure/test_layers.py enforces that from the table that pherosweep_write_layer_table() writes.
function(pherosweep_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "OBJECT" "" "DIRECTORIES;EXCLUDE;USES;PUBLIC;PRIVATE")
  if(NOT layer_DIRECTORIES)
    set(layer_DIRECTORIES ${name})
  endif()
  list(TRANSFORM layer_DIRECTORIES APPEND "/*.[ch]pp" OUTPUT_VARIABLE patterns)
  list(TRANSFORM layer_DIRECTORIES APPEND "/*.def" OUTPUT_VARIABLE list_patterns)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${patterns} ${list_patterns})
  foreach(directory IN LISTS layer_EXCLUDE)
    list(FILTER files EXCLUDE REGEX "^${directory}/")
  endforeach()

  set(target pherosweep_${name})
  if(layer_OBJECT)
    add_library(${target} OBJECT ${files})
  else()
    add_library(${target} STATIC ${files})
  endif()
  set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${name})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  list(TRANSFORM layer_USES PREPEND pherosweep_ OUTPUT_VARIABLE used_targets)
  target_include_directories(${target} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${target} PUBLIC ${used_targets} ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
  if(NOT CMAKE_UNITY_BUILD)
    # Most of the time for a separate file goes into parsing these.
    target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory>
                              <optional> <ranges> <stop_token> <variant> <vector> <fmt/format.h>
                              <boost/container/small_vector.hpp>)
  endif()
  list(JOIN files " " file_names)
  list(JOIN layer_USES " " used_names)
  set_property(GLOBAL APPEND_STRING PROPERTY PHEROSWEEP_LAYER_TABLE "${name}\t${used_names}\t${file_names}\n")
endfunction()

# Writes one line for each layer to `path`: its name, the layers that it uses and its files, separated by tabs.
function(pherosweep_write_layer_table path)
  get_property(table GLOBAL PROPERTY PHEROSWEEP_LAYER_TABLE)
  file(CONFIGURE OUTPUT "${path}" CONTENT "${table}" @ONLY)
endfunction()
