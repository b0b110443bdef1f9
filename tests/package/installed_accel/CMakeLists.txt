# A user's project on the installed ray casting library alone.
cmake_minimum_required(VERSION 3.22)
project(installed_accel LANGUAGES CXX)

find_package(raykiln REQUIRED COMPONENTS accel)

add_executable(lidar ${EXAMPLES}/lidar.cpp)
target_link_libraries(lidar PRIVATE raykiln::accel)
