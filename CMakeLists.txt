cmake_minimum_required(VERSION 4.4)
project(pherosweep VERSION 0.5.0 DESCRIPTION "Parameter sweeps of simulated Hadoop clusters" LANGUAGES C CXX)

option(BUILD_TESTING "Build the tests" ON)
option(PHEROSWEEP_BENCHMARKS "Build the benchmarks, which need SimGrid" OFF)
option(CMAKE_UNITY_BUILD "Compile each layer but the policies as one unit, which builds and runs faster" ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
include(CheckSourceCompiles)
check_source_compiles(CXX "#include <version>\nstatic_assert(_GLIBCXX_RELEASE >= 16);\nint main() {}" HAS_GCC_16)
if(NOT HAS_GCC_16)
  message(FATAL_ERROR "pherosweep needs GCC 16 or later, or Clang with its standard library, which ${CMAKE_CXX_COMPILER} "
                      "is not. ./quickstart build gets one from conda-forge.")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/Dependencies.cmake)
foreach(dependency IN LISTS PHEROSWEEP_DEPENDENCIES)
  pherosweep_find(${dependency} REQUIRED)
endforeach()

# Fused multiply-add would make results depend on the CPU. No trap is ever enabled, and saying so lets loops with
# comparisons vectorise without changing any value.
add_compile_options(-ffp-contract=off -fno-trapping-math -Wall -Wextra -Wpedantic)
if(NOT CMAKE_UNITY_BUILD)
  add_compile_options(-Wshadow)  # In a unity build, each file sees the private names of the others.
endif()

add_subdirectory(src)
add_executable(pherosweep)
target_link_libraries(pherosweep PRIVATE pherosweep_cli)

pherosweep_find_python()
if(NOT PHEROSWEEP_PYTHON)
  message(STATUS "No Python here has the analysis's packages, so the report and the tests will use python3")
  set(PHEROSWEEP_PYTHON python3)
endif()
include(cmake/Install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PHEROSWEEP_BENCHMARKS)
  add_subdirectory(tests/bench)
endif()
