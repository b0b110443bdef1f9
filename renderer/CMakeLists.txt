find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/denoise[a-z_]*[.]cpp$")
raykiln_add_layer(renderer ${sources})
raykiln_simd_sources(src/kernels.cpp)
target_link_libraries(raykiln_renderer PUBLIC raykiln::scene raykiln::accel PRIVATE fmt::fmt hwy::hwy TBB::tbb)

# Only its header and its place are taken: see denoise.cpp.
find_package(OpenImageDenoise 2 QUIET)
if(OpenImageDenoise_FOUND)
  target_sources(raykiln_renderer PRIVATE src/film/denoise.cpp)
  get_target_property(oidn_includes OpenImageDenoise INTERFACE_INCLUDE_DIRECTORIES)
  # Searched last, because a conda prefix holds the headers of other libraries too.
  list(TRANSFORM oidn_includes PREPEND -idirafter)
  set(RAYKILN_OIDN_LIBRARY $<TARGET_SONAME_FILE:OpenImageDenoise> CACHE STRING
    "The library that --denoise opens: a path, or a bare name for the system to look up")
  set_source_files_properties(src/film/denoise.cpp PROPERTIES COMPILE_OPTIONS "${oidn_includes}"
    COMPILE_DEFINITIONS RAYKILN_OIDN_LIBRARY="${RAYKILN_OIDN_LIBRARY}")
  target_link_libraries(raykiln_renderer PRIVATE ${CMAKE_DL_LIBS})
else()
  message(STATUS "Open Image Denoise 2 was not found, so this build cannot --denoise")
  target_sources(raykiln_renderer PRIVATE src/film/denoise_absent.cpp)
endif()
