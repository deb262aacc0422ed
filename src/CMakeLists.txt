include(../cmake/Layers.cmake)

# Targets for the libraries that have no CMake package of their own on every system.
function(add_system_library name include_directories)
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${name} INTERFACE ${include_directories})
  target_link_libraries(${name} INTERFACE ${ARGN})
endfunction()
add_system_library(boost_headers "${BOOST_INCLUDE_DIR}")
add_system_library(xxhash_headers "${XXHASH_INCLUDE_DIR}")
add_system_library(lemon_headers "${LEMON_INCLUDE_DIR}")
add_system_library(hdf5_libraries "${HDF5_INCLUDE_DIRS}" ${HDF5_HL_LIBRARIES} ${HDF5_LIBRARIES})

set(simulator_directories model/state model/hardware model/replication model/tasks model/yarn model/faults
                          model/bounds model/simulation)

pherosweep_add_layer(core PUBLIC fmt::fmt boost_headers PRIVATE xxhash_headers)
pherosweep_add_layer(engine USES core)
pherosweep_add_layer(aco USES core PRIVATE hwy::hwy OpenMP::OpenMP_CXX lemon_headers)
# The public part of the model, which is all of it that a policy can include.
pherosweep_add_layer(model EXCLUDE ${simulator_directories} USES engine aco)
pherosweep_add_layer(simulator DIRECTORIES ${simulator_directories} USES model)
pherosweep_add_layer(policies OBJECT USES model)
pherosweep_add_layer(traces USES model PRIVATE nlohmann_json::nlohmann_json simdjson::simdjson ZLIB::ZLIB)
pherosweep_add_layer(scenario USES simulator policies traces)
pherosweep_add_layer(sweep USES scenario PUBLIC Threads::Threads PRIVATE ${YAML_CPP_TARGET})
pherosweep_add_layer(results USES sweep PRIVATE hdf5_libraries nlohmann_json::nlohmann_json ZLIB::ZLIB)
pherosweep_add_layer(dispatch USES results PRIVATE MPI::MPI_CXX OpenMP::OpenMP_CXX)
pherosweep_add_layer(cli OBJECT USES dispatch PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
pherosweep_write_layer_table("${PROJECT_BINARY_DIR}/layers.tsv")

# Highway compiles this file once for each instruction set, by making it include itself.
set_source_files_properties(aco/ant_batch.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)

# Each policy is compiled separately, so that its private names cannot collide with another's and an edit recompiles
# only its own file. No other file refers to a policy, so their objects are linked directly: an archive would drop them.
set_target_properties(pherosweep_policies PROPERTIES UNITY_BUILD OFF)
target_compile_options(pherosweep_policies PRIVATE -Wshadow)
target_link_libraries(pherosweep_scenario INTERFACE "$<FILTER:$<TARGET_OBJECTS:pherosweep_policies>,EXCLUDE,[.][gp]ch$>")

# Without Avro, binary job histories are refused with advice.
pherosweep_find(Avro QUIET)
if(Avro_FOUND)
  target_compile_definitions(pherosweep_traces PRIVATE PHEROSWEEP_AVRO)
  target_include_directories(pherosweep_traces SYSTEM PRIVATE "${AVRO_INCLUDE_DIR}")
  target_link_libraries(pherosweep_traces PRIVATE "${AVRO_LIBRARY}")
endif()

# Every edit changes build_facts.hpp, so the one file that includes it is compiled separately.
set(build_facts "${PROJECT_BINARY_DIR}/generated/build_facts.hpp")
add_custom_target(build_facts BYPRODUCTS "${build_facts}" VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DVERSION=${PROJECT_VERSION}" "-DOUTPUT=${build_facts}"
          -P "${PROJECT_SOURCE_DIR}/cmake/BuildFacts.cmake")
add_dependencies(pherosweep_scenario build_facts)
target_include_directories(pherosweep_scenario PRIVATE "${PROJECT_BINARY_DIR}/generated")
set_source_files_properties(scenario/provenance.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
