cmake_minimum_required(VERSION 3.22)
project(raykiln VERSION 0.1.0 DESCRIPTION "An offline path tracer and its ray casting library" LANGUAGES C CXX)

option(RAYKILN_ACCEL_ONLY "Build only the ray casting library, which needs just TBB and Highway" OFF)
option(RAYKILN_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(RAYKILN_WERROR "Treat compiler warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/targets.cmake)

add_subdirectory(accel)
if(NOT RAYKILN_ACCEL_ONLY)
  add_subdirectory(scene)
  add_subdirectory(io)
  add_subdirectory(renderer)
endif()

if(RAYKILN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
