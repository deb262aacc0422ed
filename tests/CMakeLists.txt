find_package(GTest REQUIRED CONFIG)

include_directories(.)
add_compile_options($<$<CONFIG:Release>:-O1>)  # The tests take longer to compile than to run.

file(GLOB_RECURSE support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_link_libraries(test_support PUBLIC pherosweep_sweep GTest::gmock_main)

# The tests of policies are compiled separately, as the policies are, so that their private names cannot collide.
file(GLOB_RECURSE policy_test_sources CONFIGURE_DEPENDS unit/policies/*.cpp)
add_library(policy_tests OBJECT ${policy_test_sources})
set_target_properties(policy_tests PROPERTIES UNITY_BUILD OFF)
target_precompile_headers(policy_tests PRIVATE <gmock/gmock.h> support/arena.hpp)
target_link_libraries(policy_tests PRIVATE test_support)

file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)
list(REMOVE_ITEM unit_sources ${policy_test_sources})
add_executable(unit_tests ${unit_sources})
set_target_properties(unit_tests test_support PROPERTIES UNITY_BUILD_BATCH_SIZE 12)
target_link_libraries(unit_tests PRIVATE policy_tests test_support pherosweep_dispatch)
if(NOT CMAKE_UNITY_BUILD)
  target_precompile_headers(unit_tests PRIVATE <gmock/gmock.h> support/simulation_helpers.hpp)
endif()
add_test(NAME unit COMMAND unit_tests --gtest_brief=1)

# The example scheduler is compiled as it stands in the manual, unless the user has saved it as a policy. It has a program
# of its own because it registers itself, and the other tests expect only the policies under src.
add_executable(example_tests example/shortest_first_test.cpp)
file(GLOB_RECURSE saved_example CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/policies/shortest_first.cpp")
if(NOT saved_example)
  set(page "${PROJECT_SOURCE_DIR}/docs/adding-a-scheduler.md")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
  file(READ "${page}" text)
  string(REGEX MATCH "```cpp\n([^`]*)```" block "${text}")
  set(example "${CMAKE_MATCH_1}")
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/shortest_first.cpp" CONTENT "@example@" @ONLY)
  target_sources(example_tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/shortest_first.cpp")
endif()
target_link_libraries(example_tests PRIVATE test_support)
add_test(NAME example COMMAND example_tests)

add_executable(regression_tests regression/policy_regression_test.cpp)
target_compile_definitions(regression_tests PRIVATE
  PHEROSWEEP_EXPECTED_RESULTS="${CMAKE_CURRENT_SOURCE_DIR}/regression/expected_results.tsv")
target_link_libraries(regression_tests PRIVATE test_support)
add_test(NAME regression COMMAND regression_tests)

set(pytest "${PHEROSWEEP_PYTHON}" -m pytest -q -rs -p no:cacheprovider)
add_test(NAME structure COMMAND ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/structure")
set_tests_properties(structure PROPERTIES ENVIRONMENT "PHEROSWEEP_BUILD_DIRECTORY=${PROJECT_BINARY_DIR}")
add_test(NAME analysis COMMAND ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/analysis")
add_test(NAME end_to_end COMMAND ${pytest} "${CMAKE_CURRENT_SOURCE_DIR}/e2e")
set_tests_properties(end_to_end PROPERTIES ENVIRONMENT "PHEROSWEEP=$<TARGET_FILE:pherosweep>")
