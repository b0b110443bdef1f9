find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

raykiln_add_layer(renderer
  src/adaptive.cpp
  src/aov_recorder.cpp
  src/compare.cpp
  src/difference_picture.cpp
  src/emitters.cpp
  src/environment.cpp
  src/framing.cpp
  src/glint_map.cpp
  src/glint_sampler.cpp
  src/hit_data.cpp
  src/kernels.cpp
  src/light_table.cpp
  src/light_tree.cpp
  src/material_table.cpp
  src/meter.cpp
  src/pose.cpp
  src/progressive.cpp
  src/projection.cpp
  src/ray_caster.cpp
  src/renderer.cpp
  src/room.cpp
  src/shade_map.cpp
  src/stage.cpp
  src/studio.cpp
  src/texture_lookup.cpp
  src/tiles.cpp
  src/view.cpp
  src/visibility.cpp
  src/wavefront.cpp
  src/world.cpp
)
raykiln_simd_sources(src/kernels.cpp)
target_link_libraries(raykiln_renderer PUBLIC raykiln::scene raykiln::accel PRIVATE fmt::fmt hwy::hwy TBB::tbb)

# Only its header and its place are taken: see denoise.cpp.
find_package(OpenImageDenoise 2 QUIET)
if(OpenImageDenoise_FOUND)
  target_sources(raykiln_renderer PRIVATE src/denoise.cpp)
  get_target_property(oidn_includes OpenImageDenoise INTERFACE_INCLUDE_DIRECTORIES)
  # Searched last, because a conda prefix holds the headers of other libraries too.
  list(TRANSFORM oidn_includes PREPEND -idirafter)
  set(RAYKILN_OIDN_LIBRARY $<TARGET_SONAME_FILE:OpenImageDenoise> CACHE STRING
    "The library that --denoise opens: a path, or a bare name for the system to look up")
  set_source_files_properties(src/denoise.cpp PROPERTIES COMPILE_OPTIONS "${oidn_includes}"
    COMPILE_DEFINITIONS RAYKILN_OIDN_LIBRARY="${RAYKILN_OIDN_LIBRARY}")
  target_link_libraries(raykiln_renderer PRIVATE ${CMAKE_DL_LIBS})
else()
  message(STATUS "Open Image Denoise 2 was not found, so this build cannot --denoise")
  target_sources(raykiln_renderer PRIVATE src/denoise_absent.cpp)
endif()
