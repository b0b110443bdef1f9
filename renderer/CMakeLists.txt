find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

raykiln_add_layer(renderer
  src/camera/glint_map.cpp
  src/camera/projection.cpp
  src/compare.cpp
  src/difference_picture.cpp
  src/geometry/hit_data.cpp
  src/geometry/pose.cpp
  src/geometry/visibility.cpp
  src/geometry/world.cpp
  src/kernels.cpp
  src/lights/emitters.cpp
  src/lights/environment.cpp
  src/lights/light_table.cpp
  src/lights/light_tree.cpp
  src/lights/shade_map.cpp
  src/materials/material_table.cpp
  src/materials/texture_lookup.cpp
  src/paths/adaptive.cpp
  src/paths/aov_recorder.cpp
  src/paths/glint_sampler.cpp
  src/paths/ray_caster.cpp
  src/paths/tiles.cpp
  src/paths/wavefront.cpp
  src/progressive.cpp
  src/renderer.cpp
  src/scenery.cpp
  src/stage.cpp
  src/view/framing.cpp
  src/view/metering.cpp
  src/view/room.cpp
  src/view/studio.cpp
  src/view/view.cpp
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
