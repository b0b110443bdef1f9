find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

raykiln_add_layer(renderer
  src/compare.cpp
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
  src/pose.cpp
  src/progressive.cpp
  src/projection.cpp
  src/ray_caster.cpp
  src/renderer.cpp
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
