find_package(embree 4 QUIET)
if(NOT embree_FOUND)
  find_package(embree 3 QUIET)
endif()
if(NOT embree_FOUND)
  message(STATUS "Embree was not found, so bench/trace is not built")
  return()
endif()
message(STATUS "bench/trace compares with Embree ${embree_VERSION}")

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(trace comparison.cpp embree_scene.cpp embree_tracer.cpp our_tracer.cpp ray_sets.cpp report.cpp
  trace.cpp workload.cpp)
raykiln_configure(trace)
target_include_directories(trace PRIVATE ..)
set_target_properties(trace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
target_link_libraries(trace PRIVATE
  raykiln::accel raykiln::io raykiln::scene embree TBB::tbb fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(trace PRIVATE EMBREE_MAJOR=${embree_VERSION_MAJOR})

# An Embree from conda-forge needs the newer TBB and libstdc++ that stand beside it. A process loads one library of
# each name, and the newer ones also serve code built for the older, so trace takes them all from Embree's folder.
get_target_property(embree_library embree LOCATION)
cmake_path(GET embree_library PARENT_PATH embree_folder)
if(NOT embree_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES AND EXISTS ${embree_folder}/libtbb.so.12)
  set_target_properties(trace PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH ${embree_folder})
  target_link_options(trace PRIVATE LINKER:--allow-shlib-undefined)
endif()
