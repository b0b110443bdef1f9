# A user's project that builds the ray casting library from its repository.
cmake_minimum_required(VERSION 3.22)
project(fetched LANGUAGES CXX)

include(FetchContent)
set(RAYKILN_ACCEL_ONLY ON)
FetchContent_Declare(raykiln GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(raykiln)

add_executable(lidar ${EXAMPLES}/lidar.cpp)
target_link_libraries(lidar PRIVATE raykiln::accel)
