find_library(SIMGRID_LIBRARY simgrid REQUIRED)

add_executable(simgrid_replay simgrid_replay.cpp)
target_include_directories(simgrid_replay SYSTEM PRIVATE "${BOOST_INCLUDE_DIR}")
target_compile_options(simgrid_replay PRIVATE -Wno-deprecated-declarations)  # SimGrid's headers use std::result_of.
target_link_libraries(simgrid_replay PRIVATE "${SIMGRID_LIBRARY}")

add_executable(scalar_colony scalar_colony.cpp)

foreach(gap emrsa_gap colony_gap)
  add_executable(${gap} ${gap}.cpp)
  target_include_directories(${gap} PRIVATE ..)
  target_link_libraries(${gap} PRIVATE pherosweep_sweep)
endforeach()

add_executable(soak soak.cpp ../support/scenario_generator.cpp ../support/scenario_cost.cpp
                    ../support/simulation_helpers.cpp ../support/recording_observer.cpp
                    ../support/reference_flow_solver.cpp ../support/run_invariants.cpp)
target_include_directories(soak PRIVATE ..)
target_link_libraries(soak PRIVATE pherosweep_sweep)
